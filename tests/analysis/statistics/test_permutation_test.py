"""The test that `compare` applies to its distances, and the false discovery rate."""

import numpy as np
from scipy.stats import false_discovery_control

from firth.analysis.statistics.false_discovery import benjamini_hochberg
from firth.analysis.statistics.permutation import (
    Distances,
    concatenate,
    matched_distances,
    null_scores,
    permutation_test,
)
from firth.analysis.statistics.sensitivity import sensitivity


def test_a_word_is_not_significant_for_being_rare():
    random = np.random.RandomState(0)
    counts = np.geomspace(5, 5000, 5000)

    def distances_by_chance():
        return Distances(random.lognormal(0, 0.2, 5000) / counts**0.5, np.log(counts)[:, None])

    observed = distances_by_chance()
    observed.values[4000] *= 5  # Still less than any rare word's.
    permutations = [distances_by_chance() for _ in range(4)]
    matched = matched_distances(concatenate(permutations), observed.covariates)
    scores = (observed.values - matched.medians) / matched.deviations
    result = permutation_test(scores, np.concatenate(null_scores(permutations)), counts > 0)
    assert np.flatnonzero(result.is_significant).tolist() == [4000]


def test_the_q_values_are_scipy_s():
    p_values = np.random.RandomState(0).rand(50) ** 3
    np.testing.assert_allclose(benjamini_hochberg(p_values), false_discovery_control(p_values))


def test_the_summary_says_how_far_words_of_each_frequency_must_move():
    uses = np.repeat([5, 20, 100], 30)
    detectable = np.repeat([0.9, 0.7, 0.4], 30)
    assert sensitivity(detectable, uses, unrelated=0.95).describe() == (
        "To be found, a word used 20 times on each side must move by 0.70, one used 100 times by "
        "0.40, on a scale where unrelated words are 0.95 apart. In rarer words, even a new meaning "
        "would seldom show."
    )
