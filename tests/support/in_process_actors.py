"""A cluster's replicas without a cluster: each call runs at once, in this process."""

import copy
from types import SimpleNamespace

import ray

from firth.cluster.actors import ActorPool
from firth.cluster.corpus import EncodedShard
from firth.cluster.replicas import ReplicaTrainer
from firth.errors import FirthError
from firth.training.backend import Backend


def get(reference):
    """As in Ray, the reference to a failed call's result raises that call's error."""
    if isinstance(reference, list):
        return list(map(get, reference))
    if isinstance(reference, FirthError):
        raise reference
    return reference


class InProcessActors(ActorPool):
    """A reference is the value itself, or the error that its call raised."""

    def __init__(self, size):
        self.size = size
        self.workers = {}  # To remove one is to kill its actor.

    def call(self, number, method, *args, results=1):
        if number not in self.workers:
            worker_class, assignment = self._assignment
            self.workers[number] = worker_class(assignment)
        try:
            values = [value if isinstance(value, list) else get(value) for value in args]
            return copy.deepcopy(getattr(self.workers[number], method)(*values))
        except FirthError as error:
            return error if results == 1 else [error] * results

    call_in_background = call

    def wait(self, references):
        """Every call has ended already."""

    def get(self, references):
        return get(references)


def train_on_replicas(monkeypatch, actors):
    """Make `firth.train` share skip-gram and CBOW among these actors."""

    def trainer(backend, job):
        corpus = job.corpus
        shard = EncodedShard(corpus.read(), 1, 1, corpus.size - 1, before=None, after=None)
        sharded = SimpleNamespace(counts=corpus.counts, shards=[shard], size=corpus.size)
        actors.workers.clear()
        return ReplicaTrainer(job, sharded, backend.resources, actors)

    monkeypatch.setattr(Backend, "trainer", trainer)
    monkeypatch.setattr(ray, "get", get)
    monkeypatch.setattr(ray, "put", copy.deepcopy)
