"""GloVe on the CPU."""

import functools
import math

import numpy as np

from firth.cooccurrence.counter import Counter
from firth.cooccurrence.grid import group_count, group_words, pack_band
from firth.corpus.corpus import Corpus
from firth.kernels.cpu.blocks import CELLS, PACKETS
from firth.kernels.cpu.chance import coprime_strides, fill_uniform, key_for, permutation
from firth.kernels.cpu.counting import Longs
from firth.kernels.cpu.glove import CONTEXT_SIDE, SCRATCH, WORD_SIDE, Fit, train_strata
from firth.kernels.cpu.rows import Floats, Table, aligned_zeros
from firth.kernels.cpu.team import Team
from firth.settings import Training
from firth.training.trainer import Tally
from firth.training.schedule import E

_CELLS_IN_STEP = 1 << 24


class GloveTrainer:
    """An epoch goes through the grid in *strata*: diagonals, whose blocks share no word."""

    unit = "cells"

    def __init__(self, corpus: Corpus, settings: Training, team: Team, bands=None) -> None:
        self._settings, self._team = settings, team
        words = len(corpus.words)
        self._groups = groups = group_count(words, corpus.tokens)
        pack = functools.partial(pack_band, groups=groups)
        counter = Counter(corpus, settings.window, team)
        self._bands = bands or list(counter.map(pack, group_words(words, groups)))
        self._sizes = np.stack([band.sizes for band in self._bands])
        self._addresses = np.stack([band.addresses for band in self._bands])
        self.work_per_epoch = int(self._sizes[..., CELLS].sum())
        self.steps_per_epoch = min(groups, math.ceil(self.work_per_epoch / _CELLS_IN_STEP))

        self._group_size = math.ceil(words / groups)
        within, group = np.divmod(np.arange(words), groups)
        self._row_of_word = group * self._group_size + within
        self._set_up_weights(words)
        self._scratch = aligned_zeros((team.size, SCRATCH))

    def _set_up_weights(self, words: int) -> None:
        dim = self._settings.dim
        self.table = Table(2 * self._groups * self._group_size, dim + 2)
        self.sides = self.table.values.reshape(2, -1, dim + 2)
        for side in (WORD_SIDE, CONTEXT_SIDE):
            start = np.empty((words, dim), np.float32)
            fill_uniform(start, key_for(self._settings.seed, "weights", side), E("INIT",0.5) / dim)
            self.sides[side, self._row_of_word, :dim] = start
        self.SQ = E("SQ",400.0) * dim
        self.table.squares[:] = self.SQ
        learned = Table(2, dim + 2)
        learned.values[:] = 1
        for side, constant in ((WORD_SIDE, dim + 1), (CONTEXT_SIDE, dim)):
            self.sides[side, :, constant] = E("B",1.0)
            learned.values[side, constant] = 0
        self._fit = Fit(
            self.table.rows,
            learned.rows,
            np.float32(math.log(self._settings.x_max)),
            np.float32(self._settings.alpha),
        )

    def step(self, epoch: int, step: int) -> Tally:
        order = permutation(key_for(self._settings.seed, "order", epoch), self._groups)
        turns = np.array_split(np.arange(self._groups), self.steps_per_epoch)[step]
        visits = self._visits(order[turns], key_for(self._settings.seed, "visits", epoch, step))
        progress = (epoch + turns / self._groups) / self._settings.epochs
        rates = self._settings.learning_rate * math.sqrt(self.SQ) * (1 - E("DECAY",0.0)*progress)
        losses = np.zeros(visits.shape[:2])
        arguments = self._fit, visits, rates.astype(np.float32), self._scratch, losses
        self._team.run(train_strata, len(turns), self._groups, *arguments)
        return Tally(float(losses.sum()), float(visits[..., 2].sum()))

    def _visits(self, strata: Longs, key: int) -> Longs:
        words = np.arange(self._groups) + np.zeros_like(strata)[:, None]
        contexts = (words + strata[:, None]) % self._groups
        sizes = self._sizes[words, contexts]
        fields = (
            self._addresses[words, contexts],
            sizes[..., PACKETS],
            sizes[..., CELLS],
            words * self._group_size,
            (self._groups + contexts) * self._group_size,
            key % np.maximum(sizes[..., PACKETS], 1),
            coprime_strides(key, sizes[..., PACKETS]),
        )
        return np.stack(fields, axis=-1)

    def vectors(self) -> Floats:
        return self.sides[:, self._row_of_word, :-2].sum(axis=0)
