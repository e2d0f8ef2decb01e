"""GloVe: its weights and schedule on every device, and its steps on the CPU."""

import functools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from firth.budget import Budget
from firth.cooccurrence.cells import Cells
from firth.cooccurrence.grid import Grid, pack_band
from firth.cooccurrence.layout import Layout
from firth.folders import Arrays
from firth.kernels.cpu.blocks import CELLS, PACKETS
from firth.kernels.cpu.chance import coprime_strides, fill_uniform, key_for
from firth.kernels.cpu.counting import Longs
from firth.kernels.cpu.glove import CONTEXT_SIDE, SCRATCH, WORD_SIDE, Fit, train_strata
from firth.kernels.cpu.rows import Floats, Table, aligned_zeros
from firth.kernels.cpu.team import Team
from firth.settings import Training
from firth.training.start import Start
from firth.training.trainer import Pending, Tally, Trainer, Vectors

_CELLS_IN_STEP = 1 << 24
_NUMBERS_IN_STEP = 1 << 31  # Cells times dimensions. Ctrl-C waits for a step.
_BYTES_FROM_DISK_AT_ONCE = 1 << 25
_SQUARES_FOR_A_COLUMN = 20.0  # Where a row's sum of squared gradients starts.
MOST_ERROR_REMOVED = 7.5  # By one step, times the learning rate. From 2 in all, errors grow.
_CONSTANT = 1.0  # What a bias is multiplied by.


class Turn(NamedTuple):
    """A step's strata. Stratum s has the block of each word group g with context group g ^ s."""

    strata: Longs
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
    clipping = _SQUARES_FOR_A_COLUMN * settings.dim / MOST_ERROR_REMOVED**2
    return math.log(settings.x_max), settings.alpha, clipping


class GridTrainer(Trainer):
    """GloVe on every device. An epoch takes the grid in strata, whose blocks share no word."""

    unit = "cells"

    def __init__(self, layout: Layout, settings: Training, start: Start | None) -> None:
        self.layout, self.settings, self._start = layout, settings, start
        self.epochs, dim = settings.epochs or 1, settings.dim
        within, group = np.divmod(np.arange(layout.words), layout.groups)
        self.row_of_word = group * layout.group_size + within
        size = layout.groups * layout.group_size
        self.table = Table(2 * size, dim + 2)
        self.sides = self.table.part(0, size), self.table.part(size, 2 * size)
        self.table.squares[:] = _SQUARES_FOR_A_COLUMN * dim
        for side, learned in enumerate(learned_columns(dim).values):
            fill_uniform(
                self.sides[side].values, key_for(settings.seed, "weights", side), 0.5 / dim
            )
            self.sides[side].values[:, dim:] = _CONSTANT * (1 - learned[dim:])
        if start:
            start.put_into(self.sides[WORD_SIDE], self.row_of_word)

    def plan(self, cells: int, tokens: int) -> None:
        """Settle what depends on the number of cells."""
        self.work_per_epoch = cells
        in_step = min(_CELLS_IN_STEP, _NUMBERS_IN_STEP // self.settings.dim)
        self.steps_per_epoch = min(self.layout.groups, math.ceil(cells / in_step))
        largest_mean = 2 * self.layout.reach * tokens / cells
        self.untrained_loss = 1 + math.log1p(largest_mean) ** 2 / 2  # From above.

    def turn(self, epoch: int, step: int) -> Turn:
        settings, groups = self.settings, self.layout.groups
        places = np.array_split(np.arange(groups), self.steps_per_epoch)[step]
        # The high bits change seldom, and so do the contexts that a cluster's worker needs.
        strata = places ^ key_for(settings.seed, "order", epoch) % groups
        first_rate = settings.learning_rate * math.sqrt(_SQUARES_FOR_A_COLUMN * settings.dim)
        rates = first_rate * (1 - (epoch + places / groups) / self.epochs)
        return Turn(strata, rates.astype(np.float32), key_for(settings.seed, "visits", epoch, step))

    def state(self) -> Arrays:
        return {"weights": self.table.memory}

    def vectors(self) -> Vectors:
        self.state()
        words, contexts = (side.values[:, :-2] for side in self.sides)
        if self._start:
            return Vectors(self._start.in_own_scale(words[self.row_of_word]))
        return Vectors((words + contexts)[self.row_of_word])

    def count(self, cells: Cells, tokens: int, team: Team, budget: Budget) -> Grid:
        bands = cells.map(functools.partial(pack_band, layout=self.layout), team, budget)
        spare = self.table.memory.nbytes + 4 * _BYTES_FROM_DISK_AT_ONCE
        grid = Grid(bands, self.layout.groups, budget, spare)
        self.plan(int(grid.sizes[..., CELLS].sum()), tokens)
        return grid


class GloveTrainer(GridTrainer):
    def __init__(
        self,
        cells: Cells,
        tokens: int,
        settings: Training,
        start: Start | None,
        team: Team,
        budget: Budget,
    ) -> None:
        super().__init__(cells.layout, settings, start)
        self._team, self.grid = team, self.count(cells, tokens, team, budget)

    def step(self, epoch: int, step: int) -> Pending:
        return self._team.start(self._train, self.turn(epoch, step))

    def _train(self, turn: Turn) -> Tally:
        results = train_bands(self.grid, 0, turn, *self.sides, self.settings, self._team)
        return tally_of(results)


def tally_of(results: NDArray[np.float64]) -> Tally:
    return Tally(*(math.fsum(part.ravel().tolist()) for part in results))


def train_bands(
    grid: Grid,
    first: int,
    turn: Turn,
    words: Table,
    contexts: Table,
    settings: Training,
    team: Team,
) -> NDArray[np.float64]:
    """Train a grid whose bands start at group `first`. Returns each block's loss, and its cells.

    The tables hold those groups alone, and the context groups that these strata pair them with.
    """
    count = len(grid.sizes)
    bands = np.arange(count) + np.zeros_like(turn.strata)[:, None]
    blocks = (first + bands) ^ turn.strata[:, None]
    packets, cells = grid.sizes[bands, blocks, PACKETS], grid.sizes[bands, blocks, CELLS]
    rows = bands * (len(words) // count), blocks % count * (len(words) // count)
    walks = turn.key % np.maximum(packets, 1), coprime_strides(turn.key, packets)
    shape = map(np.float32, constants_for(settings))
    fit = Fit(words.rows, contexts.rows, learned_columns(settings.dim).rows, *shape)
    scratch, losses = aligned_zeros((team.size, SCRATCH)), np.zeros(bands.shape)
    for part in _portions(grid, bands.shape):
        addresses = grid.addresses(bands[part], blocks[part])
        fields = [field[part] for field in (packets, cells, *rows, *walks)]
        visits, own = np.stack([addresses, *fields], axis=-1), np.zeros(addresses.shape)
        strata, tasks = visits.shape[:2]
        team.run(train_strata, strata, tasks, fit, visits, turn.rates[part[0]], scratch, own)
        losses[part] = own
    return np.stack([losses, cells])


def _portions(grid: Grid, shape: tuple[int, ...]) -> list[tuple[slice, slice]]:
    """All of a step's blocks at once, or from disk, a part of a stratum at a time."""
    if grid.is_in_memory:
        return [(slice(None), slice(None))]
    width = max(1, int(_BYTES_FROM_DISK_AT_ONCE / grid.lengths.mean()))
    starts = range(0, shape[1], width)
    return [(slice(at, at + 1), slice(x, x + width)) for at in range(shape[0]) for x in starts]
