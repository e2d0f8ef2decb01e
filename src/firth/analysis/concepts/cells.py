"""Means of one score over a word's uses in each period, and inference on sums of such means.

A *cell* is one word in one period. A position, a WEAT's effect size and their trends are all
weighted sums of cells' means. Such a sum gets its standard error from a jackknife that leaves out
one group of documents at a time, and its interval and p-value from Student's t.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from firth._runtime.arrays import Doubles, Longs

_CONFIDENCE = 0.95
_SHARED_VARIANCE = 0.1  # How much groups vary, as a share of how much their uses do.
_TINY = 1e-6  # Scores are cosines in single precision, so a smaller error is only rounding.


class Cell(NamedTuple):
    """The uses of one word in one period, summed in each group of documents."""

    groups: Longs
    counts: Longs
    sums: Doubles

    @property
    def uses(self) -> int:
        return int(self.counts.sum())

    @property
    def mean(self) -> float:
        return float(self.sums.sum() / self.uses)

    @property
    def variance(self) -> float:
        """A guess at the mean's variance from the counts alone, if that of one use is 1."""
        return float(1 + _SHARED_VARIANCE * (self.counts @ self.counts) / self.uses) / self.uses


class Estimate(NamedTuple):
    """A value with its 95% interval, and the two-sided p-value of its being 0."""

    value: float
    low: float
    high: float
    p_value: float


def cells_of(scores: Doubles, periods: Longs, groups: Longs, period_count: int) -> list[Cell]:
    """Give a word's cell in each period. The first three arguments have a value for each use."""
    cells = []
    for period in range(period_count):
        is_inside = periods == period
        distinct, members, counts = np.unique(
            groups[is_inside], return_inverse=True, return_counts=True
        )
        sums = np.bincount(members, scores[is_inside]).astype(np.float64)
        cells.append(Cell(distinct, counts, sums))
    return cells


def weighted_sum(cells: Sequence[Cell], weights: Doubles) -> float:
    return float(weights @ [cell.mean for cell in cells])


def estimate(cells: Sequence[Cell], weights: Doubles) -> Estimate:
    """Estimate a weighted sum of the cells' means. Each cell needs two groups or more."""
    from scipy.special import stdtr, stdtrit

    shifts, loads = [], []
    for cell, weight in zip(cells, weights, strict=True):
        means_without_group = (cell.sums.sum() - cell.sums) / (cell.uses - cell.counts)
        shifts.append(weight * (means_without_group - cell.mean))
        loads.append(weight**2 * cell.counts / cell.uses**2)
    _, members = np.unique(np.concatenate([cell.groups for cell in cells]), return_inverse=True)
    error = max(float(np.linalg.norm(np.bincount(members, np.concatenate(shifts)))), _TINY)

    # A group's load is its part of the variance. Unequal ones tell as much as fewer equal ones.
    load_of_group = np.bincount(members, np.concatenate(loads))
    degrees_of_freedom = max(load_of_group.sum() ** 2 / (load_of_group @ load_of_group) - 1, 1)
    value = weighted_sum(cells, weights)
    margin = float(stdtrit(degrees_of_freedom, (1 + _CONFIDENCE) / 2)) * error
    p_value = float(2 * stdtr(degrees_of_freedom, -abs(value) / error))
    return Estimate(value, value - margin, value + margin, p_value)


def trend_weights(periods: Sequence[int], variances: Sequence[float]) -> Doubles:
    """Give the weights whose sum over the periods' means is the rise of a straight line.

    The line is fitted by least squares, in which a period of high variance counts for less. Its
    rise is from the first of these periods to the last.
    """
    precisions = 1 / np.array(variances)
    offsets = np.array(periods) - np.average(periods, weights=precisions)
    slope_weights = offsets * precisions / (offsets**2 @ precisions)
    return np.asarray(slope_weights * (periods[-1] - periods[0]))
