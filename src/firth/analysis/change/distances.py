"""Measuring how far each word has moved from one model to another."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from firth.analysis.change.alignment import align, shared_rows
from firth.analysis.statistics.permutation import Distances
from firth.model.model import Model
from firth.model.search import unit
from firth.text.documents import Word


class Movement(NamedTuple):
    """The words that two models share, and the distance of each from itself."""

    words: list[Word]
    distances: Distances


def measure_movement(
    first: Model, second: Model, covariates: Sequence[tuple[np.ndarray, np.ndarray]]
) -> Movement:
    """Align two models, and measure the cosine distance of each word that they share.

    Each covariate, such as frequency, is a pair of arrays: its values for the first model's words,
    and for the second's.
    """
    first_rows, second_rows = shared_rows(first, second)
    distances = cosine_distance(align(first, second).matrix[first_rows], second.matrix[second_rows])
    # A vector's variance goes as 1 / count, and the two sides' variances add. So the side where
    # the word is rarer decides most.
    columns = [
        -np.log(1 / in_first[first_rows] + 1 / in_second[second_rows])
        for in_first, in_second in covariates
    ]
    words = [first.words[row] for row in first_rows]
    return Movement(words, Distances(distances, np.stack(columns, axis=1)))


def cosine_distance(first: Any, second: Any) -> Any:
    """Give 1 minus the cosine of two vectors, or of two matrices' rows in turn."""
    # Half the squared distance of unit vectors is the same, and is exactly 0 for equal vectors.
    return np.sum((unit(first) - unit(second)).astype(np.float64) ** 2, axis=-1) / 2
