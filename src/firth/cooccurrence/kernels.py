"""Counting co-occurrences, one word's row at a time.

A row is summed in a dense scratch from the places where its word occurs, so there is no hash
table and no merging. Sums are integers, which makes them exact in any order.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from firth._runtime.arrays import Ids, Longs
from firth._runtime.jit import Kernel, inline
from firth._runtime.llvm import item, lowest_bit, prefetch, set_item
from firth.corpus.sentinels import BREAK

Bits = NDArray[np.uint64]

_LOOK_AHEAD = 8
_IDS_IN_LINE = 16


class Index(NamedTuple):
    ids: Ids
    positions: NDArray[np.uint32] | Longs  # Of the tokens in `ids`, word by word.
    starts: Longs  # For each word, where its positions start.
    counts: Longs


class Scratch(NamedTuple):
    """All zero between rows."""

    sums: Longs
    touched: Ids
    column_bits: Bits
    summary_bits: Bits  # One for each item of `column_bits`.


class SparseRows(NamedTuple):
    ends: Longs  # Row i is ends[i] to ends[i + 1].
    columns: Ids  # Ascending within a row.
    sums: Longs  # In units that make every distance's weight a whole number.


@Kernel
def place_positions(
    ids: Ids, start: int, stop: int, cursors: Longs, positions: NDArray[np.uint32] | Longs
) -> None:
    for position in range(start, stop):
        word = item(ids, position)
        if word != BREAK:
            set_item(positions, item(cursors, word), position)
            set_item(cursors, word, item(cursors, word) + 1)


@Kernel
def count_rows(
    index: Index, words: Longs, weights: Longs, scratch: Scratch, rows: SparseRows
) -> None:
    """A neighbour at distance d adds `weights[d - 1]`."""
    size = rows.ends[0] = 0
    for row, word in enumerate(words):
        touched = 0
        for at in range(index.starts[word], index.starts[word] + index.counts[word]):
            coming = np.int64(
                item(index.positions, min(at + _LOOK_AHEAD, len(index.positions) - 1))
            )
            for offset in (-_IDS_IN_LINE, 0, _IDS_IN_LINE):
                prefetch(index.ids, coming + offset)
            position: Any = np.int64(item(index.positions, at))
            touched = _add_side(index.ids, position, -1, weights, scratch, touched)
            touched = _add_side(index.ids, position, 1, weights, scratch, touched)
        size = rows.ends[row + 1] = _move_out(scratch, touched, rows, size)


@inline
def _add_side(
    ids: Ids, position: int, direction: int, weights: Longs, scratch: Scratch, touched: int
) -> int:
    for distance in range(len(weights)):
        position += direction
        neighbour = item(ids, position)
        if neighbour == BREAK:
            break
        before = item(scratch.sums, neighbour)
        set_item(scratch.sums, neighbour, before + item(weights, distance))
        set_item(scratch.touched, touched, neighbour)
        touched += before == 0
    return touched


@inline
def _set_bit(bits: Bits, number: int) -> None:
    set_item(bits, number >> 6, item(bits, number >> 6) | np.uint64(1) << np.uint64(number & 63))


@inline
def _move_out(scratch: Scratch, touched: int, rows: SparseRows, size: int) -> int:
    """Append the touched cells to `rows`. Two levels of bits sort them in linear time."""
    for at in range(touched):
        _set_bit(scratch.column_bits, item(scratch.touched, at))
        _set_bit(scratch.summary_bits, item(scratch.touched, at) >> 6)
    for top, summary in enumerate(scratch.summary_bits):
        scratch.summary_bits[top] = 0
        while summary:
            middle = 64 * top + lowest_bit(summary)
            summary &= summary - np.uint64(1)
            bits = item(scratch.column_bits, middle)
            set_item(scratch.column_bits, middle, 0)
            while bits:
                column = 64 * middle + lowest_bit(bits)
                bits &= bits - np.uint64(1)
                set_item(rows.columns, size, column)
                set_item(rows.sums, size, item(scratch.sums, column))
                set_item(scratch.sums, column, 0)
                size += 1
    return size
