"""How a model weighs its words when it makes a text's vector."""

from typing import Any, NamedTuple, Self

import numpy as np

from firth._io.folders import Arrays
from firth._runtime.arrays import Floats
from firth.model.search import unit

_PREFIX = "text_"


class TextWeights(NamedTuple):
    """A word adds (its unit vector - `centre` + its topic) x its weight to a text's vector."""

    weights: Floats  # For each word, a power of its inverse document frequency.
    centre: Floats  # What all texts have in common: the mean of the tokens' unit vectors.
    topics: Floats | None = None  # For each word, the mean vector of the documents that have it.

    def rows(self, matrix: Floats, chosen: Any = slice(None)) -> Floats:
        """What each chosen word adds to a text. No row depends on which others are chosen."""
        rows = unit(matrix[chosen]) - self.centre
        if self.topics is not None:
            rows += self.topics[chosen]
        return np.asarray(rows * self.weights[chosen, None])

    def rotated(self, rotation: Floats) -> "TextWeights":
        """The weights that go with the vectors `matrix @ rotation`."""
        topics = None if self.topics is None else self.topics @ rotation
        return TextWeights(self.weights, self.centre @ rotation, topics)

    def fits(self, matrix: Floats) -> bool:
        """Whether these can belong to a model with these vectors."""
        words, dim = matrix.shape
        if self.topics is not None and self.topics.shape != matrix.shape:
            return False
        return self.weights.shape == (words,) and self.centre.shape == (dim,)

    def as_arrays(self) -> Arrays:
        arrays = self._asdict().items()
        return {_PREFIX + name: array for name, array in arrays if array is not None}

    @classmethod
    def from_arrays(cls, arrays: Arrays, limit: int | None) -> Self | None:
        """Read those of the first `limit` words, if the model has any."""
        weights, centre, topics = (arrays.get(_PREFIX + name) for name in cls._fields)
        if weights is None or centre is None:
            return None
        return cls(weights[:limit], centre, None if topics is None else topics[:limit])
