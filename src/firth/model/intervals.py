"""Error bars from a model's resamples."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from firth._runtime.arrays import Floats
from firth.errors import InputError
from firth.model.model import Model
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
    model: Model, measure: Callable[[Floats], Any], estimates: Sequence[float], bound: float = 1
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

    bounds = intervals(model, cosines, [cosine for _, cosine in ranking])
    shares = (in_top / len(model.resamples)).tolist()
    return [
        Neighbour(word, cosine, low, high, share)
        for (word, cosine), (low, high), share in zip(ranking, bounds, shares, strict=True)
    ]
