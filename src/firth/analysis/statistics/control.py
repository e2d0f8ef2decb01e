"""Judging distances against those that chance gives to words of like frequency and spread."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]

FALSE_DISCOVERY_RATE = 0.05
BAND = 0.95  # The share of distances by chance that a path's band holds.
_LIKE_WORDS = 200
_WORDS_AT_ONCE = 8192
_DRAWS_IN_TAIL = 50
_SMALLEST_DISTANCE = 1e-6


class Distances(NamedTuple):
    values: Numbers
    traits: Numbers  # For each word: what makes its distance large or small by chance.


class Chance(NamedTuple):
    """For each word, of the distances of the words that are most like it."""

    medians: Numbers
    deviations: Numbers
    limits: Numbers  # The end of the band.


class Judgement(NamedTuple):
    scores: Numbers  # In deviations.
    p_values: Numbers
    flags: NDArray[np.bool_]
    findable: Numbers  # The least distance at which each word would have been flagged.


def typical(pool: Distances, traits: Numbers) -> Chance:
    """For each row of traits."""
    from scipy.spatial import KDTree

    # Traits are logarithms of counts, so many tie. The jitter gives ties to all deals alike.
    jitter = np.random.RandomState(0).uniform(-1e-3, 1e-3, pool.traits.shape)
    tree, count = KDTree(pool.traits + jitter), min(_LIKE_WORDS, len(pool.values))
    distinct, places = np.unique(traits.round(2), axis=0, return_inverse=True)
    found = np.empty((3, len(distinct)))
    for start in range(0, len(distinct), _WORDS_AT_ONCE):
        part = slice(start, start + _WORDS_AT_ONCE)
        like = pool.values[tree.query(distinct[part], count)[1]]
        medians, limits = np.quantile(like, [0.5, BAND], axis=1)
        found[:, part] = medians, like.std(axis=1), limits
    return Chance(*found[:, places.ravel()])


def pooled(deals: list[Distances]) -> Distances:
    return Distances._make(np.concatenate(parts) for parts in zip(*deals, strict=True))


def adjusted(p_values: Numbers) -> Numbers:
    """Benjamini and Hochberg's. SciPy has it too, but takes half a second to import."""
    order = np.argsort(-p_values, kind="stable")
    result, ranks = np.empty(len(order)), np.arange(len(order), 0, -1)
    result[order] = np.minimum.accumulate(p_values[order] * len(order) / ranks)
    return result


def judge(observed: Distances, deals: list[Distances]) -> Judgement:
    null, (values, traits) = pooled(deals), pooled([*deals, observed])
    size = len(null.values)
    medians, deviations, _ = typical(null, traits)
    deviations = np.maximum(deviations, _SMALLEST_DISTANCE)
    scores = (values - medians) / deviations
    # A control word is among its own like words, where it widens the deviation by its own share.
    draws = np.sort(scores[:size] / np.sqrt(np.maximum(1 - scores[:size] ** 2 / _LIKE_WORDS, 0.1)))
    p_values = tail_shares(draws, scores[size:])
    flags = adjusted(p_values) <= FALSE_DISCOVERY_RATE
    grid, level = np.linspace(0, 20, 2001), FALSE_DISCOVERY_RATE * (1 + flags.sum()) / len(flags)
    least = grid[np.sum(tail_shares(draws, grid[:-1]) > level)]
    return Judgement(scores[size:], p_values, flags, (medians + least * deviations)[size:])


def tail_shares(null: Numbers, scores: Numbers) -> Numbers:
    """The share of sorted draws that reach each score.

    Past the last draw it goes on falling as the tail does, or a lone change could never stand out.
    """
    shares = (1 + len(null) - np.searchsorted(null, scores)) / (1 + len(null))
    tail = null[-_DRAWS_IN_TAIL:]
    scale = max(float(np.mean(tail - tail[0])), _SMALLEST_DISTANCE)
    return np.asarray(shares * np.exp(-np.maximum(scores - null[-1], 0) / scale))
