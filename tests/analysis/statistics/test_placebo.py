"""Where a word's effect stands among those of words of like frequency."""

import numpy as np

from firth.analysis.statistics.placebo import describe_verdicts, percentiles, verdict_of


def test_a_word_is_placed_only_among_words_of_like_frequency():
    random = np.random.RandomState(0)
    frequencies = random.permutation(2000) + 100
    effects = random.uniform(1, 2, 2000) * np.where(frequencies > 1000, 1, 10)
    commonest = frequencies.argmax()
    effects[commonest] = 3  # Far less than a rare word's.
    result = percentiles(effects, frequencies)
    assert result[commonest] == 100
    assert 0.03 < np.mean(result >= 95) < 0.07


def test_a_percentile_needs_twenty_placebo_words():
    effects = np.arange(21.0)
    assert percentiles(effects, np.ones(21)).tolist() == list(range(0, 101, 5))
    effects[0] = np.nan
    assert np.isnan(percentiles(effects, np.ones(21))).all()


def test_only_a_significant_word_stands_out():
    assert verdict_of(True, 99) == "stands out"
    assert verdict_of(True, 60) == verdict_of(True, None) == "differs, but not unusually"
    assert verdict_of(False, 100) == "no difference found"
    assert verdict_of(None, 100) == "not tested"


def test_a_single_test_is_not_counted_as_if_it_were_many():
    assert "It stands out" in describe_verdicts([verdict_of(True, 99), verdict_of(None, None)])
    assert "does not stand out" in describe_verdicts([verdict_of(True, 50)])
    assert "no more than chance" in describe_verdicts([verdict_of(False, 99)])
