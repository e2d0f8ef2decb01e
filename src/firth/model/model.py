"""Word vectors, and the questions that they answer."""

import difflib
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firth._io.files import StrPath
from firth._io.messages import some_of
from firth._io.notebooks import html_table
from firth._runtime.arrays import Floats
from firth._runtime.extras import require_extra
from firth.config.options import checked, options_of
from firth.config.paths import usable_path
from firth.errors import InputError, SettingsError, UnknownWordError
from firth.formats.vectors import WordVectors
from firth.model.data import ModelData
from firth.model.folder import save_model
from firth.model.intervals import Neighbour, neighbours
from firth.model.options import TextOptions
from firth.model.recommending import known_rows, recommended
from firth.model.search import is_read_only, lengths, nearest, unit
from firth.text.documents import Word

Words = Word | Iterable[Word]
Query = Word | NDArray[Any]  # A word, or a vector.
Queries = Query | Iterable[Query]
Ranking = list[tuple[Any, float]]

NEIGHBOURS = 10
_WORDS_TO_SUGGEST_FROM = 100_000


class Model(ModelData):
    """`matrix` has a float32 row for each of `words`, most frequent first.

    It is read-only in the models that firth makes. To change it, assign a copy to it first.
    """

    _measured: tuple[Floats, Floats] | None = None  # A matrix, and its rows' lengths.

    def __repr__(self) -> str:
        return f"<firth.Model: {len(self):,} words, {self.dim} dimensions>"

    def _repr_html_(self) -> str:
        rows = np.unique(np.geomspace(len(self) // 200 + 1, len(self) // 4 + 1, 8).astype(int) - 1)
        words = [self.words[row] for row in rows]
        examples = zip(
            words, self.counts[rows].tolist(), self.most_similar_batch(words, 6), strict=True
        )
        method = f", by {self.settings['method']}" if "method" in self.settings else ""
        return html_table(
            f"firth.Model: {len(self):,} words in {self.dim} dimensions{method}.",
            [
                {
                    "word": word,
                    "uses": count or None,
                    "nearest": ", ".join(str(own) for own, _ in near),
                }
                for word, count, near in examples
            ],
        )

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[Word]:
        return iter(self.words)

    def __contains__(self, word: Word) -> bool:
        return self.find(word) is not None

    def __getitem__(self, words: Words) -> Floats:
        """A word's vector, or a matrix for a list of words."""
        if isinstance(words, str) or not isinstance(words, Iterable):
            return self._vector(words)
        return self._vectors(list(words))

    def index(self, word: Word) -> int:
        """As `find`, but an unknown word raises a `KeyError` with the nearest spellings."""
        row = self.find(word)
        if row is None:
            raise UnknownWordError(f'"{word}" is not in the model.{self._suggestions(word)}')
        return row

    def most_similar(
        self, positive: Queries = (), negative: Queries = (), topn: int = NEIGHBOURS
    ) -> Ranking:
        """The words nearest to the sum of `positive` less `negative`, with their cosines."""
        added, subtracted = as_list(positive), as_list(negative)
        if not added and not subtracted:
            raise InputError("most_similar needs at least one word.")
        query = unit(self._vectors(added)).sum(axis=0) - unit(self._vectors(subtracted)).sum(axis=0)
        return self._rank(query[None], [added + subtracted], topn)[0]

    def most_similar_batch(self, queries: Queries, topn: int = NEIGHBOURS) -> list[Ranking]:
        """`most_similar` for each of many words or vectors, far faster than a loop."""
        queries = as_list(queries)
        return self._rank(self._vectors(queries), [[query] for query in queries], topn)

    def most_similar_with_intervals(
        self, positive: Words = (), negative: Words = (), topn: int = NEIGHBOURS
    ) -> list[Neighbour]:
        """For a model with resamples: how far each neighbour can be trusted."""
        if self.resamples is None:
            raise InputError("this model has no resamples. Train it with --resamples.")
        added, subtracted = as_list(positive), as_list(negative)
        ranking = {
            self.index(word): cosine for word, cosine in self.most_similar(added, subtracted, topn)
        }
        return neighbours(
            self, ranking, *([self.index(word) for word in own] for own in (added, subtracted))
        )

    def analogy(self, a: Word, b: Word, c: Word, topn: int = NEIGHBOURS) -> Ranking:
        """`a` is to `b` as `c` is to ..."""
        return self.most_similar([b, c], [a], topn)

    def embed(self, texts: Any, **options: Any) -> Floats:
        """A vector for a text; or a row for each text, token list, row or document of files.

        `weights="none"` gives the plain mean of the words' vectors. The other options are those of
        reading a corpus, such as `column`, and `threads`, `memory` and `quiet`.
        """
        from firth.model.embedding import embed_texts

        return embed_texts(self, texts, checked(options, options_of(TextOptions)))

    def recommend(self, items: Words, topn: int = NEIGHBOURS) -> Ranking:
        """What goes with these items, best first. Unknown ones are named in a warning."""
        items = as_list(items)
        if not any(item in self for item in items):
            named = some_of(list(map(str, items)), 10)
            raise UnknownWordError(
                f"the model has none of the items {named}." if items else "give an item."
            )
        return self.recommend_batch([items], topn)[0]

    def recommend_batch(self, baskets: Iterable[Words], topn: int = NEIGHBOURS) -> list[Ranking]:
        """`recommend` for each of many baskets. One with no known item gets an empty list."""
        if topn < 1:
            raise SettingsError(f"topn must be at least 1, not {topn}.")
        return [
            list(zip(map(self.words.__getitem__, rows.tolist()), scores.tolist(), strict=True))
            for rows, scores in recommended(self, known_rows(self, map(as_list, baskets)), topn)
        ]

    def similarity(self, a: Word, b: Word) -> float:
        """The cosine of two words."""
        return float(np.clip(unit(self[a]) @ unit(self[b]), -1, 1))

    def doesnt_match(self, words: Iterable[Word]) -> Any:
        """The word that is furthest from the mean of them all."""
        words = as_list(words)
        if len(words) < 2:
            raise InputError("doesnt_match needs a list of at least two words.")
        vectors = unit(self[words])
        return words[int((vectors @ vectors.mean(axis=0)).argmin())]

    def save(self, path: StrPath, *, overwrite: bool = False) -> None:
        """Write the model's folder, which `firth.load` opens."""
        save_model(self, usable_path(path), overwrite)

    def export(
        self,
        path: StrPath,
        format: str = "word2vec",
        *,
        top: int | None = None,
        overwrite: bool = False,
    ) -> None:
        """Write the vectors, or those of the `top` words, in another tool's format."""
        from firth.formats.export import export

        vectors = WordVectors(self.words, self.matrix, self.counts, self.tokenizer, self.subwords)
        if self.text_weights and format.lower() == "model2vec":  # It takes the mean of the rows.
            vectors = vectors._replace(matrix=self.text_weights.rows(self.matrix))
        export(vectors, usable_path(path), format, top, overwrite)

    def to_gensim(self) -> Any:
        """A copy, as gensim's `KeyedVectors`."""
        require_extra("gensim", "to_gensim")
        from gensim.models import KeyedVectors

        vectors = KeyedVectors(self.dim)
        vectors.index_to_key, vectors.key_to_index = list(self.words), dict(self._rows)
        vectors.vectors = np.array(self.matrix)
        # gensim orders what it saves by this.
        vectors.expandos["count"] = (
            self.counts.copy() if self.counts.any() else np.arange(len(self), 0, -1)
        )
        return vectors

    @property
    def row_lengths(self) -> Floats:
        """They are kept only for a matrix that cannot change."""
        if not is_read_only(self.matrix):
            self._measured = None
            return lengths(self.matrix)
        if self._measured is None or self._measured[0] is not self.matrix:
            self._measured = self.matrix, lengths(self.matrix)
        return self._measured[1]

    def _vector(self, query: Query) -> Floats:
        if isinstance(query, np.ndarray):
            if query.shape != (self.dim,) or not np.isfinite(query).all():
                raise InputError(f"a vector for this model must be {self.dim} finite numbers.")
            return query.astype(np.float32)
        if self.subwords and isinstance(query, str) and query not in self:
            vector = self.subwords.vector(self._spelling(query))
            if vector.any():
                return vector
        return np.array(self.matrix[self.index(query)])

    def _vectors(self, queries: list[Any]) -> Floats:
        return np.array([self._vector(query) for query in queries], np.float32).reshape(
            -1, self.dim
        )

    def _rank(self, vectors: Floats, given: list[list[Any]], topn: int) -> list[Ranking]:
        if topn < 1:
            raise SettingsError(f"topn must be at least 1, not {topn}.")
        found = (
            [self.find(word) for word in own if not isinstance(word, np.ndarray)] for own in given
        )
        skip = [[row for row in rows if row is not None] for rows in found]
        return [
            list(zip(map(self.words.__getitem__, rows.tolist()), cosines.tolist(), strict=True))
            for rows, cosines in nearest(self.matrix, self.row_lengths, vectors, topn, skip)
        ]

    def _suggestions(self, word: Word) -> str:
        if not isinstance(word, str):
            return ""
        spelling = self._spelling(word)
        near_in_length = [
            known
            for known in map(str, self.words[:_WORDS_TO_SUGGEST_FROM])
            if abs(len(known) - len(spelling)) <= 2
        ]
        close = difflib.get_close_matches(spelling, near_in_length, cutoff=0.7)
        return f" Did you mean: {', '.join(close)}?" if close else ""


def as_list(queries: Queries) -> list[Any]:
    """One word or vector, or several, as a list."""
    if isinstance(queries, str) or not isinstance(queries, Iterable):
        return [queries]
    items = list(queries)
    return [np.array(items)] if items and isinstance(items[0], float | np.floating) else items
