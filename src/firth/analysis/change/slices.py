"""The slices of a comparison: reading them, shuffling their documents, and training on them.

All the slices are encoded as one corpus, so that documents can move between them. A slice is then a
list of units, each a range of that corpus. A unit is what a permutation moves whole: a document,
or a block of one if the slice has no other.
"""

import dataclasses
import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from firth._io.messages import counted, note, warn
from firth._kernels.counter_rng import key_for
from firth._runtime.arrays import Doubles, Longs
from firth._runtime.memory import Budget
from firth.analysis.bins import sliced
from firth.analysis.change.options import ComparisonOptions, labelled
from firth.analysis.retrieval.uses import new_transcript, reader_with_fields
from firth.config.options import group_of
from firth.corpus.corpus import Corpus
from firth.corpus.encoding.encode import encode_documents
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

# With few distinct ways to split the documents, a random one is too often like the real one.
_FEWEST_SPLITS_FOR_A_TEST = 1000
_FEWEST_SPLITS_FOR_A_MIDDLE_SLICE = 20
_SOURCE_FIELD = "\0side"  # The number of a document's corpus. No user's field has this name.


class TrainedSlice(NamedTuple):
    """The model of one slice, or of one side of a permutation."""

    model: Model
    spread: Doubles  # For each of the model's words, the effective number of documents with it.
    counts: dict[Word, int]  # Also of the words that are too rare for the model.


class Slices:
    """Several corpora, or the parts of one, under one vocabulary.

    Attributes:
        corpus: All the documents.
        transcript: Their text, if passages are to be quoted.
        names: The name of each slice.
        slice_of_document: For each document, the index of its slice, or -1 if it has none.
        units: For each slice, the start and stop of each of its units.
        sizes: The number of documents in each slice.
        caveat: Why the first and last slices cannot be tested, or None if they can.
    """

    def __init__(
        self,
        sources: Mapping[str, Any],
        options: ComparisonOptions,
        settings: Settings,
        backend: Backend,
    ) -> None:
        self._settings = settings
        self._seed: int = group_of(MethodOptions, settings.choice.values).seed
        self.corpus, self.transcript = _read(sources, options, settings, backend.budget)
        if options.by:
            names, self.slice_of_document = sliced(self.corpus, options.by)
        else:
            names = list(sources)
            numbers = [int(fields[_SOURCE_FIELD]) for fields in self.corpus.fields()]
            self.slice_of_document = np.array(numbers)
        self.units = [self._documents_of(index, name) for index, name in enumerate(names)]
        self.sizes = [len(documents) for documents in self.units]
        self.names = labelled(names, options)
        if not settings.resources.quiet:
            self._tell_sizes(names)

        self.caveat: str | None = None
        if self._needs_blocks():
            self._cut_into_blocks()
        elif self._distinct_splits(-1) < _FEWEST_SPLITS_FOR_A_TEST:
            self.caveat = (
                f"There are too few documents to test for significance: {self.sizes[0]} and "
                f"{self.sizes[-1]} can be split between the sides in only "
                f"{self._distinct_splits(-1)} ways, and a permutation test needs "
                f"{_FEWEST_SPLITS_FOR_A_TEST:,}. Seven on each side are enough. Take wider bins, "
                "such as --by year/50, or test chosen words with `firth regress`."
            )

    def can_permute_middle(self, index: int) -> bool:
        """Tell whether a middle slice has enough documents for a null distribution of its own."""
        has_splits = self._distinct_splits(index) >= _FEWEST_SPLITS_FOR_A_MIDDLE_SLICE
        return has_splits and len(self.units[index]) > 1

    def permute(self, index: int, permutation: int) -> tuple[Longs, Longs]:
        """Shuffle the units of the first slice and another into two of about the same lengths."""
        units = np.concatenate([self.units[0], self.units[index]])
        random = resampling.generator(self._seed, "deal", permutation)
        units = units[random.permutation(len(units))]
        first_length = np.diff(self.units[0]).sum()
        lengths_before_cuts = np.cumsum(np.diff(units))[:-1]
        cut = 1 + int(np.abs(lengths_before_cuts - first_length).argmin())
        return units[:cut], units[cut:]

    def train(self, backend: Backend, name: str, units: Longs, seed_key: int | str) -> TrainedSlice:
        """Train a model on these units, and keep the words that are frequent enough in them."""
        corpus = resampling.excerpt(self.corpus, units, backend.budget)
        min_count = self._settings.corpus.limits.min_count
        kept = np.argsort(-corpus.counts, kind="stable")[: np.sum(corpus.counts >= min_count)]
        if not len(kept):
            raise InputError(
                f"no word occurs {min_count} times in the slice {name}. "
                "Lower --min-count, or take wider bins."
            )
        trained = Run(corpus, self._settings_for(seed_key), backend, Checkpoints()).train()
        model = Model(
            [corpus.words[row] for row in kept],
            read_only(trained.matrix[kept]),
            counts=corpus.counts[kept],
            settings=trained.settings | {"seed": self._seed},
            constants=trained.constants,
            trained_by=trained.trained_by,
            tokenizer=corpus.tokenizer,
        )
        counts = dict(zip(corpus.words, corpus.counts.tolist(), strict=True))
        return TrainedSlice(model, _spread(corpus)[kept], counts)

    def _settings_for(self, seed_key: int | str) -> Settings:
        """Give each model a seed of its own, so that the null includes the noise of training."""
        settings = self._settings
        values = {**settings.choice.values, "seed": key_for(self._seed, seed_key)}
        return dataclasses.replace(
            settings,
            choice=dataclasses.replace(settings.choice, values=values),
            resources=dataclasses.replace(settings.resources, quiet=True),
        )

    def _documents_of(self, index: int, name: str) -> Longs:
        documents = np.asarray(self.corpus.documents[self.slice_of_document == index])
        if not len(documents):
            raise InputError(f"the slice {name} is empty: it has no word of the vocabulary.")
        return documents

    def _tell_sizes(self, names_without_labels: list[str]) -> None:
        for label, name, documents in zip(
            self.names, names_without_labels, self.units, strict=True
        ):
            tokens = sum(
                int(np.sum(self.corpus.read(start, stop) != BREAK))
                for start, stop in documents.tolist()
            )
            title = label if label == name else f"{label} ({name})"
            sizes = f"{counted(len(documents), 'documents')}, {counted(tokens, 'tokens')}"
            note(f"{title}: {sizes}", quiet=False)

    def _needs_blocks(self) -> bool:
        """Tell whether a side is one file, and the other is one file too or has many documents.

        The parts of a document are alike, so shuffling them understates chance. But a side that is
        one file is usually many texts joined, and has nothing else to shuffle.
        """
        sizes = self.sizes[0], self.sizes[-1]
        has_few = any(1 < size < resampling.FEWEST_DOCUMENTS for size in sizes)
        return 1 in sizes and not has_few

    def _cut_into_blocks(self) -> None:
        single = [index for index in (0, -1) if self.sizes[index] == 1]
        for index in single:
            self.units[index], _ = resampling.as_units(self.corpus, self.units[index])
        warn(
            f"{' and '.join(self.names[index] for index in single)}: a side has only one "
            "document, so the test shuffles blocks of its text. A significant word then shows "
            "that these very texts differ, and not that others like them would."
        )

    def _distinct_splits(self, index: int) -> int:
        """Count the ways to share out the units of the first slice and another, size for size."""
        # More units only add ways, so a thousand on each side settle whether there are enough.
        first = min(len(self.units[0]), _FEWEST_SPLITS_FOR_A_TEST)
        second = min(len(self.units[index]), _FEWEST_SPLITS_FOR_A_TEST)
        splits = math.comb(first + second, first)
        return splits // 2 if first == second else splits  # Swapping the sides changes nothing.


def _read(
    sources: Mapping[str, Any], options: ComparisonOptions, settings: Settings, budget: Budget
) -> tuple[Corpus, Transcript | None]:
    """Encode all the sources as one corpus, and keep their text if passages are wanted."""
    encoded = [name for name, source in sources.items() if stage_of(source)]
    if encoded:
        name = encoded[0]
        if options.passages:
            raise InputError(f"{name} is encoded, and has no text to quote. Give the texts.")
        if not options.by or len(sources) > 1:
            raise InputError(f"{name} is already encoded. Give it alone with --by, or give texts.")
        return open_corpus(sources[name], settings.corpus, settings.resources, budget), None

    fields = [options.by] if options.by else []
    reader = reader_with_fields(settings.corpus, settings.resources, fields)
    # All are opened before any is read, so that a missing file is refused at once.
    streams = [reader.open(source)[1] for source in sources.values()]
    documents = itertools.chain(*streams) if options.by else _with_source_field(streams)
    transcript = None
    if options.passages:
        transcript = new_transcript(settings.corpus, budget)
        documents = transcript.recording(documents)
    name = " and ".join(sources)
    corpus = encode_documents(name, documents, reader, settings.corpus, settings.resources, budget)
    return corpus, transcript


def _with_source_field(streams: Iterable[Iterable[Document]]) -> Iterator[Document]:
    for number, stream in enumerate(streams):
        for document in stream:
            yield document._replace(fields={**document.fields, _SOURCE_FIELD: str(number)})


def _spread(corpus: Corpus) -> Doubles:
    """Give each word's effective number of documents: (sum of its counts)^2 / sum of their squares.

    It is 1 for a word of one document, and n for a word that is spread evenly over n.
    """
    sums_of_squares = np.zeros(len(corpus.words))
    for start, stop in corpus.documents.tolist():
        ids = corpus.read(start, stop)
        words, counts = np.unique(ids[ids != BREAK], return_counts=True)
        sums_of_squares[words] += counts.astype(np.float64) ** 2
    return np.asarray(corpus.counts.astype(np.float64) ** 2 / np.maximum(sums_of_squares, 1))
