"""Which items go together. With C_ij the sum of 1/size over the baskets that hold i and j,

    strength_ij = C_ij^2 / (C_ii C_jj^0.75)

The weight 1/size keeps a wholesaler's basket from drowning the rest. The square lets one close
partner count for more than many loose ones. C_ii is called the item's total.
"""

from typing import Any, NamedTuple

import numpy as np

from firth._kernels import dense
from firth._runtime.arrays import Floats, Ids, Longs
from firth._runtime.memory import Budget
from firth._runtime.threads import ThreadPool
from firth.corpus.corpus import Corpus, piece_edges
from firth.corpus.sentinels import BREAK

_PARTNERS = 50
# A longer basket or sequence counts as several, so that the work grows only as the corpus does.
_LARGEST_BASKET = 200
_LONGEST_SEQUENCE = 10
_POPULARITY_POWER = 0.75
_UNIT = 1 << 20  # Weights are whole multiples of 1/_UNIT, so their sums are exact.
_BYTES_FOR_A_TOKEN = 50
_PAIRS_AT_ONCE = 1 << 21


class PartnerTable(NamedTuple):
    """Each array has a row for each item."""

    items: Ids  # Its strongest partners, strongest first.
    strengths: Floats  # 0 marks an empty place.
    totals: Floats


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
    baskets.data[:] = np.repeat(_UNIT // np.maximum(sizes, 1), sizes)
    totals = earlier.totals + baskets.sum(axis=0) / _UNIT
    popularity = dense.power(totals, _POPULARITY_POWER)
    earlier_counts = _pair_counts(earlier)
    table = empty_table(item_count)._replace(totals=totals.astype(np.float32))

    def fill(block: Longs) -> None:
        span = slice(block[0], block[-1] + 1)
        counts = (by_item[span] @ baskets) / _UNIT
        if earlier_counts.nnz:
            counts += earlier_counts[span]
        items = np.repeat(block, np.diff(counts.indptr))
        partners = counts.indices
        strengths = counts.data**2 / (totals[items] * popularity[partners])
        strengths[items == partners] = 0
        # Sorted, each item's pairs still fill its stretch of the arrays, with the strongest first.
        order = np.lexsort((partners, -strengths, items))
        ranks = np.arange(len(order)) - counts.indptr[items - block[0]]
        is_kept = ranks < table.items.shape[1]
        places = (items[is_kept], ranks[is_kept])
        table.items[places] = partners[order[is_kept]]
        table.strengths[places] = strengths[order[is_kept]]

    most_pairs = np.minimum(by_item @ sizes, item_count) + np.diff(earlier_counts.indptr)
    block_numbers = np.cumsum(most_pairs) // _PAIRS_AT_ONCE
    blocks = np.split(np.arange(item_count), np.flatnonzero(np.diff(block_numbers)) + 1)
    list(pool.map(fill, blocks, 2))

    absent = np.setdiff1d(np.arange(item_count), rows)
    # Tables of few items are narrower, and one that was loaded in part has gaps among its partners.
    width = min(earlier.items.shape[1], table.items.shape[1])
    strongest = np.argsort(-earlier.strengths[absent], axis=1, kind="stable")[:, :width]
    table.items[absent, :width] = earlier.items[absent[:, None], strongest]
    table.strengths[absent, :width] = earlier.strengths[absent[:, None], strongest]
    return table


def empty_table(item_count: int) -> PartnerTable:
    """The table of items that are in no basket yet."""
    shape = (item_count, min(_PARTNERS, item_count))
    totals = np.zeros(item_count, np.float32)
    return PartnerTable(np.zeros(shape, np.int32), np.zeros(shape, np.float32), totals)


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


def _pair_counts(table: PartnerTable) -> Any:
    """C_ij for the pairs in a table, as a sparse matrix: the formula, solved for it."""
    import scipy.sparse

    items, places = np.nonzero(table.strengths)
    partners = table.items[items, places]
    popularity = dense.power(table.totals, _POPULARITY_POWER)
    counts = np.sqrt(popularity[partners] * table.totals[items] * table.strengths[items, places])
    return scipy.sparse.csr_array((counts, (items, partners)), (len(table.totals),) * 2)
