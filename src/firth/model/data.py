"""What a model consists of."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from firth._runtime.arrays import Floats
from firth.corpus.subwords import Subwords
from firth.model.partners import Partners
from firth.model.text_weights import TextWeights
from firth.text.documents import Word
from firth.text.words.tokenizer import JOINER, Tokenizer


class ModelData:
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
    ) -> None:
        self.words: list[Any] = list(words)
        self.matrix: Floats = np.ascontiguousarray(matrix, np.float32)
        if self.matrix.ndim != 2 or len(self.matrix) != len(self.words) or not self.matrix.size:
            raise ValueError(f"{len(words):,} words do not fit a matrix of {self.matrix.shape}")
        self.counts = np.zeros(len(words), np.int64) if counts is None else counts
        self.tokenizer = tokenizer or Tokenizer(pretokenized=True)
        self.settings = dict(settings or {})
        self.constants = dict(constants or {})  # The method's own, which no option sets.
        self.corpus = dict(corpus or {})
        self.trained_by = trained_by  # The version of firth.
        self.losses = list(map(float, losses))
        self.loss_curve = list(map(float, loss_curve))
        self.subwords = subwords
        self.resamples = resamples  # A matrix for each; zeros where a draw lacked the word.
        self.contexts = contexts  # The raw output vectors, if they were kept.
        self.context_moments = context_moments  # What `firth.infer` learns its map from.
        if context_moments is not None and context_moments.shape != (self.dim, 2 * self.dim):
            raise ValueError("the contexts' moments do not fit the vectors")
        self.text_weights, self.partners = text_weights, partners
        if not all(own.fits(self.matrix) for own in (text_weights, partners) if own):
            raise ValueError("the corpus's statistics do not fit the words")
        if contexts is not None and contexts.shape != self.matrix.shape:
            raise ValueError("the contexts do not fit the words")
        shapes = self.counts.shape, None if resamples is None else resamples.shape[1:]
        if shapes[0] != (len(self.words),) or shapes[1] not in (None, self.matrix.shape):
            raise ValueError("the counts or the resamples do not fit the words")

    @property
    def dim(self) -> int:
        return int(self.matrix.shape[1])

    def find(self, word: Word) -> int | None:
        """The word's row, if it has one as it is typed or as training would have spelled it."""
        row = self._rows.get(word)
        if row is None and isinstance(word, str):
            return self._rows.get(self._spelling(word))
        return row

    @cached_property
    def _rows(self) -> dict[Word, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    def _spelling(self, word: str) -> str:
        spelling = self.tokenizer.normalize(word)
        if self.tokenizer.phrases and spelling not in self._rows:
            return JOINER.join(self.tokenizer.split(word))
        return spelling
