"""Error bars from a model's resamples."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from firth.corpus.document import Word
from firth.errors import InputError
from firth.model.model import Model
from firth.model.search import Floats, lengths, nearest, unit

Interval = tuple[float, float] | tuple[None, None]

_PERCENTILES = 2.5, 97.5
_TOP = 10


class Neighbour(NamedTuple):
    word: Word
    cosine: float
    low: float | None  # The 95% interval.
    high: float | None
    top_ten_share: float | None  # Of the resamples that have the query.


def directions(matrix: Floats, rows: Iterable[int]) -> NDArray[np.float64]:
    """Unit vectors, with NaN for a word that this resample lacks."""
    vectors = matrix[list(rows)].astype(np.float64)
    return np.where(vectors.any(axis=1, keepdims=True), unit(vectors), np.nan)  # type: ignore[arg-type]


def intervals(
    model: Model, measure: Callable[[Floats], Any], estimates: Sequence[float], bound: float = 1
) -> list[Interval]:
    """`measure` gives the estimates anew from a resample's matrix, with NaN where it cannot.

    A resample lacks a third of the documents, which blurs it. So it tells only the spread.
    """
    matrices = () if model.resamples is None else model.resamples
    draws = np.reshape([measure(matrix) for matrix in matrices], (len(matrices), len(estimates)))
    found = zip(estimates, draws.T, strict=True)
    return [_interval(estimate, own[~np.isnan(own)], bound) for estimate, own in found]


def _interval(estimate: float, draws: NDArray[np.float64], bound: float) -> Interval:
    if len(draws) < 2:
        return None, None
    spread = np.percentile(draws, _PERCENTILES) - np.median(draws)
    low, high = np.clip(estimate + spread, -bound, bound)
    return float(low), float(high)


def neighbours(
    model: Model, added: list[Word], subtracted: list[Word], topn: int
) -> list[Neighbour]:
    if model.resamples is None:
        raise InputError("this model has no resamples. Train it with --resamples.")
    ranking = model.most_similar(added, subtracted, topn)
    rows, given = (
        [model.index(word) for word, _ in ranking],
        list(map(model.index, added + subtracted)),
    )
    signs = np.repeat([1, -1], [len(added), len(subtracted)])
    in_top = []

    def cosines(matrix: Floats) -> Any:
        query = signs @ directions(matrix, given)
        if np.isnan(query).any():
            return np.full(len(rows), np.nan)
        ((best, _),) = nearest(
            matrix, lengths(matrix), query[None].astype(np.float32), _TOP, [given]
        )
        in_top.append(np.isin(rows, best))
        return directions(matrix, rows) @ unit(query)

    bounds = intervals(model, cosines, [cosine for _, cosine in ranking])
    shares = np.mean(in_top, axis=0).tolist() if in_top else [None] * len(rows)
    return [
        Neighbour(word, cosine, low, high, share)
        for (word, cosine), (low, high), share in zip(ranking, bounds, shares, strict=True)
    ]
