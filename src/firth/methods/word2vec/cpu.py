"""Training rounds of word2vec on a pool of threads.

Rounds go in *waves*. A wave's first phase plans its rounds; then each round has a phase for its
strips and a phase for its shared rows.
"""

import functools
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from firth._compiler.kernel import Fixed, Kernel, inline, part
from firth._compiler.numbers import select
from firth._kernels import bfloat16
from firth._kernels.adagrad import adagrad_step
from firth._kernels.rows import LANES, Rows, Table
from firth._kernels.sparse import sum_rows
from firth._kernels.vectors import prefetch_row, zero_row
from firth._runtime.arrays import Floats, aligned_zeros
from firth._runtime.threads import (
    TaskQueue,
    ThreadPool,
    claim,
    falling_share_of,
    finish_and_claim,
    thread_number,
)
from firth.methods.trainer import LossSum, Pending
from firth.methods.word2vec.cbow import cbow_strip
from firth.methods.word2vec.rounds import (
    Draws,
    Ints,
    Plan,
    PlanScratch,
    Sampler,
    plan_round,
    slots_in_strip,
)
from firth.methods.word2vec.schedule import Schedule
from firth.methods.word2vec.skipgram import skipgram_strip
from firth.methods.word2vec.spec import GROUP, STRIP, Word2VecConstants, Word2VecOptions
from firth.methods.word2vec.strips import Scratch, Strip
from firth.methods.word2vec.weights import Word2VecJob, Word2VecTrainer

_ROWS_AHEAD, _PLACES_AHEAD = 12, 16
_FEW_THREADS, _TASKS_FOR_A_THREAD, _FEWEST_PLANS = 4, 4, 16
_PLACES_FOR_A_STEP = 5  # A row's step takes as long as adding this many gradients.


class Weights(NamedTuple):
    rows: Rows
    dims: int
    negative_weight: np.float32
    clipping: np.float32
    factors: Floats | None  # For each offset in the window, a lane for each signed dimension.


class Workspace(NamedTuple):
    plans: Plan  # For each round of a wave.
    buffer: Floats
    planners: PlanScratch  # These two: for each thread of the pool.
    scratch: Scratch


class Step(NamedTuple):
    draws: Draws
    rates: Floats  # For each round.
    tallies: NDArray[np.float32]  # For each round and strip: the loss, and the predictions.


@Kernel
def train_rounds(
    queue: TaskQueue,
    is_cbow: bool,
    weights: Weights,
    sampler: Sampler,
    space: Workspace,
    step: Step,
) -> None:
    factors = None if weights.factors is None else weights.factors[sampler.window * LANES :]
    wave_size = len(space.plans.sizes)
    thread = thread_number(queue)
    phase, task = claim(queue, 0)
    while phase < queue.phases:
        wave, stage = divmod(phase, 1 + 2 * wave_size)
        first = wave * wave_size
        if stage == 0:
            if task < min(wave_size, len(step.rates) - first):
                scratch, plan = part(space.planners, thread), part(space.plans, task)
                plan_round(sampler, step.draws, first + task, scratch, plan)
        else:
            at, strips_are_done = divmod(stage - 1, 2)
            plan, round_ = part(space.plans, at), first + at
            if strips_are_done:
                shares = falling_share_of(_work_before(plan, plan.sizes[1]), task, queue.tasks)
                start, stop = [_shared_row_at(plan, work) for work in shares]
                _apply_shared(weights, space.buffer, plan, start, stop, step.rates[round_])
            else:
                start, stop = falling_share_of(plan.sizes[0], task, queue.tasks)
                for number in range(start, stop):
                    strip = _strip(weights, sampler, space, thread, step, plan, round_, number)
                    tally = cbow_strip(strip, factors) if is_cbow else skipgram_strip(strip)
                    step.tallies[round_, number, 0], step.tallies[round_, number, 1] = tally
        phase, task = finish_and_claim(queue, phase)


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
        weights.negative_weight,
        step.rates[round_],
        weights.clipping,
        weights.dims,
        part(space.scratch, thread),
    )


def _work_before(plan: Plan, shared: int) -> Any:
    return plan.shared_ends[shared] + _PLACES_FOR_A_STEP * shared


@inline
def _shared_row_at(plan: Plan, work: int) -> int:
    """Rows differ a hundredfold in their work, and the heavy ones come first."""
    low, high = 0, plan.sizes[1]
    while low < high:
        middle = (low + high) // 2
        is_later = _work_before(plan, middle) < work
        low, high = select(is_later, middle + 1, low), select(is_later, high, middle)
    return low


@inline
def _apply_shared(
    weights: Weights, buffer: Floats, plan: Plan, start: int, stop: int, rate: float
) -> None:
    # AdaGrad sees the sum, which damps a frequent row whose stale gradients all point one way.
    rows = weights.rows
    for shared in range(start, stop):
        prefetch_row(rows, plan.shared_rows[min(shared + _ROWS_AHEAD, stop - 1)], True)
        gradient = zero_row(rows)
        for place in range(plan.shared_ends[shared], plan.shared_ends[shared + 1]):
            bfloat16.prefetch_vector(buffer[place + _PLACES_AHEAD], rows)
            gradient = gradient + bfloat16.load(buffer[place], rows)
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
        with self.ngrams.passing_changes_to_parts(functools.partial(sum_rows, self.job.pool)):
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
        # A few threads take several strips at once, as each strip prefetches for the next.
        self._tasks = self._most_strips
        if pool.size <= _FEW_THREADS:
            self._tasks = min(_TASKS_FOR_A_THREAD * pool.size, self._most_strips)
        self._wave = min(max(_FEWEST_PLANS, pool.size), self._tasks)
        sampler = schedule.sampler._replace(shared_negatives=Fixed(schedule.shared_negatives))
        factors = np.insert(constants.positions(sampler.window, LANES), sampler.window, 0, axis=0)
        weights = Weights(
            table.rows,
            table.dim,
            np.float32(options.negatives / sampler.shared_negatives),
            np.float32(constants.clipping),
            factors.astype(np.float32).ravel() if constants.signed_dims else None,
        )
        self._arguments = (
            constants.predicts_centre,
            weights,
            sampler,
            self._workspace(table, sampler),
        )

    def train(self, draws: Draws, rates: Floats) -> LossSum:
        tallies = np.zeros((len(rates), self._most_strips, 2), np.float32)
        phases = math.ceil(len(rates) / self._wave) + 2 * len(rates)
        step = Step(draws, rates, tallies)
        self._pool.run(train_rounds, phases, self._tasks, *self._arguments, step)
        return LossSum(*tallies.sum(axis=(0, 1), dtype=np.float64).tolist())

    def _workspace(self, table: Table, sampler: Sampler) -> Workspace:
        threads, wave = min(self._pool.size, self._tasks), self._wave
        window, shared = sampler.window, sampler.shared_negatives
        tokens = (self._most_strips + 1) * STRIP + 2 * window
        # More strips than can be used, as the last prefetches beyond its end.
        slots = (self._most_strips + 2) * slots_in_strip(shared, window)

        def ints(*shape: int) -> Ints:
            return aligned_zeros(shape, np.int32)

        def floats(size: int) -> Floats:
            return aligned_zeros((threads, size))

        def rows(count: int) -> Rows:
            return Table(threads * count, table.dim).rows.reshape(threads, count)

        positions = STRIP + 2 * window
        return Workspace(
            plans=Plan(
                ints(wave, 2), aligned_zeros((wave, tokens)), *(ints(wave, slots) for _ in range(4))
            ),
            buffer=aligned_zeros((slots, bfloat16.floats_for(table.dim))),
            planners=PlanScratch(
                *(ints(threads, own) for own in (tokens, len(table), slots, slots))
            ),
            scratch=Scratch(
                hidden=rows(STRIP),
                columns=floats(table.memory.shape[1] * GROUP),
                negatives=rows(shared),
                negative_gradients=rows(shared),
                slopes=floats(shared * GROUP),
                sums=rows(positions + 1),
                gradient_sums=rows(STRIP + 1),
                windows=ints(threads, positions + LANES, 2),
                lanes=floats(2 * window * STRIP),
                products=floats(2 * window * GROUP * LANES),
            ),
        )
