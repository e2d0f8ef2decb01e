"""Counting a corpus's partners, and recovering the counts behind a model's."""

from typing import Any

import numpy as np

from firth._runtime.arrays import Floats, Longs
from firth._runtime.memory import Budget
from firth._runtime.threads import ThreadPool
from firth.cooccurrence.baskets import count_partners, pair_counts
from firth.cooccurrence.partner_tables import PartnerTable, empty_table
from firth.cooccurrence.sequences import count_followers, follower_counts
from firth.corpus.corpus import Corpus
from firth.model.partners import Followers, Partners


def learn_partners(corpus: Corpus, pool: ThreadPool, budget: Budget) -> tuple[Partners, Floats]:
    """Find the partners of the items in a corpus of baskets or sequences, and the items' totals."""
    item_count = len(corpus.words)
    partners, totals = no_partners(corpus, item_count)
    return add_partners(partners, totals, corpus, np.arange(item_count), pool, budget)


def no_partners(corpus: Corpus, item_count: int) -> tuple[Partners, Floats]:
    """Empty partners of the kind that suits the corpus, and totals of zero."""
    kind = Followers if corpus.made_with.get("order_by") else Partners
    table = empty_table(item_count)
    return kind(table.items, table.strengths), table.totals


def add_partners(
    earlier: Partners, totals: Floats, corpus: Corpus, rows: Longs, pool: ThreadPool, budget: Budget
) -> tuple[Partners, Floats]:
    """Add a corpus to earlier partners and totals, in which its items have these `rows`.

    The earlier partners decide how it is counted, as counts of two kinds cannot be added.
    """
    count = count_followers if isinstance(earlier, Followers) else count_partners
    table = count(corpus, rows, PartnerTable(*earlier, totals), pool, budget)
    return type(earlier)(table.items, table.strengths), table.totals


def counts_behind(partners: Partners, totals: Floats) -> Any:
    """How often each item was seen with each of its partners, as a sparse matrix."""
    solve = follower_counts if isinstance(partners, Followers) else pair_counts
    return solve(PartnerTable(*partners, totals))
