"""One step of GloVe in plain NumPy.

The tests check the CPU's and the GPU's kernels against this, and this against PyTorch's autograd.

The biases are stored in the rows: a word's row is (w, b, 1), and a context's row is (c, 1, b'). So
one dot product gives w . c + b + b', and one step trains a vector together with its bias.
"""

import numpy as np
from numpy.typing import NDArray

from firth.methods.glove.spec import GloveOptions

Array = NDArray[np.float64]


def gradient(
    row: Array, partners: Array, counts: Array, constant_column: int, options: GloveOptions
) -> tuple[float, Array]:
    """Return J for one row's cells with some rows of the other side, and minus its gradient.

    `constant_column` is where the row holds its 1, which must not change.
    """
    weights = np.minimum((counts / options.x_max) ** options.alpha, 1)
    errors = np.log(counts) - partners @ row
    descent = (weights * errors) @ partners
    descent[constant_column] = 0
    return float(weights @ errors**2) / 2, descent


def step(
    loss: float, descent: Array, accumulator: float, rate: float, clipping: float
) -> tuple[Array, float]:
    """Return AdaGrad's change to a row, and the row's new accumulator.

    A step of size s along g removes the share s |g|^2 / 2J of the errors that it came from. Above
    2, it would overshoot and make them larger. So the share is held to rate / sqrt(clipping), much
    as in Polyak's step size.
    """
    squared_length = float(descent @ descent)
    accumulator += squared_length
    curvature = squared_length / (2 * loss) if loss else 0.0
    step_size = rate / np.sqrt(max(accumulator, clipping * curvature**2))
    return step_size * descent, accumulator
