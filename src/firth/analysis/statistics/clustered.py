"""One term's effect on vectors that come in clusters: a word's uses, by document.

With x the term and y the vectors, both as residuals on the other terms, document g has the score
S_g = sum x_i y_i and the weight w_g = sum x_i^2. The coefficient is sum S_g / sum w_g. Noise
lengthens it, so its square is taken over pairs of different documents alone:

    effect = sum over g != h of S_g . S_h  /  sum over g != h of w_g w_h
"""

from typing import NamedTuple

import numpy as np

from firth.analysis.statistics.control import Numbers

_MOST_CLUSTERS = 1000  # More documents are dealt into this many bundles.
_DRAWS, _MOST_FLIPS, _ENOUGH_BEYOND = 1000, 20_000, 20


class Estimate(NamedTuple):
    effect: float
    low: float
    high: float
    p_value: float


def estimate(
    x: Numbers, y: Numbers, documents: np.ndarray, random: np.random.RandomState
) -> Estimate:
    distinct, clusters = np.unique(documents, return_inverse=True)
    clusters = (random.permutation(len(distinct)) % _MOST_CLUSTERS)[clusters]
    weights = np.bincount(clusters, x * x)
    scores = np.zeros((len(weights), y.shape[1]))
    np.add.at(scores, clusters, x[:, None] * y)
    is_used = weights > 1e-9 * weights.max()  # Not those of other groups.
    scores, weights = scores[is_used], weights[is_used]
    products, pairs = scores @ scores.T, np.outer(weights, weights)
    errors = scores - np.outer(weights, scores.sum(axis=0) / weights.sum())
    noise = errors @ errors.T
    for own in (products, pairs, noise):
        np.fill_diagonal(own, 0)
    effect = float(products.sum() / pairs.sum())
    # The jackknife counts twice the variance that remains when there is no effect.
    without = (products.sum() - 2 * products.sum(axis=1)) / (pairs.sum() - 2 * pairs.sum(axis=1))
    at_null = 2 * np.sum(noise**2) / pairs.sum() ** 2
    variance = max((len(weights) - 1) * without.var() - at_null, at_null)
    margin = float(_student(weights.sum() ** 2 / (weights @ weights)) * np.sqrt(variance))
    return Estimate(effect, effect - margin, effect + margin, _p_value(scores, random))


def _student(documents: float) -> float:
    """Give the 97.5% point of Student's t, for so many documents of equal weight."""
    from scipy.special import stdtrit

    return float(stdtrit(max(documents - 1, 2), 0.975))


def _p_value(scores: Numbers, random: np.random.RandomState) -> float:
    """Without an effect, each document's score could as well have the other sign."""
    observed, beyond, flips = np.sum(scores.sum(axis=0) ** 2) * (1 - 1e-9), 0, 0
    while beyond < _ENOUGH_BEYOND and flips < _MOST_FLIPS:
        signs = 2.0 * random.randint(2, size=(_DRAWS, len(scores)), dtype=bool) - 1
        beyond += int(np.sum(np.sum((signs @ scores) ** 2, axis=1) >= observed))
        flips += _DRAWS
    return (beyond + 1) / (flips + 1)
