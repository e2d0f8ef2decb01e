"""The permutation test behind `compare`: has a word moved further than chance would move it?

The null hypothesis is that it makes no difference which slice a document is in. To sample the null
distribution, `compare` permutes the documents, or groups of them, between the slices. It trains the
models again, and measures every word's distance again.

A permutation costs a model for each slice, so there are only a few. That is too few for a word to
have a null distribution of its own, so words share theirs:

1. How far a word moves by chance depends on its frequency, and on how many units it is spread
   over. These are its covariates. Its null distribution is the 200 distances, from all the
   permutations, whose covariates are nearest to its own.
2. Its score is its distance less the median of those 200, over their standard deviation.
3. The distances from the permutations are scored in the same way. A word's p-value is the share of
   these null scores that are at least as high as its own. Above the highest of them, an
   exponential tail carries the share further down.
4. The significant words are those that pass Benjamini and Hochberg's procedure.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from firth._runtime.arrays import Doubles
from firth.analysis.statistics.false_discovery import FALSE_DISCOVERY_RATE, benjamini_hochberg

CHANCE_QUANTILE = 0.95  # A distance above this quantile of its null distribution is beyond chance.
_MATCHED_WORDS = 200
_GRID = 0.05  # Words whose covariates round to one multiple of this share their matches.
_WORDS_AT_ONCE = 8192
_SCORES_IN_TAIL = 50
_SMALLEST_SCALE = 1e-6
_LEAST_SHARE_OF_VARIANCE = 0.1  # The approximation fails for an extreme score.


class Distances(NamedTuple):
    """How far each word lies from itself in two aligned models."""

    values: Doubles
    # A row for each word: the logarithm of its frequency, and of its spread over
    # documents. Each combines the two sides as 1 / (1/a + 1/b), so the smaller side dominates.
    covariates: Doubles


class MatchedDistances(NamedTuple):
    """For each word, a summary of the distances of the words whose covariates are nearest."""

    medians: Doubles
    deviations: Doubles
    chance_limits: Doubles  # At CHANCE_QUANTILE.


class PermutationTest(NamedTuple):
    """The outcome of the test for each word."""

    p_values: Doubles
    is_significant: NDArray[np.bool_]
    least_score: float  # What one more word would need to be significant.


def permutation_test(
    scores: Doubles, null_scores: Doubles, is_testable: NDArray[np.bool_]
) -> PermutationTest:
    """Test each score against those of the permutations. One that is not testable gets p = 1."""
    p_values = np.ones(len(scores))
    is_significant = np.zeros(len(scores), bool)
    if not is_testable.any() or not len(null_scores):
        return PermutationTest(p_values, is_significant, np.inf)
    null_scores = np.sort(null_scores)
    p_values[is_testable] = _p_values(scores[is_testable], null_scores)
    is_significant[is_testable] = benjamini_hochberg(p_values[is_testable]) <= FALSE_DISCOVERY_RATE
    least_score = _least_significant_score(null_scores, is_significant[is_testable])
    return PermutationTest(p_values, is_significant, least_score)


def concatenate(permutations: list[Distances]) -> Distances:
    """Pool the distances of several permutations into one sample."""
    return Distances(
        np.concatenate([permutation.values for permutation in permutations]),
        np.concatenate([permutation.covariates for permutation in permutations]),
    )


def matched_distances(sample: Distances, covariates: Doubles) -> MatchedDistances:
    """For each row of covariates, summarise the distances in the sample that match it best."""
    from scipy.spatial import KDTree

    if not len(sample.values):
        return MatchedDistances(*np.ones((3, len(covariates))))
    # Covariates come from counts, so many tie. The jitter breaks ties without favouring the
    # permutation that comes first.
    jitter = np.random.RandomState(0).uniform(-1e-3, 1e-3, sample.covariates.shape)
    tree = KDTree(sample.covariates + jitter)
    matches = min(_MATCHED_WORDS, len(sample.values))

    distinct, row_of_word = np.unique(
        np.round(covariates / _GRID) * _GRID, axis=0, return_inverse=True
    )
    summaries = np.empty((3, len(distinct)))
    for start in range(0, len(distinct), _WORDS_AT_ONCE):
        batch = slice(start, start + _WORDS_AT_ONCE)
        _, nearest = tree.query(distinct[batch], matches)
        distances = sample.values[nearest].reshape(-1, matches)
        medians, chance_limits = np.quantile(distances, [0.5, CHANCE_QUANTILE], axis=1)
        deviations = np.maximum(distances.std(axis=1), _SMALLEST_SCALE)
        summaries[:, batch] = medians, deviations, chance_limits
    return MatchedDistances(*summaries[:, row_of_word.ravel()])


def null_scores(permutations: list[Distances]) -> list[Doubles]:
    """Score the distances of each permutation as the observed ones are scored."""
    null = concatenate(permutations)
    matched = matched_distances(null, null.covariates)
    scores = (null.values - matched.medians) / matched.deviations
    # Unlike an observed distance, a null one is among its own matches, and inflates their
    # variance. Taking its share out again makes the two kinds of score comparable: without
    # a value of score z, the variance of n values is about 1 - z**2 / n of what it was.
    share_of_other_matches = np.maximum(1 - scores**2 / _MATCHED_WORDS, _LEAST_SHARE_OF_VARIANCE)
    ends = np.cumsum([len(permutation.values) for permutation in permutations])
    return np.split(scores / np.sqrt(share_of_other_matches), ends[:-1])


def _p_values(scores: Doubles, null_scores: Doubles) -> Doubles:
    """Give the share of the sorted null scores that reach each score.

    Past the highest null score, the share follows an exponential fitted to the tail. Otherwise no
    p-value could be small enough for a single changed word to be significant among thousands.
    """
    at_least_as_high = len(null_scores) - np.searchsorted(null_scores, scores)
    shares = (1 + at_least_as_high) / (1 + len(null_scores))
    tail = null_scores[-_SCORES_IN_TAIL:]
    tail_scale = max(float(np.mean(tail - tail[0])), _SMALLEST_SCALE)
    excess = np.maximum(scores - null_scores[-1], 0)
    return np.asarray(shares * np.exp(-excess / tail_scale))


def _least_significant_score(null_scores: Doubles, is_significant: NDArray[np.bool_]) -> float:
    """Find the score, from 0 to 20, that one more word would need to be significant too."""
    needed_p_value = FALSE_DISCOVERY_RATE * (1 + is_significant.sum()) / len(is_significant)
    candidates = np.linspace(0, 20, 2001)
    too_low = np.sum(_p_values(candidates[:-1], null_scores) > needed_p_value)
    return float(candidates[too_low])
