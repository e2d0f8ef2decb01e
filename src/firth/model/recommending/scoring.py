"""Recommending the items that go with a basket."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from firth._io.messages import warn
from firth._runtime.arrays import Floats
from firth.model.data import ModelData
from firth.model.partners import Followers, Partners
from firth.model.queries.lookup import warn_of_unknown
from firth.model.search import Indices, best_allowed, unit

_VECTORS_WEIGHT = 0.1  # The vectors settle near ties, and rank items that have few partners.
_SCORES_AT_ONCE = 1 << 23
# The weight of each of a sequence's last items, from the latest back. Earlier ones have none.
# The power of 1.25 is made of square roots, as those round alike on every CPU.
_PLACES = np.arange(1.0, 51)
_RECENCY_WEIGHTS = (1 / (_PLACES * np.sqrt(np.sqrt(_PLACES)))).astype(np.float32)


class _Query(NamedTuple):
    """The items that recommendations are made from."""

    rows: list[int]
    weights: Floats


def known_rows(model: ModelData, baskets: Iterable[list[Any]]) -> list[list[int]]:
    """The rows of each basket's items, in order. Those that the model lacks get one warning."""
    known, unknown = [], []
    for basket in baskets:
        rows = [model.find(item) for item in basket]
        unknown += [item for item, row in zip(basket, rows, strict=True) if row is None]
        known.append([row for row in rows if row is not None])
    warn_of_unknown(unknown)
    return known


def recommended(
    model: ModelData, baskets: list[list[int]], topn: int, allowed: Indices | None = None
) -> Iterator[tuple[Indices, Floats]]:
    """For each basket of rows, the best other rows and their scores.

    A score is the sum of an item's strengths as a partner of the basket's items, scaled so that
    the best is 1, plus a small share of its cosine with the basket. For a model of sequences, a
    basket has its oldest item first, and the latest ones weigh the most in both parts.
    """
    if not model.partners:
        warn(
            "this model was not trained on baskets, so it gives what is like these items. "
            "For what goes with them, train with --group-by or --baskets."
        )
    queries = [_query(model, basket) for basket in baskets]
    for basket, query, cosines in zip(baskets, queries, _cosines(model, queries), strict=True):
        scores = cosines
        if model.partners:
            scores = _VECTORS_WEIGHT * cosines + _partner_scores(model.partners, query, basket)
        chosen = best_allowed(scores, topn if basket else 0, basket, allowed)
        yield chosen, scores[chosen]


def _query(model: ModelData, basket: list[int]) -> _Query:
    if isinstance(model.partners, Followers):
        latest_first = list(dict.fromkeys(reversed(basket)))[: len(_RECENCY_WEIGHTS)]
        return _Query(latest_first, _RECENCY_WEIGHTS[: len(latest_first)])
    rows = sorted(set(basket))
    return _Query(rows, np.ones(len(rows), np.float32))


def _cosines(model: ModelData, queries: list[_Query]) -> Iterator[Floats]:
    """For each query, the cosine between the weighted mean of its items and every item."""
    # Input vectors are near for items that are alike; an input and an output vector are near for
    # items that go together.
    if model.contexts is not None and model.settings.get("vectors") == "input":
        candidates = unit(model.contexts)
    else:
        candidates = unit(model.matrix)
    batch_size = max(1, _SCORES_AT_ONCE // len(candidates))
    for start in range(0, len(queries), batch_size):
        sums = [
            (weights[:, None] * unit(model.matrix[rows])).sum(axis=0)
            for rows, weights in queries[start : start + batch_size]
        ]
        yield from unit(np.array(sums)) @ candidates.T


def _partner_scores(partners: Partners, query: _Query, basket: list[int]) -> Any:
    strengths = query.weights[:, None] * partners.strengths[query.rows]
    sums = np.bincount(partners.items[query.rows].ravel(), strengths.ravel(), len(partners.items))
    sums[basket] = 0
    return sums / (sums.max() or 1)
