"""Vectors stored as the upper halves of their floats, with two chunks in one's place.

Rounding is done on the bits, so it is the same on every CPU.
"""

from typing import Any

from firth._compiler.instructions import prefetch
from firth._kernels.rows import LANES, width_for
from firth._kernels.vectors import (
    Vector,
    bits_added,
    bits_and,
    bits_down,
    bits_or,
    bits_up,
    chunks_of,
    from_chunks,
    load_lanes,
    store_lanes,
    width_of,
)

_HALF = 16  # Bits.
_UPPER_HALF, _HALF_A_UNIT = -1 << _HALF, 1 << _HALF - 1


def floats_for(dim: int) -> int:
    """The room that a vector takes."""
    return -(-width_for(dim) // (2 * LANES)) * LANES


def store(floats: Any, vector: Vector) -> None:
    chunks = [bits_added(own, _HALF_A_UNIT) for own in chunks_of(vector)]
    for at in range(0, len(chunks), 2):
        pair = bits_and(chunks[at], _UPPER_HALF)
        for other in chunks[at + 1 : at + 2]:
            pair = bits_or(pair, bits_down(other, _HALF))
        store_lanes(floats, at // 2 * LANES, pair)


def load(floats: Any, like: Any) -> Vector:
    """A vector as wide as the rows of `like`."""
    pairs = [load_lanes(floats, at) for at in range(0, floats_for(width_of(like)), LANES)]
    halves = ((bits_and(own, _UPPER_HALF), bits_up(own, _HALF)) for own in pairs)
    return from_chunks([chunk for both in halves for chunk in both], like)


def prefetch_vector(floats: Any, like: Any, to_write: bool = False) -> None:
    for at in range(0, floats_for(width_of(like)), LANES):
        prefetch(floats, at, to_write)
