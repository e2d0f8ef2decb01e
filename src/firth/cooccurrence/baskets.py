"""Which items go together. With C_ij the sum of 1/size over the baskets that hold i and j,

    strength_ij = C_ij^2 / (C_ii C_jj^0.75)

The weight keeps a wholesaler's basket from drowning the rest. The square lets one close partner
count for more than many loose ones.
"""

import numpy as np

from firth._kernels import dense
from firth._runtime.arrays import Floats, Ids
from firth._runtime.memory import Budget
from firth._runtime.threads import ThreadPool
from firth.corpus.corpus import Corpus, piece_edges
from firth.corpus.sentinels import BREAK

_PARTNERS = 50
# A longer one counts as several, so that the work grows only as the corpus does.
_LARGEST_BASKET, _LONGEST_RUN = 200, 10
_POPULARITY_POWER = 0.75
_UNIT = 1 << 20  # Weights are whole numbers, so their sums are exact.
_BYTES_FOR_A_TOKEN, _PAIRS_AT_ONCE = 50, 1 << 21


def partners_in(corpus: Corpus, pool: ThreadPool, budget: Budget) -> tuple[Ids, Floats]:
    """Each item's strongest partners, and their strengths. Where there are fewer, those are 0."""
    import scipy.sparse

    budget.require(corpus.size * _BYTES_FOR_A_TOKEN, "the baskets", "read less with --max-tokens")
    ids, words = corpus.read(), len(corpus.words)
    longest = _LONGEST_RUN if corpus.made_with.get("order_by") else _LARGEST_BASKET
    edges = piece_edges(np.flatnonzero(ids == BREAK)[1:] + 1, longest)
    starts = np.cumsum(ids != BREAK)[edges - 1]
    ones = np.ones(starts[-1], np.int64)
    baskets = scipy.sparse.csr_array((ones, ids[ids != BREAK], starts), (len(starts) - 1, words))
    baskets.sum_duplicates()
    sizes = np.diff(baskets.indptr)
    baskets.data[:] = 1
    by_item = baskets.T.tocsr()
    baskets.data[:] = np.repeat(_UNIT // np.maximum(sizes, 1), sizes)
    totals = baskets.sum(axis=0) / _UNIT
    popularity = dense.power(totals, _POPULARITY_POWER)
    shape = words, min(_PARTNERS, words)
    items, strengths = np.zeros(shape, np.int32), np.zeros(shape, np.float32)

    def fill(block: np.ndarray) -> None:
        together = by_item[block[0] : block[-1] + 1] @ baskets
        rows, columns = np.repeat(block, np.diff(together.indptr)), together.indices
        values = (
            (together.data / _UNIT) ** 2 / (totals[rows] * popularity[columns]) * (rows != columns)
        )
        order = np.lexsort((columns, -values, rows))
        ranks = np.arange(len(order)) - together.indptr[rows - block[0]]
        best, places = order[ranks < shape[1]], (rows[ranks < shape[1]], ranks[ranks < shape[1]])
        items[places], strengths[places] = columns[best], values[best]

    pairs = np.cumsum(np.minimum(by_item @ sizes, words)) // _PAIRS_AT_ONCE
    list(pool.map(fill, np.split(np.arange(words), np.flatnonzero(np.diff(pairs)) + 1), 2))
    return items, strengths
