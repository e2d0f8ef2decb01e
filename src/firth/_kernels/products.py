"""The product of two small matrices, computed in tiles that stay in the registers.

Computed a row at a time, a product loads one vector for every multiply-add, and the loads set its
speed. A *tile* is four rows of the result by a few registers' worth of columns. Each vector that is
loaded then serves all four rows. The terms of each sum are added in their order, whatever the shape
of the tile, so every CPU gives the same bytes.
"""

from collections.abc import Callable
from typing import Any

from firth._compiler.kernel import inline
from firth._compiler.target import target
from firth._kernels.columns import Columns, load_columns, store_columns
from firth._kernels.rows import LANES, Rows
from firth._kernels.vectors import Vector, fma, width_of

TILE_ROWS = 4
_TERMS_AT_ONCE = 4
# For each width of register, the columns of a tile. Its sums take 12 of AVX2's 16 registers, and 16
# of the 32 that NEON and AVX-512 have.
_TILE_COLUMNS = {4: 16, 8: 24, 16: 64}

Start = Callable[[int, Columns], Vector]
Factor = Callable[[int, int], Any]


def tile_width() -> int:
    return _TILE_COLUMNS[target().lanes]


@inline
def multiply(out: Rows, count: int, start: Start, factor: Factor, rows: Rows, terms: int) -> None:
    """Set out[i] = start(i) + the sum of factor(i, k) * rows[k], for i < count and k < terms.

    `start` is asked for some columns at a time. `count` and `terms` are multiples of 4.
    """
    for first_column, stop, width in _cuts(width_of(out)):
        for column in range(first_column, stop, width):
            _multiply_columns(out, count, start, factor, rows, terms, Columns(column, width))


def _cuts(row_width: int) -> list[tuple[int, int, int]]:
    """Cut a row into tiles. Return the start, the stop and the width of each run of equal ones."""
    width = tile_width()
    rest = last_width = row_width % width
    if 0 < rest < LANES and width < row_width and (rest + width) % LANES == 0:
        # So narrow a tile has too few sums to keep the CPU busy. It shares with the one before it.
        rest, last_width = rest + width, LANES
    runs = [(0, row_width - rest, width), (row_width - rest, row_width, last_width)]
    return [(start, stop, width) for start, stop, width in runs if start < stop]


@inline
def _multiply_columns(
    out: Rows, count: int, start: Start, factor: Factor, rows: Rows, terms: int, columns: Columns
) -> None:
    for first_row in range(0, count, TILE_ROWS):
        tile_rows = [first_row + offset for offset in range(TILE_ROWS)]
        sums = [start(row, columns) for row in tile_rows]
        for first_term in range(0, terms, _TERMS_AT_ONCE):
            for offset in tuple(range(_TERMS_AT_ONCE)):  # A loop over a tuple is unrolled.
                term = first_term + offset
                vector = load_columns(rows, term, columns)
                sums = [
                    fma(factor(row, term), vector, row_sum)
                    for row, row_sum in zip(tile_rows, sums, strict=True)
                ]
        for row, row_sum in zip(tile_rows, sums, strict=True):
            store_columns(out, row, columns, row_sum)
