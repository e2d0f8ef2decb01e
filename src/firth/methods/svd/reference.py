"""The SVD of positive PMI in plain NumPy. The tests check the fast version against this."""

import numpy as np
from numpy.typing import NDArray

from firth.methods.svd.spec import SvdConstants

Array = NDArray[np.float64]


def positive_pmi(counts: Array, smoothing: float) -> Array:
    """Return the matrix M for a matrix of co-occurrence counts."""
    context_given_word = counts / counts.sum(axis=1, keepdims=True)
    smoothed = counts.sum(axis=0) ** smoothing
    context_by_chance = smoothed / smoothed.sum()
    return np.asarray(np.log(np.maximum(context_given_word / context_by_chance, 1)))


def vectors(counts: Array, dim: int, constants: SvdConstants) -> Array:
    """Return the first `dim` columns of U S^p."""
    left, singular_values, _ = np.linalg.svd(positive_pmi(counts, constants.context_smoothing))
    return np.asarray(left[:, :dim] * singular_values[:dim] ** constants.singular_value_power)
