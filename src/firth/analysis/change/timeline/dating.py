"""The date of a change with its interval, and the size of the change.

Each document is projected on the line from the mean use before a split to the mean use after it.
Its own vector is left out of both means, or it would be drawn to the side that it was put on. The
likelihood of every split then follows from these positions, by Student's t, which an odd document
hardly moves. With all of the corpus's dates equally likely beforehand, it gives a distribution of
the date.

Real words drift, and authors have habits, so documents that are near in time err alike. Then the
likelihood is too sure, and is flattened by how much they do.
"""

import math
from typing import NamedTuple

import numpy as np

from firth._compiler.kernel import Kernel
from firth._runtime.arrays import Doubles, Floats, Longs
from firth.analysis.change.timeline.series import Series

CONFIDENCE = 0.9
_DEGREES_OF_FREEDOM = 5
_SHARED_VARIANCE = 0.3  # The share of a use's variance that it has in common with its document.
_PRIOR_DOCUMENTS = 4  # Each side's variance is drawn towards that of both, as if by so many more.
_SHARE_THAT_CARRIES = 0.5
_TINY = 1e-12


class Dating(NamedTuple):
    """When a series changes. A date is the rank of the first date of the later usage."""

    split: int  # The likeliest, as the number of documents before it.
    when: int
    low: int
    high: int
    positions: Doubles  # Of each document: about 0 for the earlier usage, and 1 for the later.


class Size(NamedTuple):
    """How much a series changes at a split."""

    effect: float
    means: Floats  # A row for before, and one for after.
    carrying_group: int | None  # The one group, if any, that gives most of the difference.


def date_change(series: Series, splits: Longs, first_guess: int) -> Dating:
    """Refine the scan's best split among the allowed `splits`, and give it an interval."""
    positions = _positions(series, first_guess)
    likelihoods, errors = _log_likelihoods(series, positions, first_guess)
    split = int(splits[likelihoods[splits - 1].argmax()])
    if split != first_guess:
        positions = _positions(series, split)
        likelihoods, errors = _log_likelihoods(series, positions, split)

    # The plain ratio of variances leaves intervals too narrow on real text. Its square does not.
    likelihoods /= _inflation(errors, series.groups) ** 2
    # Between two documents of the word lie as many of the corpus's dates as their ranks differ.
    dates_between = np.diff(series.ranks)
    highest = likelihoods[dates_between > 0].max()
    masses = np.exp(np.minimum(likelihoods - highest, 0)) * dates_between
    cumulative = np.append(0, np.cumsum(masses)) / masses.sum()
    quantiles = [0.5, (1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2]
    when, low, high = np.ceil(np.interp(quantiles, cumulative, series.ranks)).astype(int).tolist()
    return Dating(split, when, low, high, positions)


def measure_change(series: Series, split: int) -> Size:
    """Give the squared distance between the two means, over the sum of their squared lengths.

    That is about their cosine distance. What noise adds to the distance is taken out, with groups
    as the independent units.
    """
    weights, group_count = series.weights, len(series.group_numbers)
    # The arrays have a row for each side, and in it one for each group.
    cells = series.groups + group_count * (np.arange(len(weights)) >= split)
    shares = np.append(
        weights[:split] / weights[:split].sum(), weights[split:] / weights[split:].sum()
    )
    sums = np.zeros((2, group_count, series.vectors.shape[1]), np.float32)
    add_weighted(series.vectors, cells, shares, sums.reshape(2 * group_count, -1))
    group_shares = np.bincount(cells, shares, 2 * group_count).astype(np.float32).reshape(2, -1)

    means = sums.sum(axis=1)
    errors = sums - group_shares[:, :, None] * means[:, None]
    noise = np.sum(np.einsum("sgd,sgd->sg", errors, errors) / (1 - group_shares))
    difference = means[1] - means[0]
    distance = difference @ difference
    effect = float((distance - noise) / (np.vdot(means, means) + _TINY))

    # A group adds to the distance by how far its uses lie from the other side's mean.
    offsets = sums @ difference - group_shares * (means @ difference)[::-1, None]
    contributions = np.maximum(-offsets[0], offsets[1])
    carrying_group = None
    if contributions.max() > _SHARE_THAT_CARRIES * distance + _TINY:
        carrying_group = int(series.group_numbers[contributions.argmax()])
    return Size(effect, means, carrying_group)


@Kernel
def add_weighted(vectors: Floats, rows: Longs, weights: Floats, sums: Floats) -> None:
    """Add each vector, times its weight, to its row of `sums`."""
    for index in range(len(vectors)):
        row, weight = rows[index], weights[index]
        for column in range(sums.shape[1]):
            sums[row, column] += weight * vectors[index, column]


def _positions(series: Series, split: int) -> Doubles:
    """Project each document on the line between the two sides' means, as they are without it."""
    vectors, weights = series.vectors, series.weights
    sides = slice(split), slice(split, None)
    means = [weights[side] @ vectors[side] / weights[side].sum() for side in sides]
    distance = float(np.sum((means[1] - means[0]) ** 2)) + _TINY

    # A point's place on that line follows from its squared distances to the two ends.
    offsets = vectors - np.array(means)[:, None]
    squares = np.einsum("snd,snd->sn", offsets, offsets).astype(np.float64)
    for squares_to_mean, side in zip(squares, sides, strict=True):
        # Without a document, its side's mean lies further from it by this factor.
        squares_to_mean[side] /= (1 - weights[side] / weights[side].sum()) ** 2
    return np.asarray(0.5 + (squares[0] - squares[1]) / (2 * distance))


def _log_likelihoods(series: Series, positions: Doubles, split: int) -> tuple[Doubles, Doubles]:
    """Give the log likelihood of a split after each document but the last, and the errors."""
    weights = series.weights
    spreads = np.sqrt(_SHARED_VARIANCE + (1 - _SHARED_VARIANCE) / series.counts)
    sides = slice(split), slice(split, None)
    deviations = [
        (positions - weights[side] @ positions[side] / weights[side].sum()) / spreads
        for side in sides
    ]
    errors = np.append(deviations[0][:split], deviations[1][split:])
    variance_of_both = errors @ errors / len(errors) + _TINY

    log_densities = []
    for deviation, side in zip(deviations, sides, strict=True):
        squares = deviation[side] @ deviation[side] + _PRIOR_DOCUMENTS * variance_of_both
        variance = squares / (len(deviation[side]) + _PRIOR_DOCUMENTS)
        log_densities.append(_log_student(deviation, variance))
    return np.cumsum(log_densities[0] - log_densities[1])[:-1], errors


def _log_student(deviations: Doubles, variance: float) -> Doubles:
    """Give the log density of Student's t with this variance, up to a constant."""
    tails = np.log1p(deviations**2 / (variance * (_DEGREES_OF_FREEDOM - 2)))
    return np.asarray(-(_DEGREES_OF_FREEDOM + 1) / 2 * tails - math.log(variance) / 2)


def _inflation(errors: Doubles, groups: Longs) -> float:
    """Give how much more the errors' sums vary than they would if the errors were independent.

    The sums are over runs of documents, or over groups, whichever shows more.
    """
    squares = errors @ errors + _TINY
    run = max(2, math.isqrt(len(errors)))
    running = np.append(0, np.cumsum(errors))
    over_runs = np.mean((running[run:] - running[:-run]) ** 2) / run * len(errors) / squares
    group_sums = np.bincount(groups, errors)
    over_groups = group_sums @ group_sums / squares
    return float(max(1, over_runs, math.sqrt(over_groups)))
