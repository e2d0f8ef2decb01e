"""Skip-gram and CBOW on a cluster, by synchronous data parallelism.

Each worker holds a *replica*, which is a full copy of the weights, and an equal part of the corpus.
A step has two phases:

1. Every replica starts from the same weights, and trains on some of its part of the corpus.
2. The replicas are merged, by a form of parameter averaging that `merging.py` describes. This is
   parallel too: the rows are cut into one shard for each worker, and worker i merges everyone's
   changes to shard i. Only the rows that changed are sent to it.

The result depends on the number of workers, but not on their timing.
"""

import itertools
import math
from typing import Any, NamedTuple

import numpy as np
import ray

from firth._io.spool import Spool
from firth._kernels.rows import Table
from firth._runtime.arrays import Floats, Ids, Longs
from firth._runtime.memory import Budget
from firth._runtime.options import ResourceOptions
from firth._runtime.threads import ThreadPool
from firth.cluster.actors import ActorPool
from firth.cluster.connection import Reference
from firth.cluster.corpus import EncodedShard, ShardedCorpus
from firth.cluster.merging import add_changes, apply_changes
from firth.corpus.corpus import stretches_of
from firth.methods.trainer import LossSum, Pending
from firth.methods.word2vec.cpu import Rounds
from firth.methods.word2vec.schedule import Schedule
from firth.methods.word2vec.spec import Word2VecConstants, Word2VecOptions
from firth.methods.word2vec.weights import Word2VecJob, Word2VecTrainer

_SHARE_OF_MEMORY_FOR_IDS = 0.5  # Beyond this, a replica keeps its part of the corpus on disk.

# What one replica did to one shard of the weights: the numbers of the rows that changed, counted
# from the start of the shard, and their new contents.
Changes = tuple[Longs, Floats]


class ReplicaAssignment(NamedTuple):
    """All that a worker needs to be any of the replicas."""

    word_counts: Longs
    corpus_shards: list[EncodedShard]
    ids_per_replica: int
    options: Word2VecOptions
    constants: Word2VecConstants
    resources: ResourceOptions
    learning_rate: float
    dim: int
    shard_edges: list[int]  # The first row of each shard of the weights, then the number of rows.

    def schedule(self, replica: int) -> Schedule:
        """Return a replica's schedule. A merge follows each step, so it has steps of its own."""
        constants = self.constants
        replicas = len(self.shard_edges) - 1
        schedule = Schedule(
            self.word_counts,
            self.ids_per_replica,
            int(self.options.window),
            self.options,
            constants,
            (replica, replicas),
        )
        merges_in_epoch = max(
            constants.merges_for_a_replica * replicas,
            math.ceil(schedule.rounds / constants.merge_rounds),
        )
        schedule.steps = min(schedule.rounds, merges_in_epoch)
        return schedule


class Replica:
    """The part that runs in an actor. It learns which replica it is from its first call."""

    def __init__(self, assignment: ReplicaAssignment) -> None:
        self._assignment = assignment
        self._pool = ThreadPool(assignment.resources.threads)
        self._table = Table(assignment.shard_edges[-1], assignment.dim)
        self._shards = [
            self._table.part(start, stop)
            for start, stop in itertools.pairwise(assignment.shard_edges)
        ]
        self._ids: Spool | None = None

    def train(self, replica: int, epoch: int, step: int, *old_shards: Floats) -> tuple[Any, ...]:
        """Take a step from these weights. Return its loss, and then the `Changes` to each shard."""
        assignment = self._assignment
        if self._ids is None:
            self._schedule = assignment.schedule(replica)
            self._rounds = Rounds(
                self._table, self._schedule, assignment.options, assignment.constants, self._pool
            )
            self._ids = self._fetch_ids(replica)
        ids = self._ids

        def read_stretches(starts: Longs, length: int) -> Ids:
            return stretches_of(ids, starts, length)

        for shard, old in zip(self._shards, old_shards, strict=True):
            shard.memory[:] = old
        old_accumulators = [shard.accumulators.copy() for shard in self._shards]

        draws = self._schedule.draws(epoch, step, read_stretches)
        remaining = self._schedule.remaining(epoch, step, assignment.options.epochs)
        rates = (assignment.learning_rate * remaining).astype(np.float32)
        loss = self._rounds.train(draws, rates)
        return loss, *map(_find_changes, self._shards, old_shards, old_accumulators)

    def _fetch_ids(self, replica: int) -> Spool:
        """Copy a replica's part of the corpus out of the shards that overlap it."""
        assignment = self._assignment
        start = replica * assignment.ids_per_replica
        stop = start + assignment.ids_per_replica
        ids = Budget(assignment.resources.memory).spool(_SHARE_OF_MEMORY_FOR_IDS)
        for shard in assignment.corpus_shards:
            start_in_shard = max(start - shard.start, 0)
            stop_in_shard = min(stop - shard.start, shard.size)
            if start_in_shard < stop_in_shard:
                shard_ids = ray.get(shard.ids)[shard.skip :]
                ids.write(shard_ids[start_in_shard:stop_in_shard])
        return ids

    def merge(self, shard: int, old: Floats, *changes_of_replicas: Changes) -> Floats:
        """Return a shard of the weights with every replica's changes merged into it."""
        dim = self._table.dim
        merged = self._shards[shard]  # Free to be overwritten, since `train` refills every shard.
        merged.memory[:] = 0
        old_rows = Table(len(old), dim, old).rows
        squared_norms = np.zeros(len(old), np.float32)
        for row_numbers, contents in changes_of_replicas:
            changed_rows = Table(len(contents), dim, contents).rows
            add_changes(old_rows, row_numbers, changed_rows, merged.rows, squared_norms)
        replicas = len(changes_of_replicas)
        most_agreement = self._assignment.constants.most_agreement
        apply_changes(old_rows, merged.rows, squared_norms, replicas, most_agreement)
        return merged.memory


def _find_changes(shard: Table, old: Floats, old_accumulators: Floats) -> Changes:
    """Find the rows that were trained by their accumulator and first column, which is quick."""
    has_changed = (shard.accumulators != old_accumulators) | (shard.values[:, 0] != old[:, 0])
    row_numbers = np.flatnonzero(has_changed)
    return row_numbers, shard.memory.take(row_numbers, axis=0)


class ReplicaTrainer(Word2VecTrainer):
    """The part that runs on the driver. It starts the calls, and never fetches the changes.

    Attributes:
        changes: `changes[replica][shard]` refers to the `Changes` of the latest step.
    """

    def __init__(
        self, job: Word2VecJob, corpus: ShardedCorpus, resources: ResourceOptions, actors: ActorPool
    ) -> None:
        super().__init__(job)
        self.actors = actors
        self.changes: list[list[Reference]] = []
        replicas = actors.size
        shard_edges = [len(self.table) * shard // replicas for shard in range(replicas + 1)]
        assignment = ReplicaAssignment(
            word_counts=corpus.counts,
            corpus_shards=corpus.shards,
            ids_per_replica=math.ceil(corpus.size / replicas),
            options=job.options,
            constants=job.constants,
            resources=resources,
            learning_rate=self.rate,
            dim=self.table.dim,
            shard_edges=shard_edges,
        )
        self.steps_per_epoch = assignment.schedule(0).steps
        actors.assign(Replica, assignment, self.table.memory, shard_edges)

    def step(self, epoch: int, step: int) -> Pending:
        actors = self.actors
        shards = actors.weight_shards

        losses = []
        self.changes = []
        for replica in range(actors.size):
            loss, *changes = actors.call(
                replica, "train", replica, epoch, step, *shards, results=1 + len(shards)
            )
            losses.append(loss)
            self.changes.append(changes)

        for shard in range(len(shards)):
            changes_to_shard = [of_replica[shard] for of_replica in self.changes]
            shards[shard] = actors.call(shard, "merge", shard, shards[shard], *changes_to_shard)

        def wait_for_loss() -> LossSum:
            totals, predictions = zip(*actors.get(losses), strict=True)
            return LossSum(math.fsum(totals), math.fsum(predictions))

        return wait_for_loss

    def download(self) -> None:
        self.actors.fetch_weights()

    def upload(self) -> None:
        self.actors.send_weights()
