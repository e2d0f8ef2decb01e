"""Word vectors, and the questions that they answer."""

import difflib
from collections.abc import Iterable, Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firth._io.files import StrPath
from firth._io.messages import some_of
from firth._io.notebooks import html_table
from firth._runtime.arrays import Floats
from firth._runtime.extras import require_extra
from firth.config.options import Given
from firth.config.paths import usable_path
from firth.config.signatures import takes_options
from firth.errors import InputError, SettingsError, UnknownWordError
from firth.formats.vectors import WordVectors
from firth.model.data import ModelData
from firth.model.folder import save_model
from firth.model.intervals import Neighbour, neighbours
from firth.model.options import ExportOptions, TextOptions
from firth.model.recommending.scoring import known_rows, recommended
from firth.model.search import Indices, is_read_only, lengths, nearest, unit
from firth.text.documents import Source, Word

Words = Word | Iterable[Word]
Query = Word | NDArray[Any]  # A word, or a vector.
Queries = Query | Iterable[Query]
Ranking = list[tuple[Any, float]]

NEIGHBOURS = 10
_WORDS_TO_SUGGEST_FROM = 100_000
_EXAMPLES_IN_A_NOTEBOOK = 8


@dataclass(frozen=True)
class _EmbedParameters(TextOptions):
    self: "Model"
    texts: Source


@dataclass(frozen=True)
class _ExportParameters(ExportOptions):
    self: "Model"
    path: StrPath
    format: str | None = None
    _: KW_ONLY
    overwrite: bool = False


class Model(ModelData):
    """A vocabulary with a vector for each word, in which words that are used alike lie close.

    `firth.train` and `firth.load` return one. Its words may also be the items of baskets, as
    strings or integers. It remembers how its corpus was cut into words, and reads queries and
    texts in the same way. `len(model)`, `word in model` and `model[word]` work as for a dict.

    Attributes:
        words: The vocabulary, most frequent first.
        matrix: A float32 row for each word. It is read-only in the models that firth makes. To
            change it, assign a copy to it first.
        counts: How often each word occurred, or zeros where that is not known.
        settings: The options that it was trained with.
        losses: The mean loss of each epoch.

    Example:
        >>> model
        <firth.Model: 12,329 words, 100 dimensions>
        >>> firth.Model(["east", "north"], [[1, 0], [0, 1]]).similarity("east", "north")
        0.0
    """

    _cached_lengths: tuple[Floats, Floats] | None = None  # A matrix, and its rows' lengths.

    def __repr__(self) -> str:
        return f"<firth.Model: {len(self):,} words, {self.dim} dimensions>"

    def _repr_html_(self) -> str:
        """In a notebook, show the neighbours of a few words, from frequent to fairly rare."""
        ranks = np.geomspace(len(self) // 200 + 1, len(self) // 4 + 1, _EXAMPLES_IN_A_NOTEBOOK)
        rows = np.unique(ranks.astype(int) - 1)
        rankings = self.most_similar_batch([self.words[row] for row in rows], topn=6)
        examples = [
            {
                "word": self.words[row],
                "uses": int(self.counts[row]) or None,
                "nearest": ", ".join(str(word) for word, _ in ranking),
            }
            for row, ranking in zip(rows, rankings, strict=True)
        ]
        method = f", by {self.settings['method']}" if "method" in self.settings else ""
        caption = f"firth.Model: {len(self):,} words in {self.dim} dimensions{method}."
        return html_table(caption, examples)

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
        row = self.find(word)
        if row is None:
            message = f'"{word}" is not in the model.'
            raise UnknownWordError(message, lambda: self._near_spellings(word))
        return row

    def most_similar(
        self, positive: Queries = (), negative: Queries = (), topn: int | None = NEIGHBOURS
    ) -> Ranking:
        """Find the words whose vectors are nearest to a word's.

        Args:
            positive: A word, a vector, or several whose unit vectors are added up.
            negative: Words or vectors to subtract from that sum.
            topn: How many words to return, or None for all.

        Returns:
            Pairs of a word and its cosine, nearest first. The query's words are left out.

        Example:
            >>> [word for word, cosine in model.most_similar("cotton", topn=2)]
            ['wheat', 'corn']
        """
        added, subtracted = as_list(positive), as_list(negative)
        if not added and not subtracted:
            raise InputError("most_similar needs at least one word.")
        query = unit(self._vectors(added)).sum(axis=0) - unit(self._vectors(subtracted)).sum(axis=0)
        return self._rank(query[None], [added + subtracted], topn)[0]

    def most_similar_batch(self, queries: Queries, topn: int | None = NEIGHBOURS) -> list[Ranking]:
        """Find the nearest words to each of many queries, far faster than a loop would.

        Args:
            queries: Words or vectors, each of which is a query by itself.
            topn: How many words to return for each, or None for all.

        Returns:
            For each query, what `most_similar` gives.

        Example:
            >>> rankings = model.most_similar_batch(["cotton", "spain"], topn=1)
            >>> [word for ranking in rankings for word, cosine in ranking]
            ['wheat', 'france']
        """
        queries = as_list(queries)
        return self._rank(self._vectors(queries), [[query] for query in queries], topn)

    def most_similar_with_intervals(
        self, positive: Words = (), negative: Words = (), topn: int | None = NEIGHBOURS
    ) -> list[Neighbour]:
        """Find the nearest words, and how far each can be trusted. The model needs resamples.

        Args:
            positive: A word, or several whose unit vectors are added up.
            negative: Words to subtract from that sum.
            topn: How many words to return, or None for all.

        Returns:
            For each word, nearest first: its `cosine`, the `low` and `high` ends of its 95%
            bootstrap interval, and `top_ten_share`, the share of the resamples in which it is
            among the ten nearest.

        Example:
            >>> resampled = firth.train(speeches, method="svd", max_tokens=200_000, resamples=3)
            >>> nearest = resampled.most_similar_with_intervals("army")[0]
            >>> nearest.low < nearest.cosine < nearest.high
            True
        """
        if self.resamples is None:
            raise InputError("this model has no resamples. Train it with --resamples.")
        added, subtracted = as_list(positive), as_list(negative)
        ranking = self.most_similar(added, subtracted, topn)
        return neighbours(
            self,
            {self.index(word): cosine for word, cosine in ranking},
            [self.index(word) for word in added],
            [self.index(word) for word in subtracted],
        )

    def analogy(self, a: Word, b: Word, c: Word, topn: int | None = NEIGHBOURS) -> Ranking:
        """Complete "`a` is to `b` as `c` is to ...", with the words nearest to b - a + c.

        Args:
            a: The first word of the known pair.
            b: Its second word.
            c: The first word of the pair to complete.
            topn: How many words to return, or None for all.

        Returns:
            Pairs of a word and its cosine, best first. The three given words are left out.

        Example:
            >>> [word for word, cosine in model.analogy("he", "his", "they", topn=1)]
            ['their']
        """
        return self.most_similar([b, c], [a], topn)

    @takes_options(_EmbedParameters)
    def embed(self, texts: Source, *, given: Given) -> Floats:
        """Give each text a vector: a weighted mean of the vectors of its words.

        Args:
            texts: A text, or several; lists of tokens; a table; or files, as `Path`s.

        Returns:
            A vector for a single text. Otherwise a matrix, with a row for each text, list, row of
            a table or document. A text in which the model knows no word gets zeros.

        Example:
            >>> model.embed(["The army marched.", "Cotton is dear."]).shape
            (2, 100)
        """
        from firth.model.embedding import embed_texts

        return embed_texts(self, texts, given)

    def recommend(self, items: Words, topn: int | None = NEIGHBOURS) -> Ranking:
        """Find the items that go with these, by a model that was trained on baskets.

        Args:
            items: An item, or a basket of them. Those that the model lacks are named in a warning.
            topn: How many items to return, or None for all.

        Returns:
            Pairs of an item and its score, best first. The given items are left out.

        Raises:
            KeyError: The model has none of the items.

        Example:
            >>> shop = firth.train([["tea", "milk"], ["bread", "jam"]] * 20, baskets=True)
            >>> [item for item, score in shop.recommend("tea", topn=1)]
            ['milk']
        """
        items = as_list(items)
        if not items:
            raise UnknownWordError("give an item.")
        if not any(item in self for item in items):
            named = some_of(list(map(str, items)), 10)
            raise UnknownWordError(f"the model has none of the items {named}.")
        return self.recommend_batch([items], topn)[0]

    def recommend_batch(
        self, baskets: Iterable[Words], topn: int | None = NEIGHBOURS
    ) -> list[Ranking]:
        """Find the items that go with each of many baskets, far faster than a loop would.

        Args:
            baskets: Lists of items.
            topn: How many items to return for each, or None for all.

        Returns:
            For each basket, what `recommend` gives; or an empty list if it has no known item.

        Example:
            >>> shop = firth.train([["tea", "milk"], ["bread", "jam"]] * 20, baskets=True)
            >>> rankings = shop.recommend_batch([["tea"], ["jam"]], topn=1)
            >>> [item for ranking in rankings for item, score in ranking]
            ['milk', 'bread']
        """
        count = self._count_for(topn)
        results = recommended(self, known_rows(self, map(as_list, baskets)), count)
        return [self._ranking(rows, scores) for rows, scores in results]

    def similarity(self, a: Word, b: Word) -> float:
        """Measure how alike two words are.

        Args:
            a: A word.
            b: Another.

        Returns:
            The cosine of their vectors, from -1 to 1. Unrelated words are near 0.

        Example:
            >>> round(model.similarity("army", "navy"), 1)
            0.7
        """
        first, second = self[a], self[b]
        if first.ndim > 1 or second.ndim > 1:
            raise InputError("similarity takes two single words, not lists. Call it for each pair.")
        return float(np.clip(unit(first) @ unit(second), -1, 1))

    def doesnt_match(self, words: Iterable[Word]) -> Any:
        """Find the odd one out.

        Args:
            words: At least two words.

        Returns:
            The word that is furthest from the mean of them all.

        Example:
            >>> model.doesnt_match(["wheat", "corn", "navy", "cotton"])
            'navy'
        """
        words = as_list(words)
        if len(words) < 2:
            raise InputError("doesnt_match needs a list of at least two words.")
        vectors = unit(self[words])
        return words[int((vectors @ vectors.mean(axis=0)).argmin())]

    def save(self, path: StrPath, *, overwrite: bool = False) -> None:
        """Write the whole model to a folder, which `firth.load` opens.

        Args:
            path: The folder. It is made if need be.
            overwrite: Whether to replace a model that is there. Nothing else is ever replaced.

        Returns:
            Nothing. If the writing fails, an earlier model in the folder is intact.

        Example:
            >>> model.save("speeches-model", overwrite=True)
            >>> firth.load("speeches-model").words == model.words
            True
        """
        save_model(self, usable_path(path), overwrite)

    @takes_options(_ExportParameters)
    def export(self, path: StrPath, format: str | None, *, overwrite: bool, given: Given) -> None:
        """Write the vectors in another tool's format.

        Args:
            path: The file; or the folder, for projector and model2vec.
            format: word2vec, word2vec-binary, glove, fasttext, parquet, projector or model2vec.
                By default it is parquet for .parquet, word2vec-binary for .bin, and else word2vec.
            overwrite: Whether to replace what is there.

        Returns:
            Nothing. If the writing fails, an earlier file is intact.

        Example:
            >>> model.export("vectors.txt", "glove", max_vocab=3, overwrite=True)
            >>> firth.load("vectors.txt").words
            ['the', 'of', 'to']
        """
        from firth.formats.export import export
        from firth.formats.names import format_for_path

        if format is None:
            format = format_for_path(usable_path(path))
        vectors = WordVectors(self.words, self.matrix, self.counts, self.tokenizer, self.subwords)
        if self.text_weights and format.lower() == "model2vec":
            # model2vec takes the plain mean of a text's rows, so the rows must hold the weights.
            vectors = vectors._replace(matrix=self.text_weights.rows(self.matrix))
        export(vectors, usable_path(path), format, given.get("max_vocab"), overwrite)

    def to_gensim(self) -> Any:
        """Copy the vectors into gensim, which must be installed.

        Returns:
            gensim's `KeyedVectors`. For a model with subwords they are `FastTextKeyedVectors`,
            which give an unseen word the vector that it has here. gensim does not change the case
            of a query, so spell it as the model's words are spelled.

        Example:
            >>> model.to_gensim().most_similar("cotton")[0][0]
            'wheat'
        """
        require_extra("gensim", "to_gensim")
        from firth.model.keyed_vectors import to_keyed_vectors

        return to_keyed_vectors(self)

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
        if self.subwords and isinstance(query, str) and query not in self:
            vector = self.subwords.vector(self._spelling(query))
            if vector.any():
                return vector
        return np.array(self.matrix[self.index(query)])

    def _vectors(self, queries: list[Any]) -> Floats:
        vectors = np.array([self._vector(query) for query in queries], np.float32)
        return vectors.reshape(-1, self.dim)  # An empty list has no columns otherwise.

    def _rank(self, vectors: Floats, queries: list[list[Any]], topn: int | None) -> list[Ranking]:
        """The nearest words to each vector, without those of the query that it was made from."""
        skip = [self._rows_of_words(query) for query in queries]
        results = nearest(self.matrix, self.row_lengths, vectors, self._count_for(topn), skip)
        return [self._ranking(rows, cosines) for rows, cosines in results]

    def _rows_of_words(self, query: list[Any]) -> list[int]:
        rows = (self.find(word) for word in query if not isinstance(word, np.ndarray))
        return [row for row in rows if row is not None]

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


def check_topn(topn: int | None) -> None:
    """Refuse a `topn` that asks for no results. None asks for all of them."""
    if topn is not None and topn < 1:
        raise SettingsError(f"topn must be at least 1, not {topn}. For all the results, give None.")


def as_list(queries: Queries) -> list[Any]:
    """One word or vector, or several, as a list."""
    if isinstance(queries, str) or not isinstance(queries, Iterable):
        return [queries]
    listed = list(queries)
    is_one_vector = bool(listed) and isinstance(listed[0], float | np.floating)
    return [np.array(listed)] if is_one_vector else listed
