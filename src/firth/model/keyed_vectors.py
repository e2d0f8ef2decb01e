"""A model as gensim's `KeyedVectors`. Importing this module imports gensim."""

from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors

from firth.corpus.subwords import Subwords
from firth.model.data import ModelData


def to_keyed_vectors(model: ModelData) -> Any:
    """Copy the model's words, vectors, counts and n-grams."""
    vectors = _with_ngrams(model, model.subwords) if model.subwords else KeyedVectors(model.dim)
    vectors.index_to_key = list(model.words)
    vectors.key_to_index = {word: row for row, word in enumerate(model.words)}
    vectors.vectors = np.array(model.matrix)
    # gensim orders what it saves by count, so unknown counts must still fall from row to row.
    counts = model.counts.copy() if model.counts.all() else np.arange(len(model.words), 0, -1)
    vectors.expandos["count"] = counts
    return vectors


def _with_ngrams(model: ModelData, subwords: Subwords) -> Any:
    shortest, longest, buckets = subwords.hashing
    vectors = FastTextKeyedVectors(model.dim, shortest, longest, buckets)
    vectors.vectors_ngrams = np.zeros((buckets, model.dim), np.float32)
    vectors.vectors_ngrams[subwords.buckets] = subwords.rows
    # gensim does not save a known word's vector. On loading, it takes the mean of this row and
    # those of the word's n-grams, so this is the row whose mean with them is our vector.
    sums, sizes = subwords.sums(model.words)
    vectors.vectors_vocab = (model.matrix * (1 + sizes[:, None]) - sums).astype(np.float32)
    return vectors
