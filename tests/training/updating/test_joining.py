"""An update joins the statistics of its corpus to those of the earlier model."""

import copy

import numpy as np
import pytest
from corpora import topic_lines, zipf_lines

import firth

QUICK = {"epochs": 2, "min_count": 1, "quiet": True}


def documents(seed, topics="abcdef"):
    """They are many and long enough for a model to learn their topics."""
    lines = sorted(topic_lines(2400, seed, topics))
    return [" ".join(lines[start : start + 8]) for start in range(0, len(lines), 8)]


def baskets(seed, topics):
    return [line.split() for line in topic_lines(300, seed, topics)]


def updated(model, corpora, **options):
    """A chain of updates, each from the saved folder of the one before."""
    for corpus in corpora:
        model.save("earlier", overwrite=True)
        model = firth.train(corpus, init="earlier", **QUICK | options)
    return model


def by_word(model, array):
    return dict(zip(model.words, array.tolist(), strict=True))


def strengths_of(model, item):
    row = model.index(item)
    pairs = zip(model.partners.items[row], model.partners.strengths[row], strict=True)
    return {model.words[partner]: strength for partner, strength in pairs if strength}


@pytest.fixture(scope="module")
def of_documents():
    return firth.train(documents(0), method="cbow", dim=16, **QUICK | {"epochs": 5})


@pytest.fixture(scope="module")
def shop():
    return firth.train(baskets(0, "abc"), baskets=True, dim=16, **QUICK)


def test_frozen_texts_and_inferred_words_keep_their_vectors(of_documents):
    assert of_documents.text_weights.topics is not None
    model = updated(of_documents, [documents(1, "abx"), topic_lines(50, 2, "cy")], freeze=True)
    texts = topic_lines(30, seed=3)
    assert model.embed(texts).tobytes() == of_documents.embed(texts).tobytes()
    before, after = (firth.infer(m, "zebra", ["a1 a2 zebra a3"]) for m in (of_documents, model))
    assert after.vector.tobytes() == before.vector.tobytes()
    new, same_topic, other_topic = model.embed(["x1 x2", "x3 x4", "f1 f2"])
    assert new @ same_topic > new @ other_topic


def test_frozen_vectors_without_weights_still_give_the_plain_mean():
    earlier = firth.Model(["Paris", "a1", "U.S."], np.random.RandomState(0).randn(3, 16))
    model = firth.train(topic_lines(), init=earlier, freeze=True, **QUICK)
    assert model.embed("Paris a1 U.S.").tobytes() == earlier.embed("Paris a1 U.S.").tobytes()


def test_moved_vectors_without_weights_still_give_the_plain_mean(of_documents):
    earlier = copy.copy(of_documents)
    earlier.text_weights = earlier.tallies = None
    for start in (earlier, firth.Model(earlier.words, earlier.matrix)):
        model = updated(start, [documents(1, "abx"), topic_lines(50, 2, "cy")])
        text = "a1 x2 f3"
        assert model.embed(text).tobytes() == model.embed(text, weights="none").tobytes()


def test_a_vector_file_learns_a_map_for_inferring_only_from_enough_text(of_documents):
    earlier = firth.Model(of_documents.words, of_documents.matrix)
    assert updated(earlier, [["a1 a2 b1 zebra a3"]]).context_moments is None
    assert updated(earlier, [documents(1)]).context_moments is not None


def test_the_weights_of_a_chain_are_those_of_all_its_texts():
    parts = [zipf_lines(900), zipf_lines(50, 500, seed=1), zipf_lines(300, 90, seed=2)]
    model = updated(firth.train(parts[0], method="cbow", dim=16, **QUICK), parts[1:])
    whole = firth.train(parts[0] + parts[1] + parts[2], method="cbow", dim=16, **QUICK)
    assert by_word(model, model.text_weights.weights) == by_word(whole, whole.text_weights.weights)
    directions = model.matrix / np.linalg.norm(model.matrix, axis=1, keepdims=True)
    mean_token = np.average(directions, axis=0, weights=model.counts)
    np.testing.assert_allclose(model.text_weights.centre, mean_token, atol=1e-5)


def test_a_small_update_hardly_changes_topics_or_inferred_words(of_documents):
    model = updated(of_documents, [["a1 a2 b1 zebra a3"]], learning_rate=0)
    texts = topic_lines(30, seed=3)
    np.testing.assert_allclose(model.embed(texts), of_documents.embed(texts), atol=0.02)
    before, after = (firth.infer(m, "yak", ["c1 c2 yak c3"]) for m in (of_documents, model))
    np.testing.assert_allclose(after.vector, before.vector, atol=0.02)


def test_new_documents_add_to_the_topics_and_the_moments(of_documents):
    """The same documents again leave the mean topics as they were, and double the sums."""
    model = updated(of_documents, [documents(0)], learning_rate=0)
    assert model.words == of_documents.words
    topics, earlier_topics = model.text_weights.topics, of_documents.text_weights.topics
    np.testing.assert_allclose(topics, earlier_topics, atol=0.05)
    np.testing.assert_allclose(model.context_moments, 2 * of_documents.context_moments, atol=0.01)


def test_the_partners_of_a_chain_are_those_of_all_its_baskets(shop):
    """With fewer items than places for partners, no pair is ever forgotten."""
    later = [baskets(1, "abd"), baskets(2, "abcd")]
    model = updated(shop, later)
    whole = firth.train(baskets(0, "abc") + later[0] + later[1], baskets=True, dim=16, **QUICK)
    for item in ("a1", "b7", "d3"):
        assert strengths_of(model, item) == pytest.approx(strengths_of(whole, item), rel=1e-4)


@pytest.mark.parametrize("freeze", [False, True])
def test_items_that_the_update_lacks_keep_their_partners_and_new_ones_are_found(shop, freeze):
    model = updated(shop, [baskets(1, "ab") + [["a1", "new"]] * 50], freeze=freeze)
    assert strengths_of(model, "c1") == strengths_of(shop, "c1")
    assert model.recommend("a1")[0][0] == "new"


def test_a_model_without_tallies_is_joined_in_about_the_right_proportion(shop):
    released = copy.copy(shop)
    released.tallies = None
    exact, estimated = (updated(model, [baskets(1, "ad")]) for model in (shop, released))
    assert strengths_of(estimated, "a1") == pytest.approx(strengths_of(exact, "a1"), rel=0.3)
    assert estimated.text_weights.weights.tolist() == exact.text_weights.weights.tolist()


def test_an_update_from_counts_keeps_the_earlier_statistics(of_documents):
    counts = firth.count(topic_lines(seed=1, topics="abx"), min_count=1, quiet=True)
    model = firth.train(counts, init=of_documents, freeze=True, **QUICK)
    assert (model.settings["method"], "x1" in model) == ("glove", True)
    assert model.embed("a1 f2").tobytes() == of_documents.embed("a1 f2").tobytes()


def test_a_model_that_was_loaded_in_part_can_be_updated(shop):
    shop.save("shop")
    part = firth.load("shop", limit=10)
    model = firth.train([[part.words[0], "new"]] * 9, init=part, **QUICK)
    assert strengths_of(model, part.words[1]) == strengths_of(part, part.words[1])
