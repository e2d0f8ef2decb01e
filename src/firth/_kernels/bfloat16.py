"""Storing vectors as bfloat16, the upper 16 bits of each float32, to halve their memory traffic.

The storage is an array of float32s. Each of its lanes holds two numbers: one from an even chunk
of the vector in its upper half, and one from the next chunk in its lower half. Rounding is done
on the bits, so it is the same on every CPU.
"""

import math
from typing import Any

from firth._compiler.instructions import prefetch
from firth._kernels.rows import LANES, width_for
from firth._kernels.vectors import (
    Vector,
    bits_add,
    bits_and,
    bits_or,
    chunks_of,
    from_chunks,
    load_lanes,
    shift_left,
    shift_right,
    store_lanes,
    width_of,
)

_HALF_BITS = 16
_UPPER_HALF = -1 << _HALF_BITS
_HALF_OF_LAST_PLACE = 1 << (_HALF_BITS - 1)  # Adding it before cutting rounds to the nearest.


def floats_for(dim: int) -> int:
    """Return how many float32s it takes to store a vector of this dimension."""
    return math.ceil(width_for(dim) / (2 * LANES)) * LANES


def store(floats: Any, vector: Vector) -> None:
    chunks = [bits_add(chunk, _HALF_OF_LAST_PLACE) for chunk in chunks_of(vector)]
    for number in range(0, len(chunks), 2):
        packed = bits_and(chunks[number], _UPPER_HALF)
        if number + 1 < len(chunks):
            packed = bits_or(packed, shift_right(chunks[number + 1], _HALF_BITS))
        store_lanes(floats, number // 2 * LANES, packed)


def load(floats: Any, rows: Any) -> Vector:
    """Load a vector that is as wide as these rows."""
    stored = [load_lanes(floats, start) for start in range(0, floats_for(width_of(rows)), LANES)]
    chunks = []
    for packed in stored:
        chunks += [bits_and(packed, _UPPER_HALF), shift_left(packed, _HALF_BITS)]
    return from_chunks(chunks, rows)


def prefetch_vector(floats: Any, rows: Any, to_write: bool = False) -> None:
    """Start loading a stored vector that is as wide as these rows."""
    for start in range(0, floats_for(width_of(rows)), LANES):
        prefetch(floats, start, to_write)
