"""The SVD of positive PMI in plain NumPy. The tests hold the fast version to this."""

import numpy as np
from numpy.typing import NDArray

from firth.methods.svd.spec import SvdConstants

Array = NDArray[np.float64]


def positive_pmi(counts: Array, smoothing: float) -> Array:
    contexts = counts.sum(axis=0) ** smoothing
    ratios = (counts / counts.sum(axis=1, keepdims=True)) / (contexts / contexts.sum())
    return np.asarray(np.log(np.maximum(ratios, 1)))


def vectors(counts: Array, dim: int, constants: SvdConstants) -> Array:
    left, singular_values, _ = np.linalg.svd(positive_pmi(counts, constants.context_smoothing))
    return np.asarray(left[:, :dim] * singular_values[:dim] ** constants.singular_value_power)
