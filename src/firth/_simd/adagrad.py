"""AdaGrad with one accumulator for each row."""

import numpy as np

from firth._runtime.jit import inline
from firth._simd.rows import Rows
from firth._simd.vectors import (
    Vector,
    fma,
    load,
    load_squares,
    partial_dot,
    store,
    store_squares,
    total,
)


@inline
def adagrad_step(rows: Rows, row: int, pull: Vector, rate: float, clipping: np.float32) -> None:
    """Move a row along `pull`, the negative gradient. The row has one accumulator.

    The step is never longer than `rate / sqrt(clipping)`, however many stale gradients agree.
    """
    length = total(partial_dot(pull, pull))
    bounded_step(rows, row, pull, length, rate, clipping * length)


@inline
def bounded_step(
    rows: Rows, row: int, pull: Vector, length: float, rate: float, least: float | np.float32
) -> None:
    """AdaGrad, as if the accumulator held at least `least`. `length` is the pull's, squared."""
    squares = load_squares(rows, row) + length
    store_squares(rows, row, squares)
    store(rows, row, fma(rate / np.sqrt(max(squares, least)), pull, load(rows, row)))
