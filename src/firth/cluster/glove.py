"""GloVe on actors, with one machine's schedule and so its bytes.

The groups of words are joined in *classes*. An actor holds the cells of some classes, and their
word rows stay on its node while the context rows pass round.
"""

from typing import Any, NamedTuple

import numpy as np
import ray

from firth._io.folders import Arrays
from firth._runtime.arrays import Floats, Ids
from firth._runtime.memory import Budget
from firth._runtime.threads import ThreadPool
from firth._simd.rows import Table
from firth.cluster.actors import ActorPool
from firth.cluster.connection import Cluster
from firth.cluster.corpus import Part, SpreadCorpus
from firth.config.settings import Training
from firth.cooccurrence.cells import Cells
from firth.cooccurrence.counter import Counter, added
from firth.cooccurrence.kernels import SparseRows
from firth.cooccurrence.layout import Layout
from firth.methods.glove.blocks import CELLS
from firth.methods.glove.cpu import loss_sum_of, train_bands
from firth.methods.glove.grid import Grid, pack_band
from firth.methods.glove.weights import GridTrainer, Strata
from firth.methods.initial import InitialVectors
from firth.methods.trainer import Pending

_CLASSES_FOR_EVEN_SHARES = 4  # For each worker, if their number is not a power of two.


class Job(NamedTuple):
    layout: Layout
    settings: Training
    span: int  # The groups in a class.
    counts: list[list[Any]]  # For each shard and group, a reference to its rows.


def _count_part(ids: Ids, part: Part, layout: Layout, settings: Training) -> Any:
    """Yields each group's rows, which Ray stores as they come."""
    with ThreadPool(settings.threads) as pool:
        counter = Counter(np.concatenate([part.before, ids[part.skip :], part.after]), layout, pool)
        if pool.size == 1:
            yield from map(counter.rows, range(layout.groups))
        else:
            yield from Cells(layout, counter.rows, 0).map(_copied, pool, Budget(settings))


def _copied(rows: SparseRows) -> SparseRows:
    return SparseRows(rows.ends, rows.columns.copy(), rows.sums.copy())


class GloveWorker:
    def __init__(self, job: Job) -> None:
        self._job, self._span = job, job.span
        self._pool, self._budget = ThreadPool(job.settings.threads), Budget(job.settings)
        self._grids: dict[int, Grid] = {}
        self._tables = [Table(job.span * job.layout.group_size, job.settings.dim + 2) for _ in "wc"]

    def cells(self, word_class: int) -> int:
        return int(self._grid(word_class).sizes[..., CELLS].sum())

    def train(
        self, word_class: int, strata: Strata, words: Floats, contexts: Floats
    ) -> tuple[Any, ...]:
        own_words, own_contexts = self._tables
        own_words.memory[:], own_contexts.memory[:] = words, contexts
        bands = self._grid(word_class), word_class * self._span
        results = train_bands(
            *bands, strata, own_words, own_contexts, self._job.settings, self._pool
        )
        return own_words.memory, own_contexts.memory, results

    def _grid(self, word_class: int) -> Grid:
        if word_class not in self._grids:
            layout, counts = self._job.layout, self._job.counts

            def band(group: int) -> Any:
                parts = (_fetched(shard[group]) for shard in counts)
                return pack_band(added(parts, layout.words), layout)

            groups = range(word_class * self._span, (word_class + 1) * self._span)
            bands = self._pool.map(band, groups, self._pool.size)
            self._grids[word_class] = Grid(bands, self._span, self._budget, self._budget.total // 4)
        return self._grids[word_class]


def _fetched(reference: Any) -> SparseRows:
    return SparseRows._make(ray.get(reference))


def count_on(
    cluster: Cluster, corpus: SpreadCorpus, layout: Layout, settings: Training
) -> list[list[Any]]:
    # Ray takes a generator only for two results or more.
    count = cluster.task(_count_part if layout.groups > 1 else _count_one_group, layout.groups)
    counts = [count(part.ids, part._replace(ids=None), layout, settings) for part in corpus.parts]
    return counts if layout.groups > 1 else [[own] for own in counts]


def _count_one_group(*args: Any) -> SparseRows:
    (rows,) = _count_part(*args)
    return SparseRows._make(rows)


class ClusterGloveTrainer(GridTrainer):
    def __init__(
        self,
        counts: list[list[Any]],
        layout: Layout,
        tokens: int,
        settings: Training,
        initial: InitialVectors | None,
        actors: ActorPool,
    ) -> None:
        super().__init__(layout, settings, initial)
        shares = actors.size * (1 if actors.size.bit_count() == 1 else _CLASSES_FOR_EVEN_SHARES)
        self._actors, self._classes = actors, min(1 << shares.bit_length() - 1, layout.groups)
        self._span = layout.groups // self._classes
        edges = list(range(0, len(self.table) + 1, self._span * layout.group_size))
        actors.assign(
            GloveWorker, Job(layout, settings, self._span, counts), self.table.memory, edges
        )
        self.plan(
            sum(actors.get([actors.call(own, "cells", own) for own in range(self._classes)])),
            tokens,
        )

    def step(self, epoch: int, step: int) -> Pending:
        strata, actors, results = self.strata(epoch, step), self._actors, []
        shifts, rows = strata.numbers // self._span, actors.rows
        for shift in dict.fromkeys(shifts.tolist()):
            part = Strata(
                strata.numbers[shifts == shift], strata.rates[shifts == shift], strata.key
            )
            for words in range(self._classes):
                contexts = self._classes + (words ^ shift)
                arguments = words, part, rows[words], rows[contexts]
                rows[words], rows[contexts], result = actors.call(
                    words, "train", *arguments, results=3
                )
                results.append(result)
        return lambda: loss_sum_of(np.hstack([own.reshape(2, -1) for own in actors.get(results)]))

    def state(self) -> Arrays:
        self._actors.fetch()
        return super().state()

    def restore(self, saved: Arrays) -> None:
        super().restore(saved)
        self._actors.send()
