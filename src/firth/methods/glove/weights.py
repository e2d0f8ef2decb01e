"""GloVe: its weights and the order of its cells, on whatever device it trains."""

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
from firth.methods.glove.grid import Grid, pack_band, stored_bands
from firth.methods.glove.spec import GloveConstants, GloveOptions
from firth.methods.job import Job
from firth.methods.trainer import Precomputed, Trainer, Vectors

WORD_SIDE, CONTEXT_SIDE = 0, 1
BYTES_FROM_DISK_AT_ONCE = 1 << 25

GloveJob = Job[GloveOptions, GloveConstants]


class Strata(NamedTuple):
    """A step's strata. Stratum s has the block of each word group g with context group g ^ s."""

    numbers: Longs
    rates: Floats
    key: int


def learned_columns(dim: int) -> Table:
    """For each side, 1 in the columns that learn, and 0 in the constant's."""
    learned = Table(2, dim + 2)
    learned.values[:] = 1
    learned.values[WORD_SIDE, dim + 1] = learned.values[CONTEXT_SIDE, dim] = 0
    return learned


def kernel_parameters(options: GloveOptions, constants: GloveConstants) -> tuple[float, ...]:
    return math.log(options.x_max), options.alpha, constants.clipping(options)


class GloveTrainer(Trainer):
    """GloVe on every device. An epoch takes the grid in strata, whose blocks share no word."""

    unit = "cells"
    grid: Any = None  # Unless the counts are on a cluster.

    def __init__(self, job: GloveJob, layout: Layout) -> None:
        self.job, self.layout = job, layout
        options, constants = job.options, job.constants
        self.epochs, dim = options.epochs, options.dim
        within, group = np.divmod(np.arange(layout.words), layout.groups)
        self.row_of_word = group * layout.group_size + within
        size = layout.groups * layout.group_size
        self.table = Table(2 * size, dim + 2)
        self.sides = self.table.part(0, size), self.table.part(size, 2 * size)
        self.table.accumulators[:] = constants.first_accumulator(options)
        for side, learned in enumerate(learned_columns(dim).values):
            values = self.sides[side].values
            fill_uniform(
                values, key_for(options.seed, "weights", side), constants.initial_range / dim
            )
            values[:, dim:] = 1 - learned[dim:]
        if job.initial:
            job.initial.put_into(self.sides[WORD_SIDE], self.row_of_word)

    def plan(self, cells: int) -> None:
        """Settle what depends on the number of cells."""
        self.work_per_epoch, constants = cells, self.job.constants
        in_step = min(constants.step_cells, constants.step_numbers // self.job.options.dim)
        self.steps_per_epoch = min(self.layout.groups, math.ceil(cells / in_step))
        largest_mean = 2 * self.layout.reach * self.job.data.tokens / cells
        self.untrained_loss = 1 + math.log1p(largest_mean) ** 2 / 2  # From above.

    def count(self) -> None:
        job, layout = self.job, self.layout
        if job.precomputed:
            bands = stored_bands(job.precomputed, layout, job.pool)
        else:
            bands = job.cells().map(
                functools.partial(pack_band, layout=layout), job.pool, job.budget
            )
        spare = self.table.memory.nbytes + 4 * BYTES_FROM_DISK_AT_ONCE
        self.grid = Grid(bands, layout.groups, job.budget, spare)
        self.plan(int(self.grid.sizes[..., CELLS].sum()))

    def precomputed(self) -> Precomputed | None:
        if self.grid is None or isinstance(self.job.data, Counts):  # Those are on disk already.
            return None
        return Precomputed({"sizes": self.grid.sizes}, self.grid.lengths.sum(), self.grid.chunks())

    def strata(self, epoch: int, step: int) -> Strata:
        options, groups = self.job.options, self.layout.groups
        places = np.array_split(np.arange(groups), self.steps_per_epoch)[step]
        # The high bits change seldom, and so do the contexts that a cluster's worker needs.
        numbers = places ^ key_for(options.seed, "order", epoch) % groups
        remaining = 1 - (epoch + places / groups) / self.epochs
        rates = (self.job.constants.first_rate(options) * remaining).astype(np.float32)
        return Strata(numbers, rates, key_for(options.seed, "visits", epoch, step))

    def arrays(self) -> Arrays:
        return {"weights": self.table.memory}

    def result(self) -> Vectors:
        words, contexts = (side.values[:, :-2] for side in self.sides)
        if self.job.initial:
            return Vectors(self.job.initial.in_own_scale(words[self.row_of_word]))
        options, rows = self.job.options, self.row_of_word
        matrix = words if options.vectors == "input" else words + contexts
        return Vectors(matrix[rows], contexts=contexts[rows] if options.keep_contexts else None)
