"""Counting co-occurrences, one word's row at a time.

A row is summed in a dense scratch from the places where its word occurs, so there is no hash
table and no merging. Sums are integers, which makes them exact in any order.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from firth._compiler.instructions import lowest_bit, prefetch
from firth._compiler.kernel import Kernel, inline
from firth._compiler.numbers import unsigned
from firth._runtime.arrays import Ids, Longs
from firth.corpus.sentinels import BREAK

Bits = NDArray[np.uint64]

_LOOK_AHEAD = 16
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
        word = ids[position]
        if word != BREAK:
            positions[cursors[word]] = position
            cursors[word] += 1


@Kernel
def count_rows(
    index: Index, words: Longs, weights: Longs, scratch: Scratch, rows: SparseRows
) -> None:
    """A neighbour at distance d adds `weights[d - 1]`."""
    size = rows.ends[0] = 0
    for row, word in enumerate(words):
        # A row that touches much of the scratch is quicker to find by looking through all of it.
        if index.counts[word] * len(weights) > len(scratch.sums):
            _add_neighbours(index, word, weights, scratch, False)
            size = _move_out_all(scratch.sums, rows, size)
        else:
            size = _move_out(
                scratch, _add_neighbours(index, word, weights, scratch, True), rows, size
            )
        rows.ends[row + 1] = size


@inline
def _add_neighbours(index: Index, word: int, weights: Longs, scratch: Scratch, notes: bool) -> int:
    """Returns how many cells were touched, if it `notes` them."""
    touched = 0
    for at in range(index.starts[word], index.starts[word] + index.counts[word]):
        coming = index.positions[min(at + _LOOK_AHEAD, len(index.positions) - 1)]
        for offset in (-_IDS_IN_LINE, 0, _IDS_IN_LINE):
            prefetch(index.ids, coming + offset)
        position = index.positions[at]
        for direction in (-1, 1):
            for distance, weight in enumerate(weights):
                neighbour = index.ids[position + direction * (distance + 1)]
                if neighbour == BREAK:
                    break
                before = scratch.sums[neighbour]
                scratch.sums[neighbour] = before + weight
                if notes:
                    scratch.touched[touched] = neighbour
                    touched += before == 0
    return touched


@inline
def _move_out_all(sums: Longs, rows: SparseRows, size: int) -> int:
    """It may write one cell past the last."""
    for column, own in enumerate(sums):
        rows.columns[size], rows.sums[size], sums[column] = column, own, 0
        size += own != 0
    return size


def _set_bit(bits: Bits, number: int) -> None:
    bits[number >> 6] = bits[number >> 6] | unsigned(1) << (number & 63)


@inline
def _move_out(scratch: Scratch, touched: int, rows: SparseRows, size: int) -> int:
    """Append the touched cells to `rows`. Two levels of bits sort them in linear time."""
    for at in range(touched):
        _set_bit(scratch.column_bits, scratch.touched[at])
        _set_bit(scratch.summary_bits, scratch.touched[at] >> 6)
    for top, summary in enumerate(scratch.summary_bits):
        scratch.summary_bits[top] = 0
        while summary:
            middle = 64 * top + lowest_bit(summary)
            summary &= summary - 1
            bits = scratch.column_bits[middle]
            scratch.column_bits[middle] = 0
            while bits:
                column = 64 * middle + lowest_bit(bits)
                bits &= bits - 1
                rows.columns[size] = column
                rows.sums[size] = scratch.sums[column]
                scratch.sums[column] = 0
                size += 1
    return size
