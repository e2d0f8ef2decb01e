"""Which items follow each other. Each use of j that comes d places after a use of i, up to 20
places, adds 1 / sqrt(d) to C_ij, and half as much to C_ji. With n_i the uses of i, its total,

    strength_ij = C_ij / (n_i^0.75 n_j^0.25)

What comes before an item counts too, as people take many things in no fixed order.
"""

from typing import Any

import numpy as np

from firth._kernels import dense
from firth._kernels.dense import Doubles
from firth._runtime.arrays import Ids, Longs
from firth._runtime.memory import Budget
from firth._runtime.threads import ThreadPool
from firth.cooccurrence.partner_tables import (
    UNIT,
    PairCounter,
    PartnerTable,
    choose_partners,
    restore_absent,
)
from firth.corpus.corpus import Corpus
from firth.corpus.sentinels import BREAK

_FOLLOWERS = 100
_REACH = 20
_BACKWARD_SHARE = 0.5
_ITEM_POWER = 0.75
_POPULARITY_POWER = 0.25
_BYTES_FOR_A_TOKEN = 50
_USES_AT_ONCE = 1 << 15

_OFFSETS = np.array([*range(-_REACH, 0), *range(1, _REACH + 1)])
_SHARES = np.where(_OFFSETS < 0, _BACKWARD_SHARE, 1)
_WEIGHTS = np.round(UNIT * _SHARES / np.sqrt(abs(_OFFSETS))).astype(np.int64)


def count_followers(
    corpus: Corpus, rows: Longs, earlier: PartnerTable, pool: ThreadPool, budget: Budget
) -> PartnerTable:
    """Add the corpus's sequences to an earlier table, as `count_partners` does for baskets."""
    budget.require(corpus.size * _BYTES_FOR_A_TOKEN, "the sequences", "read less with --max-tokens")
    item_count = len(earlier.totals)
    ids = corpus.read()
    items = np.where(ids == BREAK, np.int32(BREAK), rows.astype(np.int32)[ids])
    sequence_numbers = np.cumsum(ids == BREAK)
    uses = np.zeros(item_count, np.int64)
    uses[rows] = corpus.counts
    # The positions of the first item's uses come first, then those of the second, and so on.
    positions = np.argsort(items, kind="stable")[len(items) - corpus.tokens :]
    starts = np.append(0, np.cumsum(uses))
    # Baskets that are added to a model of sequences have no direction.
    weights = _WEIGHTS if corpus.made_with.get("order_by") else (_WEIGHTS + _WEIGHTS[::-1]) // 2
    totals = earlier.totals.astype(np.float64) + uses
    item_divisors = dense.power(totals, _ITEM_POWER)
    follower_divisors = dense.power(totals, _POPULARITY_POWER)

    def count(span: slice) -> Any:
        import scipy.sparse

        block_positions = positions[starts[span.start] : starts[span.stop]]
        block_size = span.stop - span.start
        counts = scipy.sparse.csr_array((block_size, item_count), dtype=np.int64)
        for start in range(0, len(block_positions), _USES_AT_ONCE):
            centres = block_positions[start : start + _USES_AT_ONCE]
            cells = items[centres] - span.start, np.arange(len(centres))
            ones = np.ones(len(centres), np.int64)
            by_item = scipy.sparse.csr_array((ones, cells), (block_size, len(centres)))
            counts += by_item @ _windows(items, sequence_numbers, centres, weights, item_count)
        return counts / UNIT

    def strength(counts: Doubles, items: Longs, followers: Longs) -> Doubles:
        return counts / (item_divisors[items] * follower_divisors[followers])

    counter = PairCounter(totals, uses * len(_OFFSETS), count, strength)
    table = choose_partners(counter, follower_counts(earlier), _FOLLOWERS, pool)
    restore_absent(table, earlier, rows)
    return table


def follower_counts(table: PartnerTable) -> Any:
    """C_ij for the pairs in a table, as a sparse matrix: the formula, solved for it."""
    import scipy.sparse

    items, places = np.nonzero(table.strengths)
    followers = table.items[items, places]
    item_divisors = dense.power(table.totals, _ITEM_POWER)
    follower_divisors = dense.power(table.totals, _POPULARITY_POWER)
    counts = table.strengths[items, places] * item_divisors[items] * follower_divisors[followers]
    return scipy.sparse.csr_array((counts, (items, followers)), (len(table.totals),) * 2)


def _windows(
    items: Ids, sequence_numbers: Longs, centres: Longs, weights: Longs, item_count: int
) -> Any:
    """A sparse matrix with a row for each centre, which has the weights of the items round it."""
    import scipy.sparse

    around = np.clip(centres[:, None] + _OFFSETS, 0, len(items) - 1)  # A break is at each end.
    neighbours = items[around]
    is_near = (sequence_numbers[around] == sequence_numbers[centres, None]) & (neighbours != BREAK)
    row_starts = np.append(0, np.cumsum(is_near.sum(axis=1)))
    values = np.broadcast_to(weights, is_near.shape)[is_near]
    shape = len(centres), item_count
    return scipy.sparse.csr_array((values, neighbours[is_near], row_starts), shape)
