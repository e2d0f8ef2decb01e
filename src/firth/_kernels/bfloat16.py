"""Storing vectors as bfloat16, the upper 16 bits of each float32, to halve their memory traffic.

The storage is an array of float32s. Each of its lanes holds two numbers: one from an even chunk
of the vector in its upper half, and one from the next chunk in its lower half. Rounding is done
on the bits, so it is the same on every CPU.
"""

import math
from typing import Any

from firth._compiler.instructions import prefetch
from firth._kernels.chunks import chunk_sizes, load_vector, vector_of
from firth._kernels.columns import Columns
from firth._kernels.rows import LANES, width_for
from firth._kernels.vectors import (
    Vector,
    bits_add,
    bits_and,
    bits_or,
    chunks_of,
    shift_left,
    shift_right,
    store_lanes,
)

_HALF_BITS = 16
_UPPER_HALF = -1 << _HALF_BITS
_HALF_OF_LAST_PLACE = 1 << (_HALF_BITS - 1)  # Adding it before cutting rounds to the nearest.


def floats_for(dim: int) -> int:
    """Return how many float32s it takes to store a vector of this dimension."""
    return math.ceil(width_for(dim) / (2 * LANES)) * LANES


def store(floats: Any, vector: Vector) -> None:
    chunks = chunks_of(vector)
    for number in range(0, len(chunks), 2):
        packed = bits_and(bits_add(chunks[number], _HALF_OF_LAST_PLACE), _UPPER_HALF)
        if number + 1 < len(chunks):
            rounded = bits_add(chunks[number + 1], _HALF_OF_LAST_PLACE)
            packed = bits_or(packed, shift_right(rounded, _HALF_BITS))
        store_lanes(floats, number // 2 * LANES, packed)


def load(floats: Any, columns: Columns) -> Vector:
    """Load some columns of a stored vector. They start at a constant multiple of 16."""
    chunks = []
    for number, size in enumerate(chunk_sizes(columns.width), columns.start // LANES):
        packed = load_vector(floats, number // 2 * LANES, size)
        is_upper = number % 2 == 0
        chunk = bits_and(packed, _UPPER_HALF) if is_upper else shift_left(packed, _HALF_BITS)
        chunks += chunk.parts
    return vector_of(chunks)


def prefetch_columns(floats: Any, columns: Columns, to_write: bool = False) -> None:
    """Start loading some columns of a stored vector."""
    for offset in range(0, columns.width, 2 * LANES):
        prefetch(floats, (columns.start + offset) // 2, to_write)
