"""Skip-gram and CBOW on replicas.

In a step, each replica trains on its own share of the corpus, from the same weights. Then each
merges everyone's changes to its own share of the rows.
"""

import itertools
import math
from typing import Any, NamedTuple

import numpy as np
import ray

from firth._io.folders import Arrays
from firth._io.spool import Spool
from firth._runtime.arrays import Floats, Longs
from firth._runtime.memory import Budget
from firth._runtime.threads import ThreadPool
from firth._simd.rows import Table
from firth.cluster.actors import ActorPool
from firth.cluster.corpus import Part, SpreadCorpus
from firth.cluster.merging import add_changes, apply_changes
from firth.config.settings import Training
from firth.corpus.corpus import stretches_of
from firth.methods.initial import InitialVectors
from firth.methods.trainer import LossSum, Pending
from firth.methods.word2vec.cpu import Rounds
from firth.methods.word2vec.schedule import Schedule
from firth.methods.word2vec.weights import NetworkTrainer, sampler_for

_MERGES_FOR_A_WORKER = 4  # In an epoch, at least.
_MOST_ROUNDS_BETWEEN_MERGES = 4096
_SHARE_OF_MEMORY = 0.5

Changes = tuple[Longs, Floats]  # Places within a share of the rows, and the new rows.


class Job(NamedTuple):
    counts: Longs
    parts: list[Part]
    size: int  # Ids for each replica.
    settings: Training
    rate: float
    dim: int
    edges: list[int]  # Of the shares of the rows.

    def schedule(self, replica: int) -> Schedule:
        replicas = len(self.edges) - 1
        schedule = Schedule(
            self.counts, self.size, int(self.settings.window), self.settings, (replica, replicas)
        )
        wanted = max(
            _MERGES_FOR_A_WORKER * replicas,
            math.ceil(schedule.rounds / _MOST_ROUNDS_BETWEEN_MERGES),
        )
        schedule.steps = min(schedule.rounds, wanted)
        return schedule


class Replica:
    def __init__(self, job: Job) -> None:
        self._job, self._pool = job, ThreadPool(job.settings.threads)
        self._table = Table(job.edges[-1], job.dim)
        self._shares = [self._table.part(*edge) for edge in itertools.pairwise(job.edges)]
        self._ids: Spool | None = None

    def _load(self, replica: int) -> Spool:
        if self._ids is None:
            job, start = self._job, replica * self._job.size
            self._schedule = job.schedule(replica)
            sampler = sampler_for(job.counts, self._schedule, job.settings)
            self._rounds = Rounds(self._table, sampler, self._schedule, job.settings, self._pool)
            self._ids = Budget(job.settings).spool(_SHARE_OF_MEMORY)
            for part in job.parts:
                first = max(start - part.start, 0)
                last = min(start + job.size - part.start, part.size)
                if first < last:
                    self._ids.write(ray.get(part.ids)[part.skip :][first:last])
        return self._ids

    def train(self, replica: int, epoch: int, step: int, *bases: Floats) -> tuple[Any, ...]:
        ids, job = self._load(replica), self._job
        for share, base in zip(self._shares, bases, strict=True):
            share.memory[:] = base
        accumulators = [share.accumulators.copy() for share in self._shares]
        draws = self._schedule.draws(epoch, step, lambda *where: stretches_of(ids, *where))
        rates = job.rate * self._schedule.remaining(epoch, step, job.settings.epochs or 1)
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
        apply_changes(before, merged.rows, energies, len(changes))
        return merged.memory


class ClusterWord2VecTrainer(NetworkTrainer):
    def __init__(
        self,
        corpus: SpreadCorpus,
        settings: Training,
        initial: InitialVectors | None,
        actors: ActorPool,
    ) -> None:
        super().__init__(corpus, settings, initial)
        self.actors, table, size = actors, self.network.table, math.ceil(corpus.size / actors.size)
        edges = [len(table) * at // actors.size for at in range(actors.size + 1)]
        job = Job(corpus.counts, corpus.parts, size, settings, self.network.rate, table.dim, edges)
        self.steps_per_epoch = job.schedule(0).steps
        actors.assign(Replica, job, table.memory, edges)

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

    def state(self) -> Arrays:
        self.actors.fetch()
        return super().state()

    def restore(self, saved: Arrays) -> None:
        super().restore(saved)
        self.actors.send()
