"""GloVe in plain NumPy. The tests hold both kernels to this, and this to autograd.

The biases ride in the rows: a word's is (w, b, 1) and a context's is (c, 1, b'). So one dot product
gives w . c + b + b', and one step trains it all.
"""

import numpy as np
from numpy.typing import NDArray

from firth.methods.glove.spec import GloveOptions

Array = NDArray[np.float64]


def gradient(
    row: Array, partners: Array, counts: Array, constant: int, options: GloveOptions
) -> tuple[float, Array]:
    """For one row's cells with these rows of the other side: J, and minus its gradient.

    `constant` is the row's column that holds a 1.
    """
    weights = np.minimum((counts / options.x_max) ** options.alpha, 1)
    errors = np.log(counts) - partners @ row
    descent = (weights * errors) @ partners
    descent[constant] = 0
    return float(weights @ errors**2) / 2, descent


def step(
    loss: float, descent: Array, accumulator: float, rate: float, clipping: float
) -> tuple[Array, float]:
    """AdaGrad's change to a row, and the row's new accumulator.

    A step of size s removes s |g|^2 / 2J of the errors that it came from. That share is bounded,
    as by Polyak's step, so the errors cannot swing wider as the vectors grow.
    """
    length = float(descent @ descent)
    accumulator += length
    curvature = length / (2 * loss) if loss else 0.0
    return rate / np.sqrt(max(accumulator, clipping * curvature**2)) * descent, accumulator
