"""Asking which words are alike."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from firth._io.messages import warn
from firth._runtime.arrays import Floats
from firth.errors import InputError, UnknownWordError
from firth.model.intervals import Neighbour, neighbours
from firth.model.queries.arguments import (
    NEIGHBOURS,
    Queries,
    Query,
    Ranking,
    Terms,
    Weighted,
    Words,
    as_list,
    with_weights,
)
from firth.model.queries.filters import allowed_rows
from firth.model.queries.lookup import VectorLookup, warn_of_unknown
from firth.model.search import Indices, nearest, unit
from firth.text.documents import Word


class SimilarityQueries(VectorLookup):
    """The part of `Model` that compares words by the cosines of their vectors."""

    def most_similar(
        self,
        positive: Terms | None = (),
        negative: Terms | None = (),
        topn: int | None = NEIGHBOURS,
        *,
        exclude: Words | None = None,
        among: Words | None = None,
    ) -> Ranking:
        """Find the words whose vectors are nearest to a word's.

        Args:
            positive: A word, a vector, or several whose unit vectors are added up. Each may have a
                weight, as in `[("army", 2), "navy"]` or `{"army": 2, "navy": 1}`.
            negative: Words or vectors to subtract from that sum. They are subtracted whatever the
                sign of their weights, as gensim's users write those with a minus.
            topn: How many words to return, or None for all.
            exclude: Words that must not be returned.
            among: The only words that may be returned. Both filters pass over unknown words.

        Returns:
            Pairs of a word and its cosine, nearest first. The query's words are left out.

        Example:
            >>> [word for word, cosine in model.most_similar("cotton", topn=2)]
            ['wheat', 'corn']
            >>> [word for word, cosine in model.most_similar("cotton", topn=1, exclude=["wheat"])]
            ['corn']
        """
        added = with_weights(positive)
        subtracted = [(key, abs(weight)) for key, weight in with_weights(negative)]
        if not any(weight for _, weight in added + subtracted):
            raise InputError("most_similar needs at least one word, with a weight other than 0.")
        query = self._weighted_sum(added) - self._weighted_sum(subtracted)
        keys = [key for key, _ in added + subtracted]
        return self._rank(query[None], [keys], topn, allowed_rows(self, exclude, among))[0]

    def most_similar_batch(
        self,
        queries: Queries,
        topn: int | None = NEIGHBOURS,
        *,
        exclude: Words | None = None,
        among: Words | None = None,
    ) -> list[Ranking]:
        """Find the nearest words to each of many queries, far faster than a loop would.

        Args:
            queries: Words or vectors, each of which is a query by itself.
            topn: How many words to return for each, or None for all.
            exclude: Words that must not be returned for any query.
            among: The only words that may be returned.

        Returns:
            For each query, what `most_similar` gives. A word that the model lacks gets an empty
            list, and is named in a warning.

        Example:
            >>> rankings = model.most_similar_batch(["cotton", "spain"], topn=1)
            >>> [word for ranking in rankings for word, cosine in ranking]
            ['wheat', 'france']
        """
        queries = as_list(queries)
        vectors: dict[int, Floats] = {}  # By the position of the query.
        unknown = []
        for position, query in enumerate(queries):
            try:
                vectors[position] = self._vector(query)
            except UnknownWordError:
                unknown.append(query)
        warn_of_unknown(unknown)
        matrix = np.array(list(vectors.values()), np.float32).reshape(-1, self.dim)
        known = [[queries[position]] for position in vectors]
        rankings = iter(self._rank(matrix, known, topn, allowed_rows(self, exclude, among)))
        return [next(rankings) if position in vectors else [] for position in range(len(queries))]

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

    def similarity(self, a: Query, b: Query) -> float:
        """Measure how alike two words are.

        Args:
            a: A word or a vector.
            b: Another.

        Returns:
            The cosine of their vectors, from -1 to 1. Unrelated words are near 0.

        Example:
            >>> round(model.similarity("army", "navy"), 1)
            0.7
        """
        first, second = (
            self._vector(query) if isinstance(query, np.ndarray) else self[query]
            for query in (a, b)
        )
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

    def _weighted_sum(self, terms: list[Weighted]) -> Floats:
        directions = unit(self._vectors([key for key, _ in terms]))
        weights = np.array([weight for _, weight in terms], np.float32)
        total: Floats = (weights[:, None] * directions).sum(axis=0)
        return total

    def _rank(
        self, vectors: Floats, queries: list[list[Any]], topn: int | None, allowed: Indices | None
    ) -> list[Ranking]:
        """The nearest words to each vector, without those of the query that it was made from."""
        skip = [self._rows_of_words(query) for query in queries]
        results = nearest(
            self.matrix, self.row_lengths, vectors, self._count_for(topn), skip, allowed
        )
        rankings = [self._ranking(rows, cosines) for rows, cosines in results]
        # `embed` gives zeros for a text with no known word, and all words tie for those.
        zeros = [
            position
            for position in np.flatnonzero(~vectors.any(axis=1))
            if not skip[position]  # A word of the model is answered, whatever its vector.
        ]
        if zeros:
            warn(f"a vector of zeros has no neighbours: {len(zeros):,} of the queries got none.")
        for position in zeros:
            rankings[position] = []
        return rankings

    def _rows_of_words(self, query: list[Any]) -> list[int]:
        rows = (self.find(word) for word in query if not isinstance(word, np.ndarray))
        return [row for row in rows if row is not None]
