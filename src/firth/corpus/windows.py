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
    from scipy.sparse import csr_array

    sides = np.stack([windows[:, CONTEXT_REACH - 1 :: -1], windows[:, CONTEXT_REACH + 1 :]], axis=1)
    is_inside = np.logical_and.accumulate(sides != BREAK, axis=2).ravel()
    words, word_of_place = np.unique(sides.ravel(), return_inverse=True)
    vectors = matrix[words]
    has_vector = np.asarray(vectors.any(axis=1))
    does_count = (is_inside & has_vector[word_of_place]).astype(np.float32)
    # A row for each window and a column for each word, so that one product gives all the sums.
    row_starts = 2 * CONTEXT_REACH * np.arange(len(windows) + 1)
    counts = csr_array((does_count, word_of_place, row_starts), (len(windows), len(words)))
    sizes = does_count.reshape(-1, 2 * CONTEXT_REACH).sum(axis=1, keepdims=True)
    return np.asarray(counts @ vectors / np.maximum(sizes, 1), np.float32)


def context_map(moments: Floats) -> Floats:
    """The matrix that turns a mean context into a word's vector.

    It is a ridge regression, whose normal equations are the `moments` that `context_moments` gives.
    """
    squares, products = np.hsplit(moments.astype(np.float64), 2)
    ridge = _RIDGE * (np.trace(squares) / len(squares) or 1) * np.eye(len(squares))
    return np.linalg.solve(squares + ridge, products).astype(np.float32)
