"""Counting a piece of a corpus that fits in memory, a group of words at a time."""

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
BYTES_FOR_A_CELL = 12  # Its column, and its sum.
MOST_TOKENS = 2**31  # In one piece, as positions have 32 bits.
_MOST_SLICES = 8  # Each costs a cursor for every word.


def margin_for(layout: Layout) -> int:
    """How many ids of the text round it a piece needs at each end."""
    return layout.reach + 1


def most_cells(layout: Layout, counts: Longs) -> int:
    """A bound on the cells of any one group."""
    in_row = np.minimum(2 * layout.reach * counts, layout.words)
    return int(np.bincount(np.arange(layout.words) % layout.groups, in_row).max())


class Counter:
    """Indexes a piece of a corpus, and then counts the rows of any group, on any thread."""

    def __init__(self, ids: Ids, layout: Layout, pool: ThreadPool) -> None:
        """`ids` has a margin at each end, whose words count only as neighbours."""
        ids[0] = ids[-1] = BREAK
        self._layout = layout
        self._weights = layout.weights
        self._index = _inverted_index(ids, layout, pool)
        self._capacity = most_cells(layout, self._index.counts) + 1
        self._per_thread = threading.local()

    def rows(self, group: int) -> SparseRows:
        """Count a group's rows. They are valid until this thread's next call."""
        if not hasattr(self._per_thread, "buffers"):
            self._per_thread.buffers = self._new_buffers()
        scratch, columns, sums = self._per_thread.buffers
        words = self._layout.members(group)
        ends = np.empty(len(words) + 1, np.int64)
        count_rows(self._index, words, self._weights, scratch, SparseRows(ends, columns, sums))
        return SparseRows(ends, columns[: ends[-1]], sums[: ends[-1]])

    def _new_buffers(self) -> tuple[Scratch, Ids, Longs]:
        words = self._layout.words
        scratch = Scratch(
            sums=np.zeros(words, np.int64),
            touched=np.zeros(words + 1, np.int32),
            column_bits=np.zeros(words // 64 + 1, np.uint64),
            summary_bits=np.zeros(words // (64 * 64) + 1, np.uint64),
        )
        return scratch, np.empty(self._capacity, np.int32), np.empty(self._capacity, np.int64)


def _inverted_index(ids: Ids, layout: Layout, pool: ThreadPool) -> Index:
    """Sort the tokens' positions by word, in a counting sort. Each thread takes a slice."""
    margin = margin_for(layout)
    size = len(ids) - 2 * margin
    slices = min(pool.size, _MOST_SLICES)
    edges = [margin + size * number // slices for number in range(slices + 1)]

    def count_slice(start: int, stop: int) -> Longs:
        slice_counts = np.zeros(layout.words, np.int64)
        tally(ids[start:stop], slice_counts, len(ids))
        return slice_counts

    counts_by_slice = list(pool.executor.map(count_slice, edges[:-1], edges[1:]))
    counts = np.sum(counts_by_slice, axis=0)
    starts = np.cumsum(counts) - counts
    positions = np.empty(counts.sum(), np.uint32)

    def place_slice(start: int, stop: int, cursors: Longs) -> None:
        place_positions(ids, start, stop, cursors, positions)

    # A slice's positions of a word go after those that the earlier slices have of it.
    cursors_by_slice = np.cumsum([starts, *counts_by_slice[:-1]], axis=0)
    list(pool.executor.map(place_slice, edges[:-1], edges[1:], cursors_by_slice))
    return Index(ids, positions, starts, counts)


def added(parts: Iterable[SparseRows], words: int) -> SparseRows:
    """The sum of one group's rows from several pieces of a corpus."""
    import scipy.sparse

    stack = []  # Sums of like size are added first, which keeps the work near linear.
    for ends, columns, sums in parts:
        stack.append(scipy.sparse.csr_array((sums, columns, ends), (len(ends) - 1, words)))
        while len(stack) > 1 and 2 * stack[-1].nnz >= stack[-2].nnz:
            stack.append(stack.pop() + stack.pop())
    total = stack.pop()
    while stack:
        total = total + stack.pop()
    return SparseRows(
        total.indptr.astype(np.int64), np.asarray(total.indices, np.int32), total.data
    )
