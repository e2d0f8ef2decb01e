"""Learning a model's `TextWeights` from its corpus."""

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

_LONGEST_TEXT = 400  # Ids. A longer document counts as several texts.
_FEWEST_DOCUMENTS, _SHORTEST_DOCUMENT = 200, 40  # For documents to be about something each.
_IDF_POWER = 0.5
_TOPIC_WEIGHT, _PRIOR_TEXTS = 2, 2
_FEWEST_TO_CENTRE = 50  # Words.


@Kernel
def _count_texts(ids: Ids, edges: Longs, first: int, last_text: Longs, counts: Longs) -> None:
    for text in range(len(edges) - 1):
        for word in ids[edges[text] : edges[text + 1]]:
            if word >= 0:
                counts[word] += last_text[word] != first + text
                last_text[word] = first + text


@Kernel
def _add_texts(
    ids: Ids, edges: Longs, first: int, last_text: Longs, rows: Rows, sums: Rows
) -> None:
    """Add each text's direction to each of its words, once."""
    for text in range(len(edges) - 1):
        words, vector = ids[edges[text] : edges[text + 1]], zero_row(rows)
        for word in words:
            if word >= 0:
                vector = vector + load(rows, word)
        scale = 1 / root(max(total(partial_dot(vector, vector)), np.float32(1e-20)))
        for word in words:
            if word >= 0 and last_text[word] != first + text:
                last_text[word] = first + text
                store(sums, word, fma(scale, vector, load(sums, word)))


def text_weights(corpus: Corpus, matrix: Floats) -> TextWeights:
    """`matrix` has a row for each of the corpus's words."""
    edges, words = corpus.pieces(_LONGEST_TEXT), len(matrix)
    texts, last_text = np.zeros(words, np.int64), np.full(words, -1)
    for first, ids, own in corpus.batches(edges):
        _count_texts(ids, own, first, last_text, texts)
    # A word that every text has still counts a little, or a text could come to nothing.
    weights = dense.power(dense.log((len(edges) + 1) / (texts + 1)), _IDF_POWER).astype(np.float32)
    shares = (corpus.counts / corpus.tokens).astype(np.float32)[:, None]
    common = sum(
        np.sum(unit(matrix[own]) * shares[own], 0, np.float64) for own in dense.blocks(words)
    )
    centre = np.asarray(common, np.float32) * (words >= _FEWEST_TO_CENTRE)
    plain, documents = TextWeights(weights, centre), len(corpus.document_ends)
    if documents < _FEWEST_DOCUMENTS or corpus.tokens < _SHORTEST_DOCUMENT * documents:
        return plain
    rows, sums = Table(words, matrix.shape[1]), Table(words, matrix.shape[1])
    for part in dense.blocks(words):
        rows.values[part] = plain.rows(matrix, part)
    last_text[:] = -1
    for first, ids, own in corpus.batches(edges):
        _add_texts(ids, own, first, last_text, rows.rows, sums.rows)
    topics = sums.values * (_TOPIC_WEIGHT / (texts + _PRIOR_TEXTS)).astype(np.float32)[:, None]
    return plain._replace(topics=topics)
