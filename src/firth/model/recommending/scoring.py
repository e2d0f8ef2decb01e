"""Recommending the items that go with a basket."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from firth._io.messages import warn
from firth._runtime.arrays import Floats
from firth.model.data import ModelData
from firth.model.queries.lookup import warn_of_unknown
from firth.model.recommending.partners import Partners
from firth.model.search import Indices, best_allowed, unit

_VECTORS_WEIGHT = 0.1  # The vectors settle near ties, and rank items that have few partners.
_SCORES_AT_ONCE = 1 << 23


def known_rows(model: ModelData, baskets: Iterable[list[Any]]) -> list[list[int]]:
    """The rows of each basket's items. Items that the model lacks are named in one warning."""
    known, unknown = [], []
    for basket in baskets:
        rows = {item: model.find(item) for item in basket}
        unknown += [item for item, row in rows.items() if row is None]
        known.append(sorted({row for row in rows.values() if row is not None}))
    warn_of_unknown(unknown)
    return known


def recommended(
    model: ModelData, baskets: list[list[int]], topn: int, allowed: Indices | None = None
) -> Iterator[tuple[Indices, Floats]]:
    """For each basket of rows, the best other rows and their scores.

    A score is the sum of an item's strengths as a partner of the basket's items, scaled so that
    the best is 1, plus a small share of its cosine with the basket.
    """
    if not model.partners:
        warn(
            "this model was not trained on baskets, so it gives what is like these items. "
            "For what goes with them, train with --group-by or --baskets."
        )
    for basket, cosines in zip(baskets, _cosines(model, baskets), strict=True):
        scores = cosines
        if model.partners:
            scores = _VECTORS_WEIGHT * cosines + _partner_scores(model.partners, basket)
        chosen = best_allowed(scores, topn if basket else 0, basket, allowed)
        yield chosen, scores[chosen]


def _cosines(model: ModelData, baskets: list[list[int]]) -> Iterator[Floats]:
    """For each basket, the cosine between the mean of its items and every item."""
    # Input vectors are near for items that are alike; an input and an output vector are near for
    # items that go together.
    if model.contexts is not None and model.settings.get("vectors") == "input":
        candidates = unit(model.contexts)
    else:
        candidates = unit(model.matrix)
    batch_size = max(1, _SCORES_AT_ONCE // len(candidates))
    for start in range(0, len(baskets), batch_size):
        batch = baskets[start : start + batch_size]
        sums = np.array([unit(model.matrix[basket]).sum(axis=0) for basket in batch])
        yield from unit(sums) @ candidates.T


def _partner_scores(partners: Partners, basket: list[int]) -> Any:
    items = partners.items[basket].ravel()
    sums = np.bincount(items, partners.strengths[basket].ravel(), len(partners.items))
    sums[basket] = 0
    return sums / (sums.max() or 1)
