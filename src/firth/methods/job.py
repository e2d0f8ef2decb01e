"""Everything that a method needs in order to build its trainer."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from firth._io.folders import Contents
from firth._runtime.memory import Budget
from firth._runtime.threads import ThreadPool
from firth.cooccurrence.cells import Cells, count_cells, layout_of
from firth.cooccurrence.counts import Counts, count_corpus
from firth.cooccurrence.layout import Layout
from firth.corpus.corpus import Corpus
from firth.corpus.vocabulary import Vocabulary
from firth.methods.declarations import MethodOptions
from firth.methods.initial import InitialVectors

OptionsT = TypeVar("OptionsT", bound=MethodOptions)
ConstantsT = TypeVar("ConstantsT")


@dataclass(frozen=True)
class Job(Generic[OptionsT, ConstantsT]):
    """One model to be trained: its data, its settings, and the resources that it may use."""

    data: Vocabulary  # A corpus. A method that learns from counts may be given `Counts` instead.
    options: OptionsT
    constants: ConstantsT
    initial: InitialVectors | None  # The vectors of --init.
    pool: ThreadPool
    budget: Budget
    precomputed: Contents | None = None  # What `Trainer.precomputed` left in a checkpoint.

    @property
    def corpus(self) -> Corpus:
        assert isinstance(self.data, Corpus)
        return self.data

    def layout(self) -> Layout:
        """Return how the co-occurrence matrix is weighted and divided, without counting it."""
        if isinstance(self.data, Counts):
            return self.data.layout
        return layout_of(self.corpus, self.options.window)

    def counts(self) -> Counts:
        """Return the whole co-occurrence matrix, which is counted if need be."""
        if isinstance(self.data, Counts):
            return self.data
        return count_corpus(self.corpus, self.options.window, self.pool, self.budget)

    def cells(self) -> Cells:
        """Return the co-occurrence matrix as a stream of rows, which are not kept."""
        if isinstance(self.data, Counts):
            return self.data.cells
        return count_cells(self.corpus, self.options.window, self.pool, self.budget)
