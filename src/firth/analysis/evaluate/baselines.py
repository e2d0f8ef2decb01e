"""Simple ways to recommend, which a model must beat to be of use.

They draw on the pairs that the model stores, so they learn from the same data as it did.
"""

from collections.abc import Callable, Iterator

import numpy as np

from firth.model.model import Model
from firth.model.recommending.counting import counts_behind
from firth.model.search import Indices, best_allowed
from firth.training.updating.sizes import tallies_of

_DECAY = 0.7  # For counts, each item of a sequence weighs this much of the one after it.
_LATEST_FOR_KNN = 5

Baseline = Callable[[list[int]], Indices]  # From a basket's rows, oldest first, to the best rows.


def baselines(model: Model, topn: int, is_ordered: bool) -> Iterator[tuple[str, Baseline]]:
    """Yield the name and the function of each baseline that the model has the counts for."""

    def by_popularity(basket: list[int]) -> Indices:
        rows = np.arange(min(topn + len(basket), len(model)))  # They are in order of frequency.
        return rows[~np.isin(rows, basket)][:topn]

    yield "popularity", by_popularity
    totals = tallies_of(model).item_totals
    if model.partners is None or totals is None:
        return
    counts = counts_behind(model.partners, totals)
    roots = np.sqrt(np.where(totals > 0, totals, 1))

    def by_counts(basket: list[int]) -> Indices:
        ages = np.arange(len(basket))[::-1]
        weights = _DECAY**ages if is_ordered else np.ones(len(basket))
        return best_allowed(weights @ counts[basket], topn, basket, None)

    def by_cosines(basket: list[int]) -> Indices:
        used = basket[-_LATEST_FOR_KNN:] if is_ordered else basket
        return best_allowed((1 / roots[used]) @ counts[used] / roots, topn, basket, None)

    yield "counts", by_counts
    yield "knn", by_cosines
