"""The slices of a comparison: reading them, shuffling their documents, and training on them.

All the slices are encoded as one corpus, so that documents can move between them. A slice is then a
list of ranges of that corpus. A unit is what a permutation moves whole: a group's documents in one
slice, a document, or a block of one if the slice has no other.
"""

import dataclasses
import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from firth._io.messages import counted, note, warn
from firth._kernels.counter_rng import key_for
from firth._runtime.arrays import Longs
from firth._runtime.memory import Budget
from firth.analysis.bins import Slicing, periods
from firth.analysis.change.distances import NO_GROUP, Contrast, Usage, splits_of
from firth.analysis.change.options import ComparisonOptions, labelled
from firth.analysis.retrieval.uses import new_transcript, reader_with_fields
from firth.config.options import group_of
from firth.corpus.corpus import Corpus
from firth.corpus.encoding.encode import encode_documents
from firth.corpus.groups import find_groups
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
_FEWEST_UNITS_ON_A_SIDE = 4
_FEWEST_DOCUMENTS_BESIDE_BLOCKS = 20
_BLOCKS = 200
_ABOUT_BLOCKS = (
    "A side has only one document, so the test shuffles blocks of its text. A significant word "
    "then shows that these very texts differ, and not that others like them would."
)
_SOURCE_FIELD = "\0side"  # The number of a document's corpus. No user's field has this name.


class Part(NamedTuple):
    """The text of one slice, or of one slice of a permutation. Each array has a row for a range."""

    ranges: Longs  # Starts and stops.
    units: Longs  # No two slices have a number in common.
    groups: Longs

    def subset(self, chosen: Any) -> "Part":
        return Part._make(array[chosen] for array in self)


class TrainedSlice(NamedTuple):
    """The model of one slice, or of one side of a permutation."""

    model: Model
    usage: Usage
    counts: dict[Word, int]  # Also of the words that are too rare for the model.


class Slices:
    """Several corpora, or the parts of one, under one vocabulary.

    Attributes:
        corpus: All the documents.
        transcript: Their text, if passages are to be quoted.
        names: The name of each slice.
        slice_of_document: For each document, the index of its slice, or -1 if it has none.
        groups: The documents that are permuted together.
        parts: The text of each slice.
        sizes: The number of documents in each slice.
        has_blocks: Whether blocks of a lone document are permuted.
        notes: Sentences on the units and the bins.
        caveat: Why the slices cannot be tested, or None if they can.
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
        bin_notes: list[str] = []
        if options.by:
            names, self.slice_of_document, bin_notes = periods(self.corpus, options.by)
        else:
            names = list(sources)
            numbers = [int(fields[_SOURCE_FIELD]) for fields in self.corpus.fields()]
            self.slice_of_document = np.array(numbers)
        used_fields = [Slicing.of(options.by).field] if options.by else []
        self.groups = find_groups(
            self.corpus, options.cluster_by, [self.slice_of_document], used_fields
        )
        self.parts = [self._part_of(index, name) for index, name in enumerate(names)]
        self.sizes = [len(part.ranges) for part in self.parts]
        self.names = labelled(names, options)
        if not settings.resources.quiet:
            self._tell_sizes(names)

        self.notes = [self.groups.describe(), *bin_notes]
        self.has_blocks = not self._has_enough_units() and self._needs_blocks()
        if self.has_blocks:
            self.notes[0] = _ABOUT_BLOCKS
            self._cut_into_blocks()
        for sentence in bin_notes if self.has_blocks else self.notes:
            note(sentence, settings.resources.quiet)
        self.caveat = None if self._has_enough_units() else self._why_untested()

    def can_test(self, contrast: Contrast) -> bool:
        """Tell whether both sides of a contrast have enough units to stand for their kind."""
        return min(map(self._count_units, contrast)) >= _FEWEST_UNITS_ON_A_SIDE

    def permute(self, permutation: int) -> list[Part]:
        """Shuffle all the units into as many slices, each about as long as the real one."""
        whole = Part._make(map(np.concatenate, zip(*self.parts, strict=True)))
        units, unit_of_range = np.unique(whole.units, return_inverse=True)
        order = resampling.generator(self._seed, "deal", permutation).permutation(len(units))
        place_of_range = np.argsort(order)[unit_of_range]
        unit_ends = np.cumsum(np.bincount(place_of_range, np.diff(whole.ranges).ravel()))
        slice_ends = np.cumsum([np.diff(part.ranges).sum() for part in self.parts])

        shuffled = np.argsort(place_of_range, kind="stable")
        places = place_of_range[shuffled]
        parts = []
        start = 0
        for index, end in enumerate(slice_ends):
            # Every slice gets a unit, so enough must be left for those to come.
            last_stop = len(units) - (len(self.parts) - 1 - index)
            stop = start + 1 + int(np.abs(unit_ends[start:last_stop] - end).argmin())
            parts.append(whole.subset(shuffled[(start <= places) & (places < stop)]))
            start = stop
        return parts

    def train(self, backend: Backend, name: str, part: Part, seed_key: int | str) -> TrainedSlice:
        """Train a model on this text, and keep the words that are frequent enough in it."""
        corpus = resampling.excerpt(self.corpus, part.ranges, backend.budget)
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
        return TrainedSlice(
            model, Usage._make(array[kept] for array in _usage(corpus, part)), counts
        )

    def _settings_for(self, seed_key: int | str) -> Settings:
        """Give each model a seed of its own, so that the null includes the noise of training."""
        settings = self._settings
        values = {**settings.choice.values, "seed": key_for(self._seed, seed_key)}
        return dataclasses.replace(
            settings,
            choice=dataclasses.replace(settings.choice, values=values),
            resources=dataclasses.replace(settings.resources, quiet=True),
        )

    def _part_of(self, index: int, name: str) -> Part:
        is_in_slice = self.slice_of_document == index
        if not is_in_slice.any():
            raise InputError(f"the slice {name} is empty: it has no word of the vocabulary.")
        groups = self.groups.labels[is_in_slice]
        units = index * self.corpus.size + groups
        return Part(self.corpus.documents[is_in_slice], units, groups)

    def _tell_sizes(self, names_without_labels: list[str]) -> None:
        for label, name, part in zip(self.names, names_without_labels, self.parts, strict=True):
            tokens = sum(
                int(np.sum(self.corpus.read(start, stop) != BREAK))
                for start, stop in part.ranges.tolist()
            )
            title = label if label == name else f"{label} ({name})"
            sizes = f"{counted(len(part.ranges), 'documents')}, {counted(tokens, 'tokens')}"
            note(f"{title}: {sizes}", quiet=False)

    def _needs_blocks(self) -> bool:
        """Tell whether a side is one file, and the other is one file too or has many documents.

        The parts of a document are alike, so shuffling them understates chance. But a side that is
        one file is usually many texts joined, and has nothing else to shuffle.
        """
        has_few = any(1 < size < _FEWEST_DOCUMENTS_BESIDE_BLOCKS for size in self.sizes)
        return 1 in self.sizes and not has_few and not self.groups.field

    def _cut_into_blocks(self) -> None:
        for index, part in enumerate(self.parts):
            if len(part.ranges) == 1:
                blocks = resampling.blocks_of(self.corpus, part.ranges, _BLOCKS)
                units = index * self.corpus.size + np.arange(len(blocks))
                self.parts[index] = Part(blocks, units, np.full(len(blocks), NO_GROUP))
        warn(_ABOUT_BLOCKS)

    def _count_units(self, run: range) -> int:
        """Count the units in some slices. A group counts once, however many of them it is in."""
        parts = [self.parts[index] for index in run]
        numbers = [part.groups if self.groups.field else part.units for part in parts]
        return len(np.unique(np.concatenate(numbers)))

    def _has_enough_units(self) -> bool:
        return any(
            self.can_test(split) and self._distinct_splits(split) >= _FEWEST_SPLITS_FOR_A_TEST
            for split in splits_of(len(self.parts))
        )

    def _distinct_splits(self, contrast: Contrast) -> int:
        """Count the ways to share out the units between the two sides, size for size."""
        # More units only add ways, so a thousand on each side settle whether there are enough.
        first, second = (min(self._count_units(run), _FEWEST_SPLITS_FOR_A_TEST) for run in contrast)
        splits = math.comb(first + second, first)
        return splits // 2 if first == second else splits  # Swapping the sides changes nothing.

    def _why_untested(self) -> str:
        split = max(splits_of(len(self.parts)), key=self._distinct_splits)
        first, second = map(self._count_units, split)
        text = f"There are too few {self.groups.plural} to test: {first} and {second} "
        if self._distinct_splits(split) < _FEWEST_SPLITS_FOR_A_TEST:
            text += (
                f"can be split between the sides in only "
                f"{counted(self._distinct_splits(split), 'ways')}, and a permutation test needs "
                f"{_FEWEST_SPLITS_FOR_A_TEST:,}. Seven on each side are enough."
            )
        else:
            text += f"are on the two sides, and each side needs {_FEWEST_UNITS_ON_A_SIDE}."
        if self.groups.field:
            text += " To ask only whether these very texts differ, pass --cluster-by none."
        return text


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


def _usage(corpus: Corpus, part: Part) -> Usage:
    """Count each word's uses by unit. The documents of `corpus` are the ranges of `part`.

    A word's spread is (sum of its counts)^2 / sum of their squares. That is 1 for a word of one
    unit, and n for a word that is spread evenly over n.
    """
    sums_of_squares = np.zeros(len(corpus.words))
    units, largest_count, largest_group = np.zeros((3, len(corpus.words)), np.int64)
    documents = corpus.documents.tolist()
    by_unit = np.argsort(part.units, kind="stable").tolist()
    for _, members in itertools.groupby(by_unit, key=part.units.tolist().__getitem__):
        numbers = list(members)
        ids = np.concatenate([corpus.read(*documents[number]) for number in numbers])
        words, counts = np.unique(ids[ids != BREAK], return_counts=True)
        sums_of_squares[words] += counts.astype(np.float64) ** 2
        units[words] += 1
        is_largest = counts > largest_count[words]
        largest_count[words[is_largest]] = counts[is_largest]
        largest_group[words[is_largest]] = part.groups[numbers[0]]
    spread = corpus.counts.astype(np.float64) ** 2 / np.maximum(sums_of_squares, 1)
    return Usage(corpus.counts, spread, units, largest_count, largest_group)
