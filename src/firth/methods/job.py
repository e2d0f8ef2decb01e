"""All that a trainer is given."""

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
    data: Vocabulary  # A corpus; or for a method that learns from counts, perhaps those.
    options: OptionsT
    constants: ConstantsT
    initial: InitialVectors | None
    pool: ThreadPool
    budget: Budget
    precomputed: Contents | None = None

    @property
    def corpus(self) -> Corpus:
        assert isinstance(self.data, Corpus)
        return self.data

    def layout(self) -> Layout:
        if isinstance(self.data, Counts):
            return self.data.layout
        return layout_of(self.corpus, self.options.window)

    def counts(self) -> Counts:
        if isinstance(self.data, Counts):
            return self.data
        return count_corpus(self.corpus, self.options.window, self.pool, self.budget)

    def cells(self) -> Cells:
        """The same, as a stream that is not kept."""
        if isinstance(self.data, Counts):
            return self.data.cells
        return count_cells(self.corpus, self.options.window, self.pool, self.budget)
