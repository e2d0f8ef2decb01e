"""Between PyTorch's modules and firth's models."""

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
    embedding: nn.Embedding
    missing: list[Word]  # Their rows are zeros.


def to_model(module: GloVe | SkipGram | CBOW, corpus: Vocabulary) -> Model:
    """`corpus` is the result of `firth.encode` or `firth.count` that the module trained on."""
    matrix = module.vectors().detach().float().cpu().numpy().copy()
    return Model(
        corpus.words, matrix, counts=corpus.counts, tokenizer=corpus.tokenizer, corpus=corpus.facts
    )


def to_embedding(model: Model, freeze: bool = True) -> nn.Embedding:
    """A copy of the vectors, with a row for each of `model.words`."""
    return _embedding(model.matrix, freeze)


def embedding_for(model: Model, words: Iterable[Word], freeze: bool = True) -> Lookup:
    """A row for each of your own words, in their order."""
    rows, missing = [], []
    for word in words:
        try:
            if word not in model and not model.subwords:
                raise UnknownWordError(word)  # Without the search for near spellings.
            rows.append(model[word])
        except UnknownWordError:
            rows.append(np.zeros(model.dim, np.float32))
            missing.append(word)
    return Lookup(_embedding(np.reshape(rows, (-1, model.dim)), freeze), missing)


def _embedding(matrix: np.ndarray, freeze: bool) -> nn.Embedding:
    layer: nn.Embedding = nn.Embedding.from_pretrained(
        torch.tensor(matrix, dtype=torch.float32), freeze
    )
    return layer
