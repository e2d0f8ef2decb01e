"""What a model remembers of its corpus, for new words, texts and recommendations."""

from typing import Any

import numpy as np

from firth._runtime.memory import Budget
from firth._runtime.threads import ThreadPool
from firth.cooccurrence.baskets import partners_in
from firth.cooccurrence.contexts import context_moments
from firth.corpus.corpus import Corpus
from firth.model.model import Model
from firth.model.partners import Partners
from firth.model.text_weights import TextWeights
from firth.text.options import is_grouped
from firth.training.weighting import text_weights

_TOKENS_TO_SAMPLE = 500_000


def add_statistics(model: Model, corpus: Corpus, pool: ThreadPool, budget: Budget) -> None:
    is_merged = model.words != corpus.words  # With --init, it has more words, in another order.
    rows = np.array(list(map(model.index, corpus.words))) if is_merged else slice(None)
    matrix = model.matrix[rows]
    model.context_moments = context_moments(corpus, matrix, pool, _TOKENS_TO_SAMPLE)

    def for_all(own: Any, otherwise: float) -> Any:
        whole = np.full((len(model), *own.shape[1:]), otherwise, own.dtype)
        whole[rows] = own
        return whole

    if is_grouped(corpus.made_with):
        items, strengths = partners_in(corpus, pool, budget)
        renumbered = np.arange(len(model), dtype=np.int32)[rows][items]
        model.partners = Partners(for_all(renumbered, 0), for_all(strengths, 0))
    weights, centre, topics = text_weights(corpus, matrix)
    if is_merged:
        weights, topics = (
            for_all(weights, weights.max()),
            None if topics is None else for_all(topics, 0),
        )
    model.text_weights = TextWeights(weights, centre, topics)
