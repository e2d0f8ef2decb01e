"""Skip-gram and CBOW on a cluster, by data parallelism.

Each worker holds a *replica*, which is a full copy of the weights, and an equal part of the corpus.
After each step, the replicas exchange the words that are due by the timetable:

1. The words are dealt out among the workers, and every replica sends its changes to each word's
   *owner*.
2. The owner merges them, and sends the result to all.
3. Meanwhile the replicas take the next step. At its end, each adds the merged changes to its rows,
   and takes away those that it sent.

Changes always arrive exactly one step late, and a replica waits for them if it must. So the result
depends on the number of workers, but not on their timing or the network's.

An epoch ends by *settling*: every word is exchanged, and training waits for that. Only then are the
replicas equal, so only these weights are saved. After a checkpoint or the death of a worker, the
steps since they settled are taken again, and give the same bytes.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import numpy as np

from firth._io.folders import Arrays
from firth._runtime.options import ResourceOptions
from firth.cluster.actors import ActorPool
from firth.cluster.connection import Reference
from firth.cluster.corpus import ShardedCorpus
from firth.cluster.replica import Replica, ReplicaAssignment, ReplicaLostError
from firth.errors import ResourceError
from firth.methods.trainer import LossSum, Pending
from firth.methods.word2vec.weights import Word2VecJob, Word2VecTrainer

T = TypeVar("T")

_MOST_ATTEMPTS = 10
# A merge holds the replicas back a little, so many of them train at up to this much higher a rate.
_EXTRA_RATE = 0.4


class ReplicaTrainer(Word2VecTrainer):
    """The part that runs on the driver. It starts the calls, and never fetches the changes."""

    def __init__(
        self, job: Word2VecJob, corpus: ShardedCorpus, resources: ResourceOptions, actors: ActorPool
    ) -> None:
        super().__init__(job)
        self._actors = actors
        replicas = actors.size
        shard_edges = [len(self.table) * shard // replicas for shard in range(replicas + 1)]
        assignment = ReplicaAssignment(
            word_counts=corpus.counts,
            corpus_shards=corpus.shards,
            ids_per_replica=math.ceil(corpus.size / replicas),
            options=job.options,
            constants=job.constants,
            resources=resources,
            learning_rate=self.rate * (1 + _EXTRA_RATE * (replicas - 1) / replicas),
            dim=self.table.dim,
            shard_edges=shard_edges,
        )
        self.steps_per_epoch = assignment.schedule(0).steps
        actors.assign(Replica, assignment, self.table.memory, shard_edges)
        self._epochs_in_table = np.zeros(1, np.int64)  # Those that the driver's weights have had.
        self._losses: dict[int, list[Reference]] = {}  # Of the steps that someone will wait for.
        self._go_back()

    def step(self, epoch: int, step: int) -> Pending:
        number = epoch * self.steps_per_epoch + step
        self._losses[number] = []
        self._queue_steps_before(number + 1)

        def wait_for_loss() -> LossSum:
            losses = self._despite_deaths(lambda: self._actors.get(self._losses[number]))
            del self._losses[number]
            totals, predictions = zip(*losses, strict=True)
            return LossSum(math.fsum(totals), math.fsum(predictions))

        return wait_for_loss

    def arrays(self) -> Arrays:
        return {**super().arrays(), "epochs": self._epochs_in_table}

    def download(self) -> None:
        """Fetch the weights as they last settled."""
        settled_epochs = self._queued_steps // self.steps_per_epoch
        if settled_epochs > self._epochs_in_table[0]:
            self._despite_deaths(self._actors.fetch_weights)
            self._epochs_in_table[0] = settled_epochs

    def upload(self) -> None:
        self._actors.send_weights()
        self._go_back()

    def _go_back(self) -> None:
        """Let the replicas start from the driver's weights, when the next step is queued."""
        self._actors.go_back()
        self._queued_steps = int(self._epochs_in_table[0]) * self.steps_per_epoch
        self._last_calls: list[Reference] = []  # For each replica.
        self._merged: list[Reference] = []  # For each owner, the changes of the last step.

    def _queue_steps_before(self, stop: int) -> None:
        actors = self._actors
        if not self._last_calls:
            self._last_calls = [
                actors.call(replica, "start", replica, self._queued_steps, *actors.weight_shards)
                for replica in range(actors.size)
            ]
        while self._queued_steps < stop:
            self._queue_step(self._queued_steps)
            self._queued_steps += 1
            if self._queued_steps % self.steps_per_epoch == 0:
                self._queue_settling()

    def _queue_step(self, number: int) -> None:
        actors = self._actors
        # The merged changes go in a list, so that Ray does not wait for them before the call.
        results = [
            actors.call(replica, "train", last_call, self._merged, results=2 + actors.size)
            for replica, last_call in enumerate(self._last_calls)
        ]
        self._last_calls, losses, *messages_to_owners = map(list, zip(*results, strict=True))
        self._merged = [
            actors.call_in_background(owner, "merge", number, *messages)
            for owner, messages in enumerate(messages_to_owners)
        ]
        if number in self._losses:
            self._losses[number] = losses

    def _queue_settling(self) -> None:
        actors = self._actors
        results = [
            actors.call(replica, "settle", last_call, self._merged, results=2)
            for replica, last_call in enumerate(self._last_calls)
        ]
        self._last_calls, actors.weight_shards = map(list, zip(*results, strict=True))
        self._merged = []

    def _despite_deaths(self, fetch: Callable[[], T]) -> T:
        """Fetch a result. If a replica has been lost, train again up to here, and fetch anew."""
        for _ in range(_MOST_ATTEMPTS):
            with suppress(ReplicaLostError):
                return fetch()
            self._actors.wait(self._last_calls + self._merged)
            stop = self._queued_steps
            self._go_back()
            self._queue_steps_before(stop)
        raise ResourceError(
            f"workers died {_MOST_ATTEMPTS} times in a row. Check that the nodes have the memory."
        )
