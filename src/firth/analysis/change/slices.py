"""Several corpora, or the parts of one, under one vocabulary; and a model for any part of it."""

import dataclasses
import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from firth._io.messages import counted, note, warn
from firth._kernels.counter_rng import key_for
from firth._runtime.arrays import Longs
from firth.analysis.bins import sliced
from firth.analysis.change.options import ComparisonOptions, labelled
from firth.analysis.retrieval.uses import new_transcript, reader_with_fields
from firth.analysis.statistics.control import Numbers
from firth.config.options import group_of
from firth.corpus.corpus import Corpus
from firth.corpus.encode import encode_documents
from firth.corpus.sentinels import BREAK
from firth.corpus.stages import open_corpus, stage_of
from firth.errors import InputError
from firth.methods.declarations import MethodOptions
from firth.model.model import Model
from firth.model.search import read_only
from firth.text.documents import Document, Word
from firth.text.quoting.transcript import Transcript
from firth.training import resampling
from firth.training.backend import Backend
from firth.training.checkpoints import Checkpoints
from firth.training.run import Run
from firth.training.settings import Settings

FEWEST_DISTINCT_DEALS = 1000
_FEWEST_DEALS_FOR_A_BAND = 20
_SIDE = "\0side"


class Side(NamedTuple):
    model: Model
    spread: Numbers  # For each word: over how many documents it is spread, if it were evenly.
    counts: dict[Word, int]  # Also of the words that are too rare for the model.


class Slices:
    def __init__(
        self,
        sources: Mapping[str, Any],
        comparing: ComparisonOptions,
        settings: Settings,
        backend: Backend,
    ) -> None:
        self._settings, self._backend = settings, backend
        self._seed: int = group_of(MethodOptions, settings.choice.values).seed
        self.transcript: Transcript | None = None
        self.corpus = self._encoded(sources, comparing)
        if comparing.by:
            self.names, self.labels = sliced(self.corpus, comparing.by)
        else:
            self.names = list(sources)
            self.labels = np.array([int(own[_SIDE]) for own in self.corpus.fields()])
        self.units = [self._documents(at) for at in range(len(self.names))]
        shown = labelled(self.names, comparing)
        for name, label, units in zip(self.names, shown, self.units, strict=True):
            if not settings.resources.quiet:
                tokens = sum(int(np.sum(self.corpus.read(*own) != BREAK)) for own in units.tolist())
                title = label if label == name else f"{label} ({name})"
                note(
                    f"{title}: {counted(len(units), 'documents')}, {counted(tokens, 'tokens')}",
                    False,
                )
        self.sizes = [len(own) for own in self.units]
        self.names = shown
        self.caveat = self._choose_units_to_deal()

    def _encoded(self, sources: Mapping[str, Any], comparing: ComparisonOptions) -> Corpus:
        by = comparing.by
        context = (self._settings.corpus, self._settings.resources, self._backend.budget)
        for name in filter(lambda name: stage_of(sources[name]), sources):
            if comparing.passages:
                raise InputError(f"{name} is encoded, and has no text to quote. Give the texts.")
            if by and len(sources) == 1:
                return open_corpus(sources[name], *context)
            raise InputError(f"{name} is already encoded. Give it alone with --by, or give texts.")
        reader = reader_with_fields(*context[:2], [by] if by else [])
        opened = [reader.open(source)[1] for source in sources.values()]
        documents: Iterable[Document] = (
            document if by else document._replace(fields={**document.fields, _SIDE: str(at)})
            for at, own in enumerate(opened)
            for document in own
        )
        if comparing.passages:
            self.transcript = new_transcript(self._settings.corpus, self._backend.budget)
            documents = self.transcript.recording(documents)
        return encode_documents(" and ".join(sources), documents, reader, *context)

    def _documents(self, at: int) -> Longs:
        if at not in self.labels:
            raise InputError(
                f"the slice {self.names[at]} is empty: it has no word of the vocabulary."
            )
        return np.asarray(self.corpus.documents[self.labels == at])

    def _choose_units_to_deal(self) -> str | None:
        """Returns why there can be no control, if there cannot.

        Parts of one document are alike, so dealing them would understate chance. But a side that
        is one file is usually many texts joined, and has nothing else to deal.
        """
        sizes = [len(self.units[at]) for at in (0, -1)]
        if 1 in sizes and all(size == 1 or size >= resampling.FEWEST_DOCUMENTS for size in sizes):
            for at in (0, -1):
                self.units[at], _ = resampling.as_units(self.corpus, self.units[at])
            single = " and ".join(self.names[at] for at in (0, -1) if sizes[at] == 1)
            message = (
                f"{single}: with one document on a side, the control deals blocks of its segments. "
                "A flag then says that these very texts differ, not that others like them would."
            )
            warn(message)
            return None
        ways = self._ways(-1)
        if ways >= FEWEST_DISTINCT_DEALS:
            return None
        return (
            f"There are too few documents to test for significance: {sizes[0]} and {sizes[1]} can "
            f"be dealt in only {ways} distinct ways, and the control needs "
            f"{FEWEST_DISTINCT_DEALS:,}. Seven on each side are enough: take wider bins, as --by "
            "year/50, or test chosen words with `firth regress`."
        )

    def _ways(self, other: int) -> int:
        # Each further document adds ways, so a side's first thousand settle the question.
        first, last = (min(len(self.units[at]), FEWEST_DISTINCT_DEALS) for at in (0, other))
        return math.comb(first + last, first) // (1 + (first == last))

    def can_have_band(self, other: int) -> bool:
        return len(self.units[other]) > 1 and self._ways(other) >= _FEWEST_DEALS_FOR_A_BAND

    def dealt(self, other: int, deal: int) -> list[Longs]:
        """The first slice's units and another's, dealt at random into two of about their sizes."""
        units = np.concatenate([self.units[0], self.units[other]])
        units = units[resampling.generator(self._seed, "deal", deal).permutation(len(units))]
        sizes = np.cumsum(np.diff(units))
        cut = 1 + int(np.abs(sizes[:-1] - np.diff(self.units[0]).sum()).argmin())
        return [units[:cut], units[cut:]]

    def train(self, backend: Backend, name: str, units: Longs, purpose: int | str) -> Side:
        """The side has only its own frequent words. Every side has its own seed."""
        budget, whole = backend.budget, self._settings
        min_count = whole.corpus.limits.min_count
        corpus = resampling.excerpt(self.corpus, units, budget)
        kept = np.argsort(-corpus.counts, kind="stable")[: np.sum(corpus.counts >= min_count)]
        if not len(kept):
            raise InputError(f"no word occurs {min_count} times in the slice {name}.")
        values = {**whole.choice.values, "seed": key_for(self._seed, purpose)}
        own = dataclasses.replace(
            whole,
            choice=dataclasses.replace(whole.choice, values=values),
            resources=dataclasses.replace(whole.resources, quiet=True),
        )
        trained = Run(corpus, own, backend, Checkpoints()).train()
        model = Model(
            [corpus.words[at] for at in kept],
            read_only(trained.matrix[kept]),
            counts=corpus.counts[kept],
            settings=trained.settings | {"seed": self._seed},
            constants=trained.constants,
            trained_by=trained.trained_by,
            tokenizer=corpus.tokenizer,
        )
        counts = dict(zip(corpus.words, corpus.counts.tolist(), strict=True))
        return Side(model, _spread(corpus)[kept], counts)


def _spread(corpus: Corpus) -> Numbers:
    squares = np.zeros(len(corpus.words))
    for start, stop in corpus.documents.tolist():
        ids = corpus.read(start, stop)
        words, counts = np.unique(ids[ids != BREAK], return_counts=True)
        squares[words] += counts.astype(np.float64) ** 2
    return np.asarray(corpus.counts.astype(np.float64) ** 2 / np.maximum(squares, 1))
