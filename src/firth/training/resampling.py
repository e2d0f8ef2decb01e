"""Drawing documents at random, to see how much a result owes to chance."""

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
    """The ranges to draw from, and whether they are blocks that stand in for too few documents."""
    if len(documents) >= FEWEST_DOCUMENTS:
        return documents, False
    length = max(int(np.diff(documents).sum()) // _BLOCKS, _SHORTEST_BLOCK)
    cuts = (_cuts(corpus, start, stop, length) for start, stop in documents.tolist())
    return np.array([block for own in cuts for block in itertools.pairwise(own)]), True


def _cuts(corpus: Corpus, start: int, stop: int, length: int) -> list[int]:
    """About every `length` ids: after a segment, unless that is far off."""
    cuts = [start]
    while cuts[-1] + 2 * length <= stop:
        breaks = np.flatnonzero(corpus.read(cuts[-1] + length, cuts[-1] + 3 * length // 2) == BREAK)
        cuts.append(cuts[-1] + length + (int(breaks[0]) + 1 if len(breaks) else 0))
    return [*cuts, stop]


def excerpt(corpus: Corpus, units: Longs, budget: Budget) -> Corpus:
    return corpus.excerpt(units.tolist(), budget.spool(_SHARE_OF_MEMORY))


def generator(*purpose: int | str) -> np.random.RandomState:
    """NumPy keeps this kind's stream the same in every version."""
    return np.random.RandomState(key_for(*purpose) % 2**32)


def resample(corpus: Corpus, units: Longs, seed: int, number: int, budget: Budget) -> Corpus:
    drawn = generator(seed, "resample", number).randint(len(units), size=len(units))
    return excerpt(corpus, units[drawn], budget)
