"""Judging distances against those that chance gives to words of like frequency and spread."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree
from scipy.stats import false_discovery_control

Numbers = NDArray[np.float64]

FALSE_DISCOVERY_RATE = 0.05
_LIKE_WORDS = 200
_WORDS_AT_ONCE = 8192
_DRAWS_IN_TAIL = 50
_SMALLEST_DISTANCE = 1e-6


class Distances(NamedTuple):
    values: Numbers
    traits: Numbers  # For each word: what makes its distance large or small by chance.


def typical(pool: Distances, traits: Numbers) -> tuple[Numbers, Numbers]:
    """For each row of traits, the median and the deviation of the pool's most similar words."""
    # Traits are logarithms of counts, so many tie. The jitter gives ties to all deals alike.
    jitter = np.random.RandomState(0).uniform(-1e-3, 1e-3, pool.traits.shape)
    tree, count = KDTree(pool.traits + jitter), min(_LIKE_WORDS, len(pool.values))
    distinct, places = np.unique(traits.round(2), axis=0, return_inverse=True)
    medians, deviations = np.empty((2, len(distinct)))
    for start in range(0, len(distinct), _WORDS_AT_ONCE):
        part = slice(start, start + _WORDS_AT_ONCE)
        like = pool.values[tree.query(distinct[part], count)[1]]
        medians[part], deviations[part] = np.median(like, axis=1), like.std(axis=1)
    return medians[places.ravel()], deviations[places.ravel()]


def judge(
    observed: Distances, deals: list[Distances]
) -> tuple[Numbers, Numbers, NDArray[np.bool_]]:
    """Each word's score in deviations, its p-value, and whether that is significant."""
    values, traits = (np.concatenate(parts) for parts in zip(*deals, observed, strict=True))
    pooled = len(values) - len(observed.values)
    medians, deviations = typical(Distances(values[:pooled], traits[:pooled]), traits)
    scores = (values - medians) / np.maximum(deviations, _SMALLEST_DISTANCE)
    # A control word is among its own like words, where it widens the deviation by its own share.
    scores[:pooled] /= np.sqrt(np.maximum(1 - scores[:pooled] ** 2 / _LIKE_WORDS, 0.1))
    p_values = tail_shares(np.sort(scores[:pooled]), scores[pooled:])
    return scores[pooled:], p_values, false_discovery_control(p_values) <= FALSE_DISCOVERY_RATE


def tail_shares(null: Numbers, scores: Numbers) -> Numbers:
    """The share of sorted draws that reach each score.

    Past the last draw it goes on falling as the tail does, or a lone change could never stand out.
    """
    shares = (1 + len(null) - np.searchsorted(null, scores)) / (1 + len(null))
    tail = null[-_DRAWS_IN_TAIL:]
    scale = max(float(np.mean(tail - tail[0])), _SMALLEST_DISTANCE)
    return np.asarray(shares * np.exp(-np.maximum(scores - null[-1], 0) / scale))
