"""SIMD vectors for kernels: a whole row of floats as one value, held in registers.

Each float of a vector is a *lane*, and each run of 16 lanes is a *chunk*. Vectors take `+`, `-`,
`*` and `/`, lane by lane. Where a vector is expected, a number stands for itself in every lane.

Every rounding, and the order of every sum, is spelled out here. So a result does not depend on how
wide the CPU's registers are.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from firth._compiler import checks
from firth._compiler.arrays import flat_array, offset_pointer
from firth._compiler.instructions import prefetch
from firth._compiler.ir import emit
from firth._compiler.numbers import BOOL, SINGLE, Value, converted, signed
from firth._kernels.chunks import (
    bitwise,
    broadcast,
    chunk_sizes,
    chunk_type,
    intrinsic,
    lanes_in,
    lanewise,
    load_vector,
    only_chunk,
    padded,
    shuffle,
    store_vector,
    vector_of,
)
from firth._kernels.rows import FLOAT_BYTES, LANES, stride_for

Vector = Any  # For kernels' annotations, where it mixes freely with numbers.
_FRACTION_BITS = 23  # In a float32, below the exponent.


# Arithmetic, lane by lane.


def fma(factor: Vector, other_factor: Vector, addend: Vector) -> Vector:
    """Return `factor * other_factor + addend`, rounded only once (a fused multiply-add)."""
    return intrinsic("fma", factor, other_factor, addend)


def sqrt(vector: Vector) -> Vector:
    return intrinsic("sqrt", vector)


def absolute(vector: Vector) -> Vector:
    return intrinsic("fabs", vector)


def if_less(left: Vector, right: Vector, if_true: Vector, if_false: Vector) -> Vector:
    """Return `if_true if left < right else if_false` in each lane."""
    return lanewise(_select_if_less, left, right, if_true, if_false)


def _select_if_less(left: Value, right: Value, if_true: Value, if_false: Value) -> str:
    is_less = emit(f"fcmp olt {left.typed}, {right.name}")
    return f"select {chunk_type(lanes_in(left), 'i1')} {is_less}, {if_true.typed}, {if_false.typed}"


# Operations on the 32 bits of each lane. The second operand is a vector or a constant integer.


def bits_add(vector: Vector, other: Vector | int) -> Vector:
    return bitwise("add", vector, other)


def bits_and(vector: Vector, other: Vector | int) -> Vector:
    return bitwise("and", vector, other)


def bits_or(vector: Vector, other: Vector | int) -> Vector:
    return bitwise("or", vector, other)


def shift_left(vector: Vector, bits: int) -> Vector:
    return bitwise("shl", vector, bits)


def shift_right(vector: Vector, bits: int) -> Vector:
    return bitwise("lshr", vector, bits)


def low_bits_as_exponent(vector: Vector) -> Vector:
    """Return the powers of two whose biased exponents are the lanes' lowest bits."""
    return shift_left(vector, _FRACTION_BITS)


def biased_exponent(vector: Vector) -> Vector:
    """Return floor(log2(x)) + 127 for each positive lane x."""
    return bitwise("lshr", vector, _FRACTION_BITS, cast="sitofp")


# The rows of a table (see `rows.py`).


def width_of(rows: Any) -> int:
    if rows.dtype.kind != "S":
        raise TypeError(f"this needs the rows of a Table, not an array of {rows.dtype}")
    return int(rows.dtype.itemsize) // FLOAT_BYTES


def floats_of(rows: Any, row: int) -> Any:
    """View a row as an array of floats: its values, its accumulator, then padding."""
    rows.check_indexes((row,))
    floats = _unchecked_floats_of(rows, row)
    if checks.is_on():
        # Addresses come from a constant stride, which is wrong for a view such as `rows[::2]`.
        stride, expected = signed(rows.strides[0]), FLOAT_BYTES * floats.length
        is_right = converted((stride == expected) | (rows.length == 1), BOOL)
        checks.require(is_right.name, f"rows lie {{}} bytes apart, not {expected}", stride.name)
    return floats


def _unchecked_floats_of(rows: Any, row: int) -> Any:
    if rows.ndim != 1:
        raise TypeError(f"this needs rows with one axis, not {rows.ndim}")
    stride = stride_for(width_of(rows))
    start = offset_pointer(rows.start, row * (FLOAT_BYTES * stride))
    return flat_array(start, np.float32, stride, rows.argument)


def load(rows: Any, row: int) -> Vector:
    return load_vector(floats_of(rows, row), 0, width_of(rows))


def store(rows: Any, row: int, vector: Vector) -> None:
    if sum(vector.sizes) != width_of(rows):
        raise TypeError(f"the vector has {sum(vector.sizes)} lanes, and a row {width_of(rows)}")
    store_vector(floats_of(rows, row), 0, vector)


def zero_row(rows: Any) -> Vector:
    """Return a vector of zeros that is as wide as these rows."""
    return vector_of(broadcast(0, chunk_sizes(width_of(rows))))


def load_accumulator(rows: Any, row: int) -> Any:
    return floats_of(rows, row)[width_of(rows)]


def store_accumulator(rows: Any, row: int, value: float) -> None:
    floats_of(rows, row)[width_of(rows)] = value


def prefetch_row(rows: Any, row: int, to_write: bool = False) -> None:
    """Start loading a row into the CPU's cache. It may lie outside the table."""
    floats = _unchecked_floats_of(rows, row)
    for offset in range(0, floats.length, LANES):
        prefetch(floats, offset, to_write)


# Vectors of one chunk.


def load_lanes(floats: Any, start: int) -> Vector:
    """Load the 16 floats from `floats[start]` on."""
    return load_vector(floats, start, LANES)


def store_lanes(floats: Any, start: int, lanes: Vector) -> None:
    store_vector(floats, start, lanes)


def all_lanes(number: float) -> Vector:
    """Return 16 copies of a number."""
    return vector_of(broadcast(number, [LANES]))


def lane_numbers() -> Vector:
    """Return the vector 0, 1, ..., 15."""
    numbers = ", ".join(f"float {lane}.0" for lane in range(LANES))
    return vector_of([Value(chunk_type(LANES), f"<{numbers}>")])


def chunks_of(vector: Vector) -> list[Vector]:
    """Split a vector into vectors of 16 lanes. The last is padded with zeros."""
    return [vector_of([padded(chunk)]) for chunk in vector.parts]


# Sums across lanes.


def partial_dot(left: Vector, right: Vector) -> Vector:
    """Return 16 partial sums whose `total` is the dot product."""
    pairs = [
        (vector_of([left_chunk]), vector_of([right_chunk]))
        for left_chunk, right_chunk in zip(left.parts, right.parts, strict=True)
    ]
    # The last chunk goes first, because it may be short.
    last_left, last_right = pairs.pop()
    (sums,) = chunks_of(last_left * last_right)
    for left_part, right_part in reversed(pairs):
        sums = fma(left_part, right_part, sums)
    return sums


def _add_lane_pairs(first: Value, second: Value, lanes: Sequence[int], gap: int) -> Value:
    """Add each of the chosen lanes of two chunks to the lane that is `gap` further on."""
    near = shuffle(first, second, lanes)
    far = shuffle(first, second, [lane + gap for lane in lanes])
    return (vector_of([near]) + vector_of([far])).parts[0]


def total(lanes: Vector) -> Any:
    """Sum 16 lanes, by adding the upper half to the lower until one lane is left."""
    chunk = only_chunk(lanes)
    for half in (8, 4, 2, 1):
        chunk = _add_lane_pairs(chunk, chunk, range(half), half)
    return Value(SINGLE, emit(f"extractelement {chunk.typed}, i32 0"))


# `row_totals` sums 16 rows in a tree. Each level packs the partial sums of two chunks into one, by
# adding these lanes to those that are 8, 4, 2 and then 1 further on. Each of the shuffles is a
# single instruction at every x86 vector width.
_LANES_AT_LEVEL = (
    (0, 1, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23),
    (0, 1, 2, 3, 8, 9, 10, 11, 16, 17, 18, 19, 24, 25, 26, 27),
    (0, 1, 16, 17, 4, 5, 20, 21, 8, 9, 24, 25, 12, 13, 28, 29),
    (0, 2, 16, 18, 4, 6, 20, 22, 8, 10, 24, 26, 12, 14, 28, 30),
)
# The rows at the tree's leaves, in the order that puts the total of row i in lane i.
_ROW_AT_LEAF = (0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15)


def row_totals(floats: Any, start: int) -> Vector:
    """Sum each row of the 16 x 16 square at `floats[start]`. Lane i gets the `total` of row i.

    It takes a third of the work of 16 calls to `total`, and rounds as they do.
    """

    def subtree(level: int, node: int) -> Value:  # Depth first needs the fewest registers.
        if level < 0:
            return only_chunk(load_lanes(floats, start + LANES * _ROW_AT_LEAF[node]))
        left, right = subtree(level - 1, 2 * node), subtree(level - 1, 2 * node + 1)
        return _add_lane_pairs(left, right, _LANES_AT_LEVEL[level], 8 >> level)

    return vector_of([subtree(3, 0)])


# Transposing.


def transpose_square(rows: Any, first_row: int, column: int, out: Any, size: int) -> None:
    """Copy a square of a table, transposed: `out[16 * j + i] = rows[first_row + i][column + j]`.

    The square's size is 4, 8 or 16. It is transposed in registers, in a butterfly of shuffles.
    """
    chunks = [
        load_vector(floats_of(rows, first_row + row), column, size).parts[0] for row in range(size)
    ]
    for distance, lanes, gap in _transpose_stages(size):
        shuffled = []
        for row in range(size):
            lower, upper = chunks[row & ~distance], chunks[row | distance]
            offset = gap if row & distance else 0
            shuffled.append(shuffle(lower, upper, [lane + offset for lane in lanes]))
        chunks = shuffled
    for row, chunk in enumerate(chunks):
        store_vector(out, row * LANES, vector_of([chunk]))


def _transpose_stages(size: int) -> list[tuple[int, list[int], int]]:
    """List each stage as (distance, lanes, gap). Each of its shuffles is a single instruction.

    A stage pairs the rows that are `distance` apart. The lower one becomes the pair's `lanes`, and
    the upper one the lanes that are `gap` further on.
    """
    even_lanes = [first + lane for first in range(0, size, 4) for lane in (0, 2, size, size + 2)]
    even_fours = [first + lane for first in (0, size, 8, size + 8) for lane in range(4)][:size]
    lower_halves = [*range(8), *range(16, 24)]
    stages = [(1, even_lanes, 1), (2, even_lanes, 1), (4, even_fours, 4), (8, lower_halves, 8)]
    return [(distance, lanes, gap) for distance, lanes, gap in stages if distance < size]
