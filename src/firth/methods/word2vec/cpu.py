"""Training rounds of word2vec on a pool of threads.

Rounds go in *waves*. A wave's first phase plans its rounds; then each round has a phase for its
strips and a phase for its shared rows.
"""

import functools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from firth._compiler.kernel import Kernel, inline
from firth._compiler.numbers import single
from firth._runtime.arrays import Floats, aligned_zeros
from firth._runtime.threads import TaskQueue, ThreadPool, claim, finish_and_claim, share_of
from firth._simd.adagrad import adagrad_step
from firth._simd.rows import LANES, Rows, Table
from firth._simd.sparse import sum_rows
from firth._simd.vectors import load, prefetch_row
from firth.methods.trainer import LossSum, Pending
from firth.methods.word2vec.gradients import Strip, cbow_strip, skipgram_strip
from firth.methods.word2vec.rounds import (
    GROUPS,
    Draws,
    Ints,
    Plan,
    PlanScratch,
    Sampler,
    plan_at,
    plan_round,
    scratch_at,
    slots_in_strip,
)
from firth.methods.word2vec.schedule import Schedule
from firth.methods.word2vec.spec import GROUP, STRIP, Word2VecConstants, Word2VecOptions
from firth.methods.word2vec.weights import Word2VecJob, Word2VecTrainer

_ROWS_AHEAD = 4
_FEWEST_TASKS = 16


class Weights(NamedTuple):
    rows: Rows
    negative_weight: float
    clipping: np.float32
    positions: Floats | None


class Workspace(NamedTuple):
    plans: Plan  # For each round of a wave.
    buffer: Rows
    scratch: PlanScratch  # This and the rest: for each thread of the pool.
    hidden: Rows
    weights: Floats
    products: Floats


class Step(NamedTuple):
    draws: Draws
    rates: Floats  # For each round.
    tallies: NDArray[np.float32]  # For each round and strip: the loss, and the predictions.


@Kernel
def train_rounds(
    queue: TaskQueue,
    thread: int,
    is_cbow: bool,
    weights: Weights,
    sampler: Sampler,
    space: Workspace,
    step: Step,
) -> None:
    wave_size = len(space.plans.sizes)
    phase, task = claim(queue, 0)
    while phase < queue.phases:
        wave, stage = divmod(phase, 1 + 2 * wave_size)
        first = wave * wave_size
        if stage == 0:
            start, stop = share_of(min(wave_size, len(step.rates) - first), task, queue.tasks)
            for at in range(start, stop):
                scratch = scratch_at(space.scratch, thread)
                plan_round(sampler, step.draws, first + at, scratch, plan_at(space.plans, at))
        else:
            at, strips_are_done = divmod(stage - 1, 2)
            plan = plan_at(space.plans, at)
            start, stop = share_of(plan.sizes[strips_are_done], task, queue.tasks)
            if strips_are_done:
                _apply_shared(weights, space.buffer, plan, start, stop, step.rates[first + at])
            else:
                for number in range(start, stop):
                    strip = _strip(weights, sampler, space, thread, step, plan, first + at, number)
                    loss, count = cbow_strip(strip) if is_cbow else skipgram_strip(strip)
                    step.tallies[first + at, number, 0] = loss
                    step.tallies[first + at, number, 1] = count
        phase, task = finish_and_claim(queue, phase)


@inline
def _strip(
    weights: Weights,
    sampler: Sampler,
    space: Workspace,
    thread: int,
    step: Step,
    plan: Plan,
    round_: int,
    number: int,
) -> Strip:
    reach = step.draws.reaches[round_]
    first_slot = number * slots_in_strip(sampler.shared_negatives, reach)
    return Strip(
        weights.rows,
        space.buffer,
        plan.rows[first_slot:],
        plan.places[first_slot:],
        plan.segments[sampler.window + number * STRIP - reach :],
        reach,
        sampler.shared_negatives,
        single(weights.negative_weight),
        step.rates[round_],
        weights.clipping,
        space.hidden[2 * thread * STRIP :],
        space.hidden[(2 * thread + 1) * STRIP :],
        space.weights[thread],
        space.products[thread],
        weights.positions,
        sampler.window - reach,
    )


@inline
def _apply_shared(
    weights: Weights, buffer: Rows, plan: Plan, start: int, stop: int, rate: float
) -> None:
    # AdaGrad sees the sum, which damps a frequent row whose stale gradients all point one way.
    rows = weights.rows
    for shared in range(start, stop):
        prefetch_row(rows, plan.shared_rows[min(shared + _ROWS_AHEAD, stop - 1)])
        first = plan.shared_ends[shared]
        gradient = load(buffer, first)
        for place in range(first + 1, plan.shared_ends[shared + 1]):
            gradient = gradient + load(buffer, place)
        adagrad_step(rows, plan.shared_rows[shared], gradient, rate, weights.clipping)


class CpuWord2VecTrainer(Word2VecTrainer):
    def __init__(self, job: Word2VecJob) -> None:
        super().__init__(job)
        self.schedule = self.plan()
        self._rounds = Rounds(self.table, self.schedule, job.options, job.constants, job.pool)

    def step(self, epoch: int, step: int) -> Pending:
        draws = self.schedule.draws(epoch, step, self.job.corpus.stretches)
        rates = self.rate * self.schedule.remaining(epoch, step, self.epochs)
        return self.job.pool.start(self._train, draws, rates.astype(np.float32))

    def _train(self, draws: Draws, rates: Floats) -> LossSum:
        if self.ngrams is None:
            return self._rounds.train(draws, rates)
        with self.ngrams.learning(functools.partial(sum_rows, self.job.pool)):
            return self._rounds.train(draws, rates)


class Rounds:
    """The kernel, with the scratch that it needs."""

    def __init__(
        self,
        table: Table,
        schedule: Schedule,
        options: Word2VecOptions,
        constants: Word2VecConstants,
        pool: ThreadPool,
    ) -> None:
        self._pool = pool
        self._most_strips = math.ceil(schedule.ids_in_round / STRIP)
        self._tasks = min(max(_FEWEST_TASKS, 2 * pool.size), self._most_strips)
        sampler, clipping = schedule.sampler, np.float32(constants.clipping)
        positions = constants.positions(sampler.window, LANES).astype(np.float32).ravel()
        negative_weight = options.negatives / sampler.shared_negatives
        weights = Weights(
            table.rows, negative_weight, clipping, positions if constants.signed_dims else None
        )
        self._arguments = (
            constants.predicts_centre,
            weights,
            sampler,
            self._workspace(table, sampler),
        )

    def train(self, draws: Draws, rates: Floats) -> LossSum:
        tallies = np.zeros((len(rates), self._most_strips, 2), np.float32)
        phases = math.ceil(len(rates) / self._tasks) + 2 * len(rates)
        step = Step(draws, rates, tallies)
        self._pool.run(train_rounds, phases, self._tasks, *self._arguments, step)
        return LossSum(*tallies.sum(axis=(0, 1), dtype=np.float64).tolist())

    def _workspace(self, table: Table, sampler: Sampler) -> Workspace:
        thread_count, wave = min(self._pool.size, self._tasks), self._tasks
        window, shared = sampler.window, sampler.shared_negatives
        tokens = (self._most_strips + 1) * STRIP + 2 * window
        # One strip more than can be used, as the last strip prefetches for the next.
        slots = (self._most_strips + 1) * (2 * STRIP + GROUPS * shared + 2 * window)

        def ints(*shape: int) -> Ints:
            return aligned_zeros(shape, np.int32)

        return Workspace(
            plans=Plan(
                ints(wave, 2), aligned_zeros((wave, tokens)), *(ints(wave, slots) for _ in range(4))
            ),
            buffer=Table(slots, table.dim).rows,
            scratch=PlanScratch(
                *(ints(thread_count, size) for size in (tokens, len(table), slots, slots))
            ),
            hidden=Table(thread_count * 2 * STRIP, table.dim).rows,
            weights=aligned_zeros((thread_count, (shared + 2 * window) * STRIP)),
            products=aligned_zeros((thread_count, 2 * window * GROUP * LANES)),
        )
