"""A word's uses as a series in time, with one vector for each document that has the word."""

from typing import NamedTuple

import numpy as np

from firth._runtime.arrays import Floats, Longs
from firth.analysis.retrieval.contexts import Contexts
from firth.analysis.retrieval.uses import MOST_USES, Uses, evenly_spaced
from firth.corpus.corpus import Corpus

_SHORTEST_POOL = 1000  # Tokens.
_MOST_POOLS = 2000
_SAMPLES_OF_A_POOL = 2000


class Series(NamedTuple):
    """The documents that use one word, in order of date. All but the last have a row for each."""

    ranks: Longs  # Of its date.
    groups: Longs  # Numbered from 0, among these documents.
    counts: Floats  # How many uses it has.
    weights: Floats  # The root of that, as the uses in one document are alike.
    vectors: Floats
    group_numbers: Longs  # The corpus's number for each group.


class SeriesMaker:
    """Turns the positions of a word into its series.

    Every use in a document shares its author's style and its subject: its *background*. That is
    taken out, or each word would seem to change whenever the topics do.
    """

    def __init__(self, corpus: Corpus, contexts: Contexts, ranks: Longs, groups: Longs) -> None:
        self._corpus, self._contexts = corpus, contexts
        self.ranks, self._groups = ranks, groups
        in_order = np.lexsort((groups, ranks))
        self._turns = np.argsort(in_order)  # Each document's place in order of date.

        # A short document's background would be the word's own context. So documents are pooled
        # with their neighbours in time, until they are long enough.
        starts, ends = corpus.documents[in_order].T
        offsets = np.cumsum(ends - starts) - (ends - starts)  # As if they stood in that order.
        pool_length = max(_SHORTEST_POOL, corpus.size // _MOST_POOLS)
        _, firsts, pools = np.unique(offsets // pool_length, return_index=True, return_inverse=True)
        self._pools = pools[self._turns]
        edges = np.append(offsets[firsts], corpus.size - 1)
        backgrounds = []
        for start, length in zip(edges[:-1], np.diff(edges), strict=True):
            sample = start + evenly_spaced(length, _SAMPLES_OF_A_POOL)
            turns = np.searchsorted(offsets, sample, side="right") - 1
            positions = starts[turns] + sample - offsets[turns]
            sums = contexts.sums(positions, np.zeros_like(positions), 1)
            backgrounds.append(sums.values[0] / max(sums.accumulators[0], 1))
        self._backgrounds = np.array(backgrounds, np.float32)

    def uses(self, positions: Longs) -> Uses:
        """Give the uses that have a context, each with its own vector."""
        numbers, documents = self._dated(positions)
        vectors = self._contexts.at(positions[numbers])
        return Uses(numbers, documents, vectors).subset(vectors.any(axis=1))

    def series(self, positions: Longs) -> Series | None:
        """Average the uses in each document, less its background. None if no use has a context."""
        numbers, documents_of_uses = self._dated(positions)
        is_first = np.diff(documents_of_uses, prepend=-1) > 0
        documents = documents_of_uses[is_first]
        sums = self._contexts.sums(positions[numbers], np.cumsum(is_first) - 1, len(documents))
        rows = np.flatnonzero(sums.accumulators)
        if not len(rows):
            return None
        rows = rows[np.argsort(self._turns[documents[rows]])]
        documents, counts = documents[rows], sums.accumulators[rows]

        weights = np.sqrt(counts)
        vectors = sums.values[rows] / counts[:, None]
        backgrounds = self._backgrounds[self._pools[documents]]
        vectors -= _dependence(vectors, backgrounds, weights) * backgrounds
        group_numbers, groups = np.unique(self._groups[documents], return_inverse=True)
        return Series(self.ranks[documents], groups, counts, weights, vectors, group_numbers)

    def _dated(self, positions: Longs) -> tuple[Longs, Longs]:
        """Choose the uses to compare. Give their numbers among the word's, and their documents."""
        numbers = evenly_spaced(len(positions), MOST_USES)
        documents = np.searchsorted(self._corpus.document_ends, positions[numbers], side="right")
        has_date = self.ranks[documents] >= 0
        return numbers[has_date], documents[has_date]


def _dependence(means: Floats, backgrounds: Floats, weights: Floats) -> float:
    """Give the share of the background, from 0 to 1, that a word's contexts take on.

    A word in a fixed phrase takes on none. To subtract it all would give that word a change.
    """
    deviations = backgrounds - weights @ backgrounds / weights.sum()
    weighted = deviations * weights[:, None]
    variance, covariance = float(np.vdot(weighted, deviations)), float(np.vdot(weighted, means))
    return min(max(covariance / variance, 0), 1) if variance > 1e-9 else 1
