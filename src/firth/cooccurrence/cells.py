"""The rows of the co-occurrence matrix, group by group, from a corpus of any size."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from firth._io.spool import Spool
from firth._runtime.arrays import Longs
from firth._runtime.memory import Budget
from firth._runtime.threads import ThreadPool
from firth.cooccurrence import counter
from firth.cooccurrence.counter import BYTES_FOR_A_CELL, Counter
from firth.cooccurrence.kernels import SparseRows
from firth.cooccurrence.layout import Layout, layout_for
from firth.corpus.corpus import Corpus
from firth.corpus.options import WHOLE_SEGMENT

T = TypeVar("T")

FEWEST_TOKENS_IN_PIECE = 1 << 20
_SHARE_FOR_A_PIECE = 0.6


@dataclass(frozen=True, eq=False)
class Cells:
    """`rows(group)` may be called from any thread, and is valid until that thread's next call."""

    layout: Layout
    rows: Callable[[int], SparseRows]
    most_in_group: int

    def map(self, use: Callable[[SparseRows], T], pool: ThreadPool, budget: Budget) -> Iterator[T]:
        fitting = budget.free() // (2 * BYTES_FOR_A_CELL * self.most_in_group + 1)
        at_once = max(1, min(2 * pool.size, fitting))
        return pool.map(lambda group: use(self.rows(group)), range(self.layout.groups), at_once)


def as_bytes(rows: SparseRows) -> np.ndarray:
    return np.concatenate([part.view(np.uint8) for part in (rows.ends, rows.sums, rows.columns)])


def spooled_rows(spool: Spool, offset: int, members: int) -> SparseRows:
    ends = spool.read(offset, members + 1, np.int64)
    cells, start = int(ends[-1]), offset + ends.nbytes
    sums = spool.read(start, cells, np.int64)
    return SparseRows(ends, spool.read(start + sums.nbytes, cells, np.int32), sums)


def write_cells(
    cells: Cells, spool: Spool, pool: ThreadPool, budget: Budget, times: int = 1
) -> Longs:
    """Returns each group's offset. The disk must have room for this, that many `times`."""
    offsets, groups = [], cells.layout.groups
    for group, blob in enumerate(cells.map(as_bytes, pool, budget)):
        if group == groups // 16:  # An early group, but not the one of the commonest word.
            budget.require_disk(blob.nbytes * groups * times, "the counts")
        offsets.append(spool.write(blob))
    return np.array(offsets)


def layout_of(corpus: Corpus, window: int | str) -> Layout:
    return layout_for(corpus, corpus.reach(window), window == WHOLE_SEGMENT)


def count_cells(corpus: Corpus, window: int | str, pool: ThreadPool, budget: Budget) -> Cells:
    """A corpus that does not fit is counted in pieces, whose counts wait on disk to be added."""
    layout = layout_of(corpus, window)
    margin, most = counter.margin_for(layout), counter.most_cells(layout, corpus.counts)
    room = _SHARE_FOR_A_PIECE * budget.free() / counter.BYTES_FOR_A_TOKEN
    pieces = math.ceil(corpus.size / min(max(room, FEWEST_TOKENS_IN_PIECE), counter.MOST_TOKENS))

    def piece(start: int, stop: int) -> Cells:
        return Cells(
            layout, Counter(corpus.read(start - margin, stop + margin), layout, pool).rows, most
        )

    if pieces == 1:
        return piece(0, corpus.size)
    spills = budget.spool(0)
    edges = itertools.pairwise(corpus.size * at // pieces for at in range(pieces + 1))
    offsets = [
        write_cells(piece(*edge), spills, pool, budget, pieces - at)
        for at, edge in enumerate(edges)
    ]

    def rows(group: int) -> SparseRows:
        members = len(layout.members(group))
        parts = (spooled_rows(spills, int(spill[group]), members) for spill in offsets)
        return counter.added(parts, layout.words)

    return Cells(layout, rows, 2 * most)
