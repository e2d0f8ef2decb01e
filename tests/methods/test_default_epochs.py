"""The default epochs follow the work of an epoch, which grows with a token's neighbours."""

import numpy as np
import pytest
from trainers import trainer_for

import firth
from firth.methods.choice import choose
from firth.methods.neighbours import mean_neighbours


def random_corpus(lengths, items=20_000):
    """A corpus with a segment of each length."""
    random = np.random.RandomState(0)
    lines = [random.randint(items, size=length).tolist() for length in lengths]
    return firth.encode(lines, min_count=1)


def epochs_for(data, **options):
    return choose(options).for_data(data).options.epochs


@pytest.fixture(scope="module")
def long_lines():
    return random_corpus([1000] * 200)


@pytest.fixture(scope="module")
def short_lines():
    return random_corpus([20] * 10_000)


@pytest.mark.parametrize("window", ["all", 1000])
@pytest.mark.parametrize(
    ("method", "epochs"), [("skipgram", 3), ("cbow", 14), ("hybrid", 5), ("glove", 10)]
)
def test_a_wide_window_over_long_lines_gets_few_epochs(long_lines, window, method, epochs):
    assert epochs_for(long_lines, method=method, window=window) == epochs


@pytest.mark.parametrize(
    ("method", "epochs"), [("skipgram", 47), ("cbow", 55), ("hybrid", 20), ("glove", 46)]
)
def test_usual_windows_and_short_lines_keep_their_epochs(long_lines, short_lines, method, epochs):
    assert epochs_for(long_lines, method=method) == epochs
    assert epochs_for(long_lines, method=method, baskets=True) == epochs
    assert epochs_for(short_lines, method=method, window="all") == epochs
    assert epochs_for(short_lines, method=method, window=1000) == epochs


def test_epochs_that_were_asked_for_are_kept(long_lines):
    assert epochs_for(long_lines, method="skipgram", window="all", epochs=40) == 40


def test_many_short_lines_do_not_hide_the_long_ones():
    corpus = random_corpus([1000] * 200 + [2] * 10_000)
    assert epochs_for(corpus, method="skipgram", window="all") == 3


def test_glove_keeps_its_epochs_where_few_words_make_few_cells():
    assert epochs_for(random_corpus([1000] * 200, items=500), method="glove", window="all") == 46


def test_a_corpus_and_its_counts_get_the_same_epochs():
    corpus = random_corpus([300] * 20 + [50] * 20, items=3000)
    counts = firth.count(corpus, window="all")
    epochs = epochs_for(corpus, method="glove", window="all")
    assert epochs_for(counts, method="glove", window="all") == epochs
    assert epochs < epochs_for(corpus, method="glove")


@pytest.mark.parametrize(("window", "pairs"), [("all", 5 * 4 + 2 * 1), (1, 5 * 2 + 2 * 1)])
def test_neighbours_are_averaged_over_tokens(window, pairs):
    assert mean_neighbours(random_corpus([5, 1, 2]), window, from_counts=False) == pairs / 8


def test_a_wide_window_reaches_no_further_than_the_longest_line(short_lines):
    schedule = trainer_for(short_lines, method="skipgram", window=1000, dim=8).schedule
    assert schedule.draws(0, 0, short_lines.stretches).reaches.max() == 19


def test_training_takes_those_epochs():
    model = firth.train(random_corpus([500] * 2), method="skipgram", window="all", dim=8)
    assert len(model.losses) == model.settings["epochs"] == round(200 * 64 / 499)
