"""The map from a word's mean context to its own vector: à la carte (Khodak et al. 2018).

    A = argmin sum over words w of  ln(count_w) |v_w - c_w A|^2

where c_w is the mean vector of the words within six of w.
"""

import numpy as np

from firth._compiler.kernel import Kernel
from firth._kernels import dense
from firth._kernels.rows import Rows, Table
from firth._kernels.vectors import load, load_accumulator, prefetch_row, store, store_accumulator
from firth._runtime.arrays import Floats, Ids
from firth._runtime.threads import ThreadPool
from firth.corpus.corpus import Corpus
from firth.corpus.sentinels import BREAK
from firth.corpus.windows import CONTEXT_REACH

_MOST_WORDS = 10_000
_STRETCH, _AHEAD = 1024, 16


@Kernel
def _add_contexts(ids: Ids, vectors: Rows, sums: Rows, uses: Floats) -> None:
    """A vector's accumulator is 1, or 0 if there is none. So a sum's is their number."""
    for at in range(CONTEXT_REACH, len(ids) - _AHEAD):
        word = ids[at]
        for rows in (vectors, sums):
            prefetch_row(rows, min(ids[at + _AHEAD], len(rows)))
        if 0 <= word < len(sums):
            total, size = load(sums, word), load_accumulator(sums, word)
            for direction in (-1, 1):
                for distance in range(1, CONTEXT_REACH + 1):
                    other = ids[at + direction * distance]
                    if other == BREAK:
                        break
                    total, size = (
                        total + load(vectors, other),
                        size + load_accumulator(vectors, other),
                    )
            store(sums, word, total)
            store_accumulator(sums, word, size)
            uses[word] += 1


def context_moments(corpus: Corpus, matrix: Floats, pool: ThreadPool, most_tokens: int) -> Floats:
    """The two sides of A's normal equations, side by side, from stretches all over the corpus.

    `matrix` has a row for each of the corpus's words, with zeros for one that has no vector.
    """
    words, dim = min(len(matrix), _MOST_WORDS), matrix.shape[1]
    vectors, sums, uses = Table(len(matrix), dim), Table(words, dim), np.zeros(words, np.float32)
    vectors.values[:], vectors.accumulators[:] = matrix, matrix.any(axis=1)
    starts = np.arange(0, corpus.size, max(_STRETCH, _STRETCH * corpus.size // most_tokens))
    length = CONTEXT_REACH + _STRETCH + _AHEAD
    for some in np.array_split(starts, len(starts) // 256 + 1):
        for ids in corpus.stretches(some - CONTEXT_REACH, length):
            _add_contexts(ids, vectors.rows, sums.rows, uses)
    weights = np.sqrt(np.maximum(dense.log(uses), 0) * vectors.accumulators[:words])[:, None]
    means = sums.values / np.maximum(sums.accumulators, 1)[:, None]
    gram = dense.gram(
        pool, lambda own: np.hstack([means[own], matrix[:words][own]]) * weights[own], words
    )
    return gram[:dim].astype(np.float32)
