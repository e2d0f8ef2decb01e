"""The hybrid's last step in plain NumPy. The tests hold the fast version to this."""

import numpy as np
from numpy.typing import NDArray

from firth.methods.hybrid.spec import HybridConstants

Array = NDArray[np.float64]


def standard(rows: Array) -> Array:
    centred = rows - rows.mean(axis=0)
    return np.asarray(centred / np.linalg.norm(centred, axis=1, keepdims=True))


def vectors(
    inputs: Array, outputs: Array, svd: Array, counts: Array, own: HybridConstants
) -> Array:
    v, u, s = standard(inputs), standard(outputs), own.output_share
    parts = standard(v + s * u), own.difference_weight * standard(s * v - u)
    joined = np.hstack([*parts, own.count_weight * standard(svd)])
    weighted = joined * counts[:, None] ** own.row_weight_power
    _, singular_values, components = np.linalg.svd(weighted, full_matrices=False)
    scales = (singular_values / singular_values[0]) ** (2 * own.variance_power)
    return np.asarray((joined @ components.T * scales)[:, : inputs.shape[1]])
