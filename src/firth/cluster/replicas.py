"""Skip-gram and CBOW on replicas.

In a step, each replica trains on its own share of the corpus, from the same weights. Then each
merges everyone's changes to its own share of the rows.
"""

import itertools
import math
from typing import Any, NamedTuple

import numpy as np
import ray

from firth._io.spool import Spool
from firth._kernels.rows import Table
from firth._runtime.arrays import Floats, Longs
from firth._runtime.memory import Budget
from firth._runtime.options import ResourceOptions
from firth._runtime.threads import ThreadPool
from firth.cluster.actors import ActorPool
from firth.cluster.corpus import Part, SpreadCorpus
from firth.cluster.merging import add_changes, apply_changes
from firth.corpus.corpus import stretches_of
from firth.methods.trainer import LossSum, Pending
from firth.methods.word2vec.cpu import Rounds
from firth.methods.word2vec.schedule import Schedule
from firth.methods.word2vec.spec import Word2VecConstants, Word2VecOptions
from firth.methods.word2vec.weights import Word2VecJob, Word2VecTrainer

_SHARE_OF_MEMORY = 0.5

Changes = tuple[Longs, Floats]  # Places within a share of the rows, and the new rows.


class Assignment(NamedTuple):
    counts: Longs
    parts: list[Part]
    size: int  # Ids for each replica.
    options: Word2VecOptions
    constants: Word2VecConstants
    resources: ResourceOptions
    rate: float
    dim: int
    edges: list[int]  # Of the shares of the rows.

    def schedule(self, replica: int) -> Schedule:
        replicas = len(self.edges) - 1
        schedule = Schedule(
            self.counts,
            self.size,
            int(self.options.window),
            self.options,
            self.constants,
            (replica, replicas),
        )
        wanted = max(
            self.constants.merges_for_a_replica * replicas,
            math.ceil(schedule.rounds / self.constants.merge_rounds),
        )
        schedule.steps = min(schedule.rounds, wanted)
        return schedule


class Replica:
    def __init__(self, assignment: Assignment) -> None:
        self._assignment, self._pool = assignment, ThreadPool(assignment.resources.threads)
        self._table = Table(assignment.edges[-1], assignment.dim)
        self._shares = [self._table.part(*edge) for edge in itertools.pairwise(assignment.edges)]
        self._ids: Spool | None = None

    def _load(self, replica: int) -> Spool:
        if self._ids is None:
            assignment, start = self._assignment, replica * self._assignment.size
            self._schedule = assignment.schedule(replica)
            self._rounds = Rounds(
                self._table, self._schedule, assignment.options, assignment.constants, self._pool
            )
            self._ids = Budget(assignment.resources.memory).spool(_SHARE_OF_MEMORY)
            for part in assignment.parts:
                first = max(start - part.start, 0)
                last = min(start + assignment.size - part.start, part.size)
                if first < last:
                    self._ids.write(ray.get(part.ids)[part.skip :][first:last])
        return self._ids

    def train(self, replica: int, epoch: int, step: int, *bases: Floats) -> tuple[Any, ...]:
        ids, assignment = self._load(replica), self._assignment
        for share, base in zip(self._shares, bases, strict=True):
            share.memory[:] = base
        accumulators = [share.accumulators.copy() for share in self._shares]
        draws = self._schedule.draws(epoch, step, lambda *where: stretches_of(ids, *where))
        rates = assignment.rate * self._schedule.remaining(epoch, step, assignment.options.epochs)
        tally = self._rounds.train(draws, rates.astype(np.float32))
        return tally, *(
            self._changes(*own) for own in zip(self._shares, accumulators, bases, strict=True)
        )

    def _changes(self, share: Table, accumulators: Floats, base: Floats) -> Changes:
        places = np.flatnonzero(
            (share.accumulators != accumulators) | (share.values[:, 0] != base[:, 0])
        )
        return places, share.memory.take(places, axis=0)

    def merge(self, replica: int, base: Floats, *changes: Changes) -> Floats:
        merged, dim = self._shares[replica], self._table.dim
        merged.memory[:] = 0
        before, energies = Table(len(base), dim, base).rows, np.zeros(len(base), np.float32)
        for places, rows in changes:
            add_changes(before, places, Table(len(rows), dim, rows).rows, merged.rows, energies)
        apply_changes(
            before, merged.rows, energies, len(changes), self._assignment.constants.most_agreement
        )
        return merged.memory


class ReplicaTrainer(Word2VecTrainer):
    def __init__(
        self, job: Word2VecJob, corpus: SpreadCorpus, resources: ResourceOptions, actors: ActorPool
    ) -> None:
        super().__init__(job)
        self.actors, table, size = actors, self.table, math.ceil(corpus.size / actors.size)
        edges = [len(table) * at // actors.size for at in range(actors.size + 1)]
        data = corpus.counts, corpus.parts, size
        assignment = Assignment(
            *data, job.options, job.constants, resources, self.rate, table.dim, edges
        )
        self.steps_per_epoch = assignment.schedule(0).steps
        actors.assign(Replica, assignment, table.memory, edges)

    def step(self, epoch: int, step: int) -> Pending:
        actors, replicas = self.actors, range(self.actors.size)
        trained = [
            actors.call(at, "train", at, epoch, step, *actors.rows, results=1 + actors.size)
            for at in replicas
        ]
        tallies, *self.changes = zip(*trained, strict=True)
        actors.rows = [
            actors.call(at, "merge", at, actors.rows[at], *self.changes[at]) for at in replicas
        ]
        return lambda: LossSum(*map(math.fsum, zip(*actors.get(list(tallies)), strict=True)))

    def download(self) -> None:
        self.actors.fetch()

    def upload(self) -> None:
        self.actors.send()
