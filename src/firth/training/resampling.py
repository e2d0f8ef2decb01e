"""The bootstrap: drawing documents with replacement, to see how much a result owes to chance."""

import itertools

import numpy as np

from firth._kernels.counter_rng import key_for
from firth._runtime.arrays import Longs
from firth._runtime.memory import Budget
from firth.corpus.corpus import Corpus
from firth.corpus.sentinels import BREAK

FEWEST_DOCUMENTS = 20
_BLOCKS = 200
_SHORTEST_BLOCK = 8
_SHARE_OF_MEMORY = 0.2


def as_units(corpus: Corpus, documents: Longs) -> tuple[Longs, bool]:
    """The ranges of ids to draw from, and whether they are blocks.

    They are the documents, if there are enough. Otherwise those are cut into blocks.
    """
    if len(documents) >= FEWEST_DOCUMENTS:
        return documents, False
    return blocks_of(corpus, documents, _BLOCKS), True


def blocks_of(corpus: Corpus, documents: Longs, count: int) -> Longs:
    """Cut the documents into about `count` ranges in all."""
    length = max(int(np.diff(documents).sum()) // count, _SHORTEST_BLOCK)
    blocks: list[tuple[int, int]] = []
    for start, stop in documents.tolist():
        blocks += itertools.pairwise(_cuts(corpus, start, stop, length))
    return np.array(blocks)


def _cuts(corpus: Corpus, start: int, stop: int, length: int) -> list[int]:
    """Where to cut a document: about every `length` ids, and after a segment if one ends near."""
    cuts = [start]
    while cuts[-1] + 2 * length <= stop:
        earliest = cuts[-1] + length
        breaks = np.flatnonzero(corpus.read(earliest, earliest + length // 2) == BREAK)
        cuts.append(earliest + int(breaks[0]) + 1 if len(breaks) else earliest)
    return [*cuts, stop]


def excerpt(corpus: Corpus, units: Longs, budget: Budget) -> Corpus:
    """A corpus whose documents are these ranges of ids."""
    return corpus.excerpt(units.tolist(), budget.spool(_SHARE_OF_MEMORY))


def generator(*purpose: int | str) -> np.random.RandomState:
    """Random numbers for one purpose. NumPy keeps `RandomState`'s the same in every version."""
    return np.random.RandomState(key_for(*purpose) % 2**32)


def resample(corpus: Corpus, units: Longs, seed: int, number: int, budget: Budget) -> Corpus:
    """The bootstrap sample with this number: as many units as there are, drawn at random."""
    drawn = generator(seed, "resample", number).randint(len(units), size=len(units))
    return excerpt(corpus, units[drawn], budget)
