"""A word's uses as a series in time, with one vector for each document that has the word."""

from typing import NamedTuple

import numpy as np

from firth._compiler.kernel import Kernel
from firth._runtime.arrays import Floats, Longs
from firth.analysis.retrieval.contexts import Contexts
from firth.analysis.retrieval.uses import MOST_USES, Uses, evenly_spaced
from firth.corpus.corpus import Corpus

_SHORTEST_POOL = 1000  # Tokens.
_MOST_POOLS = 2000
_SAMPLES_OF_A_POOL = 2000


class Series(NamedTuple):
    """The documents that use one word, in order of date. Each array has a row for each."""

    ranks: Longs  # Of its date.
    groups: Longs  # The corpus's number for its group.
    counts: Longs  # How many uses it has.
    weights: Floats  # The root of that, as the uses in one document are alike.
    vectors: Floats


class SeriesMaker:
    """Turns the positions of a word into its uses, and those into its series.

    Every use in a document shares its author's style and its subject: its *background*. That is
    taken out, or each word would seem to change whenever the topics do.
    """

    def __init__(self, corpus: Corpus, contexts: Contexts, ranks: Longs, groups: Longs) -> None:
        self._corpus, self._contexts = corpus, contexts
        self._ranks, self._groups = ranks, groups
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
            vectors = contexts.at(starts[turns] + sample - offsets[turns])
            backgrounds.append(vectors.sum(axis=0) / max(len(vectors), 1))
        self._backgrounds = np.array(backgrounds, np.float32)

    def uses(self, positions: Longs) -> Uses:
        """Give the uses that have a date and a context, in order of date."""
        numbers = evenly_spaced(len(positions), MOST_USES)
        documents = np.searchsorted(self._corpus.document_ends, positions[numbers], side="right")
        order = np.argsort(self._turns[documents], kind="stable")
        order = order[self._ranks[documents[order]] >= 0]
        uses = Uses(numbers[order], documents[order], self._contexts.at(positions[numbers[order]]))
        has_context = np.einsum("ud,ud->u", uses.vectors, uses.vectors) > 0
        return uses if has_context.all() else uses.subset(has_context)

    def series(self, uses: Uses) -> Series:
        """Average the uses in each document, and take out the documents' backgrounds."""
        firsts = np.flatnonzero(np.diff(uses.documents, prepend=-1))
        documents = uses.documents[firsts]
        counts = np.diff(firsts, append=len(uses.documents))
        rows = np.repeat(np.arange(len(counts)), counts)
        means = weighted_sums(uses.vectors, rows, (1 / counts)[rows])
        weights = np.sqrt(counts, dtype=np.float32)
        backgrounds = self._backgrounds[self._pools[documents]]
        vectors = means - _dependence(means, backgrounds, weights) * backgrounds
        return Series(self._ranks[documents], self._groups[documents], counts, weights, vectors)


def weighted_sums(vectors: Floats, labels: Longs, weights: np.ndarray) -> Floats:
    """Give a row for each label, from 0 to the highest, with the weighted sum of its vectors."""
    sums = np.zeros((labels.max() + 1, vectors.shape[1]), np.float32)
    _add_weighted(vectors, labels, weights.astype(np.float32), sums)
    return sums


@Kernel
def _add_weighted(vectors: Floats, labels: Longs, weights: Floats, sums: Floats) -> None:
    for row in range(len(vectors)):
        label, weight = labels[row], weights[row]
        for column in range(sums.shape[1]):
            sums[label, column] += weight * vectors[row, column]


def _dependence(means: Floats, backgrounds: Floats, weights: Floats) -> float:
    """Give the share of the background, from 0 to 1, that a word's contexts take on.

    A word in a fixed phrase takes on none. To subtract it all would give that word a change.
    """
    deviations = backgrounds - weights @ backgrounds / weights.sum()
    variance = weights @ np.einsum("nd,nd->n", deviations, deviations)
    covariance = weights @ np.einsum("nd,nd->n", deviations, means)
    return float(np.clip(covariance / variance, 0, 1)) if variance > 1e-12 else 1.0
