"""Matrices of float32s, laid out so that a kernel can load a whole row into registers.

A row in memory is its `dim` values, zeros up to its *width* (a multiple of 8), AdaGrad's
accumulator, and padding up to its *stride* (a multiple of 16, so rows start on cache lines).

A kernel sees the matrix as `Rows`: an array with one opaque byte string for each row. The length
of that string is part of the dtype, so the kernel is compiled for that width.
"""

import math

import numpy as np
from numpy.typing import NDArray

from firth._runtime.arrays import Floats, aligned_zeros

LANES = 16  # The floats in a cache line, and in one chunk of a vector.
FLOAT_BYTES = 4

Rows = NDArray[np.bytes_]


def width_for(dim: int) -> int:
    return math.ceil(dim / 8) * 8


def stride_for(width: int) -> int:
    """Return the floats from one row to the next. There is always room for the accumulator."""
    return (width // LANES + 1) * LANES


def row_bytes(dim: int) -> int:
    return FLOAT_BYTES * stride_for(width_for(dim))


class Table:
    """One block of memory, which kernels see as `rows` and NumPy as `values` and `accumulators`."""

    def __init__(self, count: int, dim: int, memory: Floats | None = None) -> None:
        width = width_for(dim)
        if memory is None:
            memory = aligned_zeros((count, stride_for(width)))
        self.dim = dim
        self.memory: Floats = memory
        self.rows: Rows = memory[:, :width].view(f"S{FLOAT_BYTES * width}")[:, 0]
        self.values: Floats = memory[:, :dim]
        self.accumulators: Floats = memory[:, width]

    def __len__(self) -> int:
        return len(self.memory)

    def part(self, start: int, stop: int) -> "Table":
        """Return a view of some of the rows."""
        return Table(stop - start, self.dim, self.memory[start:stop])
