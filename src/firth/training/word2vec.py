"""Skip-gram and CBOW with negative sampling, on the CPU."""

import math

import numpy as np

from firth.corpus.corpus import Corpus
from firth.kernels.cpu.chance import alias_table, fill_uniform, key_for
from firth.kernels.cpu.rounds import GROUP, GROUPS, STRIP, Notes, Plan, Sampler
from firth.kernels.cpu.rows import LANES, Floats, Table, aligned_zeros
from firth.kernels.cpu.team import Team
from firth.kernels.cpu.word2vec import Network, Step, Workspace, train_rounds
from firth.settings import Training
from firth.training.schedule import Schedule, E
from firth.training.trainer import Tally

_NEGATIVE_POWER = 0.75
_FEWEST_TASKS = E("TASKS",16)


class Word2VecTrainer:
    unit = "tokens"

    def __init__(self, corpus: Corpus, settings: Training, team: Team) -> None:
        self._settings, self._team = settings, team
        self._schedule = schedule = Schedule(corpus, settings)
        self.steps_per_epoch = schedule.steps
        self.work_per_epoch = corpus.tokens
        self.untrained_loss = (1 + settings.negatives) * math.log(2)

        words = len(corpus.words)
        self.table = Table(2 * words + 1, settings.dim)
        self.inputs, self.outputs = self.table.values[:words], self.table.values[words:-1]
        fill_uniform(self.inputs, key_for(settings.seed, "weights"), E("INIT",1.0) / settings.dim)
        self.SQ = E("SQ",30000.0)
        self.table.squares[:] = self.SQ
        self.table.squares[words:] = self.SQ * E("SQO",1.0)

        is_cbow = settings.method == "cbow"
        shared = E("K",8)
        self._network = Network(self.table.rows, settings.negatives / shared)
        self.sampler = Sampler(
            ids=corpus.ids,
            keep_below=(schedule.keep_chances * (2**32 - 1)).astype(np.uint32),
            aliases=alias_table(corpus.counts**_NEGATIVE_POWER),
            stretch=schedule.stretch,
            window=settings.window,
            shared_negatives=shared,
            centre_rows=words if is_cbow else 0,
            neighbour_rows=0 if is_cbow else words,
            negative_rows=words,
            blank_row=2 * words,
        )
        self._most_strips = math.ceil(schedule.stretch * schedule.stretches_in_round / STRIP)
        self._tasks = min(max(_FEWEST_TASKS, 2 * team.size), self._most_strips)
        self._space = self._workspace()

    def step(self, epoch: int, step: int) -> Tally:
        progress = self._schedule.progress(epoch, step)
        rates = self._settings.learning_rate * math.sqrt(self.SQ) * (1 - progress)
        tallies = np.zeros((len(rates), self._most_strips, 2), np.float32)
        work = Step(self._schedule.draws(epoch, step), rates.astype(np.float32), tallies)
        phases = math.ceil(len(rates) / self._tasks) + 2 * len(rates)
        self._team.run(
            train_rounds, phases, self._tasks, self._settings.method == "cbow" or None, self._network, self.sampler, self._space, work
        )
        return Tally(*tallies.sum(axis=(0, 1), dtype=np.float64).tolist())

    def vectors(self) -> Floats:
        return self.inputs

    def _workspace(self) -> Workspace:
        members, wave = min(self._team.size, self._tasks), self._tasks
        window, shared = self.sampler.window, self.sampler.shared_negatives
        tokens = (self._most_strips + 1) * STRIP + 2 * window
        # One strip more than can be used, as the last strip prefetches for the next.
        slots = (self._most_strips + 1) * (2 * STRIP + GROUPS * shared + 2 * window)

        def ints(*shape: int) -> np.ndarray:
            return aligned_zeros(shape, np.int32)

        return Workspace(
            plans=Plan(
                ints(wave, 2), aligned_zeros((wave, tokens)), *(ints(wave, slots) for _ in range(4))
            ),
            buffer=Table(slots, self._settings.dim).rows,
            notes=Notes(
                ints(members, tokens),
                ints(members, len(self.table.rows)),
                ints(members, slots),
                ints(members, slots),
            ),
            hidden=Table(members * 2 * STRIP, self._settings.dim).rows,
            weights=aligned_zeros((members, (shared + 2 * window) * STRIP)),
            products=aligned_zeros((members, 2 * window * GROUP * LANES)),
        )
