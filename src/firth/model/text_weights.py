"""How a model weighs its words when it makes a text's vector."""

from typing import Any, NamedTuple, Self

import numpy as np

from firth._io.folders import Arrays
from firth._runtime.arrays import Floats
from firth.model.search import unit

_PREFIX = "text_"


class TextWeights(NamedTuple):
    weights: Floats  # For each word, a power of its inverse document frequency.
    centre: Floats  # What all texts have in common: the mean token's direction.
    topics: Floats | None = None  # For each word, the mean vector of the documents that have it.

    def rows(self, matrix: Floats, chosen: Any = slice(None)) -> Floats:
        """A text's vector is the mean of its words' rows here. No row depends on the others."""
        rows = unit(matrix[chosen]) - self.centre
        if self.topics is not None:
            rows += self.topics[chosen]
        return np.asarray(rows * self.weights[chosen, None])

    def rotated(self, rotation: Floats) -> "TextWeights":
        topics = None if self.topics is None else self.topics @ rotation
        return TextWeights(self.weights, self.centre @ rotation, topics)

    def fits(self, matrix: Floats) -> bool:
        has_topics = self.topics is None or self.topics.shape == matrix.shape
        return has_topics and self.weights.shape + self.centre.shape == matrix.shape

    def as_arrays(self) -> Arrays:
        return {_PREFIX + name: own for name, own in self._asdict().items() if own is not None}

    @classmethod
    def from_arrays(cls, arrays: Arrays, limit: int | None) -> Self | None:
        weights, centre, topics = (arrays.get(_PREFIX + name) for name in cls._fields)
        if weights is None or centre is None:
            return None
        return cls(weights[:limit], centre, None if topics is None else topics[:limit])
