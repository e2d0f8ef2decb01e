"""Finding the best split of a word's series, and testing it.

Document i has the residual z_i: its vector less the word's mean, weighted, and scaled to nearly
unit length so that no one document decides. With n documents, the statistic is the largest
standardised cumulative sum (CUSUM):

    max over splits k of  |z_1 + ... + z_k|^2 / (k (n - k) / n)

If the word never changed, each group's residuals could as well have had the opposite sign. So the
null distribution comes from flipping whole groups at random, centring again, and scanning again:
the wild cluster bootstrap. Unlike a permutation, it leaves every document at its date. So it also
holds where authors overlap in time, and where some periods have more text than others.
"""

import numpy as np

from firth._compiler.kernel import Kernel
from firth._compiler.numbers import single
from firth._kernels.counter_rng import below, draw
from firth._kernels.rows import Rows, Table
from firth._kernels.vectors import fma, load, partial_dot, total, zero_row
from firth._runtime.arrays import Floats, Longs
from firth.analysis.change.timeline.series import Series

FEWEST_ON_A_SIDE = 3  # Groups.
FEWEST_GROUPS = 8  # The signs of fewer have too few patterns for a small p-value.
ENOUGH_AS_LARGE = 20  # After so many flips that reach the statistic, p is known well enough.
_LEAST_SHARE_ON_A_SIDE = 0.05  # Of the documents.
_SOFTENING = 0.25  # Of the mean squared length. It keeps a residual that is near 0 short.
_ROUNDING = 1e-4


def allowed_splits(ranks: Longs, groups: Longs) -> Longs:
    """List the splits that fall between two dates and leave enough on each side.

    A split is the number of documents before it.
    """
    count = len(ranks)
    listed = groups.tolist()
    if len(set(listed)) < FEWEST_GROUPS:
        return np.zeros(0, np.int64)
    least = _LEAST_SHARE_ON_A_SIDE * count
    fewest_before = max(_documents_for_a_side(listed), least)
    fewest_after = max(_documents_for_a_side(listed[::-1]), least)
    splits = np.flatnonzero(np.diff(ranks)) + 1
    return splits[(splits >= fewest_before) & (count - splits >= fewest_after)]


def _documents_for_a_side(groups: list[int]) -> int:
    """Count the documents, from the first on, that it takes to have enough different groups."""
    last_needed = list(dict.fromkeys(groups))[FEWEST_ON_A_SIDE - 1]
    return groups.index(last_needed) + 1


class Scan:
    """The scan of one series over some splits, of which there must be at least one."""

    def __init__(self, series: Series, splits: Longs) -> None:
        count, dim = series.vectors.shape
        weights = series.weights
        residuals = series.vectors - weights @ series.vectors / weights.sum()
        squares = weights * np.einsum("nd,nd->n", residuals, residuals)
        # The constant keeps mere rounding errors from being scaled up, if all the uses are alike.
        residuals *= np.sqrt(weights / (squares + _SOFTENING * squares.mean() + 1e-6))[:, None]
        residuals -= residuals.mean(axis=0)
        self.residuals = Table(count, dim)
        self.residuals.values[:] = residuals

        self.scales = np.zeros(count, np.float32)  # After each document; 0 if no split is there.
        self.scales[splits - 1] = count / (splits * (count - splits))
        sums = np.cumsum(self.residuals.values, axis=0)
        statistics = np.einsum("nd,nd->n", sums, sums) * self.scales
        self.best_split = int(splits[statistics[splits - 1].argmax()])
        self.statistic = float(statistics.max())

        self.groups = series.groups
        # Centring has shrunk each group's residuals, and a large group's most.
        self.stretches = (1 / np.sqrt(1 - np.bincount(self.groups) / count)).astype(np.float32)

    def p_value(self, key: int, most_flips: int) -> tuple[float, bool]:
        """Give the p-value, and whether it is settled, so that more flips would hardly lower it."""
        if self.statistic < _ROUNDING:  # The word has the same contexts in every document.
            return 1.0, True
        as_large, flips = _count_as_large(
            self.residuals.rows,
            self.scales,
            self.groups,
            self.stretches,
            np.zeros_like(self.stretches),
            self.statistic * (1 - _ROUNDING),
            key,
            most_flips,
        )
        return (as_large + 1) / (flips + 1), as_large == ENOUGH_AS_LARGE


@Kernel
def _count_as_large(
    residuals: Rows,
    scales: Floats,
    groups: Longs,
    stretches: Floats,
    factors: Floats,
    statistic: float,
    key: int,
    most_flips: int,
) -> tuple[int, int]:
    """Flip and scan. Return how many flips reached the statistic, and how many were made."""
    as_large = 0
    flips = 0
    while flips < most_flips and as_large < ENOUGH_AS_LARGE:
        for group in range(len(factors)):
            sign = 2 * below(draw(key, flips * len(factors) + group), 2) - 1
            factors[group] = single(sign) * stretches[group]
        mean = zero_row(residuals)
        for row in range(len(residuals)):
            mean = fma(factors[groups[row]], load(residuals, row), mean)
        mean = mean * (single(1) / single(len(residuals)))

        running = zero_row(residuals)
        for row in range(len(residuals)):
            running = running + (factors[groups[row]] * load(residuals, row) - mean)
            if scales[row] * total(partial_dot(running, running)) >= statistic:
                as_large += 1
                break
        flips += 1
    return as_large, flips
