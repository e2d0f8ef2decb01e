"""The hybrid's blend in plain NumPy. The tests check the fast version against this."""

import numpy as np
from numpy.typing import NDArray

from firth.methods.hybrid.spec import HybridConstants

Array = NDArray[np.float64]


def directions(vectors: Array) -> Array:
    """Subtract the mean vector, and then scale each row to length 1."""
    centred = vectors - vectors.mean(axis=0)
    return np.asarray(centred / np.linalg.norm(centred, axis=1, keepdims=True))


def vectors(
    inputs: Array, outputs: Array, count_vectors: Array, counts: Array, constants: HybridConstants
) -> Array:
    """Blend CBOW's input and output vectors with the SVD's. `counts` has each word's frequency."""
    v, u, s = directions(inputs), directions(outputs), constants.output_share
    z = np.hstack(
        [
            directions(v + s * u),
            constants.difference_weight * directions(s * v - u),
            constants.count_weight * directions(count_vectors),
        ]
    )
    weighted = z * counts[:, None] ** constants.row_weight_power
    _, singular_values, components = np.linalg.svd(weighted, full_matrices=False)
    variances = (singular_values / singular_values[0]) ** 2
    whitened = z @ components.T * variances**constants.variance_power
    return np.asarray(whitened[:, : inputs.shape[1]])
