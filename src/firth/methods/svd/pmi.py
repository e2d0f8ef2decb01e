"""The matrix of positive PMI, as something to multiply by. It waits on disk if memory is short."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from firth._compiler.kernel import Kernel
from firth._kernels import dense
from firth._kernels.rows import Rows, Table
from firth._kernels.vectors import fma, load, prefetch_row, store, zero_row
from firth._runtime.arrays import Floats, Ids
from firth._runtime.memory import Budget
from firth._runtime.threads import ThreadPool
from firth.cooccurrence.cells import Cells
from firth.cooccurrence.kernels import SparseRows

_SHARE_OF_MEMORY = 0.25
_BYTES_FOR_A_CELL = 8
_CELLS_AT_ONCE = 1 << 17
_ROWS_AHEAD = 12


class Band(NamedTuple):
    """Some rows of the counts. Their cells are in the spool: the columns, then the logarithms."""

    words: Ids
    ends: NDArray[np.int64]
    offset: int


class PositivePmi:
    """M_ij = max(0, ln X_ij - of_words_i - of_contexts_j).

    X is symmetric, so the transpose has the same cells, with those two swapped.
    """

    def __init__(self, cells: Cells, smoothing: float, pool: ThreadPool, budget: Budget) -> None:
        self._pool, self._spool = pool, budget.spool(_SHARE_OF_MEMORY)
        self._bands: list[Band] = []
        layout, totals = cells.layout, np.zeros(cells.layout.words)
        for group, (ends, columns, logs, sums) in enumerate(cells.map(_logged, pool, budget)):
            words = layout.members(group).astype(np.int32)
            totals[words] = sums
            if group == layout.groups // 16:
                budget.require_disk(len(logs) * _BYTES_FOR_A_CELL * layout.groups, "the counts")
            cuts = np.flatnonzero(np.diff(ends[:-1] // _CELLS_AT_ONCE, prepend=-1))
            for first, last in zip(cuts, [*cuts[1:], len(words)], strict=True):
                own = slice(ends[first], ends[last])
                offset = self._spool.write(np.append(columns[own], logs[own].view(np.int32)))
                self._bands.append(
                    Band(words[first:last], ends[first : last + 1] - own.start, offset)
                )
        self.size = self._spool.size // _BYTES_FOR_A_CELL
        contexts = dense.power(totals, smoothing)
        self._of_words = dense.log(totals)
        self._of_contexts = dense.log(contexts / max(contexts.sum(), 1))

    def multiply(self, sources: Table, targets: Table, transposed: bool = False) -> float:
        """targets = M sources. Returns the sum of the squares of M."""
        of_rows, of_columns = (self._of_words, self._of_contexts)[:: -1 if transposed else 1]

        def own(band: Band) -> float:
            columns, logs = self._spool.read(band.offset, 2 * band.ends[-1], np.int32).reshape(
                2, -1
            )
            rows = sources.rows, targets.rows
            return _multiply(band, columns, logs.view(np.float32), of_rows, of_columns, *rows)

        return sum(self._pool.map(own, self._bands, 2 * self._pool.size))


def _logged(rows: SparseRows) -> tuple[NDArray[np.int64], Ids, Floats, NDArray[np.float64]]:
    # A row's total may pass 63 bits.
    sums = np.add.reduceat(np.append(rows.sums, 0.0), rows.ends[:-1]) * (np.diff(rows.ends) > 0)
    return rows.ends.copy(), rows.columns.copy(), dense.log(rows.sums), sums


@Kernel
def _multiply(
    band: Band,
    columns: Ids,
    logs: Floats,
    of_rows: Floats,
    of_columns: Floats,
    sources: Rows,
    targets: Rows,
) -> float:
    squares, last = 0.0, len(columns) - 1
    for place in range(len(band.words)):
        word, total = band.words[place], zero_row(targets)
        for at in range(band.ends[place], band.ends[place + 1]):
            prefetch_row(sources, columns[min(at + _ROWS_AHEAD, last)])
            column = columns[at]
            weight = max(logs[at] - (of_rows[word] + of_columns[column]), np.float32(0))
            total, squares = fma(weight, load(sources, column), total), squares + weight * weight
        store(targets, word, total)
    return squares
