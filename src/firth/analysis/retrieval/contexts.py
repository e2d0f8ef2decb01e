"""A vector for each single use of a word, from the six words on each side of it.

The vector is the weighted sum of those words' centred unit vectors, scaled to length 1. A word of
relative frequency p has the weight a / (a + p), the smooth inverse frequency of Arora, Liang and Ma
(2017), so that words such as "the" count for little.

The à la carte vectors of `uses.py` estimate the word's own vector from many uses. These are for
telling one use from another, and no use can outweigh the rest.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from firth._compiler.kernel import Kernel
from firth._compiler.numbers import root, single
from firth._kernels.rows import Rows, Table
from firth._kernels.vectors import (
    fma,
    load,
    load_accumulator,
    partial_dot,
    store,
    store_accumulator,
    total,
    zero_row,
)
from firth._runtime.arrays import Floats, Ids, Longs
from firth.corpus.corpus import Corpus
from firth.corpus.sentinels import BREAK
from firth.corpus.windows import CONTEXT_REACH
from firth.model.model import Model
from firth.model.search import unit

_SMOOTHING = 1e-3  # The a of the weights.
_WINDOW = 2 * CONTEXT_REACH + 1
_MOST_IDS_HELD = 1 << 25


class Contexts:
    """Gives a vector to any position of a corpus."""

    def __init__(self, corpus: Corpus, model: Model) -> None:
        self._corpus = corpus
        # A corpus on disk costs a system call for each use, so a small one is read whole.
        self._windows = None
        if corpus.size <= _MOST_IDS_HELD:
            ids = corpus.read(-CONTEXT_REACH, corpus.size + CONTEXT_REACH)
            self._windows = sliding_window_view(ids, _WINDOW)
        rows = np.array([-1 if row is None else row for row in map(model.find, corpus.words)])
        directions = unit(model.matrix[rows])
        has_vector = (rows >= 0) & directions.any(axis=1)
        shares = corpus.counts / corpus.tokens
        weights = np.where(has_vector, _SMOOTHING / (_SMOOTHING + shares), 0)
        centre = np.average(directions, axis=0, weights=weights * shares).astype(np.float32)
        self.table = Table(len(rows), model.dim)
        self.table.values[:] = unit(directions - centre) * weights[:, None]

    def at(self, positions: Longs) -> Floats:
        """Give a row for each position. It is zeros if no word near it has a vector."""
        return self.sums(positions, np.arange(len(positions)), len(positions)).values

    def sums(self, positions: Longs, rows: Longs, row_count: int) -> Table:
        """Add each position's vector to its row. A row's accumulator counts those that have one."""
        if self._windows is None:
            windows = self._corpus.stretches(positions - CONTEXT_REACH, _WINDOW)
        else:
            windows = self._windows[positions]
        sums = Table(row_count, self.table.dim)
        _add_uses(windows, self.table.rows, rows, sums.rows)
        return sums


@Kernel
def _add_uses(windows: Ids, words: Rows, rows: Longs, sums: Rows) -> None:
    """Sum the words round each window's middle, as far as a break, and add that at length 1."""
    for use in range(len(windows)):
        vector = zero_row(sums)
        for direction in (-1, 1):
            for distance in range(1, CONTEXT_REACH + 1):
                neighbour = windows[use, CONTEXT_REACH + direction * distance]
                if neighbour == BREAK:
                    break
                vector = vector + load(words, neighbour)
        length = root(total(partial_dot(vector, vector)))
        if length > 0:
            row = rows[use]
            store(sums, row, fma(single(1) / length, vector, load(sums, row)))
            store_accumulator(sums, row, load_accumulator(sums, row) + single(1))
