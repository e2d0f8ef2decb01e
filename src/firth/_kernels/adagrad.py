"""AdaGrad with one accumulator for each row."""

import numpy as np

from firth._compiler.numbers import greatest, root
from firth._kernels.rows import Rows
from firth._kernels.vectors import (
    Vector,
    fma,
    load,
    load_accumulator,
    partial_dot,
    store,
    store_accumulator,
    total,
)


def adagrad_step(rows: Rows, row: int, gradient: Vector, rate: float, clipping: np.float32) -> None:
    """Move a row up its gradient.

    The step is never longer than `rate / sqrt(clipping)`, however many stale gradients agree.
    """
    length = total(partial_dot(gradient, gradient))
    bounded_step(rows, row, gradient, length, rate, clipping * length)


def bounded_step(
    rows: Rows, row: int, gradient: Vector, length: float, rate: float, least: float | np.float32
) -> None:
    """AdaGrad, as if the accumulator held at least `least`. `length` is the gradient's, squared."""
    accumulators = load_accumulator(rows, row) + length
    store_accumulator(rows, row, accumulators)
    store(rows, row, fma(rate / root(greatest(accumulators, least)), gradient, load(rows, row)))
