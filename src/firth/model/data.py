"""What a model consists of."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from firth._runtime.arrays import Floats
from firth.corpus.subwords import Subwords
from firth.model.partners import Partners
from firth.model.pooling import Pooling
from firth.model.tallies import Tallies
from firth.model.text_weights import TextWeights
from firth.text.documents import Word
from firth.text.words.tokenizer import JOINER, Tokenizer

_PLAIN_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,19}")  # "007" is another id than 7.


class ModelData:
    """The arrays and records of a model, and the look-up of its words. `Model` adds the queries."""

    def __init__(
        self,
        words: Sequence[Word],
        matrix: ArrayLike,
        *,
        counts: NDArray[np.int64] | None = None,
        tokenizer: Tokenizer | None = None,
        settings: Mapping[str, Any] | None = None,
        constants: Mapping[str, Any] | None = None,
        corpus: Mapping[str, Any] | None = None,
        trained_by: str | None = None,
        losses: Iterable[float] = (),
        loss_curve: Iterable[float] = (),
        subwords: Subwords | None = None,
        resamples: Floats | None = None,
        contexts: Floats | None = None,
        context_moments: Floats | None = None,
        text_weights: TextWeights | None = None,
        partners: Partners | None = None,
        tallies: Tallies | None = None,
        pooling: Pooling | None = None,
    ) -> None:
        self.words: list[Any] = list(words)
        self.matrix: Floats = np.ascontiguousarray(matrix, np.float32)
        if self.matrix.ndim != 2 or len(self.matrix) != len(self.words) or not self.matrix.size:
            raise ValueError(f"{len(words):,} words do not fit a matrix of {self.matrix.shape}")
        self.counts = np.zeros(len(words), np.int64) if counts is None else counts
        self.tokenizer = tokenizer or Tokenizer(pretokenized=True)
        self.settings = dict(settings or {})
        self.constants = dict(constants or {})  # Values of the method that no option sets.
        self.corpus = dict(corpus or {})
        self.trained_by = trained_by  # The version of firth.
        self.losses = list(map(float, losses))
        self.loss_curve = list(map(float, loss_curve))
        self.subwords = subwords
        self.resamples = resamples  # A matrix for each; zeros where a draw lacked the word.
        self.contexts = contexts  # The raw output vectors, if they were kept.
        self.context_moments = context_moments  # What `firth.infer` learns its map from.
        self.text_weights = text_weights
        self.partners = partners
        self.tallies = tallies
        self.pooling = pooling  # None unless some word borrowed from its other forms.
        self._known_rows: dict[Word, int] | None = None
        self._check_shapes()

    def _check_shapes(self) -> None:
        moments = self.context_moments
        if moments is not None and moments.shape != (self.dim, 2 * self.dim):
            raise ValueError("the contexts' moments do not fit the vectors")
        for statistics in (self.text_weights, self.partners, self.tallies, self.pooling):
            if statistics and not statistics.fits(self.matrix):
                raise ValueError("the corpus's statistics do not fit the words")
        if self.contexts is not None and self.contexts.shape != self.matrix.shape:
            raise ValueError("the contexts do not fit the words")
        if self.counts.shape != (len(self.words),):
            raise ValueError("the counts do not fit the words")
        if self.resamples is not None and self.resamples.shape[1:] != self.matrix.shape:
            raise ValueError("the resamples do not fit the words")

    @property
    def dim(self) -> int:
        """How many numbers each vector has."""
        return int(self.matrix.shape[1])

    def find(self, word: Word) -> int | None:
        """Look up a word's row, as it is typed or else as training would have spelled it.

        Args:
            word: A word, a phrase or an item. To a model of items, 17 and "17" are the same.

        Returns:
            Its row in `matrix` and its index in `words`, or None if the model lacks it.

        Example:
            >>> model.find("The"), model.find("freedon")
            (0, None)
        """
        row = self._rows.get(word)
        if row is None and isinstance(word, str):
            row = self._rows.get(self._spelling(word))
        if row is None and self.partners is not None:
            row = self._rows.get(_id_in_other_type(word))
        return row

    @property
    def _rows(self) -> dict[Word, int]:
        # Python 3.11's `cached_property` takes a lock, which a forked child may inherit held.
        if self._known_rows is None:
            self._known_rows = dict(zip(self.words, range(len(self.words)), strict=True))
        return self._known_rows

    def _spelling(self, word: str) -> str:
        """The word as training would have spelled it: "New York" may be new_york."""
        spelling = self.tokenizer.normalize(word)
        if self.tokenizer.phrases and spelling not in self._rows:
            return JOINER.join(self.tokenizer.split(word))
        return spelling


def _id_in_other_type(key: Any) -> Any:
    """Turn 17 into "17", and back. firth reads a CSV's ids as strings, and pandas as numbers."""
    if isinstance(key, str):
        return int(key) if _PLAIN_INTEGER.fullmatch(key) else key
    is_whole = isinstance(key, float | np.floating) and float(key).is_integer()
    return str(int(key)) if is_whole or isinstance(key, int | np.integer) else key
