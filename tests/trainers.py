"""A trainer on its own, for tests that take single steps."""

from firth.config.groups import Resources
from firth.methods.choice import choose
from firth.training.backend import Backend


def trainer_for(corpus, **options):
    choice = choose(options)
    backend = Backend(choice, Resources(threads=2))
    return backend.trainer(backend.job(corpus, choice.for_corpus(corpus.counts), None))
