"""A trainer on its own, for tests that take single steps."""

from firth._runtime.options import ResourceOptions
from firth.methods.choice import choose
from firth.training.backend import Backend


def trainer_for(corpus, **options):
    choice = choose(options)
    backend = Backend(choice, ResourceOptions(threads=2))
    return backend.trainer(backend.job(corpus, choice.for_data(corpus), None))
