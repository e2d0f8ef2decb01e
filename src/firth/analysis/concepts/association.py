"""Where words fall between two poles, and whether two groups of them lean apart (WEAT)."""

import itertools
import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from firth._io.files import StrPath
from firth._runtime.arrays import Floats
from firth.errors import InputError
from firth.model.intervals import directions, intervals
from firth.model.loading import as_model
from firth.model.model import Model, Words, as_list
from firth.model.search import unit
from firth.text.documents import Word

_COMMON_WORDS = 5000
_MOST_SPLITS = 200_000
_CONVENTIONS = (
    "A word's association is its mean cosine with A less that with B. The effect size is the "
    "difference of X's and Y's mean associations over the sample standard deviation (n - 1) of "
    "all of them. The p-value is one-sided: the share of {splits} of X and Y into groups of "
    "their sizes, the given one included, whose difference is at least as large. Missing words "
    "are left out."
)


class Position(NamedTuple):
    word: Word
    position: (
        float  # The cosine with the axis: negative towards its start, positive towards its end.
    )
    low: float | None  # The 95% interval, if the model has resamples.
    high: float | None


@dataclass(frozen=True)
class Axis:
    positions: list[Position]  # From the start to the end.
    missing: list[Word]


@dataclass(frozen=True)
class Weat:
    effect_size: float
    p_value: float
    low: float | None  # The effect size's 95% interval, if the model has resamples.
    high: float | None
    missing: list[Word]
    conventions: str


def _find(model: Model, groups: dict[str, Words]) -> tuple[list[list[int]], list[Word]]:
    """Each group's rows, and the words that have none."""
    rows, missing = [], []
    for name, group in groups.items():
        found = {word: model.find(word) for word in as_list(group)}
        missing += [word for word, row in found.items() if row is None]
        rows.append(list(dict.fromkeys(row for row in found.values() if row is not None)))
        if not rows[-1]:
            raise InputError(f"no word of {name} is in the model: {', '.join(map(str, found))}.")
    return rows, list(dict.fromkeys(missing))


def _mean(values: NDArray[np.float64]) -> Any:
    """Over the rows that are not NaN; NaN if there are none."""
    return np.ma.masked_invalid(values).mean(axis=0, keepdims=True).filled(np.nan)[0]


def _difference(matrix: Floats, start: list[int], end: list[int]) -> Any:
    return _mean(directions(matrix, end)) - _mean(directions(matrix, start))


def axis(model: Model | StrPath, start: Words, end: Words, words: Words | None = None) -> Axis:
    """Place words, by default the frequent ones, on the line between two poles' means."""
    model = as_model(model)
    asked = {} if words is None else {"those to place": words}
    (first, last, *placed), missing = _find(
        model, {"the first pole": start, "the second pole": end, **asked}
    )
    common = [row for row in range(min(len(model), _COMMON_WORDS)) if row not in first + last]
    rows = placed[0] if placed else common
    if not np.linalg.norm(_difference(model.matrix, first, last)) > 1e-9:
        raise InputError("the two poles are the same point. Give them different words.")

    def measure(matrix: Floats) -> Any:
        return directions(matrix, rows) @ unit(_difference(matrix, first, last))

    values = np.nan_to_num(measure(model.matrix)).tolist()
    found = zip(rows, values, intervals(model, measure, values), strict=True)
    positions = [Position(model.words[row], value, *bounds) for row, value, bounds in found]
    return Axis(sorted(positions, key=lambda place: place.position), missing)


def weat(model: Model | StrPath, x: Words, y: Words, a: Words, b: Words, *, seed: int = 1) -> Weat:
    """The word-embedding association test: do the targets X lean to A, and Y to B?"""
    model = as_model(model)
    (xs, ys, to_a, to_b), missing = _find(model, {"X": x, "Y": y, "A": a, "B": b})

    def associations(matrix: Floats) -> Any:
        return directions(matrix, xs + ys) @ _difference(matrix, to_b, to_a)

    def effect_size(matrix: Floats) -> float:
        values = associations(matrix)
        present = values[~np.isnan(values)]
        spread = present.std(ddof=1) if len(present) > 1 else 0
        return (
            float((_mean(values[: len(xs)]) - _mean(values[len(xs) :])) / spread)
            if spread
            else math.nan
        )

    if math.isnan(effect := effect_size(model.matrix)):
        raise InputError(
            "every target leans alike, so there is no effect size. Are A and B the same?"
        )
    p_value, splits = _permutation_test(np.nan_to_num(associations(model.matrix)), len(xs), seed)
    ((low, high),) = intervals(model, effect_size, [effect], math.inf)
    return Weat(effect, p_value, low, high, missing, _CONVENTIONS.format(splits=splits))


def _permutation_test(values: NDArray[np.float64], size: int, seed: int) -> tuple[float, str]:
    """A split's difference of means grows with the sum of its first group."""
    observed = values[:size].sum() - 1e-12
    if (count := math.comb(len(values), size)) <= _MOST_SPLITS:
        sums = np.fromiter(map(sum, itertools.combinations(values.tolist(), size)), np.float64)
        return float(np.mean(sums >= observed)), f"all {count:,} splits"
    shuffled = np.random.RandomState(seed).permutation
    larger = sum(shuffled(values)[:size].sum() >= observed for _ in range(_MOST_SPLITS - 1))
    return (1 + int(larger)) / _MOST_SPLITS, f"{_MOST_SPLITS:,} random splits"
