"""Several corpora, or the parts of one, under one vocabulary; and a model for any part of it."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from firth._io.messages import note, warn
from firth._runtime.arrays import Longs
from firth._simd.counter_rng import key_for
from firth.analysis.bins import MOST_SLICES, Slicing, labelled
from firth.analysis.control import Numbers
from firth.config.groups import Comparing
from firth.config.options import group_of
from firth.corpus.corpus import Corpus
from firth.corpus.encode import encode_documents, request_for
from firth.corpus.sentinels import BREAK
from firth.corpus.stages import open_corpus, stage_of
from firth.errors import InputError
from firth.methods.declarations import Embedding
from firth.model.model import Model
from firth.model.search import read_only
from firth.text.documents import Word
from firth.text.findings import counted, some_of
from firth.text.selection import no_such_field
from firth.text.sources import open_source
from firth.text.table_layout import folded
from firth.training import resampling
from firth.training.backend import Backend
from firth.training.checkpoints import Checkpoints
from firth.training.run import Run
from firth.training.settings import Settings

FEWEST_DISTINCT_DEALS = 1000
_SIDE = "side"


class Side(NamedTuple):
    model: Model
    spread: Numbers  # For each word: over how many documents it is spread, if it were evenly.
    counts: dict[Word, int]  # Also of the words that are too rare for the model.


class Slices:
    def __init__(
        self, sources: Mapping[str, Any], comparing: Comparing, settings: Settings, backend: Backend
    ) -> None:
        self._settings, self._backend = settings, backend
        self._seed: int = group_of(Embedding, settings.choice.values).seed
        self.corpus = self._encoded(sources, comparing.by)
        if comparing.by:
            self.names, labels = self._sliced(comparing.by)
        else:
            self.names, labels = list(sources), [own[_SIDE] for own in self.corpus.fields()]
        self.units = [self._documents(name, np.array(labels, object)) for name in self.names]
        shown = labelled(self.names, comparing)
        for name, label, units in zip(self.names, shown, self.units, strict=True):
            tokens = sum(int(np.sum(self.corpus.read(*own) != BREAK)) for own in units.tolist())
            title = label if label == name else f"{label} ({name})"
            size = f"{counted(len(units), 'documents')}, {counted(tokens, 'tokens')}"
            note(f"{title}: {size}", settings.resources.quiet)
        self.names = shown
        self.caveat = self._choose_units_to_deal()

    def _encoded(self, sources: Mapping[str, Any], by: str | None) -> Corpus:
        context = self._settings.corpus, self._settings.resources, self._backend.budget
        for name in filter(lambda name: stage_of(sources[name]), sources):
            if by and len(sources) == 1:
                return open_corpus(sources[name], *context)
            raise InputError(f"{name} is already encoded. Give it alone with --by, or give texts.")
        request = request_for(*context[:2], keeps_fields=True)
        request.by = frozenset((folded(by), Slicing.of(by).field) if by else ())
        opened = {name: open_source(source, request)[1] for name, source in sources.items()}
        documents = (
            document if by else document._replace(fields={_SIDE: name})
            for name, own in opened.items()
            for document in own
        )
        return encode_documents(" and ".join(sources), documents, request, *context)

    def _sliced(self, by: str) -> tuple[list[str], list[str | None]]:
        """The slices' names, and each document's slice."""
        fields = {name for own in self.corpus.fields() for name in own}
        slicing = Slicing.of(by, fields)
        if slicing.field not in fields:
            raise no_such_field(slicing.field, self.corpus.name, fields)
        values = [own.get(slicing.field, "") for own in self.corpus.fields()]
        slices = slicing.slices(set(values) - {""})
        names, labels = list(dict.fromkeys(slices.values())), list(map(slices.get, values))
        if not 2 <= len(names) <= MOST_SLICES:
            raise InputError(
                f"{by} has {len(names):,} different values in {self.corpus.name}, and --by needs 2 "
                f"to {MOST_SLICES}. Choose a field of periods or groups, or bins such as year/25."
            )
        if unlabelled := labels.count(None):
            unusable = sorted(set(values) - slices.keys() - {""})
            examples = f" that is a number or date ({some_of(unusable, 5)})" * bool(unusable)
            warn(f"{unlabelled:,} documents have no {slicing.field}{examples}, and are left out.")
        return names, labels

    def _documents(self, name: str, labels: NDArray[np.object_]) -> Longs:
        if name not in labels:
            raise InputError(f"the slice {name} is empty: it has no word of the vocabulary.")
        return np.asarray(self.corpus.documents[labels == name])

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
        # Each further document adds ways, so a side's first thousand settle the question.
        first, last = (min(size, FEWEST_DISTINCT_DEALS) for size in sizes)
        ways = math.comb(first + last, first) // (1 + (first == last))
        if ways >= FEWEST_DISTINCT_DEALS:
            return None
        return (
            f"There are too few documents to test for significance: {sizes[0]} and {sizes[1]} can "
            f"be dealt in only {ways} distinct ways, and the control needs "
            f"{FEWEST_DISTINCT_DEALS:,}. Seven on each side are enough."
        )

    def dealt(self, deal: int) -> list[Longs]:
        """The first and the last slice's units, dealt at random into two of about their sizes."""
        units = np.concatenate([self.units[0], self.units[-1]])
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
