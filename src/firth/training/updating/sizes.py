"""How much data an earlier model's statistics stand on, also if it has no record of that."""

import numpy as np

from firth._runtime.arrays import Longs
from firth.model.model import Model
from firth.model.tallies import Tallies
from firth.training.weighting import LONGEST_TEXT

_USES_OF_THE_RAREST_WORD = 5  # The minimum count of word2vec, gensim and fastText.


def uses_of(model: Model) -> Longs:
    """How often the model has seen each of its words.

    A vector file has no counts, but its words are in order of frequency, so Zipf's law gives an
    estimate. Any uses that updates have counted since then are added to it.
    """
    if model.counts.all():
        return model.counts
    ranks = np.arange(1, len(model) + 1, dtype=np.int64)
    return model.counts + _USES_OF_THE_RAREST_WORD * len(model) // ranks


def tallies_of(model: Model) -> Tallies:
    """The model's tallies, or estimates for a model that was saved without any.

    An error in them only shifts the balance between the earlier data and the new.
    """
    if model.tallies is not None:
        return model.tallies
    tokens = model.corpus.get("tokens", 1)
    segments = model.corpus.get("segments", 1)
    documents = model.corpus.get("documents", 1)
    # A long document was cut into texts, of which the last is half full on average.
    texts = max(documents, round((tokens + segments) / LONGEST_TEXT + documents / 2))
    if model.partners is None:
        return Tallies(texts)
    # Each use of an item is taken to be in a basket of the mean size.
    item_totals = np.maximum(model.counts, 1) * (segments / tokens)
    return Tallies(texts, item_totals.astype(np.float32))
