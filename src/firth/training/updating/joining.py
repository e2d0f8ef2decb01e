"""Joining a new corpus's statistics to those that a merged model has from the earlier one."""

import numpy as np

from firth._runtime.arrays import Floats
from firth._runtime.memory import Budget
from firth._runtime.threads import ThreadPool
from firth.cooccurrence.contexts import context_moments
from firth.corpus.corpus import Corpus
from firth.model.model import Model
from firth.model.recommending.counting import add_partners, no_partners
from firth.model.tallies import Tallies
from firth.model.text_weights import TextWeights
from firth.text.options import is_grouped
from firth.training import weighting
from firth.training.statistics import TOKENS_TO_SAMPLE
from firth.training.updating.merging import Merger
from firth.training.updating.sizes import uses_of
from firth.training.weighting import TextCounts


def join_statistics(
    model: Model, corpus: Corpus, merger: Merger, pool: ThreadPool, budget: Budget
) -> None:
    """Add the corpus's statistics to the model that `merger` has made.

    A frozen model gives texts of earlier words the vectors that it gave them before, so it only
    gains weights for the new words. Partners are no vectors, and are always joined: or no earlier
    item would ever lead to a new one. A model without weights for texts gets none, so that a
    text's vector is still the plain mean.
    """
    assert model.tallies is not None
    texts, item_totals = model.tallies
    if is_grouped(corpus.made_with):
        partners = model.partners
        if partners is None or item_totals is None:
            partners, item_totals = no_partners(corpus, len(model))
        model.partners, item_totals = add_partners(
            partners, item_totals, corpus, merger.corpus_rows, pool, budget
        )

    if not merger.is_frozen:
        model.context_moments = _joined_moments(model, corpus, merger, pool)
    if model.text_weights:
        counts = weighting.count_texts(corpus)
        joined = _joined_weights(model, corpus, merger, counts)
        if merger.is_frozen:
            model.text_weights = _only_for_new_words(joined, model.text_weights, merger)
        else:
            model.text_weights = joined
            texts += counts.texts
    model.tallies = Tallies(texts, item_totals)


def _joined_moments(
    model: Model, corpus: Corpus, merger: Merger, pool: ThreadPool
) -> Floats | None:
    """They are the sums in a regression's normal equations, so those of two corpora add up."""
    moments = context_moments(corpus, model.matrix[merger.corpus_rows], pool, TOKENS_TO_SAMPLE)
    if model.context_moments is not None:
        return model.context_moments + moments
    # `infer` works without moments too, and a scrap of the model's text is too little to fit them.
    earlier_tokens = uses_of(merger.earlier).sum()
    return moments if corpus.tokens >= min(earlier_tokens, TOKENS_TO_SAMPLE) else None


def _joined_weights(model: Model, corpus: Corpus, merger: Merger, new: TextCounts) -> TextWeights:
    """The weights of the earlier texts and the new together."""
    assert model.text_weights is not None
    assert model.tallies is not None
    rows, texts = merger.corpus_rows, model.tallies.texts
    weights, centre, earlier_topics = model.text_weights
    earlier = TextCounts(texts, np.zeros(len(model), np.int64))
    recovered = TextCounts.behind(weights[merger.earlier_rows], texts)
    earlier.with_word[merger.earlier_rows] = recovered.with_word
    joined = TextCounts(texts + new.texts, earlier.with_word.copy())
    joined.with_word[rows] += new.with_word

    weights = joined.weights()
    if not merger.is_frozen:
        centre = weighting.mean_direction(model.matrix, model.counts)
    if earlier_topics is not None:
        sums = earlier_topics / earlier.topic_factors()
    elif weighting.has_topics(corpus) and new.texts >= texts and not merger.is_frozen:
        sums = np.zeros_like(model.matrix)
    else:
        return TextWeights(weights, centre)
    sums[rows] += weighting.sum_texts(
        corpus, model.matrix[rows], TextWeights(weights[rows], centre)
    )
    return TextWeights(weights, centre, sums * joined.topic_factors())


def _only_for_new_words(joined: TextWeights, earlier: TextWeights, merger: Merger) -> TextWeights:
    """The joined weights, with the earlier words' put back as they were."""
    rows = merger.earlier_rows
    joined.weights[rows] = earlier.weights[rows]
    if joined.topics is not None and earlier.topics is not None:
        joined.topics[rows] = earlier.topics[rows]
    return joined
