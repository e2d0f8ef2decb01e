"""The map from a word's mean context to its own vector: à la carte (Khodak et al. 2018).

    A = argmin sum over words w of  ln(count_w) |v_w - c_w A|^2

where c_w is the mean vector of the words within six of w. This is a weighted least-squares
regression over the commonest words. A model keeps its normal equations, and `context_map` solves
them.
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
_STRETCH = 1024  # The corpus is sampled in stretches of so many tokens.
_STRETCHES_AT_ONCE = 256
_AHEAD = 16  # How many tokens before their turn the rows are prefetched.


@Kernel
def _add_contexts(ids: Ids, vectors: Rows, sums: Rows, uses: Floats) -> None:
    """Add the vectors of each token's neighbours to its word's sum, and count the word's uses.

    The spare number of a row, its accumulator, is 1 for a word that has a vector and otherwise 0.
    So that of a sum is how many vectors are in it.
    """
    for position in range(CONTEXT_REACH, len(ids) - _AHEAD):
        word = ids[position]
        for rows in (vectors, sums):
            prefetch_row(rows, min(ids[position + _AHEAD], len(rows)))
        if 0 <= word < len(sums):
            total, size = load(sums, word), load_accumulator(sums, word)
            for direction in (-1, 1):
                for distance in range(1, CONTEXT_REACH + 1):
                    neighbour = ids[position + direction * distance]
                    if neighbour == BREAK:
                        break
                    total = total + load(vectors, neighbour)
                    size = size + load_accumulator(vectors, neighbour)
            store(sums, word, total)
            store_accumulator(sums, word, size)
            uses[word] += 1


def context_moments(corpus: Corpus, matrix: Floats, pool: ThreadPool, most_tokens: int) -> Floats:
    """The two sides of A's normal equations, side by side, from stretches all over the corpus.

    `matrix` has a row for each of the corpus's words, with zeros for one that has no vector.
    """
    words, dim = min(len(matrix), _MOST_WORDS), matrix.shape[1]
    vectors = Table(len(matrix), dim)
    vectors.values[:] = matrix
    vectors.accumulators[:] = matrix.any(axis=1)
    sums = Table(words, dim)
    uses = np.zeros(words, np.float32)

    starts = np.arange(0, corpus.size, max(_STRETCH, _STRETCH * corpus.size // most_tokens))
    length = CONTEXT_REACH + _STRETCH + _AHEAD
    for batch in np.array_split(starts, len(starts) // _STRETCHES_AT_ONCE + 1):
        for ids in corpus.stretches(batch - CONTEXT_REACH, length):
            _add_contexts(ids, vectors.rows, sums.rows, uses)

    weights = np.sqrt(np.maximum(dense.log(uses), 0) * vectors.accumulators[:words])[:, None]
    means = sums.values / np.maximum(sums.accumulators, 1)[:, None]

    def contexts_and_vectors(rows: slice) -> Floats:
        return np.asarray(np.hstack([means[rows], matrix[:words][rows]]) * weights[rows])

    return dense.gram(pool, contexts_and_vectors, words)[:dim].astype(np.float32)
