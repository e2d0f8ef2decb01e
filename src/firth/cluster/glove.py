"""GloVe on actors, with one machine's schedule and so its bytes.

The groups of words are joined in *classes*. An actor holds the cells of some classes, and their
word rows stay on its node while the context rows pass round. Every call is a function of its
arguments alone, so Ray can repeat it when a worker dies.
"""

import itertools
from typing import Any, NamedTuple

import numpy as np
import ray

from firth.budget import Budget
from firth.cluster.connection import Cluster
from firth.cluster.corpus import Part, SpreadCorpus
from firth.cooccurrence.cells import Cells
from firth.cooccurrence.counter import Counter, added
from firth.cooccurrence.grid import Grid, pack_band
from firth.cooccurrence.layout import Layout
from firth.folders import Arrays
from firth.kernels.cpu.blocks import CELLS
from firth.kernels.cpu.counting import Ids, SparseRows
from firth.kernels.cpu.rows import Floats, Table
from firth.kernels.cpu.team import Team
from firth.settings import Training
from firth.training.glove import GridTrainer, Turn, tally_of, train_bands
from firth.training.start import Start
from firth.training.trainer import Pending

_CLASSES_FOR_EVEN_SHARES = 4  # For each worker, if their number is not a power of two.


class Job(NamedTuple):
    layout: Layout
    settings: Training
    counts: list[list[Any]]  # For each shard and group, a reference to its rows.


def _count_part(ids: Ids, part: Part, layout: Layout, settings: Training) -> Any:
    """Yields each group's rows, which Ray stores as they come."""
    with Team(settings.threads) as team:
        counter = Counter(np.concatenate([part.before, ids[part.skip :], part.after]), layout, team)
        if team.size == 1:
            yield from map(counter.rows, range(layout.groups))
        else:
            yield from Cells(layout, counter.rows, 0).map(_copied, team, Budget(settings))


def _copied(rows: SparseRows) -> SparseRows:
    return SparseRows(rows.ends, rows.columns.copy(), rows.sums.copy())


class GloveWorker:
    def __init__(self, job: Job, groups_in_class: int) -> None:
        self._job, self._span = job, groups_in_class
        self._team, self._budget = Team(job.settings.threads), Budget(job.settings)
        self._grids: dict[int, Grid] = {}
        self._tables = [
            Table(groups_in_class * job.layout.group_size, job.settings.dim + 2) for _ in "wc"
        ]

    def cells(self, word_class: int) -> int:
        return int(self._grid(word_class).sizes[..., CELLS].sum())

    def train(
        self, word_class: int, turn: Turn, words: Floats, contexts: Floats
    ) -> tuple[Any, ...]:
        for table, rows in zip(self._tables, (words, contexts), strict=True):
            table.memory[:] = rows
        grid, first, (own_words, own_contexts) = (
            self._grid(word_class),
            word_class * self._span,
            self._tables,
        )
        results = train_bands(
            grid, first, turn, own_words, own_contexts, self._job.settings, self._team
        )
        return own_words.memory, own_contexts.memory, results

    def _grid(self, word_class: int) -> Grid:
        if word_class not in self._grids:
            layout, counts = self._job.layout, self._job.counts

            def band(group: int) -> Any:
                parts = (_fetched(shard[group]) for shard in counts)
                return pack_band(added(parts, layout.words), layout)

            groups = range(word_class * self._span, (word_class + 1) * self._span)
            bands = self._team.map(band, groups, self._team.size)
            self._grids[word_class] = Grid(bands, self._span, self._budget, self._budget.total // 4)
        return self._grids[word_class]


def _fetched(reference: Any) -> SparseRows:
    return SparseRows._make(ray.get(reference))


class ClusterGloveTrainer(GridTrainer):
    def __init__(
        self,
        corpus: SpreadCorpus,
        layout: Layout,
        settings: Training,
        start: Start | None,
        cluster: Cluster,
    ) -> None:
        super().__init__(layout, settings, start)
        self._cluster, workers = cluster, cluster.workers
        shares = workers if workers.bit_count() == 1 else _CLASSES_FOR_EVEN_SHARES * workers
        classes = min(1 << shares.bit_length() - 1, layout.groups)
        self._span = layout.groups // classes
        count = cluster.task(_count_part if layout.groups > 1 else _count_whole, layout.groups)
        counts = [
            count(part.ids, part._replace(ids=None), layout, settings) for part in corpus.parts
        ]
        job = Job(layout, settings, [own if layout.groups > 1 else [own] for own in counts])
        actors = cluster.actors(GloveWorker, job, self._span)
        self._owners = [actors[word_class % workers] for word_class in range(classes)]
        cells = cluster.get([owner.cells.remote(at) for at, owner in enumerate(self._owners)])
        self.plan(sum(cells), corpus.tokens)
        self._parts = np.split(self.table.memory, 2 * classes)
        self._send()

    def step(self, epoch: int, step: int) -> Pending:
        turn, rows, classes = self.turn(epoch, step), self._rows, len(self._owners)
        results = []
        for shift, places in itertools.groupby(
            range(len(turn.strata)), lambda at: turn.strata[at] // self._span
        ):
            own = list(places)
            part = Turn(turn.strata[own], turn.rates[own], turn.key)
            for words, owner in enumerate(self._owners):
                contexts = classes + (words ^ shift)
                call = owner.train.options(num_returns=3).remote
                rows[words], rows[contexts], result = call(words, part, rows[words], rows[contexts])
                results.append(result)
        return lambda: tally_of(
            np.hstack([own.reshape(2, -1) for own in self._cluster.get(results)])
        )

    def state(self) -> Arrays:
        for part, reference in zip(self._parts, self._rows, strict=True):
            part[:] = self._cluster.get(reference)
        self._send()  # After a loss of data, Ray then need go back no further than this.
        return super().state()

    def restore(self, saved: Arrays) -> None:
        super().restore(saved)
        self._send()

    def _send(self) -> None:
        self._rows: list[Any] = [ray.put(part) for part in self._parts]


def _count_whole(*args: Any) -> SparseRows:
    """Ray takes a generator only for two results or more."""
    (rows,) = _count_part(*args)
    return SparseRows._make(rows)
