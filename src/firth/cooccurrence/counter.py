"""Rows of the co-occurrence matrix, from a corpus."""

import itertools
import math
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from firth.corpus.corpus import Corpus
from firth.kernels.cpu.counting import (
    UNWANTED,
    Index,
    Longs,
    Scratch,
    SparseRows,
    count_rows,
    place_positions,
)
from firth.kernels.cpu.ids import tally
from firth.kernels.cpu.team import Team

T = TypeVar("T")

_MOST_SLICES = 8  # Each costs a cursor for every word.


def distance_weights(window: int, top_count: int) -> tuple[Longs, int]:
    """Integers in the ratios 1/distance, and the one that stands for 1.

    They are exact while a common denominator fits beside the largest possible sum in 63 bits,
    and otherwise as fine as that allows.
    """
    largest_sum = 2 * top_count * sum(1 / distance for distance in range(1, window + 1))
    room = int(2**62 / largest_sum)
    unit = 1
    for distance in range(1, window + 1):
        if math.lcm(unit, distance) > room:
            unit *= room // unit
            break
        unit = math.lcm(unit, distance)
    return np.array([(2 * unit + d) // (2 * d) for d in range(1, window + 1)], np.int64), unit


class Counter:
    def __init__(self, corpus: Corpus, window: int, team: Team) -> None:
        self._corpus, self._team = corpus, team
        self._weights, self._unit = distance_weights(window, int(corpus.counts.max()))
        self.most_cells = np.minimum(2 * window * corpus.counts, len(corpus.words))

    def map(self, use: Callable[[SparseRows], T], batches: Sequence[Longs]) -> Iterator[T]:
        """Count each batch of words, and `use` its rows, which are valid only in that call."""
        index = self._index(np.concatenate(batches))
        capacity = max(int(self.most_cells[words].sum()) for words in batches)
        mine = threading.local()

        def count(words: Longs) -> T:
            if not hasattr(mine, "scratch"):
                mine.scratch = self._scratch()
                mine.cells = np.empty(capacity, np.int32), np.empty(capacity, np.float64)
            rows = SparseRows(np.empty(len(words) + 1, np.int64), *mine.cells)
            count_rows(index, words, self._weights, self._unit, mine.scratch, rows)
            size = rows.ends[-1]
            return use(SparseRows(rows.ends, rows.columns[:size], rows.values[:size]))

        return self._team.pool.map(count, batches)

    def _scratch(self) -> Scratch:
        size = len(self._corpus.words)
        bits = (np.zeros(size // span + 1, np.uint64) for span in (64, 64 * 64))
        return Scratch(np.zeros(size, np.int64), np.zeros(size + 1, np.int32), *bits)

    def _index(self, words: Longs) -> Index:
        """A counting sort of the words' positions. Slices of the corpus go side by side."""
        ids, counts = self._corpus.ids, self._corpus.counts
        starts = np.full(len(counts), UNWANTED, np.int64)
        starts[words] = np.cumsum(counts[words]) - counts[words]
        positions = np.empty(counts[words].sum(), np.uint32 if len(ids) < 2**32 else np.int64)
        slices = min(self._team.size, _MOST_SLICES)
        edges = list(itertools.pairwise(len(ids) * at // slices for at in range(slices + 1)))

        def counts_in(edge: tuple[int, int]) -> Longs:
            found = np.zeros(len(counts), np.int64)
            tally(ids[slice(*edge)], found, len(ids))
            return found * (starts != UNWANTED)

        def place(edge: tuple[int, int], cursors: Longs) -> None:
            place_positions(ids, *edge, cursors, positions)

        cursors = np.cumsum([starts, *self._team.pool.map(counts_in, edges[:-1])], axis=0)
        list(self._team.pool.map(place, edges, cursors))
        return Index(ids, positions, starts, counts)
