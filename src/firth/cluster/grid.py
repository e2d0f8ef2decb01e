"""GloVe on a cluster, by stratified SGD. The result has the same bytes as on one machine.

One machine already divides the words into groups, and so the co-occurrence matrix into a grid of
blocks. Stratum s is the set of blocks that pair word group g with context group g XOR s. They share
no row or column, so they can train at the same time. See `firth.methods.glove`.

Here, consecutive groups are joined into *partitions*, and each partition belongs to one worker. The
worker holds the counts of the partition's words, and their vectors stay on its node. The context
vectors are partitioned in the same way, and travel to whichever worker needs them next. The number
of groups in a partition is a power of two, so a stratum pairs each word partition with exactly one
context partition.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import ray
from numpy.typing import NDArray

from firth._kernels.rows import Table
from firth._runtime.arrays import Floats, Ids
from firth._runtime.memory import Budget
from firth._runtime.options import ResourceOptions
from firth._runtime.threads import ThreadPool
from firth.cluster.actors import ActorPool
from firth.cluster.connection import Cluster, Reference
from firth.cluster.corpus import EncodedShard, ShardedCorpus
from firth.cooccurrence.cells import Cells
from firth.cooccurrence.counter import Counter, added
from firth.cooccurrence.kernels import SparseRows
from firth.cooccurrence.layout import Layout
from firth.methods.glove.blocks import CELLS
from firth.methods.glove.cpu import loss_sum_of, train_bands
from firth.methods.glove.grid import Band, Grid, pack_band
from firth.methods.glove.spec import GloveConstants, GloveOptions
from firth.methods.glove.weights import EXTRA_COLUMNS, GloveJob, GloveTrainer, Strata
from firth.methods.trainer import LossSum, Pending

# If the number of workers is no power of two, each gets several partitions, to even out the work.
_MOST_PARTITIONS_PER_WORKER = 4

# `counts[shard][group]` refers to the `SparseRows` of one word group, counted in one shard.
ShardedCounts = list[list[Reference]]


def count_on_cluster(
    cluster: Cluster, corpus: ShardedCorpus, layout: Layout, resources: ResourceOptions
) -> ShardedCounts:
    """Start a task for each shard of the corpus, which counts the co-occurrences in it."""
    counts = []
    for shard in corpus.shards:
        # Ray fetches only the references that are arguments themselves, so the ids go apart.
        arguments = (shard.ids, shard._replace(ids=None), layout, resources)
        if layout.groups > 1:
            counts.append(cluster.task(_count_shard, results=layout.groups)(*arguments))
        else:  # Ray takes a generator only for two results or more.
            counts.append([cluster.task(_count_shard_of_one_group)(*arguments)])
    return counts


def _count_shard(
    ids: Ids, shard: EncodedShard, layout: Layout, resources: ResourceOptions
) -> Iterator[SparseRows]:
    """Yield each word group's counts. Ray stores them as they come, so few are held at once."""
    with ThreadPool(resources.threads) as pool:
        with_margins = np.concatenate([shard.before, ids[shard.skip :], shard.after])
        counter = Counter(with_margins, layout, pool)
        if pool.size == 1:
            yield from map(counter.rows, range(layout.groups))
        else:
            cells = Cells(layout, counter.rows, most_in_group=0)  # Sizes are not known yet.
            yield from cells.map(_copy, pool, Budget(resources.memory))


def _count_shard_of_one_group(
    ids: Ids, shard: EncodedShard, layout: Layout, resources: ResourceOptions
) -> SparseRows:
    (rows,) = _count_shard(ids, shard, layout, resources)
    return rows


def _copy(rows: SparseRows) -> SparseRows:
    """Copy counts out of the buffers that their thread will use again for its next group."""
    return SparseRows(rows.ends, rows.columns.copy(), rows.sums.copy())


class GridAssignment(NamedTuple):
    """All that a worker needs to train any partition."""

    layout: Layout
    options: GloveOptions
    constants: GloveConstants
    resources: ResourceOptions
    groups_in_partition: int
    counts: ShardedCounts


class GridWorker:
    """The part that runs in an actor. It keeps the counts of the partitions that it has met."""

    def __init__(self, assignment: GridAssignment) -> None:
        self._assignment = assignment
        self._pool = ThreadPool(assignment.resources.threads)
        self._budget = Budget(assignment.resources.memory)
        self._grids: dict[int, Grid] = {}
        rows = assignment.groups_in_partition * assignment.layout.group_size
        columns = assignment.options.dim + EXTRA_COLUMNS
        self._words = Table(rows, columns)
        self._contexts = Table(rows, columns)

    def count_cells(self, partition: int) -> int:
        """Return the number of nonzero counts of a partition's words."""
        return int(self._grid(partition).sizes[..., CELLS].sum())

    def train(
        self, partition: int, strata: Strata, words: Floats, contexts: Floats
    ) -> tuple[Floats, Floats, NDArray[np.float64]]:
        """Train a word partition with the context partition that these strata pair it with.

        Return the new weights of both, and each block's loss and number of cells.
        """
        assignment = self._assignment
        # What comes from the object store is read-only, so the kernel works on copies.
        self._words.memory[:] = words
        self._contexts.memory[:] = contexts
        first_group = partition * assignment.groups_in_partition
        losses = train_bands(
            self._grid(partition),
            first_group,
            strata,
            self._words,
            self._contexts,
            assignment.options,
            assignment.constants,
            self._pool,
        )
        return self._words.memory, self._contexts.memory, losses

    def _grid(self, partition: int) -> Grid:
        """Return a partition's counts, which are gathered from all shards at the first call."""
        if partition not in self._grids:
            size = self._assignment.groups_in_partition
            groups = range(partition * size, (partition + 1) * size)
            bands = self._pool.map(self._gather_band, groups, self._pool.size)
            spare_bytes = self._budget.total // 4
            self._grids[partition] = Grid(bands, size, self._budget, spare_bytes)
        return self._grids[partition]

    def _gather_band(self, group: int) -> Band:
        """Add up a word group's counts over the shards, and pack them for the kernel."""
        layout = self._assignment.layout
        of_shards = (SparseRows(*ray.get(shard[group])) for shard in self._assignment.counts)
        return pack_band(added(of_shards, layout.words), layout)


class GridTrainer(GloveTrainer):
    """The part that runs on the driver. It tells the workers which partitions meet when.

    The shards of the weights are the word partitions, followed by the context partitions.
    """

    def __init__(
        self,
        job: GloveJob,
        layout: Layout,
        counts: ShardedCounts,
        resources: ResourceOptions,
        actors: ActorPool,
    ) -> None:
        super().__init__(job, layout)
        self._actors = actors
        self._partitions = min(_partitions_for(actors.size), layout.groups)
        self._groups_in_partition = layout.groups // self._partitions
        assignment = GridAssignment(
            layout, job.options, job.constants, resources, self._groups_in_partition, counts
        )
        rows_in_partition = self._groups_in_partition * layout.group_size
        shard_edges = list(range(0, len(self.table) + 1, rows_in_partition))
        actors.assign(GridWorker, assignment, self.table.memory, shard_edges)
        cells = [
            actors.call(partition, "count_cells", partition)
            for partition in range(self._partitions)
        ]
        self.plan(sum(actors.get(cells)))

    def step(self, epoch: int, step: int) -> Pending:
        strata = self.strata(epoch, step)
        # The high bits of a stratum's number say which partitions meet. Consecutive strata mostly
        # share them, so a worker trains many strata before the contexts must move on.
        pairings = strata.numbers // self._groups_in_partition
        losses = []
        for pairing in dict.fromkeys(pairings.tolist()):  # Each value once, in order.
            chosen = pairings == pairing
            same_pairing = Strata(strata.numbers[chosen], strata.rates[chosen], strata.key)
            for partition in range(self._partitions):
                losses.append(self._start_training(partition, partition ^ pairing, same_pairing))

        def wait_for_loss() -> LossSum:
            of_calls = self._actors.get(losses)
            return loss_sum_of(np.hstack([of_blocks.reshape(2, -1) for of_blocks in of_calls]))

        return wait_for_loss

    def _start_training(
        self, word_partition: int, context_partition: int, strata: Strata
    ) -> Reference:
        """Start a call that trains two partitions, and return a reference to its losses.

        Its results replace the two shards, so Ray runs later calls on them only after this one.
        """
        shards = self._actors.weight_shards
        context_shard = self._partitions + context_partition
        arguments = (word_partition, strata, shards[word_partition], shards[context_shard])
        words, contexts, losses = self._actors.call(word_partition, "train", *arguments, results=3)
        shards[word_partition] = words
        shards[context_shard] = contexts
        return losses

    def download(self) -> None:
        self._actors.fetch_weights()

    def upload(self) -> None:
        self._actors.send_weights()


def _partitions_for(workers: int) -> int:
    """Return a power of two that this many workers can share about evenly."""
    is_power_of_two = workers.bit_count() == 1
    if is_power_of_two:
        return workers
    most = workers * _MOST_PARTITIONS_PER_WORKER
    return 1 << (most.bit_length() - 1)
