"""Working on some columns of a row at a time, because a wide row does not fit in the registers.

A row of 300 floats would take 38 of AVX2's 16 registers. What does not fit is *spilled* to the
stack and loaded again, which can triple the cost of a loop. The functions here cut a row into runs
of columns, and finish one run before they start the next. Each column is computed alike however the
row is cut, so the cuts may differ between CPUs.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from firth._compiler.instructions import prefetch
from firth._compiler.target import target
from firth._kernels.chunks import broadcast, chunk_sizes, load_vector, store_vector, vector_of
from firth._kernels.rows import LANES
from firth._kernels.vectors import Vector, floats_of, fma, width_of

# For each width of register, the floats that fit in all but the few registers that a loop needs.
_FLOATS_IN_REGISTERS = {4: 112, 8: 112, 16: 448}


class Columns(NamedTuple):
    """A run of adjacent columns. Its width is a constant."""

    start: int
    width: int


Compute = Callable[[Columns], Vector]  # It returns these columns of a vector.


def all_columns(rows: Any) -> Columns:
    return Columns(0, width_of(rows))


def zero_columns(columns: Columns) -> Vector:
    return vector_of(broadcast(0, chunk_sizes(columns.width)))


def load_columns(rows: Any, row: int, columns: Columns) -> Vector:
    return load_vector(floats_of(rows, row), columns.start, columns.width)


def store_columns(rows: Any, row: int, columns: Columns, vector: Vector) -> None:
    store_vector(floats_of(rows, row), columns.start, vector)


def prefetch_columns(rows: Any, row: int, columns: Columns) -> None:
    """Start loading some columns into the cache. The last ones bring the accumulator too."""
    floats = floats_of(rows, row)
    for offset in range(columns.width, -1, -LANES):
        prefetch(floats, columns.start + offset)


def add_multiple(vector: Vector, weight: Any, rows: Any, row: int, columns: Columns) -> Vector:
    """Return `vector + weight * rows[row, columns]`."""
    if sum(vector.sizes) != columns.width:
        raise TypeError("these vectors have different widths")
    floats = floats_of(rows, row)
    weights = broadcast(weight, vector.sizes)
    sums = []
    # Each chunk is loaded just before its use, so that it takes a register only briefly.
    for number, size in enumerate(vector.sizes):
        chunk = load_vector(floats, columns.start + number * LANES, size)
        sums += fma(vector_of([weights[number]]), chunk, vector_of([vector.parts[number]])).parts
    return vector_of(sums)


def chunk_of(vector: Vector, columns: Columns) -> Vector:
    """Return the chunk of a whole row's vector that `by_chunks` or `store_by_chunks` asks for."""
    return vector_of([vector.parts[columns.start // LANES]])


def _runs(rows: Any, longest: int) -> list[Columns]:
    width = width_of(rows)
    return [Columns(start, min(longest, width - start)) for start in range(0, width, longest)]


def _joined(compute: Compute, runs: list[Columns]) -> Vector:
    return vector_of([chunk for columns in runs for chunk in compute(columns).parts])


def by_chunks(rows: Any, compute: Compute) -> Vector:
    """Compute a vector as wide as these rows, 16 columns at a time."""
    return _joined(compute, _runs(rows, LANES))


def by_blocks(rows: Any, compute: Compute) -> Vector:
    """Compute a vector as wide as these rows, in as few runs as fit in the registers.

    This suits a `compute` that has a loop, as the loop is repeated for each run.
    """
    blocks = math.ceil(width_of(rows) / _FLOATS_IN_REGISTERS[target().lanes])
    chunks_in_block = math.ceil(width_of(rows) / LANES / blocks)
    return _joined(compute, _runs(rows, LANES * chunks_in_block))


def store_by_chunks(rows: Any, row: int, compute: Compute) -> None:
    """Compute a row and store it, 16 columns at a time."""
    for columns in _runs(rows, LANES):
        store_columns(rows, row, columns, compute(columns))


def copy_row(source_rows: Any, source: int, target_rows: Any, target_row: int) -> None:
    store_by_chunks(
        target_rows, target_row, lambda columns: load_columns(source_rows, source, columns)
    )
