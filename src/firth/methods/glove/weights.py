"""What GloVe's trainers share on any device: the weights, the counts, and the order of strata."""

import functools
import math
from typing import Any, NamedTuple

import numpy as np

from firth._io.folders import Arrays
from firth._kernels.counter_rng import fill_uniform, key_for
from firth._kernels.rows import Table
from firth._runtime.arrays import Floats, Longs
from firth.cooccurrence.counts import Counts
from firth.cooccurrence.layout import Layout
from firth.methods.glove.blocks import CELLS
from firth.methods.glove.grid import Grid, pack_band, read_bands
from firth.methods.glove.spec import GloveConstants, GloveOptions
from firth.methods.job import Job
from firth.methods.trainer import Precomputed, Trainer, Vectors

WORD_SIDE, CONTEXT_SIDE = 0, 1
EXTRA_COLUMNS = 2  # A word's row is (w, b, 1), and a context's row is (c, 1, b').
BYTES_FROM_DISK_AT_ONCE = 1 << 25

GloveJob = Job[GloveOptions, GloveConstants]


class Strata(NamedTuple):
    """The strata of one training step. Stratum s pairs word group g with context group g XOR s."""

    numbers: Longs
    rates: Floats  # For each of them.
    key: int  # It decides the order of the packets within each block.


def constant_column(side: int, dim: int) -> int:
    """Return the column in which a side's rows hold a 1, to meet the other side's bias."""
    return dim + 1 if side == WORD_SIDE else dim


def learned_columns(dim: int) -> Table:
    """Return a mask for each side, with 0 in its constant column and 1 in the others."""
    masks = Table(2, dim + EXTRA_COLUMNS)
    masks.values[:] = 1
    for side in (WORD_SIDE, CONTEXT_SIDE):
        masks.values[side, constant_column(side, dim)] = 0
    return masks


class GloveTrainer(Trainer):
    """What GloVe's trainers share. A subclass takes the steps.

    One table holds the words' rows and then the contexts' rows. On each side, the rows of one group
    are adjacent, so `row_of_word` is needed to find a word.
    """

    unit = "cells"
    grid: Any = None  # It stays None when the counts are on a cluster.

    def __init__(self, job: GloveJob, layout: Layout) -> None:
        options, constants, dim = job.options, job.constants, job.options.dim
        self.job = job
        self.layout = layout
        self.epochs = options.epochs
        number_in_group, group = np.divmod(np.arange(layout.words), layout.groups)
        self.row_of_word = group * layout.group_size + number_in_group

        rows_in_side = layout.groups * layout.group_size
        self.table = Table(2 * rows_in_side, dim + EXTRA_COLUMNS)
        self.table.accumulators[:] = constants.first_accumulator(options)
        self.sides = (
            self.table.part(0, rows_in_side),
            self.table.part(rows_in_side, 2 * rows_in_side),
        )
        for side in (WORD_SIDE, CONTEXT_SIDE):
            values = self.sides[side].values
            key = key_for(options.seed, "weights", side)
            fill_uniform(values, key, constants.initial_range / dim)
            values[:, dim:] = 0
            values[:, constant_column(side, dim)] = 1
        if job.initial:
            job.initial.put_into(self.sides[WORD_SIDE], self.row_of_word)

    def plan(self, cells: int) -> None:
        """Set the attributes that depend on the number of nonzero cells."""
        constants = self.job.constants
        self.work_per_epoch = cells
        cells_in_step = min(constants.step_cells, constants.step_numbers // self.job.options.dim)
        self.steps_per_epoch = min(self.layout.groups, math.ceil(cells / cells_in_step))
        # These two are upper bounds.
        mean_count = 2 * self.layout.reach * self.job.data.tokens / cells
        self.untrained_loss = 1 + math.log1p(mean_count) ** 2 / 2

    def build_grid(self) -> None:
        """Count the co-occurrences on this machine, or read them back from a checkpoint."""
        job, layout = self.job, self.layout
        if job.precomputed:
            bands = read_bands(job.precomputed, layout, job.pool)
        else:
            pack = functools.partial(pack_band, layout=layout)
            bands = job.cells().map(pack, job.pool, job.budget)
        spare_bytes = self.table.memory.nbytes + 4 * BYTES_FROM_DISK_AT_ONCE
        self.grid = Grid(bands, layout.groups, job.budget, spare_bytes)
        self.plan(int(self.grid.sizes[..., CELLS].sum()))

    def precomputed(self) -> Precomputed | None:
        if self.grid is None or isinstance(self.job.data, Counts):  # Counts need no second copy.
            return None
        arrays = {"sizes": self.grid.sizes}
        return Precomputed(arrays, self.grid.lengths.sum(), self.grid.all_blocks())

    def strata(self, epoch: int, step: int) -> Strata:
        """Return the strata of a step. Their rates fall linearly to zero over the run."""
        options, groups = self.job.options, self.layout.groups
        turns = np.array_split(np.arange(groups), self.steps_per_epoch)[step]
        # XOR gives each epoch another order, in which the high bits still change seldom. So do the
        # contexts that a cluster's worker needs.
        numbers = turns ^ (key_for(options.seed, "order", epoch) % groups)
        remaining = 1 - (epoch + turns / groups) / self.epochs
        rates = (self.job.constants.first_rate(options) * remaining).astype(np.float32)
        return Strata(numbers, rates, key_for(options.seed, "visits", epoch, step))

    def arrays(self) -> Arrays:
        return {"weights": self.table.memory}

    def result(self) -> Vectors:
        """Return w + c for each word, without the biases."""
        options, rows = self.job.options, self.row_of_word
        words, contexts = (side.values[:, : options.dim] for side in self.sides)
        if self.job.initial:
            return Vectors(self.job.initial.unscale(words[rows]))
        matrix = words if options.vectors == "input" else words + contexts
        return Vectors(matrix[rows], contexts=contexts[rows] if options.keep_contexts else None)
