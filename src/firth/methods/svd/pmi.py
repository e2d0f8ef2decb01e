"""Multiplying by the sparse matrix of positive PMI, M.

Taking logarithms turns the formula of `spec` into a difference:

    M_ij = max(0, ln X_ij - (ln X_i + ln P_j)),   P_j = X_j^a / sum_k X_k^a

So only ln X_ij is stored for each cell, and M_ij is computed as it is used. X is symmetric, so the
same cells serve for M^T, with the row's and the column's terms swapped. The cells wait on disk if
memory is short.

A product's time goes to fetching a row of the other matrix for each cell. So those rows are first
rounded to 16 bits, which changes a result by about a part in a thousand.
"""

import itertools
from functools import partial
from typing import NamedTuple

import numpy as np

from firth._compiler.kernel import Kernel, inline
from firth._compiler.numbers import greatest
from firth._kernels import bfloat16, dense
from firth._kernels.columns import Columns, by_blocks, zero_columns
from firth._kernels.rows import Rows, Table
from firth._kernels.sparse import Links
from firth._kernels.vectors import Vector, fma, load, store
from firth._runtime.arrays import Floats, Ids, Longs, aligned_zeros
from firth._runtime.memory import Budget
from firth._runtime.threads import ThreadPool
from firth.cooccurrence.cells import Cells
from firth.cooccurrence.kernels import SparseRows

_SHARE_OF_MEMORY = 0.25
_BYTES_PER_CELL = 8
_CELLS_IN_BATCH = 1 << 17
_PREFETCH_ROWS_AHEAD = 24


class _LogRows(NamedTuple):
    """The rows of X for one group of words, with the logarithms of their counts."""

    ends: Longs  # Row r has the cells from ends[r] to ends[r + 1].
    columns: Ids
    logs: Floats
    totals: dense.Doubles  # For each row, X_i.


class _Batch(NamedTuple):
    """The rows that one thread multiplies at once."""

    words: Ids
    ends: Longs
    offset: int  # In the spool, which has their cells' columns and then their logarithms.


class PositivePmi:
    """The matrix M, as something to multiply by."""

    def __init__(self, cells: Cells, smoothing: float, pool: ThreadPool, budget: Budget) -> None:
        self._pool = pool
        self._spool = budget.spool(_SHARE_OF_MEMORY)
        self._batches: list[_Batch] = []
        layout = cells.layout
        totals = np.zeros(layout.words)
        for group, rows in enumerate(cells.map(_take_logarithms, pool, budget)):
            words = layout.members(group).astype(np.int32)
            totals[words] = rows.totals
            if group == layout.groups // 16:  # An early group, and a typical one.
                budget.require_disk(len(rows.logs) * _BYTES_PER_CELL * layout.groups, "the counts")
            self._store(words, rows)
        self.cell_count = self._spool.size // _BYTES_PER_CELL
        smoothed = dense.power(totals, smoothing)
        self._word_terms = dense.log(totals)
        self._context_terms = dense.log(smoothed / max(smoothed.sum(), 1))

    def _store(self, words: Ids, rows: _LogRows) -> None:
        """Write one group's rows to the spool, in batches of whole rows."""
        batch_of_row = rows.ends[:-1] // _CELLS_IN_BATCH
        first_rows = np.flatnonzero(np.diff(batch_of_row, prepend=-1))
        for start, stop in itertools.pairwise([*first_rows, len(words)]):
            cells = slice(rows.ends[start], rows.ends[stop])
            offset = self._spool.write(
                np.append(rows.columns[cells], rows.logs[cells].view(np.int32))
            )
            ends = rows.ends[start : stop + 1] - cells.start
            self._batches.append(_Batch(words[start:stop], ends, offset))

    def multiply(self, sources: Table, targets: Table, transposed: bool = False) -> float:
        """Set `targets` to M, or its transpose, times `sources`. Return M's sum of squares."""
        row_terms, column_terms = self._word_terms, self._context_terms
        if transposed:
            row_terms, column_terms = column_terms, row_terms

        rounded_sources = aligned_zeros((len(sources), bfloat16.floats_for(sources.dim)))
        _round_rows(sources.rows, rounded_sources)

        def multiply_batch(batch: _Batch) -> float:
            cell_count = batch.ends[-1]
            stored = self._spool.read(batch.offset, 2 * cell_count, np.int32)
            columns, logs = stored[:cell_count], stored[cell_count:].view(np.float32)
            cells = Links(batch.ends.copy(), columns, logs)
            sum_of_squares = _to_positive_pmi(cells, row_terms[batch.words], column_terms)
            _multiply(cells, rounded_sources, targets.rows, batch.words)
            return sum_of_squares

        return sum(self._pool.map(multiply_batch, self._batches, 2 * self._pool.size))


def _take_logarithms(rows: SparseRows) -> _LogRows:
    # The totals are summed as floats, since they may not fit in 63 bits.
    totals = np.add.reduceat(np.append(rows.sums, 0.0), rows.ends[:-1])
    totals[np.diff(rows.ends) == 0] = 0  # `reduceat` gives an empty row the next row's first cell.
    return _LogRows(rows.ends.copy(), rows.columns.copy(), dense.log(rows.sums), totals)


@Kernel
def _round_rows(rows: Rows, rounded: Floats) -> None:
    for row in range(len(rows)):
        bfloat16.store(rounded[row], load(rows, row))


@Kernel
def _to_positive_pmi(cells: Links, row_terms: Floats, column_terms: Floats) -> float:
    """Turn each ln X_ij into M_ij in place, and drop those that are 0. Return the sum of M_ij^2."""
    sum_of_squares = 0.0
    start = kept = 0
    for row, row_term in enumerate(row_terms):
        stop = cells.ends[row + 1]
        for cell in range(start, stop):
            column = cells.sources[cell]
            pmi = greatest(cells.weights[cell] - (row_term + column_terms[column]), np.float32(0))
            sum_of_squares = sum_of_squares + pmi * pmi
            # The next cell overwrites a dropped one. That is faster than a random branch.
            cells.sources[kept], cells.weights[kept] = column, pmi
            kept += pmi > 0
        start = stop
        cells.ends[row + 1] = kept
    return sum_of_squares


@Kernel
def _multiply(cells: Links, rounded_sources: Floats, targets: Rows, words: Ids) -> None:
    """Set targets_i to the sum of M_ij sources_j, for each of the words i."""
    for row, word in enumerate(words):
        store(targets, word, by_blocks(targets, partial(_sum_row, cells, row, rounded_sources)))


@inline
def _sum_row(cells: Links, row: int, rounded_sources: Floats, columns: Columns) -> Vector:
    last_cell = len(cells.sources) - 1
    total = zero_columns(columns)
    for cell in range(cells.ends[row], cells.ends[row + 1]):
        upcoming = cells.sources[min(cell + _PREFETCH_ROWS_AHEAD, last_cell)]
        bfloat16.prefetch_columns(rounded_sources[upcoming], columns)
        source = bfloat16.load(rounded_sources[cells.sources[cell]], columns)
        total = fma(cells.weights[cell], source, total)
    return total
