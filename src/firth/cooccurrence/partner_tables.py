"""A table of each item's strongest partners, which baskets and sequences both fill."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from firth._kernels.dense import Doubles
from firth._runtime.arrays import Floats, Ids, Longs
from firth._runtime.threads import ThreadPool

UNIT = 1 << 20  # Weights are whole multiples of 1/UNIT, so their sums are exact.
_PAIRS_AT_ONCE = 1 << 21


class PartnerTable(NamedTuple):
    """Each array has a row for each item."""

    items: Ids  # Its strongest partners, strongest first.
    strengths: Floats  # 0 marks an empty place.
    totals: Floats  # How much of the data holds the item.


class PairCounter(NamedTuple):
    """How the pairs of a corpus are counted and ranked."""

    totals: Doubles  # Of the earlier data and the corpus together.
    most_pairs: Longs  # For each item, a bound on the number of its partners in the corpus.
    count: Callable[[slice], Any]  # For a range of items, a sparse matrix with a row for each.
    strength: Callable[[Doubles, Longs, Longs], Doubles]  # Of counts, by items and partners.


def empty_table(item_count: int, places: int = 0) -> PartnerTable:
    """The table of items that have no partners yet."""
    shape = (item_count, min(places, item_count))
    totals = np.zeros(item_count, np.float32)
    return PartnerTable(np.zeros(shape, np.int32), np.zeros(shape, np.float32), totals)


def choose_partners(
    counter: PairCounter, earlier_counts: Any, places: int, pool: ThreadPool
) -> PartnerTable:
    """Add a corpus's pairs to a sparse matrix of earlier ones, and keep each item's strongest."""
    item_count = len(counter.totals)
    table = empty_table(item_count, places)._replace(totals=counter.totals.astype(np.float32))

    def fill(block: Longs) -> None:
        span = slice(block[0], block[-1] + 1)
        counts = counter.count(span)
        if earlier_counts.nnz:
            counts += earlier_counts[span]
        items = np.repeat(block, np.diff(counts.indptr))
        partners = counts.indices
        strengths = counter.strength(counts.data, items, partners)
        strengths[items == partners] = 0
        # Sorted, each item's pairs still fill its stretch of the arrays, with the strongest first.
        order = np.lexsort((partners, -strengths, items))
        ranks = np.arange(len(order)) - counts.indptr[items - block[0]]
        is_kept = ranks < table.items.shape[1]
        cells = (items[is_kept], ranks[is_kept])
        table.items[cells] = partners[order[is_kept]]
        table.strengths[cells] = strengths[order[is_kept]]

    most_pairs = np.minimum(counter.most_pairs, item_count) + np.diff(earlier_counts.indptr)
    block_numbers = np.cumsum(most_pairs) // _PAIRS_AT_ONCE
    blocks = np.split(np.arange(item_count), np.flatnonzero(np.diff(block_numbers)) + 1)
    list(pool.map(fill, blocks, 2))
    return table


def restore_absent(table: PartnerTable, earlier: PartnerTable, present: Longs) -> None:
    """Give back their earlier partners to the items that are not among the `present` rows."""
    absent = np.setdiff1d(np.arange(len(table.totals)), present)
    # Tables of few items are narrower, and one that was loaded in part has gaps among its partners.
    width = min(earlier.items.shape[1], table.items.shape[1])
    strongest = np.argsort(-earlier.strengths[absent], axis=1, kind="stable")[:, :width]
    table.items[absent, :width] = earlier.items[absent[:, None], strongest]
    table.strengths[absent, :width] = earlier.strengths[absent[:, None], strongest]
