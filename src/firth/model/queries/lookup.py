"""Looking up a word's row and its vector."""

import difflib
from collections.abc import Iterable, Iterator, Mapping
from types import MappingProxyType
from typing import Any

import numpy as np

from firth._io.messages import some_of, warn
from firth._runtime.arrays import Floats
from firth.errors import InputError, UnknownWordError
from firth.model.data import ModelData
from firth.model.queries.arguments import (
    Query,
    Ranking,
    Words,
    check_topn,
)
from firth.model.search import Indices, is_read_only, lengths
from firth.text.documents import Word

_WORDS_TO_SUGGEST_FROM = 100_000


class VectorLookup(ModelData):
    """The part of `Model` that works like a dict from words to vectors."""

    _cached_lengths: tuple[Floats, Floats] | None = None  # A matrix, and its rows' lengths.

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[Word]:
        return iter(self.words)

    def __contains__(self, word: Word) -> bool:
        return self.find(word) is not None

    def __getitem__(self, words: Words) -> Floats:
        """Look up a word's vector, or those of several words.

        Args:
            words: A word, or a list of words. With subwords, an unseen word has a vector too.

        Returns:
            A copy of the vector, or a matrix with a row for each word.

        Raises:
            KeyError: The model lacks a word.

        Example:
            >>> model["army"].shape, model[["army", "navy"]].shape
            ((100,), (2, 100))
        """
        if isinstance(words, str) or not isinstance(words, Iterable):
            return self._vector(words)
        return self._vectors(list(words))

    def index(self, word: Word) -> int:
        """Look up the row of a word that the model must have. `find` allows for one that it lacks.

        Args:
            word: A word, a phrase or an item.

        Returns:
            Its row in `matrix`, and its index in `words`.

        Raises:
            KeyError: The model lacks the word. The message has the nearest spellings.

        Example:
            >>> model.words[model.index("Army")]
            'army'
        """
        if isinstance(word, list | set | dict | np.ndarray):
            raise InputError(f"expected one word, not {word!r:.60}.")
        row = self.find(word)
        if row is None:
            message = f'"{word}" is not in the model.'
            if not isinstance(word, str) and str(word) in self:
                message = f'{word!r} is not in the model, but the string "{word}" is.'
            raise UnknownWordError(message, lambda: self._near_spellings(word))
        return row

    def forms(self, word: Word) -> Ranking:
        """List the other forms of a word that its vector borrowed from, when forms were pooled.

        Args:
            word: A word of the model.

        Returns:
            Pairs of a form and its share of the word's vector, largest first. The rest of the
            vector is the word's own. The list is empty if the word borrowed nothing.

        Raises:
            KeyError: The model lacks the word.

        Example:
            >>> pooled = firth.train(speeches, method="svd", max_tokens=200_000, pool_forms=True)
            >>> [form for form, share in pooled.forms("treaties")]
            ['treaty']
        """
        row = self.index(word)
        loans = self.pooling.lent_to(row) if self.pooling else []
        return [(self.words[lender], share) for lender, share in loans]

    @property
    def key_to_index(self) -> Mapping[Any, int]:
        """A read-only mapping from each word, spelled as in `words`, to its row in `matrix`.

        Example:
            >>> model.key_to_index["the"]
            0
        """
        return MappingProxyType(self._rows)

    @property
    def row_lengths(self) -> Floats:
        """The length of each vector. They are cached only for a matrix that cannot change."""
        if not is_read_only(self.matrix):
            self._cached_lengths = None
            return lengths(self.matrix)
        if self._cached_lengths is None or self._cached_lengths[0] is not self.matrix:
            self._cached_lengths = (self.matrix, lengths(self.matrix))
        return self._cached_lengths[1]

    def _vector(self, query: Query) -> Floats:
        if isinstance(query, np.ndarray):
            if query.shape != (self.dim,) or not np.isfinite(query).all():
                raise InputError(f"a vector for this model must be {self.dim} finite numbers.")
            return query.astype(np.float32)
        if isinstance(query, list | tuple | set | dict):
            raise InputError(f"expected one word or one NumPy vector, not {query!r:.60}.")
        if self.subwords and isinstance(query, str) and query not in self:
            vector = self.subwords.vector(self._spelling(query))
            if vector.any():
                return vector
        return np.array(self.matrix[self.index(query)])

    def _vectors(self, queries: list[Any]) -> Floats:
        vectors = np.array([self._vector(query) for query in queries], np.float32)
        return vectors.reshape(-1, self.dim)  # An empty list has no columns otherwise.

    def _count_for(self, topn: int | None) -> int:
        check_topn(topn)
        return topn or len(self)

    def _ranking(self, rows: Indices, scores: Floats) -> Ranking:
        words = map(self.words.__getitem__, rows.tolist())
        return list(zip(words, scores.tolist(), strict=True))

    def _near_spellings(self, word: Word) -> list[str]:
        if not isinstance(word, str):
            return []
        spelling = self._spelling(word)
        near_in_length = [
            known
            for known in map(str, self.words[:_WORDS_TO_SUGGEST_FROM])
            if abs(len(known) - len(spelling)) <= 2
        ]
        return difflib.get_close_matches(spelling, near_in_length, cutoff=0.7)


def warn_of_unknown(keys: Iterable[Any]) -> None:
    """Name, in one warning, the keys that a query went on without."""
    names = dict.fromkeys(map(str, keys))
    if names:
        warn(f"not in the model, and skipped: {some_of(names, 10)}")
