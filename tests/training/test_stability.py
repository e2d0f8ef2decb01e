"""No run at the default rate diverges, whatever the order, skew or size of its corpus."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import firth
from firth.errors import InputError


def sorted_topics(topics, words, tokens, random):
    """Each topic has words of its own, and its tokens stand together."""
    return np.arange(tokens) * topics // tokens * words + random.randint(words, size=tokens)


@st.composite
def corpora(draw):
    random = np.random.RandomState(0)
    tokens = draw(st.sampled_from([12, 150, 2000, 20_000]))
    size = draw(st.sampled_from([2, 7, 60, 2000]))
    ids = {
        "sorted": sorted_topics(size, draw(st.sampled_from([1, 4, 10])), tokens, random),
        "skewed": random.zipf(draw(st.sampled_from([1.1, 1.5, 4])), tokens) % 5000,
        "repetitive": np.arange(tokens) % size,
    }[draw(st.sampled_from(["sorted", "skewed", "repetitive"]))]
    length = draw(st.sampled_from([2, 10, 300]))
    words = [f"word{number}" for number in ids]
    return [words[start : start + length] for start in range(0, tokens, length)]


@st.composite
def options(draw):
    method = draw(st.sampled_from(["cbow", "skipgram", "glove"]))
    choices = {"window": [1, 50, "all"], "epochs": [1, 3, 10]}
    if method == "glove":
        choices |= {"x_max": [0.01, 100], "alpha": [0, 3]}
    else:
        choices |= {"subsample": [0], "negatives": [1, 30], "subwords": [True]}
        choices |= {"negative_exponent": [-2, 0, 2]}
    drawn = {name: draw(st.sampled_from([None, *values])) for name, values in choices.items()}
    return drawn | {"method": method, "epochs": drawn["epochs"] or 5}


@settings(max_examples=80)
@given(corpora(), options(), st.sampled_from([1, 16]))
def test_no_run_diverges(lines, options, dim):
    try:
        model = firth.train(lines, dim=dim, min_count=1, quiet=True, **options)
    except InputError as refusal:
        assert "subsampling left no pair" in str(refusal)  # noqa: PT017
        return
    assert np.isfinite(model.matrix).all()
    if options["method"] != "glove":
        assert max(model.loss_curve) < 2 * (1 + model.settings["negatives"]) * math.log(2)
    else:
        assert max(model.losses) < 1.5 * model.losses[0] + 0.01


@pytest.mark.parametrize("method", ["cbow", "skipgram"])
def test_a_corpus_sorted_by_topic_gives_each_word_its_own_topic(method):
    ids = sorted_topics(20, 10, 50_000, np.random.RandomState(0))
    model = firth.train(ids.reshape(-1, 10), method=method, dim=16, quiet=True)
    nearest = [ranking[0][0] for ranking in model.most_similar_batch(model.words, topn=1)]
    assert (np.array(nearest) // 10 == np.array(model.words) // 10).all()


@pytest.mark.parametrize("words", [10, 100, 300])
def test_glove_trains_at_the_greatest_width(words):
    shares = 1 / np.arange(1, words + 1)
    ids = np.random.RandomState(0).choice(words, 50_000, p=shares / shares.sum())
    model = firth.train(ids, method="glove", dim=2048, epochs=20, quiet=True)
    assert max(model.losses) == model.losses[0] > 2 * model.losses[-1]


def test_skipgram_trains_on_long_baskets():
    baskets = np.random.RandomState(0).zipf(1.1, (6, 1000)) % 500
    options = {"window": "all", "subsample": 0, "epochs": 2, "dim": 16, "quiet": True}
    assert firth.train(baskets, method="skipgram", **options).losses[-1] < 6 * math.log(2)
