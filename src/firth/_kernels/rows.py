"""Matrices laid out for the kernels.

A row's *width* is its dimension rounded up to 8 floats. The dtype (a byte string of that size)
carries the width, so a kernel is compiled for it and a whole row fits in registers. Rows start on
cache lines, and the float after each holds its sum of squared gradients, for AdaGrad.
"""

import numpy as np
from numpy.typing import NDArray

from firth._runtime.arrays import Floats, aligned_zeros

LANES = 16

Rows = NDArray[np.bytes_]


def width_for(dim: int) -> int:
    return -(-dim // 8) * 8


def stride_for(width: int) -> int:
    return (width // LANES + 1) * LANES


def row_bytes(dim: int) -> int:
    return 4 * stride_for(width_for(dim))


class Table:
    """One block of memory, seen as rows by the kernels and as matrices by NumPy."""

    def __init__(self, count: int, dim: int, memory: Floats | None = None) -> None:
        self.dim, width = dim, width_for(dim)
        self.memory: Floats = (
            aligned_zeros((count, stride_for(width))) if memory is None else memory
        )
        self.rows: Rows = self.memory[:, :width].view(f"S{4 * width}")[:, 0]
        self.values: Floats = self.memory[:, :dim]
        self.accumulators: Floats = self.memory[:, width]

    def __len__(self) -> int:
        return len(self.memory)

    def part(self, start: int, stop: int) -> "Table":
        return Table(stop - start, self.dim, self.memory[start:stop])
