"""What goes with a basket."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from firth._io.messages import some_of, warn
from firth._runtime.arrays import Floats
from firth.model.data import ModelData
from firth.model.search import Indices, best, unit

_VECTORS_WEIGHT = 0.1  # They settle near ties, and speak for items that have few partners.
_SCORES_AT_ONCE = 1 << 23


def known_rows(model: ModelData, baskets: Iterable[list[Any]]) -> list[list[int]]:
    unknown: dict[str, None] = {}
    known = []
    for basket in baskets:
        rows = {item: model.find(item) for item in basket}
        unknown |= {str(item): None for item, row in rows.items() if row is None}
        known.append(sorted({row for row in rows.values() if row is not None}))
    if unknown:
        warn(f"not in the model, and skipped: {some_of(unknown, 10)}")
    return known


def recommended(
    model: ModelData, baskets: list[list[int]], topn: int
) -> Iterator[tuple[Indices, Floats]]:
    """The best rows for each, and their scores. The strongest partner scores about 1."""
    if not model.partners:
        warn(
            "this model was not trained on baskets, so it gives what is like these items. "
            "For what goes with them, train with --group-by or --baskets."
        )
    has_outputs = model.contexts is not None and model.settings.get("vectors") == "input"
    outputs = unit(model.contexts if has_outputs and model.contexts is not None else model.matrix)
    rest, at_once = iter(baskets), max(1, _SCORES_AT_ONCE // len(outputs))
    while some := list(itertools.islice(rest, at_once)):
        cosines = (
            unit(np.array([unit(model.matrix[rows]).sum(axis=0) for rows in some])) @ outputs.T
        )
        for rows, scores in zip(some, cosines, strict=True):
            if model.partners:
                items, strengths = (own[rows].ravel() for own in model.partners)
                sums = np.bincount(items, strengths, len(scores))
                sums[rows] = 0
                scores = _VECTORS_WEIGHT * scores + sums / (sums.max() or 1)
            scores[rows] = -np.inf
            chosen = best(scores, min(topn, len(scores) - len(rows)) * bool(rows))
            yield chosen, scores[chosen]
