"""Word vectors, and the questions that they answer."""

import difflib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from firth.corpus.document import Word
from firth.corpus.tokenizer import Tokenizer
from firth.errors import InputError, SettingsError, UnknownWordError
from firth.files import StrPath
from firth.model.search import Floats, lengths, nearest, unit

Words = Word | Iterable[Word]

NEIGHBOURS = 10
_WORDS_TO_SUGGEST_FROM = 100_000


class Model:
    """`matrix` has a float32 row for each of `words`, most frequent first."""

    def __init__(
        self,
        words: Sequence[Word],
        matrix: ArrayLike,
        *,
        counts: NDArray[np.int64] | None = None,
        tokenizer: Tokenizer | None = None,
        settings: Mapping[str, Any] | None = None,
        corpus: Mapping[str, Any] | None = None,
        losses: Iterable[float] = (),
        loss_curve: Iterable[float] = (),
    ) -> None:
        self.words: list[Any] = list(words)
        self.matrix: Floats = np.ascontiguousarray(matrix, np.float32)
        if self.matrix.ndim != 2 or len(self.matrix) != len(self.words) or not self.matrix.size:
            raise ValueError(f"{len(words):,} words do not fit a matrix of {self.matrix.shape}")
        self.counts = np.zeros(len(words), np.int64) if counts is None else counts
        self.tokenizer = tokenizer or Tokenizer(pretokenized=True)
        self.settings = dict(settings or {})
        self.corpus = dict(corpus or {})
        self.losses = list(map(float, losses))
        self.loss_curve = list(map(float, loss_curve))

    @property
    def dim(self) -> int:
        return int(self.matrix.shape[1])

    def __repr__(self) -> str:
        return f"<firth.Model: {len(self):,} words, {self.dim} dimensions>"

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[Word]:
        return iter(self.words)

    def __contains__(self, word: Word) -> bool:
        return self.find(word) is not None

    def __getitem__(self, words: Words) -> Floats:
        """A word's vector, or a matrix for a list of words."""
        if isinstance(words, str) or not isinstance(words, Iterable):
            return np.array(self.matrix[self.index(words)])
        return self.matrix[[self.index(word) for word in words]]

    def find(self, word: Word) -> int | None:
        """The word's row, if it has one as it is typed or as training would have spelled it."""
        row = self._rows.get(word)
        if row is None and isinstance(word, str):
            return self._rows.get(self.tokenizer.normalize(word))
        return row

    def index(self, word: Word) -> int:
        row = self.find(word)
        if row is None:
            raise UnknownWordError(f'"{word}" is not in the model.{self._suggestions(word)}')
        return row

    def most_similar(
        self, positive: Words = (), negative: Words = (), topn: int = NEIGHBOURS
    ) -> list[tuple[Any, float]]:
        """The words nearest to the sum of `positive` less `negative`, with their cosines."""
        added, subtracted = _as_list(positive), _as_list(negative)
        if not added and not subtracted:
            raise InputError("most_similar needs at least one word.")
        if topn < 1:
            raise SettingsError(f"topn must be at least 1, not {topn}.")
        query = unit(self[added]).sum(axis=0) - unit(self[subtracted]).sum(axis=0)
        given = [self.index(word) for word in added + subtracted]
        ((rows, cosines),) = nearest(self.matrix, self.row_lengths, query[None], topn, [given])
        return [(self.words[row], float(cosine)) for row, cosine in zip(rows, cosines, strict=True)]

    def analogy(self, a: Word, b: Word, c: Word, topn: int = NEIGHBOURS) -> list[tuple[Any, float]]:
        """`a` is to `b` as `c` is to ..."""
        return self.most_similar([b, c], [a], topn)

    def similarity(self, a: Word, b: Word) -> float:
        return float(np.clip(unit(self[a]) @ unit(self[b]), -1, 1))

    def doesnt_match(self, words: Iterable[Word]) -> Word:
        """The word that is furthest from the mean of them all."""
        words = _as_list(words)
        if len(words) < 2:
            raise InputError("doesnt_match needs a list of at least two words.")
        vectors = unit(self[words])
        return words[int((vectors @ vectors.mean(axis=0)).argmin())]

    def save(self, path: StrPath, *, overwrite: bool = False) -> None:
        from firth.model.storage import save

        save(self, Path(path), overwrite)

    def export(self, path: StrPath, format: str = "word2vec", *, overwrite: bool = False) -> None:
        """Write the vectors in another tool's format."""
        from firth.formats.export import export

        export(self, Path(path), format, overwrite)

    @cached_property
    def row_lengths(self) -> Floats:
        return lengths(self.matrix)

    @cached_property
    def _rows(self) -> dict[Word, int]:
        return dict(zip(self.words, range(len(self)), strict=True))

    def _suggestions(self, word: Word) -> str:
        if not isinstance(word, str):
            return ""
        spelling = self.tokenizer.normalize(word)
        near_in_length = [
            known
            for known in map(str, self.words[:_WORDS_TO_SUGGEST_FROM])
            if abs(len(known) - len(spelling)) <= 2
        ]
        close = difflib.get_close_matches(spelling, near_in_length, cutoff=0.7)
        return f" Did you mean: {', '.join(close)}?" if close else ""


def _as_list(words: Words) -> list[Word]:
    return [words] if isinstance(words, str) or not isinstance(words, Iterable) else list(words)
