"""Measuring how far each word has moved between the aligned models of some slices."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from firth._runtime.arrays import Doubles, Floats, Longs
from firth.analysis.statistics.permutation import Distances
from firth.model.model import Model
from firth.model.search import unit
from firth.text.documents import Word

NO_GROUP = -1


class Contrast(NamedTuple):
    """Two runs of slices that are compared, by their indices."""

    before: range
    after: range

    @classmethod
    def of_pair(cls, first: int, second: int) -> "Contrast":
        return cls(range(first, first + 1), range(second, second + 1))


def steps_of(slices: int) -> list[Contrast]:
    """Pair each slice with the one before it."""
    return [Contrast.of_pair(index - 1, index) for index in range(1, slices)]


def splits_of(slices: int) -> list[Contrast]:
    """List the ways to cut the slices into an earlier run and a later one."""
    return [Contrast(range(index), range(index, slices)) for index in range(1, slices)]


class Usage(NamedTuple):
    """How the uses of each word of a model are shared among documents, or groups of them."""

    counts: np.ndarray
    spread: Doubles  # The effective number of units that use it.
    units: Longs  # The real number.
    largest_count: Longs  # Its uses in the unit that has most,
    largest_group: Longs  # and that unit's group.

    @classmethod
    def of_counts(cls, counts: np.ndarray) -> "Usage":
        """Stand in for the usage of a model whose documents are unknown."""
        zeros = np.zeros(len(counts), np.int64)
        return cls(counts, np.ones(len(counts)), zeros, zeros, zeros + NO_GROUP)


class Movement(NamedTuple):
    """The words that both sides of a contrast have, and how far each has moved across it."""

    rows: Longs  # In the vocabulary of all the slices.
    distances: Distances
    separation: Doubles  # The sum of squares between the sides, which is largest at the best split.
    fewest_uses: Doubles  # On either side.
    fewest_units: Doubles
    carrier: Longs  # The group that has most of its uses on a side, or NO_GROUP.


def measure_movements(
    models: Sequence[Model], usages: Sequence[Usage], rows_of_words: Mapping[Word, int]
) -> dict[Contrast, Movement]:
    """Measure the aligned models across each step and split, and from the first to each other."""
    rows = [np.array([rows_of_words[word] for word in model.words]) for model in models]
    tables = Usage._make(np.zeros((len(Usage._fields), len(models), len(rows_of_words))))
    for index, usage in enumerate(usages):
        for table, column in zip(tables, usage, strict=True):
            table[index, rows[index]] = column

    def weighted_vectors(index: int) -> Floats:
        vectors = np.zeros((len(rows_of_words), models[index].dim), np.float32)
        weights = _weights(usages[index].counts)
        vectors[rows[index]] = unit(models[index].matrix) * weights[:, None]
        return vectors

    # A run of slices has the weighted sum of their vectors, so no model is trained for it.
    total = sum(map(weighted_vectors, range(len(models))))
    first = previous = before = weighted_vectors(0)
    movements = {}
    for index, split in enumerate(splits_of(len(models)), 1):
        current = weighted_vectors(index)
        vectors_by_contrast = {
            split: (before, total - before),
            Contrast.of_pair(index - 1, index): (previous, current),
            Contrast.of_pair(0, index): (first, current),
        }
        for contrast, vectors in vectors_by_contrast.items():
            movements[contrast] = _movement(contrast, *vectors, tables)
        previous = current
        before = before + current
    return movements


def _weights(counts: np.ndarray) -> Doubles:
    """Weigh a word's slices. More uses make a steadier vector, but none should drown the rest."""
    return np.asarray(np.sqrt(counts))


def _movement(contrast: Contrast, before: Floats, after: Floats, tables: Usage) -> Movement:
    """Measure one contrast. The `tables` have a row for each slice, and a column for each word."""
    # A word must be in the slice where the later run starts, so that a change is dated by its uses.
    is_shared = tables.counts[contrast.before].any(axis=0) & (tables.counts[contrast.after[0]] > 0)
    rows = np.flatnonzero(is_shared)
    distances = cosine_distance(before[rows], after[rows])
    sides = [Usage._make(table[run.start : run.stop, rows] for table in tables) for run in contrast]
    counts = np.array([side.counts.sum(axis=0) for side in sides])
    spreads = np.array([side.spread.sum(axis=0) for side in sides])
    weights = np.array([_weights(side.counts).sum(axis=0) for side in sides])

    carrier = np.full(len(rows), NO_GROUP)
    for side, uses in zip(sides, counts, strict=True):
        groups = side.largest_group[side.largest_count.argmax(axis=0), np.arange(len(rows))]
        has_most = side.largest_count.max(axis=0) > uses / 2
        carrier[has_most] = groups[has_most]

    covariates = np.log(np.column_stack([_combined(counts), _combined(spreads)]))
    return Movement(
        rows=rows,
        distances=Distances(distances, covariates),
        separation=_combined(weights) * distances,
        fewest_uses=counts.min(axis=0),
        fewest_units=np.min([side.units.sum(axis=0) for side in sides], axis=0),
        carrier=carrier,
    )


def _combined(sizes: Doubles) -> Doubles:
    """Combine the sizes of two sides. Variances go as 1 / size and add, so the smaller decides."""
    return np.asarray(1 / np.sum(1 / sizes, axis=0))


def cosine_distance(first: Any, second: Any) -> Any:
    """Give 1 minus the cosine of two vectors, or of two matrices' rows in turn."""
    # Half the squared distance of unit vectors is the same, and is exactly 0 for equal vectors.
    return np.sum((unit(first) - unit(second)).astype(np.float64) ** 2, axis=-1) / 2
