"""How many neighbours a window gives each token of a corpus. The work of an epoch grows with it."""

from collections.abc import Iterator

import numpy as np

from firth._runtime.arrays import Longs
from firth.corpus.corpus import Corpus
from firth.corpus.options import WHOLE_SEGMENT
from firth.corpus.sentinels import BREAK
from firth.corpus.vocabulary import Vocabulary


def mean_neighbours(data: Vocabulary, window: int | str, from_counts: bool) -> float:
    """Estimate the number of neighbours of a token, averaged over the tokens.

    A method that learns `from_counts` must reach the same answer for a corpus as for its counts, so
    it goes by the mean length of a segment. It also meets each pair of words only once.
    """
    limit = data.tokens if window == WHOLE_SEGMENT else 2 * int(window)
    if isinstance(data, Corpus) and not from_counts:
        pairs = sum(
            int(np.sum(lengths * np.minimum(lengths - 1, limit)))
            for lengths in _segment_lengths(data)
        )
        return pairs / data.tokens
    neighbours: float = min(data.tokens / max(data.facts["segments"], 1) - 1, limit)
    if from_counts:
        return min(neighbours, len(data.words) ** 2 / data.tokens)
    return neighbours


def _segment_lengths(corpus: Corpus) -> Iterator[Longs]:
    """Yield the lengths of the segments that end in each chunk of the ids."""
    last_break, chunk_start = -1, 0
    for chunk in corpus.ids.chunks(np.int32):
        breaks = np.append(last_break, chunk_start + np.flatnonzero(chunk == BREAK))
        yield np.diff(breaks) - 1
        last_break = breaks[-1]
        chunk_start += len(chunk)
