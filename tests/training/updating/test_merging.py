"""An update keeps the earlier vectors, in their space, and adds the new words."""

import copy

import numpy as np
import pytest
from corpora import same_model, topic_lines

import firth
from firth._runtime.threads import ThreadPool
from firth.errors import FirthWarning, InputError, SettingsError
from firth.methods.declarations import Adaptation
from firth.methods.initial import InitialVectors

LEARNERS = ["skipgram", "cbow", "glove"]
QUICK = {"epochs": 2, "quiet": True}


@pytest.mark.parametrize("method", LEARNERS)
def test_frozen_words_keep_their_bytes_and_new_ones_are_learned(method):
    earlier = firth.Model(["a", "b", "z"], np.random.RandomState(0).randn(3, 16))
    options = {"init": earlier, "freeze": True, "method": method, "min_count": 1, "quiet": True}
    model = firth.train(["a c b c"], **options)
    assert model.words == ["a", "b", "z", "c"]
    assert model.matrix[:3].tobytes() == earlier.matrix.tobytes()
    assert not np.allclose(model["c"], firth.train(["a c b c"], learning_rate=0, **options)["c"])
    assert same_model(firth.train(["a b a b"], **options), earlier)


@pytest.mark.parametrize("method", LEARNERS)
@pytest.mark.parametrize("freeze", [False, True])
def test_a_new_word_lands_among_its_kind(method, freeze, model):
    lines = [line.replace("a1", "anew") for line in topic_lines(seed=1, topics="abc")]
    adapted = firth.train(lines, init=model, freeze=freeze, method=method, quiet=True)
    assert set(adapted.words) == {*model.words, "anew"}
    assert all(near[0] == "a" for near, _ in adapted.most_similar("anew", topn=5))
    assert adapted["f1"].tobytes() == model["f1"].tobytes()
    assert (adapted["a2"].tobytes() == model["a2"].tobytes()) == freeze
    assert (np.diff(adapted.counts) <= 0).all()


def test_a_vector_file_keeps_its_order_through_several_updates():
    model = firth.Model(["z", "y", "b", "a"], np.random.RandomState(0).randn(4, 16))
    for text in ("a c a c", "d a d a"):
        model = firth.train([text], init=model, min_count=1, **QUICK)
    assert model.words == ["z", "y", "b", "a", "c", "d"]


def test_frozen_vectors_keep_their_resamples_and_moved_ones_do_not(capsys):
    earlier = firth.train(topic_lines(), method="cbow", dim=16, resamples=2, **QUICK)
    lines = [line.replace("a1", "anew") for line in topic_lines(seed=1)]
    frozen = firth.train(lines, init=earlier, freeze=True, **QUICK)
    rows = [frozen.index(word) for word in earlier.words]
    assert frozen.resamples[:, rows].tobytes() == earlier.resamples.tobytes()
    assert not frozen.resamples[:, frozen.index("anew")].any()
    assert frozen.settings["resamples"] == 2
    assert firth.train(lines, init=earlier, epochs=1).resamples is None
    assert "the resamples of --init are left out" in capsys.readouterr().err


def test_a_new_item_gets_an_output_vector_like_those_of_its_kind():
    baskets = [line.split() for line in topic_lines()]
    earlier = firth.train(baskets, baskets=True, dim=16, epochs=10, quiet=True)
    later = [line.replace("a1", "anew").split() for line in topic_lines(seed=1)]
    updated = firth.train(later, init=earlier, epochs=10, quiet=True)
    rows = [updated.index(item) for item in earlier.words]
    assert updated.contexts[rows].tobytes() == earlier.contexts.tobytes()
    outputs = firth.Model(updated.words, updated.contexts)
    assert {item[0] for item, _ in outputs.most_similar("anew", topn=5)} == {"a"}
    assert "anew" not in dict(updated.recommend("b1", topn=9))


def test_a_corpus_that_shares_no_word_is_pointed_out(model):
    with pytest.warns(FirthWarning, match="shares no word"):
        firth.train(topic_lines(topics="xy"), init=model, **QUICK)


def test_strings_and_integers_do_not_mix(model):
    with pytest.raises(InputError, match="Give both as strings, or both as integers"):
        firth.train([[1, 2, 3]] * 9, init=model, **QUICK)


def test_an_interrupted_update_resumes_to_the_same_model(model):
    def stop(epoch):
        raise KeyboardInterrupt

    lines = topic_lines(seed=1, topics="abx")
    unbroken = firth.train(lines, init=model, **QUICK)
    with pytest.raises(KeyboardInterrupt):
        firth.train(lines, init=model, output="updated", callback=stop, **QUICK)
    resumed = firth.train(lines, init=model, output="updated", resume=True, **QUICK)
    assert same_model(resumed, unbroken)
    assert resumed.embed(lines[:9]).tobytes() == unbroken.embed(lines[:9]).tobytes()


def with_other_company(count):
    """Lines in which a1 is used as a word of the topic b is."""
    return [f"b{line % 5} b{line % 7} a1 b{line % 3} b{line % 8}" for line in range(count)]


@pytest.mark.parametrize("method", LEARNERS)
@pytest.mark.parametrize("has_counts", [True, False])
def test_a_few_new_uses_do_not_outweigh_many_earlier_ones(model, method, has_counts):
    # Without counts, only its early place in a long list shows that a word is common.
    rare_words = [f"rare{number}" for number in range(1000)]
    matrix = np.vstack([model.matrix, np.repeat(model.matrix[-1:], len(rare_words), axis=0)])
    earlier = model if has_counts else firth.Model(model.words + rare_words, matrix)
    lines = with_other_company(12) + topic_lines(60, seed=1, topics="cdef")
    options = {} if method == "glove" else {"subsample": 0}
    updated = firth.train(lines, init=earlier, method=method, epochs=200, quiet=True, **options)
    assert np.linalg.norm(updated["a1"] - model["a1"]) < 0.06 * np.linalg.norm(model["a1"])


def test_a_word_moves_by_the_share_of_its_uses_that_are_new(model):
    def movement(earlier_uses):
        counts = np.full(len(model), earlier_uses)
        earlier = firth.Model(model.words, model.matrix, counts=counts)
        updated = firth.train(with_other_company(30), init=earlier, epochs=200, quiet=True)
        return updated["a1"] - model["a1"]

    three_quarters, a_quarter = movement(10), movement(90)
    assert np.linalg.norm(a_quarter) > 1e-3
    np.testing.assert_allclose(three_quarters, 3 * a_quarter, atol=1e-5)


def test_a_word_whose_uses_are_mostly_new_takes_on_their_sense(model):
    earlier = copy.copy(model)
    earlier.counts = np.where(np.array(model.words) == "a1", 5, model.counts)
    lines = [line.replace("b1", "a1") for line in topic_lines(seed=1, topics="bcd")]
    updated = firth.train(lines, init=earlier, method="skipgram", quiet=True)
    assert {word[0] for word, _ in updated.most_similar("a1", topn=3)} == {"b"}


@pytest.mark.parametrize("method", ["cbow", "glove"])
def test_the_record_of_an_update_says_what_was_trained_and_what_was_kept(method):
    earlier = firth.train(topic_lines(), method="cbow", dim=16, subwords=True, **QUICK)
    lines = ["a1 a2 zebra a3 yak"] * 5
    model = firth.train(lines, init=earlier, method=method, **QUICK)
    assert model.subwords is not None
    assert model.settings["subwords"] is True
    paragraph = firth.describe_methods(model)
    assert "added 2 words, and moved 3 earlier words" in paragraph
    assert "n-grams (Bojanowski et al., 2017) were kept unchanged" in paragraph
    assert f"{len(model)} words" not in paragraph
    frozen = firth.train(lines, init=earlier, method=method, freeze=True, **QUICK)
    assert "added 2 words; the earlier words kept their vectors" in firth.describe_methods(frozen)
    del model.corpus["new_words"], model.corpus["known_words"]
    assert "Only the words of the new corpus were trained" in firth.describe_methods(model)


def test_unseen_forms_of_a_new_word_lie_near_it_unless_the_model_is_frozen():
    earlier = firth.train(topic_lines(), method="cbow", dim=16, subwords=True, **QUICK)
    lines = [line.replace("a1", "zebra").replace("b1", "yak") for line in topic_lines(300, seed=1)]
    updated = firth.train(lines, init=earlier, subwords=True, **QUICK)
    assert updated.most_similar("zebras", topn=1)[0][0] == "zebra"
    assert updated.most_similar("yaks", topn=1)[0][0] == "yak"
    is_earlier = np.isin(updated.subwords.buckets, earlier.subwords.buckets)
    assert updated.subwords.rows[is_earlier].tobytes() == earlier.subwords.rows.tobytes()
    assert firth.train(lines, init=earlier, freeze=True, **QUICK).subwords is earlier.subwords


def test_an_update_cannot_add_subwords_to_a_model_without_them(model):
    with pytest.raises(SettingsError, match="--subwords contradicts the model of --init"):
        firth.train(topic_lines(), init=model, subwords=True, **QUICK)


def test_a_new_word_s_spelling_counts_as_two_uses():
    earlier = firth.train(topic_lines(), method="cbow", dim=16, subwords=True, **QUICK)
    plain = copy.copy(earlier)
    plain.subwords = None
    lines = ["b2 b3 a1a1 b4"] * 6
    blended, trained = (firth.train(lines, init=m, **QUICK)["a1a1"] for m in (earlier, plain))
    np.testing.assert_allclose(blended, (6 * trained + 2 * earlier["a1a1"]) / 8, atol=1e-6)


def test_words_that_were_hardly_trained_do_not_hide_the_drift_of_the_others():
    random = np.random.RandomState(0)
    words = [f"w{number}" for number in range(1000)]
    earlier = firth.Model(words, random.randn(1000, 4))
    corpus = firth.encode([words + words[:500] * 20], min_count=1, quiet=True)
    initial = InitialVectors(earlier, corpus, Adaptation(trained_length=1))
    places = earlier.matrix[initial.known_rows]
    is_common = corpus.counts > 1
    trained = np.where(is_common[:, None], places[:, ::-1], places)
    with ThreadPool(1) as pool:
        mapped = initial.map_back(trained, pool)
    np.testing.assert_allclose(mapped[is_common], places[is_common], atol=0.15)
