"""What a model remembers of its corpus: for `infer`, for `embed` and for `recommend`."""

from firth._runtime.memory import Budget
from firth._runtime.threads import ThreadPool
from firth.cooccurrence.contexts import context_moments
from firth.corpus.corpus import Corpus
from firth.model.model import Model
from firth.model.recommending.counting import learn_partners
from firth.model.tallies import Tallies
from firth.text.options import is_grouped
from firth.training.weighting import count_texts, learn_text_weights

TOKENS_TO_SAMPLE = 500_000  # For the moments of the contexts.


def add_statistics(model: Model, corpus: Corpus, pool: ThreadPool, budget: Budget) -> None:
    """Give a new model the statistics of the corpus that it was trained on."""
    model.context_moments = context_moments(corpus, model.matrix, pool, TOKENS_TO_SAMPLE)
    item_totals = None
    if is_grouped(corpus.made_with):
        model.partners, item_totals = learn_partners(corpus, pool, budget)
    counts = count_texts(corpus)
    model.text_weights = learn_text_weights(corpus, model.matrix, counts)
    model.tallies = Tallies(counts.texts, item_totals)
