"""Predicting one word of a pair from the other, with the help of the rule's similar pairs."""

import numpy as np

from firth._kernels import dense
from firth._runtime.arrays import Floats
from firth.model.search import unit
from firth.training.pooling.spec import PoolingConstants


def predict_both_ways(
    firsts: Floats, seconds: Floats, weights: Floats, constants: PoolingConstants
) -> tuple[Floats, Floats]:
    """Return the prediction p of each pair's first word, and that of its second.

    The arguments have a row for each of one rule's pairs: the two words' x, and the pair's weight.
    """
    dim = firsts.shape[1]
    means = _means_of_similar_pairs(firsts, seconds, weights, constants)
    first_means, second_means = means[:, :dim], means[:, dim:]
    offsets = second_means - first_means
    squared_errors = np.sum(np.square(firsts + offsets - seconds), axis=1, keepdims=True)
    contrasts = np.float32(constants.contrast) * squared_errors
    return seconds - offsets - contrasts * second_means, firsts + offsets - contrasts * first_means


def _means_of_similar_pairs(
    firsts: Floats, seconds: Floats, weights: Floats, constants: PoolingConstants
) -> Floats:
    """Return m_a and m_b of each pair, side by side."""
    pairs = np.hstack([firsts, seconds])
    overall_mean = np.sum(weights[:, None] * pairs, axis=0) / weights.sum()
    meanings = unit(firsts + seconds)
    exemplars = np.argsort(-weights, kind="stable")[: constants.most_exemplars]
    exemplar_meanings, deviations = meanings[exemplars].T, pairs[exemplars] - overall_mean

    means = np.empty_like(pairs)
    for block in dense.blocks(len(pairs)):
        likeness = 1 + dense.product(meanings[block], exemplar_meanings)
        for _ in range(constants.likeness_squarings):  # NumPy's `power` differs between CPUs.
            likeness *= likeness
        likeness *= weights[exemplars]
        likeness[np.arange(len(pairs))[block, None] == exemplars] = (
            0  # A pair is not its own guide.
        )
        totals = np.sum(likeness, axis=1, keepdims=True) + np.float32(constants.overall_weight)
        means[block] = overall_mean + dense.product(likeness, deviations) / totals
    return means
