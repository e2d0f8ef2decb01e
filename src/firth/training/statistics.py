"""What a model remembers of its corpus, for giving vectors to new words and to texts."""

from firth._runtime.threads import ThreadPool
from firth.cooccurrence.contexts import context_moments
from firth.corpus.corpus import Corpus
from firth.model.model import Model

_TOKENS_TO_SAMPLE = 500_000


def add_statistics(model: Model, corpus: Corpus, pool: ThreadPool) -> None:
    matrix = model.matrix
    if model.words != corpus.words:  # With --init, it has more.
        matrix = matrix[list(map(model.index, corpus.words))]
    model.context_moments = context_moments(corpus, matrix, pool, _TOKENS_TO_SAMPLE)
