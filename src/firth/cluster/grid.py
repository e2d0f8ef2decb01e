"""GloVe on actors, with one machine's schedule and so its bytes.

The groups of words are joined in *classes*. An actor holds the cells of some classes, and their
word rows stay on its node while the context rows pass round.
"""

from typing import Any, NamedTuple

import numpy as np
import ray

from firth._kernels.rows import Table
from firth._runtime.arrays import Floats, Ids
from firth._runtime.memory import Budget
from firth._runtime.options import ResourceOptions
from firth._runtime.threads import ThreadPool
from firth.cluster.actors import ActorPool
from firth.cluster.connection import Cluster
from firth.cluster.corpus import Part, SpreadCorpus
from firth.cooccurrence.cells import Cells
from firth.cooccurrence.counter import Counter, added
from firth.cooccurrence.kernels import SparseRows
from firth.cooccurrence.layout import Layout
from firth.methods.glove.blocks import CELLS
from firth.methods.glove.cpu import loss_sum_of, train_bands
from firth.methods.glove.grid import Grid, pack_band
from firth.methods.glove.spec import GloveConstants, GloveOptions
from firth.methods.glove.weights import GloveJob, GloveTrainer, Strata
from firth.methods.trainer import Pending

_CLASSES_FOR_EVEN_SHARES = 4  # For each worker, if their number is not a power of two.


class Assignment(NamedTuple):
    layout: Layout
    options: GloveOptions
    constants: GloveConstants
    resources: ResourceOptions
    span: int  # The groups in a class.
    counts: list[list[Any]]  # For each shard and group, a reference to its rows.


def _count_part(ids: Ids, part: Part, layout: Layout, resources: ResourceOptions) -> Any:
    """Yields each group's rows, which Ray stores as they come."""
    with ThreadPool(resources.threads) as pool:
        counter = Counter(np.concatenate([part.before, ids[part.skip :], part.after]), layout, pool)
        if pool.size == 1:
            yield from map(counter.rows, range(layout.groups))
        else:
            yield from Cells(layout, counter.rows, 0).map(_copied, pool, Budget(resources.memory))


def _copied(rows: SparseRows) -> SparseRows:
    return SparseRows(rows.ends, rows.columns.copy(), rows.sums.copy())


class GridWorker:
    def __init__(self, assignment: Assignment) -> None:
        self._assignment, self._span = assignment, assignment.span
        self._pool, self._budget = (
            ThreadPool(assignment.resources.threads),
            Budget(assignment.resources.memory),
        )
        self._grids: dict[int, Grid] = {}
        self._tables = [
            Table(assignment.span * assignment.layout.group_size, assignment.options.dim + 2)
            for _ in "wc"
        ]

    def cells(self, word_class: int) -> int:
        return int(self._grid(word_class).sizes[..., CELLS].sum())

    def train(
        self, word_class: int, strata: Strata, words: Floats, contexts: Floats
    ) -> tuple[Any, ...]:
        own_words, own_contexts = self._tables
        own_words.memory[:], own_contexts.memory[:] = words, contexts
        bands = self._grid(word_class), word_class * self._span
        results = train_bands(
            *bands,
            strata,
            own_words,
            own_contexts,
            self._assignment.options,
            self._assignment.constants,
            self._pool,
        )
        return own_words.memory, own_contexts.memory, results

    def _grid(self, word_class: int) -> Grid:
        if word_class not in self._grids:
            layout, counts = self._assignment.layout, self._assignment.counts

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
    cluster: Cluster, corpus: SpreadCorpus, layout: Layout, resources: ResourceOptions
) -> list[list[Any]]:
    # Ray takes a generator only for two results or more.
    count = cluster.task(_count_part if layout.groups > 1 else _count_one_group, layout.groups)
    counts = [count(part.ids, part._replace(ids=None), layout, resources) for part in corpus.parts]
    return counts if layout.groups > 1 else [[own] for own in counts]


def _count_one_group(*args: Any) -> SparseRows:
    (rows,) = _count_part(*args)
    return SparseRows._make(rows)


class GridTrainer(GloveTrainer):
    def __init__(
        self,
        job: GloveJob,
        layout: Layout,
        counts: list[list[Any]],
        resources: ResourceOptions,
        actors: ActorPool,
    ) -> None:
        super().__init__(job, layout)
        shares = actors.size * (1 if actors.size.bit_count() == 1 else _CLASSES_FOR_EVEN_SHARES)
        self._actors, self._classes = actors, min(1 << shares.bit_length() - 1, layout.groups)
        self._span = layout.groups // self._classes
        edges = list(range(0, len(self.table) + 1, self._span * layout.group_size))
        assignment = Assignment(layout, job.options, job.constants, resources, self._span, counts)
        actors.assign(GridWorker, assignment, self.table.memory, edges)
        cells = [actors.call(own, "cells", own) for own in range(self._classes)]
        self.plan(sum(actors.get(cells)))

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

    def download(self) -> None:
        self._actors.fetch()

    def upload(self) -> None:
        self._actors.send()
