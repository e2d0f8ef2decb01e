"""Learning a model's `TextWeights` from its corpus.

Of N texts, let n have a word. Its weight is the root of its inverse document frequency,

    weight = sqrt(ln((N + 2) / (n + 1)))

and its topic is 2 / (n + 2) times the sum of the unit vectors of those n texts. Both formulas can
be solved for the counts and sums in them, which lets an update add those of a new corpus.
"""

from typing import NamedTuple

import numpy as np

from firth._compiler.kernel import Kernel
from firth._compiler.numbers import root
from firth._kernels import dense
from firth._kernels.rows import Rows, Table
from firth._kernels.vectors import fma, load, partial_dot, store, total, zero_row
from firth._runtime.arrays import Floats, Ids, Longs
from firth.corpus.corpus import Corpus
from firth.model.search import unit
from firth.model.text_weights import TextWeights

LONGEST_TEXT = 400  # In ids. A longer document counts as several texts.
# Topics are learned only from documents that are this many, and this long on average.
_FEWEST_DOCUMENTS = 200
_SHORTEST_DOCUMENT = 40
_IDF_POWER = 0.5
_TOPIC_WEIGHT = 2
_PRIOR_TEXTS = 2  # As if each word were also in this many texts about nothing.
_FEWEST_WORDS_TO_CENTRE = 50


class TextCounts(NamedTuple):
    """Document frequencies."""

    texts: int
    with_word: Longs  # For each word, how many of the texts have it.

    def weights(self) -> Floats:
        # A word that every text has still counts a little, or a text could come to nothing.
        idf = dense.log((self.texts + 2) / (self.with_word + 1))
        return dense.power(idf, _IDF_POWER).astype(np.float32)

    @classmethod
    def behind(cls, weights: Floats, texts: int) -> "TextCounts":
        """The counts that give these weights."""
        idf = np.square(weights, dtype=np.float64)
        with_word = np.rint((texts + 2) * np.exp(-idf) - 1)
        return cls(texts, np.clip(with_word, 0, texts).astype(np.int64))

    def topic_factors(self) -> Floats:
        """A column of what turns each word's sum of texts into its topic."""
        return (_TOPIC_WEIGHT / (self.with_word + _PRIOR_TEXTS)).astype(np.float32)[:, None]


@Kernel
def _count_texts(ids: Ids, edges: Longs, first: int, last_text: Longs, counts: Longs) -> None:
    """Count each text once for each of its words. `last_text` has the last that a word was in."""
    for text in range(len(edges) - 1):
        for word in ids[edges[text] : edges[text + 1]]:
            if word >= 0:
                counts[word] += last_text[word] != first + text  # Faster than a branch.
                last_text[word] = first + text


@Kernel
def _add_texts(
    ids: Ids, edges: Longs, first: int, last_text: Longs, rows: Rows, sums: Rows
) -> None:
    """Add each text's unit vector to the sum of each of its words, once."""
    for text in range(len(edges) - 1):
        words = ids[edges[text] : edges[text + 1]]
        vector = zero_row(rows)
        for word in words:
            if word >= 0:
                vector = vector + load(rows, word)
        scale = 1 / root(max(total(partial_dot(vector, vector)), np.float32(1e-20)))
        for word in words:
            if word >= 0 and last_text[word] != first + text:
                last_text[word] = first + text
                store(sums, word, fma(scale, vector, load(sums, word)))


def count_texts(corpus: Corpus) -> TextCounts:
    edges = corpus.pieces(LONGEST_TEXT)
    with_word = np.zeros(len(corpus.words), np.int64)
    last_text = np.full(len(corpus.words), -1)
    for first, ids, batch_edges in corpus.batches(edges):
        _count_texts(ids, batch_edges, first, last_text, with_word)
    return TextCounts(len(edges) - 1, with_word)


def mean_direction(matrix: Floats, counts: Longs) -> Floats:
    """The mean of all tokens' unit vectors. It is zero for a vocabulary too small to centre."""
    shares = (counts / int(counts.sum())).astype(np.float32)[:, None]
    mean = sum(
        np.sum(unit(matrix[block]) * shares[block], 0, np.float64)
        for block in dense.blocks(len(matrix))
    )
    # Multiplying by 0, unlike returning zeros, keeps each sign, and a model's bytes include -0.0.
    return np.asarray(mean, np.float32) * (len(matrix) >= _FEWEST_WORDS_TO_CENTRE)


def has_topics(corpus: Corpus) -> bool:
    """Whether the documents are many and long enough to be about something each."""
    documents = len(corpus.document_ends)
    return documents >= _FEWEST_DOCUMENTS and corpus.tokens >= _SHORTEST_DOCUMENT * documents


def sum_texts(corpus: Corpus, matrix: Floats, weighting: TextWeights) -> Floats:
    """For each word of the corpus, the sum of the unit vectors of the texts that have it.

    `matrix` and `weighting`, which make the texts' vectors, have a row for each of those words.
    """
    rows, sums = Table(*matrix.shape), Table(*matrix.shape)
    for block in dense.blocks(len(matrix)):
        rows.values[block] = weighting.rows(matrix, block)
    last_text = np.full(len(matrix), -1)
    for first, ids, edges in corpus.batches(corpus.pieces(LONGEST_TEXT)):
        _add_texts(ids, edges, first, last_text, rows.rows, sums.rows)
    return sums.values


def learn_text_weights(corpus: Corpus, matrix: Floats, counts: TextCounts) -> TextWeights:
    """`matrix` and `counts` have a row for each of the corpus's words."""
    weighting = TextWeights(counts.weights(), mean_direction(matrix, corpus.counts))
    if not has_topics(corpus):
        return weighting
    topics = sum_texts(corpus, matrix, weighting) * counts.topic_factors()
    return weighting._replace(topics=topics)
