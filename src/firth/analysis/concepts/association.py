"""Measuring what words are associated with: a semantic axis, and the test called WEAT.

Both rest on the difference between the mean unit vectors of two groups of words, such as
(war, army) and (peace, friendship). `axis` projects words on that difference. `weat` tests whether
two further groups of words fall at different places along it.
"""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from firth._io.files import StrPath
from firth._io.messages import some_of, warn
from firth._runtime.arrays import Floats
from firth.errors import InputError
from firth.model.intervals import directions, intervals
from firth.model.loading import as_model
from firth.model.model import Model, Words, as_list
from firth.model.search import unit
from firth.text.documents import Word, parse_id

_FREQUENT_WORDS = 5000
_MOST_SPLITS = 200_000
_CONVENTIONS = (
    "A word's association is its mean cosine with A minus its mean cosine with B. The effect size "
    "is X's mean association minus Y's, divided by the sample standard deviation (n - 1) of all "
    "their associations. The p-value is from a one-sided permutation test. It is the share of "
    "{splits} of X and Y into groups of their sizes, the given one included, whose difference is "
    "at least as large. Words that the model lacks are left out."
)


class Position(NamedTuple):
    """Where a word lies on an axis.

    Attributes:
        word: The word, as the model spells it.
        position: Its cosine with the axis: negative towards the start, positive towards the end.
        low: The lower end of the position's 95% interval, or None if the model has no resamples.
        high: The upper end.

    Example:
        >>> (navy,) = firth.axis(model, "war", "peace", "navy").positions
        >>> navy.word, navy.position < 0, navy.low
        ('navy', True, None)
    """

    word: Word
    position: float
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Axis:
    """The result of `firth.axis`.

    Attributes:
        positions: A `Position` for each word, in order from the axis's start to its end.
        missing: The given words that the model lacks, which were left out.

    Example:
        >>> firth.axis(model, ["war", "warr"], "peace", "navy").missing
        ['warr']
    """

    positions: list[Position]
    missing: list[Word]


@dataclass(frozen=True)
class Weat:
    """The result of `firth.weat`.

    Attributes:
        effect_size: How much more X leans to A than Y does, in standard deviations.
        p_value: The share of the ways to split the targets that give so large a difference.
        low: The lower end of the effect size's 95% interval, or None without resamples.
        high: The upper end.
        missing: The given words that the model lacks, which were left out.
        conventions: How the numbers are defined, to quote in a paper. Tools differ in this.

    Example:
        >>> test = firth.weat(model, ["army", "navy"], ["trade", "commerce"], "war", "prosperity")
        >>> round(test.p_value, 3)  # Four words have only six splits, so none can be lower.
        0.167
    """

    effect_size: float
    p_value: float
    low: float | None
    high: float | None
    missing: list[Word]
    conventions: str


def axis(model: Model | StrPath, start: Words, end: Words, words: Words | None = None) -> Axis:
    """Place words on the line from one pole to another, such as from war to peace.

    Args:
        model: A model, or its path.
        start: The word or words of the first pole, which is the mean of their unit vectors.
        end: The word or words of the second pole.
        words: The words to place. By default, the 5,000 most frequent, except the poles' own.

    Returns:
        The words' positions in order from `start` to `end`, and the words that the model lacks.

    Example:
        >>> result = firth.axis(model, ["war", "army"], ["peace", "friendship"], ["amity", "navy"])
        >>> [place.word for place in result.positions]
        ['navy', 'amity']
    """
    model = as_model(model)
    missing: list[Word] = []
    start_rows = _find_rows(model, start, "the first pole", missing)
    end_rows = _find_rows(model, end, "the second pole", missing)
    if words is None:
        pole_rows = {*start_rows, *end_rows}
        rows = [row for row in range(min(len(model), _FREQUENT_WORDS)) if row not in pole_rows]
    else:
        rows = _find_rows(model, words, "those to place", missing)
    _check_poles_differ(model, start_rows, end_rows)

    def cosines_with_axis(matrix: Floats) -> Any:
        return directions(matrix, rows) @ unit(_difference_of_means(matrix, start_rows, end_rows))

    cosines = np.nan_to_num(cosines_with_axis(model.matrix)).tolist()
    bounds = intervals(model, cosines_with_axis, cosines)
    positions = [
        Position(model.words[row], cosine, low, high)
        for row, cosine, (low, high) in zip(rows, cosines, bounds, strict=True)
    ]
    return Axis(sorted(positions, key=lambda place: place.position), missing)


def weat(model: Model | StrPath, x: Words, y: Words, a: Words, b: Words, *, seed: int = 1) -> Weat:
    """Test whether the targets X lean to the attributes A, and the targets Y to B.

    This is the word-embedding association test of Caliskan, Bryson and Narayanan (2017).

    Args:
        model: A model, or its path.
        x: The first group of target words.
        y: The second group of target words.
        a: The attribute words that X is thought to lean to.
        b: The attribute words that Y is thought to lean to.
        seed: Chooses the splits that are tried, if the targets have over 200,000.

    Returns:
        The effect size, its one-sided p-value, and the words that the model lacks.

    Example:
        >>> military, economic = ["army", "navy", "troops"], ["trade", "commerce", "industry"]
        >>> test = firth.weat(model, military, economic, ["war", "enemy"], ["prosperity", "wealth"])
        >>> test.effect_size > 1, test.p_value
        (True, 0.05)
    """
    model = as_model(model)
    missing: list[Word] = []
    x_rows = _find_rows(model, x, "X", missing)
    y_rows = _find_rows(model, y, "Y", missing)
    a_rows = _find_rows(model, a, "A", missing)
    b_rows = _find_rows(model, b, "B", missing)

    def associations(matrix: Floats) -> Any:
        return directions(matrix, x_rows + y_rows) @ _difference_of_means(matrix, b_rows, a_rows)

    def effect_size(matrix: Floats) -> float:
        return _standardised_difference(associations(matrix), len(x_rows))

    effect = effect_size(model.matrix)
    if math.isnan(effect):
        raise InputError(
            "every target has the same association, so there is no effect size. "
            "Check that A and B are different words."
        )
    observed = np.nan_to_num(associations(model.matrix))
    p_value, splits = _permutation_test(observed, len(x_rows), seed)
    ((low, high),) = intervals(model, effect_size, [effect], math.inf)
    return Weat(effect, p_value, low, high, missing, _CONVENTIONS.format(splits=splits))


def line_between(
    model: Model, start: Sequence[str], end: Sequence[str]
) -> tuple[Floats, tuple[list[str], list[str]]]:
    """Give the unit vector from one pole to the other, and the words of each that the model has."""
    as_key = str if isinstance(model.words[0], str) else parse_id
    missing: list[Word] = []
    start_rows = _find_rows(model, list(map(as_key, start)), "one pole", missing)
    end_rows = _find_rows(model, list(map(as_key, end)), "one pole", missing)
    _check_poles_differ(model, start_rows, end_rows)
    if missing:
        warn(f"not in the model, and left out of the poles: {some_of(list(map(str, missing)))}.")
    direction = unit(_difference_of_means(model.matrix, start_rows, end_rows))
    start_words = [str(model.words[row]) for row in start_rows]
    end_words = [str(model.words[row]) for row in end_rows]
    return direction, (start_words, end_words)


def _check_poles_differ(model: Model, start_rows: list[int], end_rows: list[int]) -> None:
    if not np.linalg.norm(_difference_of_means(model.matrix, start_rows, end_rows)) > 1e-9:
        raise InputError("the two poles are the same point. Give them different words.")


def _find_rows(model: Model, words: Words, group_name: str, missing: list[Word]) -> list[int]:
    """Find the distinct rows of a group's words, and add those that have none to `missing`."""
    found = {word: model.find(word) for word in as_list(words)}
    missing.extend(word for word, row in found.items() if row is None and word not in missing)
    rows = [row for row in found.values() if row is not None]
    if not rows:
        raise InputError(
            f"no word of {group_name} is in the model: {', '.join(map(str, found))}. "
            "Check the spelling, or choose more frequent words."
        )
    return list(dict.fromkeys(rows))


def _mean_of_known(values: NDArray[np.float64]) -> Any:
    """Average the rows that are not NaN, which marks a word that a resample lacks."""
    return np.ma.masked_invalid(values).mean(axis=0, keepdims=True).filled(np.nan)[0]


def _difference_of_means(matrix: Floats, start_rows: list[int], end_rows: list[int]) -> Any:
    """Give the vector from one group's mean unit vector to another's."""
    start = _mean_of_known(directions(matrix, start_rows))
    end = _mean_of_known(directions(matrix, end_rows))
    return end - start


def _standardised_difference(values: NDArray[np.float64], first_size: int) -> float:
    """Give the mean of the first values less that of the rest, in standard deviations of all."""
    known = values[~np.isnan(values)]
    deviation = known.std(ddof=1) if len(known) > 1 else 0
    if not deviation:
        return math.nan
    difference = _mean_of_known(values[:first_size]) - _mean_of_known(values[first_size:])
    return float(difference / deviation)


def _permutation_test(values: NDArray[np.float64], first_size: int, seed: int) -> tuple[float, str]:
    """Test whether the first values exceed the rest. Return p, and which splits were tried."""
    # The total is fixed, so the first group's sum orders splits as the difference of means does.
    observed = values[:first_size].sum() - 1e-12  # A tie must survive rounding.
    splits = math.comb(len(values), first_size)
    if splits <= _MOST_SPLITS:
        first_groups = itertools.combinations(values.tolist(), first_size)
        sums = np.fromiter(map(sum, first_groups), np.float64)
        return float(np.mean(sums >= observed)), f"all {splits:,} splits"

    random = np.random.RandomState(seed)
    as_large = 1  # The given split.
    for _ in range(_MOST_SPLITS - 1):
        if random.permutation(values)[:first_size].sum() >= observed:
            as_large += 1
    return as_large / _MOST_SPLITS, f"{_MOST_SPLITS:,} random splits"
