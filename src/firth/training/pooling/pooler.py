"""The pooling of one run: rules are found once, and applied to the model and to its resamples."""

from collections.abc import Sequence

from firth._runtime.arrays import Floats, Longs
from firth.model.pooling import Pooling
from firth.training.pooling.borrowing import pool_forms
from firth.training.pooling.rules import Space, find_rules
from firth.training.pooling.spec import constants_for


class Pooler:
    """The rules that a corpus's trained vectors show."""

    def __init__(
        self, words: Sequence[str], matrix: Floats, counts: Longs, has_subwords: bool = False
    ) -> None:
        self.constants = constants_for(matrix.shape[1], has_subwords)
        self._words = words
        self._changes = find_rules(words, Space(matrix, counts), self.constants)

    def pool(self, matrix: Floats, counts: Longs) -> tuple[Floats, Pooling | None]:
        """Pool those vectors, or a resample's, whose offsets and fits are then measured anew."""
        if not self._changes:
            return matrix, None
        return pool_forms(self._words, Space(matrix, counts), self._changes, self.constants)
