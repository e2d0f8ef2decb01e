"""Bootstrap confidence intervals, from a model's resamples."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from firth._runtime.arrays import Floats
from firth.model.data import ModelData
from firth.model.search import lengths, nearest, unit
from firth.text.documents import Word

Interval = tuple[float, float] | tuple[None, None]

# This constant of a model is the effective number of units that its resamples were drawn from.
RESAMPLED_UNITS = "resampled_units"
FEWEST_UNITS = 8  # With fewer, the bootstrap is known to give intervals that are too narrow.
_CONFIDENCE = 0.95
_LARGEST_EFFECT = 2  # It stands in for the bound of a measure that has none.
_TOP = 10


class Neighbour(NamedTuple):
    """A word near a query, and how far that can be trusted."""

    word: Word
    cosine: float
    low: float | None  # The 95% interval, or None if the resamples had too few units to draw.
    high: float | None
    top_ten_share: float  # The share of all resamples in which it is among the ten nearest.


def directions(matrix: Floats, rows: Iterable[int]) -> NDArray[np.float64]:
    """Unit vectors, with NaN for a word that this resample lacks."""
    vectors = matrix[list(rows)].astype(np.float64)
    return np.where(vectors.any(axis=1, keepdims=True), unit(vectors), np.nan)  # type: ignore[arg-type]


def has_intervals(model: ModelData) -> bool:
    """Whether a model has resamples that were drawn from enough units to give intervals."""
    return model.resamples is not None and _resampled_units(model) >= FEWEST_UNITS


def _resampled_units(model: ModelData) -> float:
    return float(model.constants.get(RESAMPLED_UNITS, np.inf))  # Older models have no record.


def intervals(
    model: ModelData, measure: Callable[[Floats], Any], estimates: Sequence[float], bound: float = 1
) -> list[Interval]:
    """A 95% interval round each estimate, within plus or minus `bound`.

    `measure` computes the estimates anew from a resample's matrix, with NaN where it cannot.

    Each bootstrap sample leaves out about a third of the documents, which lowers its cosines. So
    the width of an interval comes from the samples, and its centre from the full model.
    """
    if not has_intervals(model):
        return [(None, None)] * len(estimates)
    from scipy.special import stdtrit

    assert model.resamples is not None
    samples = len(model.resamples)
    units = _resampled_units(model)
    centres = np.asarray(estimates, np.float64)
    measured = np.reshape([measure(matrix) for matrix in model.resamples], (samples, -1))
    values = np.ma.masked_invalid(measured)
    squared_errors = ((values - values.mean(axis=0)) ** 2).sum(axis=0).filled(0)
    # A sample that lacks a word counts as a value that is uniform over the measure's range.
    missing = samples - values.count(axis=0)
    squared_error_if_missing = centres**2 + min(bound, _LARGEST_EFFECT) ** 2 / 3
    deviations = np.sqrt((squared_errors + missing * squared_error_if_missing) / (samples - 1))
    # The bootstrap understates the variance by one part in as many as there are units. And however
    # many samples there are, they know no more of it than those units tell.
    deviations /= np.sqrt(1 - 1 / units)
    margins = stdtrit(min(samples, units) - 1, (1 + _CONFIDENCE) / 2) * deviations
    lows, highs = np.clip([centres - margins, centres + margins], -bound, bound).tolist()
    return list(zip(lows, highs, strict=True))


def neighbours(
    model: ModelData, ranking: dict[int, float], added: list[int], subtracted: list[int]
) -> list[Neighbour]:
    """Add intervals to `ranking`, which has the cosine of each row that is near the query.

    The query is the sum of the `added` rows, less the `subtracted` ones.
    """
    assert model.resamples is not None
    rows = list(ranking)
    query_rows = added + subtracted
    signs = np.repeat([1, -1], [len(added), len(subtracted)])

    def measure_cosines(matrix: Floats) -> Any:
        query = signs @ directions(matrix, query_rows)
        if np.isnan(query).any():
            return np.full(len(rows), np.nan)
        return directions(matrix, rows) @ unit(query)

    times_in_top = np.zeros(len(rows))
    for matrix in model.resamples:
        query = signs @ directions(matrix, query_rows)
        if not np.isnan(query).any():
            queries = query[None].astype(np.float32)
            top_rows, _ = nearest(matrix, lengths(matrix), queries, _TOP, [query_rows])[0]
            times_in_top[np.isin(rows, top_rows) & matrix[rows].any(axis=1)] += 1

    bounds = intervals(model, measure_cosines, list(ranking.values()))
    shares = (times_in_top / len(model.resamples)).tolist()
    return [
        Neighbour(model.words[row], ranking[row], low, high, share)
        for row, (low, high), share in zip(rows, bounds, shares, strict=True)
    ]
