"""Counting co-occurrences, one word's row of the matrix at a time.

An inverted index lists the positions at which each word occurs. To make a word's row, the kernel
visits those positions, and adds each neighbour's weight into a dense array with a cell for every
word (a sparse accumulator, as in Gustavson's product of sparse matrices). It then moves the cells
that are not zero to a matrix in CSR form. So there is no hash table and no merging. Sums are
integers, which makes them exact in any order.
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

_LOOK_AHEAD = 16  # How many occurrences before their turn the neighbours are prefetched.
_IDS_IN_CACHE_LINE = 16


class Index(NamedTuple):
    """A stream of ids, with its inverted index."""

    ids: Ids
    positions: NDArray[np.uint32] | Longs  # Of the tokens in `ids`, word by word.
    starts: Longs  # For each word, where its positions start.
    counts: Longs


class Scratch(NamedTuple):
    """One thread's accumulator for a row. The sums and bits are zero between rows."""

    sums: Longs  # A cell for each word.
    touched: Ids  # The columns whose sums are not zero, in the order in which they were met.
    column_bits: Bits  # A bit for each cell of `sums`.
    summary_bits: Bits  # A bit for each item of `column_bits`.


class SparseRows(NamedTuple):
    """Some rows of the matrix, in CSR form."""

    ends: Longs  # Row i is ends[i] to ends[i + 1].
    columns: Ids  # Ascending within a row.
    sums: Longs  # In units that make every distance's weight a whole number.


@Kernel
def place_positions(
    ids: Ids, start: int, stop: int, cursors: Longs, positions: NDArray[np.uint32] | Longs
) -> None:
    """Write the position of each token from `start` to `stop` at its word's cursor."""
    for position in range(start, stop):
        word = ids[position]
        if word != BREAK:
            positions[cursors[word]] = position
            cursors[word] += 1


@Kernel
def count_rows(
    index: Index, words: Longs, weights: Longs, scratch: Scratch, rows: SparseRows
) -> None:
    """Count the rows of these words. A neighbour at distance d adds `weights[d - 1]`."""
    size = rows.ends[0] = 0
    for row, word in enumerate(words):
        # A row that touches much of the scratch is quicker to find by looking through all of it.
        if index.counts[word] * len(weights) > len(scratch.sums):
            _add_neighbours(index, word, weights, scratch, False)
            size = _move_out_all(scratch.sums, rows, size)
        else:
            touched = _add_neighbours(index, word, weights, scratch, True)
            size = _move_out_touched(scratch, touched, rows, size)
        rows.ends[row + 1] = size


@inline
def _add_neighbours(
    index: Index, word: int, weights: Longs, scratch: Scratch, lists_touched: bool
) -> int:
    """Add a word's neighbours to the sums. With `lists_touched`, return how many are listed."""
    touched = 0
    for occurrence in range(index.starts[word], index.starts[word] + index.counts[word]):
        coming = index.positions[min(occurrence + _LOOK_AHEAD, len(index.positions) - 1)]
        for offset in (-_IDS_IN_CACHE_LINE, 0, _IDS_IN_CACHE_LINE):
            prefetch(index.ids, coming + offset)
        position = index.positions[occurrence]
        for direction in (-1, 1):
            for distance, weight in enumerate(weights):
                neighbour = index.ids[position + direction * (distance + 1)]
                if neighbour == BREAK:
                    break
                before = scratch.sums[neighbour]
                scratch.sums[neighbour] = before + weight
                if lists_touched:
                    scratch.touched[touched] = neighbour
                    touched += before == 0  # Faster than a branch.
    return touched


@inline
def _move_out_all(sums: Longs, rows: SparseRows, size: int) -> int:
    """Move every sum that is not zero to `rows`, after its `size` cells. Returns the new size.

    To need no branch it writes each cell, and keeps only those. So it may write one past the last.
    """
    for column, total in enumerate(sums):
        rows.columns[size] = column
        rows.sums[size] = total
        sums[column] = 0
        size += total != 0
    return size


def _set_bit(bits: Bits, number: int) -> None:
    bits[number >> 6] = bits[number >> 6] | unsigned(1) << (number & 63)


@inline
def _move_out_touched(scratch: Scratch, touched: int, rows: SparseRows, size: int) -> int:
    """Like `_move_out_all`, but look only at the `touched` cells.

    They are sorted in linear time, by setting their bits in a bitmap of two levels and reading it.
    """
    for entry in range(touched):
        _set_bit(scratch.column_bits, scratch.touched[entry])
        _set_bit(scratch.summary_bits, scratch.touched[entry] >> 6)
    for top, summary in enumerate(scratch.summary_bits):
        scratch.summary_bits[top] = 0
        while summary:
            middle = 64 * top + lowest_bit(summary)
            summary &= summary - 1  # Clears its lowest bit.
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
