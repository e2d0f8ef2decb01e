"""Counting a piece of a corpus that fits in memory, a group of words at a time."""

import itertools
import threading
from collections.abc import Iterable

import numpy as np

from firth._runtime.arrays import Ids, Longs
from firth._runtime.threads import ThreadPool
from firth.cooccurrence.kernels import Index, Scratch, SparseRows, count_rows, place_positions
from firth.cooccurrence.layout import Layout
from firth.corpus.id_kernels import tally
from firth.corpus.sentinels import BREAK

BYTES_FOR_A_TOKEN = 8  # Its id, and its position.
BYTES_FOR_A_CELL = 12
MOST_TOKENS = 2**31
_MOST_SLICES = 8  # Each costs a cursor for every word.


def margin_for(layout: Layout) -> int:
    return layout.reach + 1


def most_cells(layout: Layout, counts: Longs) -> int:
    """A bound on the cells of any one group."""
    in_row = np.minimum(2 * layout.reach * counts, layout.words)
    return int(np.bincount(np.arange(layout.words) % layout.groups, in_row).max())


class Counter:
    def __init__(self, ids: Ids, layout: Layout, pool: ThreadPool) -> None:
        """`ids` has a margin at each end, whose words count only as neighbours."""
        ids[0] = ids[-1] = BREAK
        self._layout = layout
        self._weights = layout.weights
        self._index = _sorted_positions(ids, layout, pool)
        self._capacity = most_cells(layout, self._index.counts) + 1
        self._own = threading.local()

    def rows(self, group: int) -> SparseRows:
        """They are valid until this thread's next call."""
        own, words = self._own, self._layout.members(group)
        if not hasattr(own, "scratch"):
            size = self._layout.words
            bits = (np.zeros(size // span + 1, np.uint64) for span in (64, 64 * 64))
            own.scratch = Scratch(np.zeros(size, np.int64), np.zeros(size + 1, np.int32), *bits)
            own.cells = np.empty(self._capacity, np.int32), np.empty(self._capacity, np.int64)
        rows = SparseRows(np.empty(len(words) + 1, np.int64), *own.cells)
        count_rows(self._index, words, self._weights, own.scratch, rows)
        return SparseRows(rows.ends, rows.columns[: rows.ends[-1]], rows.sums[: rows.ends[-1]])


def _sorted_positions(ids: Ids, layout: Layout, pool: ThreadPool) -> Index:
    """A counting sort by word. Slices of the ids go side by side."""
    margin, slices = margin_for(layout), min(pool.size, _MOST_SLICES)
    size = len(ids) - 2 * margin
    edges = list(itertools.pairwise(margin + size * at // slices for at in range(slices + 1)))

    def counts_in(edge: tuple[int, int]) -> Longs:
        found = np.zeros(layout.words, np.int64)
        tally(ids[slice(*edge)], found, len(ids))
        return found

    def place(edge: tuple[int, int], cursors: Longs) -> None:
        place_positions(ids, *edge, cursors, positions)

    by_slice = list(pool.executor.map(counts_in, edges))
    counts = np.sum(by_slice, axis=0)
    starts, positions = np.cumsum(counts) - counts, np.empty(counts.sum(), np.uint32)
    list(pool.executor.map(place, edges, np.cumsum([starts, *by_slice[:-1]], axis=0)))
    return Index(ids, positions, starts, counts)


def added(parts: Iterable[SparseRows], words: int) -> SparseRows:
    """The sum of one group's rows from several pieces of a corpus."""
    import scipy.sparse

    stack = []  # Sums of like size are added first, which keeps the work near linear.
    for ends, columns, sums in parts:
        stack.append(scipy.sparse.csr_array((sums, columns, ends), (len(ends) - 1, words)))
        while len(stack) > 1 and 2 * stack[-1].nnz >= stack[-2].nnz:
            stack.append(stack.pop() + stack.pop())
    total = sum(stack[-2::-1], start=stack[-1])
    return SparseRows(
        total.indptr.astype(np.int64), np.asarray(total.indices, np.int32), total.data
    )
