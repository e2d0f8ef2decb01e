"""Exact nearest neighbours by cosine."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from firth._runtime.arrays import Floats

Indices = NDArray[np.intp]

_SCORES_AT_ONCE = 1 << 25
_NUMBERS_IN_CACHE = 1 << 17


def read_only(matrix: Floats) -> Floats:
    """Protect a matrix that nobody else holds, so that a model can cache its rows' lengths."""
    whole = matrix if matrix.base is None else matrix.copy()
    whole.setflags(write=False)
    return whole


def is_read_only(array: object) -> bool:
    """Whether an array cannot change, neither itself nor through what it is a view of."""
    if isinstance(array, np.ndarray):
        return not array.flags.writeable and is_read_only(array.base)
    return True


def lengths(matrix: Floats) -> Floats:
    """Each row's length, or 1 for a row of zeros, whose cosines are then all 0."""
    if matrix.ndim > 1 and matrix.size > _NUMBERS_IN_CACHE and len(matrix) > 1:
        parts = np.array_split(matrix, min(matrix.size // _NUMBERS_IN_CACHE + 1, len(matrix)))
        return np.concatenate([_lengths(part) for part in parts])
    return _lengths(matrix)


def _lengths(matrix: Floats) -> Floats:
    # Unlike `einsum` and BLAS, `sum` adds in one order on every CPU.
    result: Floats = np.sqrt(np.sum(np.square(matrix, order="C"), axis=-1))
    return np.where(result > 0, result, np.float32(1))


def unit(vectors: Floats) -> Floats:
    """The vectors, scaled to length 1. Zeros stay zeros."""
    return vectors / lengths(vectors)[..., None]


def nearest(
    matrix: Floats,
    row_lengths: Floats,
    queries: Floats,
    topn: int,
    skip: Sequence[Sequence[int]],
    allowed: Indices | None = None,
) -> list[tuple[Indices, Floats]]:
    """For each query, the best rows and their cosines, leaving out that query's `skip` rows.

    If `allowed` is given, only its rows are returned.
    """
    results = []
    batch_size = max(1, _SCORES_AT_ONCE // len(matrix))
    for start in range(0, len(queries), batch_size):
        products = unit(queries[start : start + batch_size]) @ matrix.T
        for cosines, skipped in zip(products, skip[start : start + batch_size], strict=True):
            cosines /= row_lengths
            chosen = best_allowed(cosines, topn, skipped, allowed)
            results.append((chosen, np.clip(cosines[chosen], -1, 1)))
    return results


def best_allowed(
    scores: Floats, topn: int, skipped: Sequence[int], allowed: Indices | None
) -> Indices:
    """The best of the `allowed` rows, or of all, less the `skipped`, whose scores it overwrites."""
    scores[list(skipped)] = -np.inf
    if allowed is None:
        return best(scores, min(topn, len(scores) - len(set(skipped))))
    allowed_scores = scores[allowed]
    count = min(topn, int(np.count_nonzero(allowed_scores > -np.inf)))
    return allowed[best(allowed_scores, count)] if count else allowed[:0]


def best(scores: Floats, count: int) -> Indices:
    """The rows with the highest scores, best first. A tie goes to the more frequent word."""
    if count <= 1:
        return np.array([scores.argmax()])[:count]
    # The best of all score at least as high as the best of a sample, which leaves few to sort.
    stride = max(1, int(np.sqrt(len(scores) / count)) // 2)
    threshold = np.partition(scores[::stride], -count)[-count]
    candidates = np.flatnonzero(scores >= threshold)
    return candidates[np.argsort(-scores[candidates], kind="stable")[:count]]
