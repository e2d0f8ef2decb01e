"""Exact nearest neighbours by cosine."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from firth._runtime.arrays import Floats

Indices = NDArray[np.intp]

_SCORES_AT_ONCE, _NUMBERS_IN_CACHE = 1 << 25, 1 << 17


def read_only(matrix: Floats) -> Floats:
    """For a matrix that nobody else holds, so that a model can keep its rows' lengths."""
    whole = matrix if matrix.base is None else matrix.copy()
    whole.setflags(write=False)
    return whole


def is_read_only(array: object) -> bool:
    """A read-only view can still be changed through what it is a view of."""
    if isinstance(array, np.ndarray):
        return not array.flags.writeable and is_read_only(array.base)
    return True


def lengths(matrix: Floats) -> Floats:
    """Each row's length, or 1 for a row of zeros, whose cosines are then all 0."""
    if matrix.ndim > 1 and matrix.size > _NUMBERS_IN_CACHE and len(matrix) > 1:
        parts = np.array_split(matrix, min(matrix.size // _NUMBERS_IN_CACHE + 1, len(matrix)))
        return np.concatenate([_lengths(own) for own in parts])
    return _lengths(matrix)


def _lengths(matrix: Floats) -> Floats:
    # Unlike `einsum` and BLAS, `sum` adds in one order on every CPU.
    result: Floats = np.sqrt(np.sum(np.square(matrix, order="C"), axis=-1))
    return np.where(result > 0, result, np.float32(1))


def unit(vectors: Floats) -> Floats:
    return vectors / lengths(vectors)[..., None]


def nearest(
    matrix: Floats, row_lengths: Floats, queries: Floats, topn: int, skip: Sequence[Sequence[int]]
) -> list[tuple[Indices, Floats]]:
    """For each query, the best rows and their cosines, leaving out that query's `skip` rows."""
    results = []
    at_once = max(1, _SCORES_AT_ONCE // len(matrix))
    for start in range(0, len(queries), at_once):
        cosines = unit(queries[start : start + at_once]) @ matrix.T
        for row, unwanted in zip(cosines, skip[start : start + at_once], strict=True):
            row /= row_lengths
            row[list(unwanted)] = -np.inf
            chosen = best(row, min(topn, len(row) - len(set(unwanted))))
            results.append((chosen, np.clip(row[chosen], -1, 1)))
    return results


def best(scores: Floats, count: int) -> Indices:
    """The highest first; among equals, the earlier row, which is the more frequent word."""
    if count <= 1:
        return np.array([scores.argmax()])[:count]
    # The best of a sample bound the best of all, and leave few to sort.
    sample = scores[:: max(1, int(np.sqrt(len(scores) / count)) // 2)]
    candidates = np.flatnonzero(scores >= np.partition(sample, -count)[-count])
    return candidates[np.argsort(-scores[candidates], kind="stable")[:count]]
