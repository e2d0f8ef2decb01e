"""Which items go together. With C_ij the sum of 1/size over the baskets that hold i and j,

    strength_ij = C_ij^2 / (C_ii C_jj^0.75)

The weight 1/size keeps a wholesaler's basket from drowning the rest. The square lets one close
partner count for more than many loose ones. C_ii is called the item's total.
"""

from typing import Any

import numpy as np

from firth._kernels import dense
from firth._kernels.dense import Doubles
from firth._runtime.arrays import Longs
from firth._runtime.memory import Budget
from firth._runtime.threads import ThreadPool
from firth.cooccurrence.partner_tables import (
    UNIT,
    PairCounter,
    PartnerTable,
    choose_partners,
    restore_absent,
)
from firth.corpus.corpus import Corpus, piece_edges
from firth.corpus.sentinels import BREAK

_PARTNERS = 50
# A longer basket counts as several, so that the work grows only as the corpus does.
_LARGEST_BASKET = 200
_LONGEST_SEQUENCE = 10  # For sequences that are added to a model whose partners have no direction.
_POPULARITY_POWER = 0.75
_BYTES_FOR_A_TOKEN = 50


def count_partners(
    corpus: Corpus, rows: Longs, earlier: PartnerTable, pool: ThreadPool, budget: Budget
) -> PartnerTable:
    """Add the corpus's baskets to an earlier table, and choose each item's partners anew.

    `rows` has the table's row for each item of the corpus. Of the earlier baskets, only the pairs
    in the table are still known. An item that the corpus lacks keeps its partners as they were.
    """
    budget.require(corpus.size * _BYTES_FOR_A_TOKEN, "the baskets", "read less with --max-tokens")
    item_count = len(earlier.totals)
    baskets = _basket_matrix(corpus, rows, item_count)
    by_item = baskets.T.tocsr()
    sizes = np.diff(baskets.indptr)
    baskets.data[:] = np.repeat(UNIT // np.maximum(sizes, 1), sizes)
    totals = earlier.totals + baskets.sum(axis=0) / UNIT
    popularity = dense.power(totals, _POPULARITY_POWER)

    def count(span: slice) -> Any:
        return (by_item[span] @ baskets) / UNIT

    def strength(counts: Doubles, items: Longs, partners: Longs) -> Doubles:
        return np.asarray(counts**2 / (totals[items] * popularity[partners]))

    counter = PairCounter(totals, by_item @ sizes, count, strength)
    table = choose_partners(counter, pair_counts(earlier), _PARTNERS, pool)
    restore_absent(table, earlier, rows)
    return table


def _basket_matrix(corpus: Corpus, rows: Longs, item_count: int) -> Any:
    """A sparse matrix with a row for each basket, and a 1 in the column of each of its items."""
    import scipy.sparse

    ids = corpus.read()
    longest = _LONGEST_SEQUENCE if corpus.made_with.get("order_by") else _LARGEST_BASKET
    edges = piece_edges(np.flatnonzero(ids == BREAK)[1:] + 1, longest)
    starts = np.cumsum(ids != BREAK)[edges - 1]
    items = rows.astype(np.int32)[ids[ids != BREAK]]
    ones = np.ones(len(items), np.int64)
    baskets = scipy.sparse.csr_array((ones, items, starts), (len(starts) - 1, item_count))
    baskets.sum_duplicates()
    baskets.data[:] = 1
    return baskets


def pair_counts(table: PartnerTable) -> Any:
    """C_ij for the pairs in a table, as a sparse matrix: the formula, solved for it."""
    import scipy.sparse

    items, places = np.nonzero(table.strengths)
    partners = table.items[items, places]
    popularity = dense.power(table.totals, _POPULARITY_POWER)
    counts = np.sqrt(popularity[partners] * table.totals[items] * table.strengths[items, places])
    return scipy.sparse.csr_array((counts, (items, partners)), (len(table.totals),) * 2)
