"""The rows of the co-occurrence matrix, group by group, from a corpus of any size."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from firth._io.spool import Spool
from firth._runtime.arrays import Longs
from firth._runtime.memory import Budget
from firth._runtime.threads import ThreadPool, share_of
from firth.cooccurrence import counter
from firth.cooccurrence.counter import BYTES_FOR_A_CELL, Counter
from firth.cooccurrence.kernels import SparseRows
from firth.cooccurrence.layout import Layout, layout_for
from firth.corpus.corpus import Corpus
from firth.corpus.options import WHOLE_SEGMENT

T = TypeVar("T")

FEWEST_TOKENS_IN_PIECE = 1 << 20
_SHARE_FOR_A_PIECE = 0.6  # Of the free memory.


@dataclass(frozen=True, eq=False)
class Cells:
    """A co-occurrence matrix that is counted or read a group of rows at a time.

    `rows(group)` may be called from any thread, and is valid until that thread's next call.
    """

    layout: Layout
    rows: Callable[[int], SparseRows]
    most_in_group: int  # A bound on the cells of any one group.

    def map(self, use: Callable[[SparseRows], T], pool: ThreadPool, budget: Budget) -> Iterator[T]:
        """Apply `use` to each group's rows, to as many at once as the memory allows."""
        fitting = budget.free() // (2 * BYTES_FOR_A_CELL * self.most_in_group + 1)
        at_once = max(1, min(2 * pool.size, fitting))
        return pool.map(lambda group: use(self.rows(group)), range(self.layout.groups), at_once)


def as_bytes(rows: SparseRows) -> np.ndarray:
    """A group's rows as they are stored: the ends, then the sums, then the columns."""
    return np.concatenate([part.view(np.uint8) for part in (rows.ends, rows.sums, rows.columns)])


def spooled_rows(spool: Spool, offset: int, members: int) -> SparseRows:
    """Read back what `as_bytes` gave for a group of so many `members`."""
    ends = spool.read(offset, members + 1, np.int64)
    cells = int(ends[-1])
    start = offset + ends.nbytes
    sums = spool.read(start, cells, np.int64)
    return SparseRows(ends, spool.read(start + sums.nbytes, cells, np.int32), sums)


def write_cells(
    cells: Cells, spool: Spool, pool: ThreadPool, budget: Budget, times: int = 1
) -> Longs:
    """Append every group's rows to a spool, and return their offsets.

    It stops early unless the disk has room for that much, so many `times` over.
    """
    groups = cells.layout.groups
    offsets = []
    for group, blob in enumerate(cells.map(as_bytes, pool, budget)):
        if group == groups // 16:  # An early group, but not the one of the commonest word.
            budget.require_disk(blob.nbytes * groups * times, "the counts")
        offsets.append(spool.write(blob))
    return np.array(offsets)


def layout_of(corpus: Corpus, window: int | str) -> Layout:
    return layout_for(corpus, corpus.reach(window), window == WHOLE_SEGMENT)


def count_cells(corpus: Corpus, window: int | str, pool: ThreadPool, budget: Budget) -> Cells:
    """Prepare to count a corpus.

    One that does not fit in memory is counted in pieces, whose counts wait on disk to be added.
    """
    layout = layout_of(corpus, window)
    margin = counter.margin_for(layout)
    most_in_group = counter.most_cells(layout, corpus.counts)
    tokens_that_fit = _SHARE_FOR_A_PIECE * budget.free() / counter.BYTES_FOR_A_TOKEN
    tokens_in_piece = min(max(tokens_that_fit, FEWEST_TOKENS_IN_PIECE), counter.MOST_TOKENS)
    pieces = math.ceil(corpus.size / tokens_in_piece)

    def count_piece(piece: int) -> Cells:
        start, stop = share_of(corpus.size, piece, pieces)
        ids = corpus.read(start - margin, stop + margin)
        return Cells(layout, Counter(ids, layout, pool).rows, most_in_group)

    if pieces == 1:
        return count_piece(0)
    spills = budget.spool(0)
    offsets_by_piece = [
        write_cells(count_piece(piece), spills, pool, budget, times=pieces - piece)
        for piece in range(pieces)
    ]

    def rows(group: int) -> SparseRows:
        members = len(layout.members(group))
        parts = (spooled_rows(spills, int(offsets[group]), members) for offsets in offsets_by_piece)
        return counter.added(parts, layout.words)

    return Cells(layout, rows, 2 * most_in_group)
