"""The words round a use of a word, and the vector that they give it."""

import numpy as np

from firth._runtime.arrays import Floats, Ids
from firth.corpus.sentinels import BREAK

CONTEXT_REACH = 6  # Words on each side.
_RIDGE = 1e-4  # Of the mean variance.


def mean_contexts(windows: Ids, matrix: Floats) -> Floats:
    """For each window, the mean vector of the words round its middle, as far as any break.

    A word whose row of `matrix` is zeros does not count.
    """
    sums = np.zeros((len(windows), matrix.shape[1]), np.float32)
    sizes = np.zeros(len(windows))
    leftwards, rightwards = windows[:, CONTEXT_REACH - 1 :: -1], windows[:, CONTEXT_REACH + 1 :]
    for side in (leftwards, rightwards):
        is_inside = np.logical_and.accumulate(side != BREAK, axis=1)
        for ids, inside in zip(side.T, is_inside.T, strict=True):
            rows = matrix[ids] * inside[:, None]
            sums = sums + rows
            sizes += rows.any(axis=1)
    return np.asarray(sums / np.maximum(sizes, 1)[:, None], np.float32)


def context_map(moments: Floats) -> Floats:
    """The matrix that turns a mean context into a word's vector.

    It is a ridge regression, whose normal equations are the `moments` that `context_moments` gives.
    """
    squares, products = np.hsplit(moments.astype(np.float64), 2)
    ridge = _RIDGE * (np.trace(squares) / len(squares) or 1) * np.eye(len(squares))
    return np.linalg.solve(squares + ridge, products).astype(np.float32)
