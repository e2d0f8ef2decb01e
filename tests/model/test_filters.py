"""Filters and weights in queries."""

import numpy as np
import pandas
import pytest
from corpora import topic_lines

import firth
from firth.errors import FirthWarning, InputError

WORDS = [f"w{row}" for row in range(200)]
VECTORS = firth.Model(WORDS, np.random.RandomState(0).randn(200, 8))


@pytest.fixture(scope="module")
def shop():
    baskets = [line.split() for line in topic_lines(200)]
    return firth.train(baskets, baskets=True, dim=16, epochs=1, quiet=True)


def keys_of(ranking):
    return [key for key, _ in ranking]


@pytest.mark.parametrize("name", ["most_similar", "recommend"])
@pytest.mark.parametrize("topn", [1, 4, None])
def test_a_filter_takes_words_out_of_the_whole_ranking(shop, name, topn):
    ask, ask_many = getattr(shop, name), getattr(shop, f"{name}_batch")
    whole = ask("a1", topn=None)
    exclude, among = {*keys_of(whole[:3]), "unknown"}, [*shop.words[::2], "a1", "unknown"]
    for filters in ({"exclude": exclude}, {"among": among}, {"exclude": exclude, "among": among}):
        allowed = set(filters.get("among", shop.words)) - filters.get("exclude", set())
        expected = [(key, score) for key, score in whole if key in allowed][:topn]
        assert ask("a1", topn=topn, **filters) == expected
        assert keys_of(ask_many(["b1", "a1"], topn, **filters)[1]) == keys_of(expected)
    assert ask("a1", among=[]) == ask("a1", among=["a1"]) == ask("a1", exclude=shop.words) == []


def test_a_filter_may_be_one_key_or_any_collection():
    for among in ("w7", ["w7", "w7"], {"w7": 1}, np.array(["w7"]), iter(["w7"])):
        assert keys_of(VECTORS.most_similar("w1", among=among)) == ["w7"]


def test_a_filter_of_another_type_of_key_is_pointed_out():
    model = firth.Model(["17", "18"], np.eye(2))
    with pytest.warns(FirthWarning, match="exclude matches nothing: it has keys such as 18"):
        model.most_similar("17", exclude=[18])


def test_an_earlier_result_as_a_filter_gives_the_next_page(shop):
    first_page = shop.recommend("a1", 2)
    assert first_page + shop.recommend("a1", 2, exclude=first_page) == shop.recommend("a1", 4)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        (np.arange(200) < 5, "not a mask"),
        (str.isalpha, "or a function"),
        ([["w1"], ["w2"]], "one flat list"),
        ([(1, 2), (3, 4)], "one flat list"),
        (pandas.DataFrame({"item": ["w2"]}), "whole table"),
    ],
)
def test_a_filter_that_is_no_list_of_keys_is_refused(keys, cause):
    with pytest.raises(InputError, match=cause):
        VECTORS.most_similar("w1", among=keys)


def test_candidates_that_are_all_unknown_are_pointed_out():
    with pytest.warns(FirthWarning, match="among matches nothing: it has keys such as 'w2,w3'"):
        assert VECTORS.most_similar("w1", among="w2,w3") == []


@pytest.mark.parametrize(
    ("name", "given", "cause"),
    [
        ("recommend", {"a1": 1, "b1": 50}, "no weights"),
        ("recommend", [("a1", 2.0)], "no weights"),
        ("recommend", [["a1"], ["b1"]], "call recommend_batch"),
        ("recommend_batch", {"a1": ["b1"]}, "not a dict or a table"),
        ("recommend_batch", pandas.DataFrame({"a1": ["b1"]}), "not a dict or a table"),
        ("most_similar_batch", [["a1", "b1"]], "one word or one NumPy vector"),
    ],
)
def test_a_query_that_would_be_misread_is_refused(shop, name, given, cause):
    with pytest.raises(InputError, match=cause):
        getattr(shop, name)(given)


def test_a_batch_of_one_item_is_not_cut_into_letters(shop):
    assert shop.recommend_batch("a1") == [shop.recommend("a1")]


def test_none_is_no_words_as_in_gensim():
    assert VECTORS.most_similar("w1", None, 2) == VECTORS.most_similar("w1", topn=2)
    assert VECTORS.most_similar(None, "w1") == VECTORS.most_similar(negative="w1")


def test_a_vector_of_zeros_has_no_neighbours():
    with pytest.warns(FirthWarning, match="zeros has no neighbours: 1 of"):
        rankings = VECTORS.most_similar_batch(np.array([np.zeros(8), VECTORS["w5"]]), 1)
    assert list(map(keys_of, rankings)) == [[], ["w5"]]


def test_an_unknown_word_does_not_fail_a_batch():
    with pytest.warns(FirthWarning, match="skipped: nothing$"):
        rankings = VECTORS.most_similar_batch(["nothing", "w1", "nothing", "w2"])
    expected = [[], VECTORS.most_similar("w1"), [], VECTORS.most_similar("w2")]
    assert list(map(keys_of, rankings)) == list(map(keys_of, expected))
    with pytest.warns(FirthWarning, match="skipped"):
        assert VECTORS.most_similar_batch(["nothing"]) == [[]]


@pytest.mark.parametrize(
    ("positive", "negative"),
    [
        ([("w1", 2), "w2"], [("w3", 0.5)]),
        ({"w1": 2, "w2": 1}, ("w3", 0.5)),
        ([("w1", np.float32(2)), ["w2", 1]], [("w3", -0.5)]),
        ([("w1", 2), "w2", ("w3", -0.5)], []),
    ],
)
def test_weights_scale_the_unit_vectors(positive, negative):
    first, second, third = (vector / np.linalg.norm(vector) for vector in VECTORS[WORDS[1:4]])
    expected = VECTORS.most_similar(2 * first + second - third / 2, exclude=WORDS[1:4])
    assert dict(VECTORS.most_similar(positive, negative)) == pytest.approx(dict(expected), abs=1e-6)


def test_two_integers_are_two_items_and_not_a_weighted_one():
    model = firth.Model(range(200), VECTORS.matrix)
    assert model.most_similar((1, 2)) == model.most_similar([1, 2])
    assert model.most_similar((1, 2.0)) == model.most_similar(1)


@pytest.mark.parametrize("term", [("w1", "w2"), ("w1", np.nan), ("w1",), ("w1", 0)])
def test_a_senseless_weight_is_refused(term):
    with pytest.raises(InputError, match="weight"):
        VECTORS.most_similar([term])


def test_key_to_index_gives_each_word_s_row_and_cannot_be_changed():
    assert VECTORS.key_to_index == {word: row for row, word in enumerate(WORDS)}
    with pytest.raises(TypeError):
        VECTORS.key_to_index["new"] = 0
