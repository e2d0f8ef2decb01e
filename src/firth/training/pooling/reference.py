"""The pooling of forms in plain NumPy. The tests check the fast version against this."""

import numpy as np
from numpy.typing import NDArray

from firth.training.pooling.spec import PoolingConstants

Array = NDArray[np.float64]
Pairs = NDArray[np.int64]  # Two rows of the model for each pair of words, such as walk and walked.


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


def directions(
    x: Array, counts: Array, rules: list[Pairs], spread: float, constants: PoolingConstants
) -> Array:
    """Pool the centred unit vectors `x`. `spread` is that of the cosines of unrelated words."""
    sums, total_weights = np.zeros_like(x), np.zeros(len(x))
    for pairs in rules:
        uses = counts[pairs].min(axis=1)
        weights = np.sqrt(np.minimum(uses, constants.most_uses_weighed))
        a, b = pairs.T
        fits = (fit(x[a], x[b], weights) + fit(x[b], x[a], weights)) / 2 / spread
        quality = np.average(fits, weights=weights)
        gates = constants.gate + constants.gate_rise * quality * uses / (uses + constants.gate_uses)
        trust = quality * np.clip((fits - gates) / constants.ramp, 0, 1)
        least_quality = min(constants.least_quality, constants.sufficient_cosine / spread)
        if quality < least_quality or not trust.any():
            continue
        a, b, weights, trust = (column[trust > 0] for column in (a, b, weights, trust))
        means = mean_weights(unit(x[a] + x[b]), weights, constants)
        for lenders, borrowers in ((a, b), (b, a)):
            p = x[lenders] + means @ (x[borrowers] - x[lenders])
            squared_errors = np.sum((p - x[borrowers]) ** 2, axis=1, keepdims=True)
            p -= constants.contrast * squared_errors * (means @ x[lenders])
            rivals = constants.lender_uses + constants.rivalry * counts[borrowers]
            w = trust * counts[lenders] / (counts[lenders] + rivals)
            sums[borrowers] += w[:, None] * p
            total_weights[borrowers] += w
    pulls = constants.pull / np.sqrt(1 + counts / constants.borrower_uses)
    return unit(x + (pulls / (constants.doubt + total_weights))[:, None] * sums)


def fit(sources: Array, targets: Array, weights: Array) -> Array:
    """Return how much better than chance each source, plus the others' offset, finds its target."""
    others = weights * (1 - np.eye(len(weights)))
    predictions = unit(sources + others @ (targets - sources) / others.sum(axis=1, keepdims=True))
    mismatched = np.roll(targets, len(targets) // 2, axis=0)
    chance = np.average(np.sum(predictions * mismatched, axis=1), weights=weights)
    return np.asarray(np.sum(predictions * targets, axis=1) - chance)


def mean_weights(meanings: Array, weights: Array, constants: PoolingConstants) -> Array:
    """Return a row for each pair, with the share of every pair in its means m."""
    likeness = (1 + meanings @ meanings.T) ** (2**constants.likeness_squarings) * weights
    np.fill_diagonal(likeness, 0)
    likeness[:, np.argsort(-weights, kind="stable")[constants.most_exemplars :]] = 0
    likeness += constants.overall_weight * weights / weights.sum()
    return np.asarray(likeness / likeness.sum(axis=1, keepdims=True))
