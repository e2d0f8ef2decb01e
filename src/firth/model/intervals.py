"""Error bars from a model's resamples."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from firth._runtime.arrays import Floats
from firth.model.data import ModelData
from firth.model.search import lengths, nearest, unit
from firth.text.documents import Word

Interval = tuple[float, float] | tuple[None, None]

_CONFIDENCE = 0.95
_LARGEST_EFFECT = 2  # About, where a measure has no bound.
_TOP = 10


class Neighbour(NamedTuple):
    word: Word
    cosine: float
    low: float | None  # The 95% interval.
    high: float | None
    top_ten_share: float  # Of all resamples, also those that lack the query.


def directions(matrix: Floats, rows: Iterable[int]) -> NDArray[np.float64]:
    """Unit vectors, with NaN for a word that this resample lacks."""
    vectors = matrix[list(rows)].astype(np.float64)
    return np.where(vectors.any(axis=1, keepdims=True), unit(vectors), np.nan)  # type: ignore[arg-type]


def intervals(
    model: ModelData, measure: Callable[[Floats], Any], estimates: Sequence[float], bound: float = 1
) -> list[Interval]:
    """`measure` gives the estimates anew from a resample's matrix, with NaN where it cannot.

    A resample lacks a third of the documents, which blurs it. So it tells only the spread.
    """
    if model.resamples is None:
        return [(None, None)] * len(estimates)
    from scipy.special import stdtrit

    count, centres = len(model.resamples), np.asarray(estimates, np.float64)
    draws = np.ma.masked_invalid(np.reshape(list(map(measure, model.resamples)), (count, -1)))
    squares = ((draws - draws.mean(axis=0)) ** 2).sum(axis=0).filled(0)
    # A draw that lacks a word says that the value could be anywhere in its range.
    unknown = centres**2 + min(bound, _LARGEST_EFFECT) ** 2 / 3
    deviations = np.sqrt((squares + (count - draws.count(axis=0)) * unknown) / (count - 1))
    margins = stdtrit(count - 1, (1 + _CONFIDENCE) / 2) * deviations
    lows, highs = np.clip([centres - margins, centres + margins], -bound, bound).tolist()
    return list(zip(lows, highs, strict=True))


def neighbours(
    model: ModelData, ranking: dict[int, float], added: list[int], subtracted: list[int]
) -> list[Neighbour]:
    """`ranking` has the cosines of the rows that are nearest to this query in the model itself."""
    assert model.resamples is not None
    rows, given = list(ranking), added + subtracted
    signs = np.repeat([1, -1], [len(added), len(subtracted)])
    in_top = np.zeros(len(rows))

    def cosines(matrix: Floats) -> Any:
        query = signs @ directions(matrix, given)
        if np.isnan(query).any():
            return np.full(len(rows), np.nan)
        ((best, _),) = nearest(
            matrix, lengths(matrix), query[None].astype(np.float32), _TOP, [given]
        )
        in_top[np.isin(rows, best) & matrix[rows].any(axis=1)] += 1
        return directions(matrix, rows) @ unit(query)

    bounds = intervals(model, cosines, list(ranking.values()))
    shares = (in_top / len(model.resamples)).tolist()
    return [
        Neighbour(model.words[row], ranking[row], low, high, share)
        for row, (low, high), share in zip(rows, bounds, shares, strict=True)
    ]
