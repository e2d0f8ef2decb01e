"""Counts that are kept: for a user's own analysis, or as a stage on disk."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from firth._io.folders import read_folder, write_folder
from firth._io.spool import Spool
from firth._runtime.arrays import Longs
from firth._runtime.memory import Budget
from firth._runtime.threads import ThreadPool
from firth.cooccurrence.cells import Cells, count_cells, spooled_rows, write_cells
from firth.cooccurrence.counter import BYTES_FOR_A_CELL
from firth.cooccurrence.kernels import SparseRows
from firth.cooccurrence.layout import LARGEST_GROUP, Layout
from firth.corpus.corpus import Corpus
from firth.corpus.stages import COUNTS, stage_contents, stage_of, stage_vocabulary
from firth.corpus.vocabulary import SourceOrStage, Vocabulary
from firth.errors import InputError

_SHARE_OF_MEMORY = 0.1


@dataclass(frozen=True, eq=False)
class Counts(Vocabulary):
    """The result of `firth.count`: how often each pair of a corpus's words occur near each other.

    Attributes:
        words: The vocabulary, most frequent first.
        counts: How often each word occurred.
        matrix: A SciPy sparse matrix. `matrix[i, j]` sums 1/distance over the times that word j is
            within the window of word i.

    Example:
        >>> counts = firth.count([["a", "b", "a"]], window=2, min_count=1)
        >>> counts.words, counts.matrix.toarray().tolist()
        (['a', 'b'], [[1.0, 2.0], [2.0, 0.0]])
    """

    layout: Layout
    spool: Spool
    offsets: Longs  # Where each group's rows start in the spool.

    def __repr__(self) -> str:
        return f"<Counts: {len(self.words):,} words, {self.size:,} cells>"

    @property
    def size(self) -> int:
        """How many cells of the matrix are not zero."""
        bytes_of_row_ends = 8 * (self.layout.words + self.layout.groups)
        return (self.spool.size - bytes_of_row_ends) // BYTES_FOR_A_CELL

    @property
    def cells(self) -> Cells:
        """The matrix as a trainer reads it, a group of rows at a time."""
        largest = int(np.diff(self.offsets, append=self.spool.size).max())
        return Cells(self.layout, self._rows, largest // BYTES_FOR_A_CELL)

    @property
    def matrix(self) -> Any:
        """A SciPy CSR matrix of float64, with both triangles."""
        # In Python 3.11 `cached_property` holds a lock, on which a forked child could hang.
        if "matrix" not in vars(self):
            vars(self)["matrix"] = self._read_matrix()
        return vars(self)["matrix"]

    def _read_matrix(self) -> Any:
        import scipy.sparse

        # The spool has the rows group by group, and the matrix has them word by word.
        layout = self.layout
        lengths = np.zeros(layout.words, np.int64)
        for group, offset in enumerate(self.offsets.tolist()):
            members = layout.members(group)
            lengths[members] = np.diff(self.spool.read(offset, len(members) + 1, np.int64))
        ends = np.append(0, np.cumsum(lengths))
        columns, values = np.empty(ends[-1], np.int32), np.empty(ends[-1])
        for group in range(layout.groups):
            rows = self._rows(group)
            shifts = np.repeat(ends[layout.members(group)] - rows.ends[:-1], np.diff(rows.ends))
            places = np.arange(len(shifts)) + shifts
            columns[places] = rows.columns
            values[places] = rows.sums / layout.unit
        return scipy.sparse.csr_matrix((values, columns, ends), (layout.words, layout.words))

    def _rows(self, group: int) -> SparseRows:
        rows = spooled_rows(self.spool, int(self.offsets[group]), len(self.layout.members(group)))
        # Kernels index by these without checking bounds. As unsigned, a negative column is huge.
        is_ordered = rows.ends[0] == 0 and (np.diff(rows.ends) >= 0).all()
        if not is_ordered or rows.columns.view(np.uint32).max(initial=0) >= self.layout.words:
            raise InputError(f"the counts in {self.name} belong to another vocabulary.")
        return rows


def count_corpus(corpus: Corpus, window: int | str, pool: ThreadPool, budget: Budget) -> Counts:
    """Count a whole corpus, and keep the counts in a spool."""
    cells = count_cells(corpus, window, pool, budget)
    spool = budget.spool(_SHARE_OF_MEMORY)
    offsets = write_cells(cells, spool, pool, budget)
    known: dict[str, Any] = corpus.as_keywords() | {
        "made_with": corpus.made_with | {"window": window}
    }
    return Counts(**known, layout=cells.layout, spool=spool, offsets=offsets)


def save_counts(counts: Counts, folder: Path, overwrite: bool) -> None:
    config = {"layout": dataclasses.asdict(counts.layout)}
    contents = stage_contents(counts, config, {"offsets": counts.offsets}, counts.spool)
    write_folder(folder, COUNTS, contents, overwrite)


def open_counts(source: SourceOrStage) -> Counts | None:
    """The counts that a source is or names, or None if it is not a result of `count`."""
    if isinstance(source, Counts):
        return source
    stage = stage_of(source)
    return _load_counts(Path(stage.name)) if stage and stage.kind == COUNTS else None


def _load_counts(folder: Path) -> Counts:
    with read_folder(folder, COUNTS) as contents:
        vocabulary, spool = stage_vocabulary(folder, contents)
        layout = Layout(**contents.config["layout"])
        offsets = contents.arrays["offsets"].copy()
        fits = (layout.words, layout.groups) == (len(vocabulary.words), len(offsets))
        if not fits or layout.groups.bit_count() != 1 or layout.group_size > LARGEST_GROUP:
            raise ValueError("its cells belong to another vocabulary")
        return Counts(**vocabulary.as_keywords(), layout=layout, spool=spool, offsets=offsets)
