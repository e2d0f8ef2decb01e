"""Skip-gram and CBOW with negative sampling, on the CPU."""

import functools
import math

import numpy as np

from firth.corpus.corpus import Corpus, Vocabulary
from firth.folders import Arrays
from firth.kernels.cpu import word2vec as kernel
from firth.kernels.cpu.rounds import GROUP, GROUPS, STRIP, Draws, Ints, Notes, Plan, Sampler
from firth.kernels.cpu.rows import LANES, Floats, Table, aligned_zeros
from firth.kernels.cpu.sums import sum_rows
from firth.kernels.cpu.team import Team
from firth.settings import Training
from firth.training.network import TUNINGS, Network, sampler_for
from firth.training.schedule import Schedule
from firth.training.start import Start
from firth.training.trainer import Pending, Tally, Trainer, Vectors

_FEWEST_TASKS = 16


class NetworkTrainer(Trainer):
    """What these methods share on every device."""

    unit = "tokens"

    def __init__(self, vocabulary: Vocabulary, settings: Training, start: Start | None) -> None:
        self.network = Network(vocabulary, settings, start)
        self.epochs, self.work_per_epoch = settings.epochs or 1, vocabulary.tokens
        self.untrained_loss = self.network.untrained_loss

    def state(self) -> Arrays:
        return self.network.state()

    def vectors(self) -> Vectors:
        self.state()
        return self.network.vectors()


class Word2VecTrainer(NetworkTrainer):
    def __init__(self, corpus: Corpus, settings: Training, start: Start | None, team: Team) -> None:
        super().__init__(corpus, settings, start)
        self._corpus, self._team = corpus, team
        self.schedule = Schedule(
            corpus.counts, corpus.size, corpus.reach(settings.window), settings
        )
        self.steps_per_epoch = self.schedule.steps
        self.sampler = sampler_for(corpus.counts, self.schedule, settings)
        self._rounds = Rounds(self.network.table, self.sampler, self.schedule, settings, team)

    def step(self, epoch: int, step: int) -> Pending:
        draws = self.schedule.draws(epoch, step, self._corpus.stretches)
        rates = self.network.rate * self.schedule.remaining(epoch, step, self.epochs)
        return self._team.start(self._train, draws, rates.astype(np.float32))

    def _train(self, draws: Draws, rates: Floats) -> Tally:
        if self.network.ngrams is None:
            return self._rounds.train(draws, rates)
        with self.network.ngrams.learning(functools.partial(sum_rows, self._team)):
            return self._rounds.train(draws, rates)


class Rounds:
    """The kernel, with the scratch that it needs."""

    def __init__(
        self, table: Table, sampler: Sampler, schedule: Schedule, settings: Training, team: Team
    ) -> None:
        self._team = team
        self._most_strips = math.ceil(schedule.ids_in_round / STRIP)
        self._tasks = min(max(_FEWEST_TASKS, 2 * team.size), self._most_strips)
        clipping = np.float32(TUNINGS[settings.method].clipping)
        weights = kernel.Weights(
            table.rows, settings.negatives / sampler.shared_negatives, clipping
        )
        is_cbow = settings.method == "cbow" or None
        self._arguments = is_cbow, weights, sampler, self._workspace(table, sampler)

    def train(self, draws: Draws, rates: Floats) -> Tally:
        tallies = np.zeros((len(rates), self._most_strips, 2), np.float32)
        phases = math.ceil(len(rates) / self._tasks) + 2 * len(rates)
        step = kernel.Step(draws, rates, tallies)
        self._team.run(kernel.train_rounds, phases, self._tasks, *self._arguments, step)
        return Tally(*tallies.sum(axis=(0, 1), dtype=np.float64).tolist())

    def _workspace(self, table: Table, sampler: Sampler) -> kernel.Workspace:
        members, wave = min(self._team.size, self._tasks), self._tasks
        window, shared = sampler.window, sampler.shared_negatives
        tokens = (self._most_strips + 1) * STRIP + 2 * window
        # One strip more than can be used, as the last strip prefetches for the next.
        slots = (self._most_strips + 1) * (2 * STRIP + GROUPS * shared + 2 * window)

        def ints(*shape: int) -> Ints:
            return aligned_zeros(shape, np.int32)

        return kernel.Workspace(
            plans=Plan(
                ints(wave, 2), aligned_zeros((wave, tokens)), *(ints(wave, slots) for _ in range(4))
            ),
            buffer=Table(slots, table.dim).rows,
            notes=Notes(*(ints(members, size) for size in (tokens, len(table), slots, slots))),
            hidden=Table(members * 2 * STRIP, table.dim).rows,
            weights=aligned_zeros((members, (shared + 2 * window) * STRIP)),
            products=aligned_zeros((members, 2 * window * GROUP * LANES)),
        )
