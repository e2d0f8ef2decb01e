"""The whole co-occurrence matrix, for a user's own analysis."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse

from firth.cooccurrence.counter import Counter
from firth.corpus.corpus import Corpus
from firth.corpus.document import Word
from firth.kernels.cpu.counting import Longs, SparseRows
from firth.kernels.cpu.team import Team

_CELLS_IN_BATCH = 1 << 22


@dataclass(frozen=True, eq=False)
class Counts:
    """`matrix[i, j]` sums 1/distance over the times that word j is within the window of word i."""

    words: list[Word]
    counts: Longs
    window: int
    matrix: scipy.sparse.csr_matrix

    def __repr__(self) -> str:
        return f"<Counts: {len(self.words):,} words, {self.matrix.nnz:,} cells>"


def count_matrix(corpus: Corpus, window: int, team: Team) -> Counts:
    counter, size = Counter(corpus, window, team), len(corpus.words)
    batch_of_word = np.cumsum(counter.most_cells) // _CELLS_IN_BATCH
    batches = np.split(np.arange(size), np.flatnonzero(np.diff(batch_of_word)) + 1)

    def keep(rows: SparseRows) -> scipy.sparse.csr_matrix:
        shape = (len(rows.ends) - 1, size)
        return scipy.sparse.csr_matrix((rows.values, rows.columns, rows.ends), shape, copy=True)

    matrix = scipy.sparse.vstack(list(counter.map(keep, batches)), format="csr")
    return Counts(corpus.words, corpus.counts, window, matrix)
