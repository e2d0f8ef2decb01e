"""GloVe: its weights and schedule on every device, and its steps on the CPU."""

import functools
import math
from typing import NamedTuple

import numpy as np

from firth._io.folders import Arrays
from firth._runtime.arrays import Floats, Longs
from firth._runtime.memory import Budget
from firth._runtime.threads import ThreadPool
from firth._simd.counter_rng import fill_uniform, key_for
from firth._simd.rows import Table
from firth.config.settings import Training
from firth.cooccurrence.cells import Cells
from firth.cooccurrence.layout import Layout
from firth.methods.glove.blocks import CELLS
from firth.methods.glove.grid import Grid, pack_band
from firth.methods.initial import InitialVectors
from firth.methods.trainer import Trainer, Vectors

WORD_SIDE, CONTEXT_SIDE = 0, 1
_CELLS_IN_STEP = 1 << 24
_NUMBERS_IN_STEP = 1 << 31  # Cells times dimensions. Ctrl-C waits for a step.
BYTES_FROM_DISK_AT_ONCE = 1 << 25
_ACCUMULATOR_FOR_A_COLUMN = 20.0  # Where a row's sum of squared gradients starts.
MOST_ERROR_REMOVED = 7.5  # By one step, times the learning rate. From 2 in all, errors grow.
_CONSTANT = 1.0  # What a bias is multiplied by.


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


def constants_for(settings: Training) -> tuple[float, float, float]:
    """The logarithm of x_max, alpha, and the clipping of steps."""
    clipping = _ACCUMULATOR_FOR_A_COLUMN * settings.dim / MOST_ERROR_REMOVED**2
    return math.log(settings.x_max), settings.alpha, clipping


class GridTrainer(Trainer):
    """GloVe on every device. An epoch takes the grid in strata, whose blocks share no word."""

    unit = "cells"

    def __init__(self, layout: Layout, settings: Training, initial: InitialVectors | None) -> None:
        self.layout, self.settings, self._initial = layout, settings, initial
        self.epochs, dim = settings.epochs or 1, settings.dim
        within, group = np.divmod(np.arange(layout.words), layout.groups)
        self.row_of_word = group * layout.group_size + within
        size = layout.groups * layout.group_size
        self.table = Table(2 * size, dim + 2)
        self.sides = self.table.part(0, size), self.table.part(size, 2 * size)
        self.table.accumulators[:] = _ACCUMULATOR_FOR_A_COLUMN * dim
        for side, learned in enumerate(learned_columns(dim).values):
            fill_uniform(
                self.sides[side].values, key_for(settings.seed, "weights", side), 0.5 / dim
            )
            self.sides[side].values[:, dim:] = _CONSTANT * (1 - learned[dim:])
        if initial:
            initial.put_into(self.sides[WORD_SIDE], self.row_of_word)

    def plan(self, cells: int, tokens: int) -> None:
        """Settle what depends on the number of cells."""
        self.work_per_epoch = cells
        in_step = min(_CELLS_IN_STEP, _NUMBERS_IN_STEP // self.settings.dim)
        self.steps_per_epoch = min(self.layout.groups, math.ceil(cells / in_step))
        largest_mean = 2 * self.layout.reach * tokens / cells
        self.untrained_loss = 1 + math.log1p(largest_mean) ** 2 / 2  # From above.

    def strata(self, epoch: int, step: int) -> Strata:
        settings, groups = self.settings, self.layout.groups
        places = np.array_split(np.arange(groups), self.steps_per_epoch)[step]
        # The high bits change seldom, and so do the contexts that a cluster's worker needs.
        strata = places ^ key_for(settings.seed, "order", epoch) % groups
        first_rate = settings.learning_rate * math.sqrt(_ACCUMULATOR_FOR_A_COLUMN * settings.dim)
        rates = first_rate * (1 - (epoch + places / groups) / self.epochs)
        return Strata(
            strata, rates.astype(np.float32), key_for(settings.seed, "visits", epoch, step)
        )

    def state(self) -> Arrays:
        return {"weights": self.table.memory}

    def vectors(self) -> Vectors:
        self.state()
        words, contexts = (side.values[:, :-2] for side in self.sides)
        if self._initial:
            return Vectors(self._initial.in_own_scale(words[self.row_of_word]))
        return Vectors((words + contexts)[self.row_of_word])

    def count(self, cells: Cells, tokens: int, pool: ThreadPool, budget: Budget) -> Grid:
        bands = cells.map(functools.partial(pack_band, layout=self.layout), pool, budget)
        spare = self.table.memory.nbytes + 4 * BYTES_FROM_DISK_AT_ONCE
        grid = Grid(bands, self.layout.groups, budget, spare)
        self.plan(int(grid.sizes[..., CELLS].sum()), tokens)
        return grid
