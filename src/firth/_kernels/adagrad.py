"""AdaGrad, with one accumulator for each row instead of one for each weight.

For a row w with gradient g, the accumulator G sums the squared lengths of all gradients so far:

    G += |g|^2
    w += rate * g / sqrt(G)

The gradients are those of an objective that training maximises, so a step adds them.
"""

import numpy as np

from firth._compiler.numbers import greatest, root
from firth._kernels.columns import Columns, chunk_of, load_columns, store_by_chunks
from firth._kernels.rows import Rows
from firth._kernels.vectors import (
    Vector,
    fma,
    load_accumulator,
    partial_dot,
    store_accumulator,
    total,
)


def adagrad_step(rows: Rows, row: int, gradient: Vector, rate: float, clipping: np.float32) -> None:
    """Move a row along its gradient, by at most `rate / sqrt(clipping)`.

    The limit matters when the gradient is the sum of many stale ones that agree.
    """
    squared_length = total(partial_dot(gradient, gradient))
    bounded_step(rows, row, gradient, squared_length, rate, clipping * squared_length)


def bounded_step(
    rows: Rows,
    row: int,
    gradient: Vector,
    squared_length: float,
    rate: float,
    least_accumulator: float | np.float32,
) -> None:
    """Take AdaGrad's step as if the accumulator held at least `least_accumulator`."""
    accumulator = load_accumulator(rows, row) + squared_length
    store_accumulator(rows, row, accumulator)
    step_size = rate / root(greatest(accumulator, least_accumulator))

    def moved(columns: Columns) -> Vector:
        return fma(step_size, chunk_of(gradient, columns), load_columns(rows, row, columns))

    store_by_chunks(rows, row, moved)
