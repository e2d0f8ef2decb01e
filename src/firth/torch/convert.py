"""Conversions from a trained module to a `firth.Model`, and from a model to an `nn.Embedding`."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from firth.corpus.vocabulary import Vocabulary
from firth.errors import UnknownWordError
from firth.model.model import Model
from firth.text.documents import Word
from firth.torch.modules import CBOW, GloVe, SkipGram


class Lookup(NamedTuple):
    """The result of `embedding_for`.

    Attributes:
        embedding: A layer with a row for each word that was asked for, in that order.
        missing: The words for which the model has no vector. Their rows are zeros.

    Example:
        >>> from firth.torch import embedding_for
        >>> embedding_for(model, ["<pad>", "war"]).missing
        ['<pad>']
    """

    embedding: nn.Embedding
    missing: list[Word]


def to_model(module: GloVe | SkipGram | CBOW, corpus: Vocabulary) -> Model:
    """Turn a trained module into a model that can be queried, scored, saved and exported.

    Args:
        module: The module, on any device.
        corpus: The result of `firth.encode` or `firth.count` that it was trained on.

    Returns:
        A model with a copy of the module's vectors, and the corpus's words and tokenizer.

    Example:
        >>> from firth.torch import SkipGram, to_model
        >>> corpus = firth.encode(["to be or not to be"], min_count=1)
        >>> to_model(SkipGram(len(corpus.words), dim=8), corpus)["be"].shape
        (8,)
    """
    matrix = module.vectors().detach().float().cpu().numpy().copy()
    return Model(
        corpus.words, matrix, counts=corpus.counts, tokenizer=corpus.tokenizer, corpus=corpus.facts
    )


def to_embedding(model: Model, freeze: bool = True) -> nn.Embedding:
    """Copy all of a model's vectors into an embedding layer.

    Args:
        model: The model.
        freeze: Whether training leaves the layer's weights as they are.

    Returns:
        A layer with a row for each of `model.words`, in that order.

    Example:
        >>> from firth.torch import to_embedding
        >>> layer = to_embedding(model)
        >>> layer.weight[model.index("war")].tolist() == model["war"].tolist()
        True
    """
    return _embedding_of(model.matrix, freeze)


def embedding_for(model: Model, words: Iterable[Word], freeze: bool = True) -> Lookup:
    """Make an embedding layer for a vocabulary of your own, from a model's vectors.

    Args:
        model: The model. If it has subwords, they give vectors to words that it has not seen.
        words: The word of each row.
        freeze: Whether training leaves the layer's weights as they are.

    Returns:
        The layer, and the words for which the model has no vector. Their rows are zeros.

    Example:
        >>> from firth.torch import embedding_for
        >>> layer, missing = embedding_for(model, ["<pad>", "war", "peace"])
        >>> layer.num_embeddings, missing
        (3, ['<pad>'])
    """
    rows = []
    missing = []
    for word in words:
        vector = _vector_or_none(model, word)
        if vector is None:
            vector = np.zeros(model.dim, np.float32)
            missing.append(word)
        rows.append(vector)
    return Lookup(_embedding_of(np.reshape(rows, (-1, model.dim)), freeze), missing)


def _vector_or_none(model: Model, word: Word) -> np.ndarray | None:
    if word not in model and not model.subwords:
        return None  # Indexing would first search for near spellings, to put in its error.
    try:
        return model[word]
    except UnknownWordError:
        return None


def _embedding_of(matrix: np.ndarray, freeze: bool) -> nn.Embedding:
    weights = torch.tensor(matrix, dtype=torch.float32)
    layer: nn.Embedding = nn.Embedding.from_pretrained(weights, freeze)
    return layer
