"""Asking which words are alike."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from firth._runtime.arrays import Floats
from firth.errors import InputError
from firth.model.intervals import Neighbour, neighbours
from firth.model.queries.arguments import NEIGHBOURS, Queries, Ranking, Words, as_list
from firth.model.queries.lookup import VectorLookup
from firth.model.search import nearest, unit
from firth.text.documents import Word


class SimilarityQueries(VectorLookup):
    """The part of `Model` that compares words by the cosines of their vectors."""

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

    def _rank(self, vectors: Floats, queries: list[list[Any]], topn: int | None) -> list[Ranking]:
        """The nearest words to each vector, without those of the query that it was made from."""
        skip = [self._rows_of_words(query) for query in queries]
        results = nearest(self.matrix, self.row_lengths, vectors, self._count_for(topn), skip)
        return [self._ranking(rows, cosines) for rows, cosines in results]

    def _rows_of_words(self, query: list[Any]) -> list[int]:
        rows = (self.find(word) for word in query if not isinstance(word, np.ndarray))
        return [row for row in rows if row is not None]
