"""Training the rounds of skip-gram or CBOW on a pool of threads.

One call of the kernel trains all the rounds of a training step. Its work is divided into phases,
and each phase into tasks that the threads claim. A phase starts when the one before it has ended:

    plan rounds 0 to n - 1, one round for each task
    round 0: compute the strips' gradients     round 0: update the shared rows
    round 1: compute the strips' gradients     round 1: update the shared rows
    ...
    plan rounds n to 2 n - 1, and so on

Within a phase, no task writes what another reads. So there are no locks, and the result does not
depend on the number of threads. `rounds` explains plans and shared rows.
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
from firth._kernels.columns import Columns, by_blocks, zero_columns
from firth._kernels.rows import LANES, Rows, Table
from firth._kernels.sparse import sum_rows
from firth._kernels.vectors import Vector, prefetch_row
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
from firth.methods.word2vec.cbow import train_cbow_strip
from firth.methods.word2vec.rounds import (
    SHARED_COUNT,
    STRIP_COUNT,
    Draws,
    Ints,
    Plan,
    PlanScratch,
    Sampler,
    plan_round,
    slots_in_strip,
)
from firth.methods.word2vec.schedule import Schedule
from firth.methods.word2vec.skipgram import train_skipgram_strip
from firth.methods.word2vec.spec import GROUP, STRIP, Word2VecConstants, Word2VecOptions
from firth.methods.word2vec.strips import Scratch, Strip
from firth.methods.word2vec.weights import Word2VecJob, Word2VecTrainer

_PREFETCH_ROWS_AHEAD = 12
_PREFETCH_ENTRIES_AHEAD = 16
_FEW_THREADS = 4
_TASKS_PER_THREAD = 4
_FEWEST_PLANS_AT_ONCE = 16
_COST_OF_UPDATE = 5  # Updating a row takes as long as adding this many gradients.


class Parameters(NamedTuple):
    """The weights, and the constants of their loss and their updates."""

    weights: Rows
    dim: int
    negative_weight: np.float32
    clipping: np.float32
    position_weights: Floats | None  # The hybrid's: 16 factors for each offset in the window.


class Workspace(NamedTuple):
    """The memory that the kernel works in. It holds nothing from one step to the next."""

    plans: Plan  # For each of the rounds that are planned at once.
    buffer: Floats  # The gradients of one round's shared rows.
    plan_scratch: PlanScratch  # For each thread.
    strip_scratch: Scratch  # For each thread.


class Step(NamedTuple):
    """The rounds of one training step."""

    draws: Draws
    rates: Floats  # For each round.
    losses: NDArray[np.float32]  # For each round and strip: its loss, and how many predictions.


@Kernel
def train_rounds(
    queue: TaskQueue,
    is_cbow: bool,
    parameters: Parameters,
    sampler: Sampler,
    workspace: Workspace,
    step: Step,
) -> None:
    """Claim and do tasks until the step is over. Every thread of the pool runs this."""
    plans_at_once = len(workspace.plans.sizes)
    position_weights = _from_offset_zero(parameters.position_weights, sampler.window)
    thread = thread_number(queue)
    phase, task = claim(queue, 0)
    while phase < queue.phases:
        # A cycle has one phase of planning, and then two phases for each round that was planned.
        cycle, phase_in_cycle = divmod(phase, 1 + 2 * plans_at_once)
        first_round = cycle * plans_at_once
        if phase_in_cycle == 0:
            if task < min(plans_at_once, len(step.rates) - first_round):
                scratch = part(workspace.plan_scratch, thread)
                plan = part(workspace.plans, task)
                plan_round(sampler, step.draws, first_round + task, scratch, plan)
        else:
            plan_number, strips_are_done = divmod(phase_in_cycle - 1, 2)
            plan = part(workspace.plans, plan_number)
            round_number = first_round + plan_number
            if strips_are_done:
                start, stop = _shared_rows_of_task(plan, task, queue.tasks)
                rate = step.rates[round_number]
                _update_shared_rows(parameters, workspace.buffer, plan, start, stop, rate)
            else:
                start, stop = falling_share_of(plan.sizes[STRIP_COUNT], task, queue.tasks)
                for number in range(start, stop):
                    strip = _make_strip(
                        parameters, sampler, workspace, thread, step, plan, round_number, number
                    )
                    if is_cbow:
                        loss, predictions = train_cbow_strip(strip, position_weights)
                    else:
                        loss, predictions = train_skipgram_strip(strip)
                    step.losses[round_number, number, 0] = loss
                    step.losses[round_number, number, 1] = predictions
        phase, task = finish_and_claim(queue, phase)


def _from_offset_zero(position_weights: Floats | None, window: int) -> Floats | None:
    """Return a view of the position weights in which those of negative offsets lie before it."""
    if position_weights is None:
        return None
    return position_weights[window * LANES :]


def _make_strip(
    parameters: Parameters,
    sampler: Sampler,
    workspace: Workspace,
    thread: int,
    step: Step,
    plan: Plan,
    round_number: int,
    strip_number: int,
) -> Strip:
    reach = step.draws.reaches[round_number]
    first_slot = strip_number * slots_in_strip(sampler.shared_negatives, reach)
    return Strip(
        weights=parameters.weights,
        buffer=workspace.buffer,
        slot_rows=plan.slot_rows[first_slot:],
        slot_entries=plan.slot_entries[first_slot:],
        segments=plan.segments[sampler.window + strip_number * STRIP - reach :],
        reach=reach,
        negatives=sampler.shared_negatives,
        negative_weight=parameters.negative_weight,
        rate=step.rates[round_number],
        clipping=parameters.clipping,
        dim=parameters.dim,
        scratch=part(workspace.strip_scratch, thread),
    )


def _shared_rows_of_task(plan: Plan, task: int, tasks: int) -> tuple[int, int]:
    """Return the start and the stop of the shared rows that a task updates.

    They are divided by their cost, as one row may have a hundred times the gradients of another.
    """
    total_cost = _cost_before(plan, plan.sizes[SHARED_COUNT])
    start_cost, stop_cost = falling_share_of(total_cost, task, tasks)
    return _shared_row_at_cost(plan, start_cost), _shared_row_at_cost(plan, stop_cost)


def _cost_before(plan: Plan, shared: int) -> Any:
    """Return the cost of updating all the shared rows that come before this one."""
    return plan.shared_ends[shared] + _COST_OF_UPDATE * shared


@inline
def _shared_row_at_cost(plan: Plan, cost: int) -> int:
    """Find the first shared row that has at least this cost before it, by binary search."""
    low, high = 0, plan.sizes[SHARED_COUNT]
    while low < high:
        middle = (low + high) // 2
        is_later = _cost_before(plan, middle) < cost
        low = select(is_later, middle + 1, low)
        high = select(is_later, high, middle)
    return low


@inline
def _update_shared_rows(
    parameters: Parameters, buffer: Floats, plan: Plan, start: int, stop: int, rate: float
) -> None:
    """Sum each row's gradients from the buffer, and take one AdaGrad step with the sum."""
    # A frequent word's gradients all come from the same weights, so they tend to agree. As AdaGrad
    # sees their sum, its accumulator then grows quickly, which keeps the row from overshooting.
    weights = parameters.weights
    for shared in range(start, stop):
        upcoming = min(shared + _PREFETCH_ROWS_AHEAD, stop - 1)
        prefetch_row(weights, plan.shared_rows[upcoming], True)
        gradient = by_blocks(weights, functools.partial(_sum_entries, buffer, plan, shared))
        adagrad_step(weights, plan.shared_rows[shared], gradient, rate, parameters.clipping)


@inline
def _sum_entries(buffer: Floats, plan: Plan, shared: int, columns: Columns) -> Vector:
    gradient = zero_columns(columns)
    for entry in range(plan.shared_ends[shared], plan.shared_ends[shared + 1]):
        bfloat16.prefetch_columns(buffer[entry + _PREFETCH_ENTRIES_AHEAD], columns)
        gradient = gradient + bfloat16.load(buffer[entry], columns)
    return gradient


class CpuWord2VecTrainer(Word2VecTrainer):
    """Trains skip-gram or CBOW on this machine's CPU."""

    def __init__(self, job: Word2VecJob) -> None:
        super().__init__(job)
        self.schedule = self.make_schedule()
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
    """Runs `train_rounds` on a table of weights, and owns the memory that it works in."""

    def __init__(
        self,
        table: Table,
        schedule: Schedule,
        options: Word2VecOptions,
        constants: Word2VecConstants,
        pool: ThreadPool,
    ) -> None:
        self._pool = pool
        self._is_cbow = constants.predicts_centre
        self._most_strips = math.ceil(schedule.ids_in_round / STRIP)
        # With few threads, a task has several strips, since each strip prefetches for the next.
        self._tasks = self._most_strips
        if pool.size <= _FEW_THREADS:
            self._tasks = min(_TASKS_PER_THREAD * pool.size, self._most_strips)
        self._plans_at_once = min(max(_FEWEST_PLANS_AT_ONCE, pool.size), self._tasks)
        self._sampler = schedule.sampler._replace(shared_negatives=Fixed(schedule.shared_negatives))
        self._parameters = Parameters(
            weights=table.rows,
            dim=table.dim,
            negative_weight=np.float32(options.negatives / schedule.shared_negatives),
            clipping=np.float32(constants.clipping),
            position_weights=_flat_position_weights(constants, schedule.reach),
        )
        self._workspace = self._make_workspace(table)

    def train(self, draws: Draws, rates: Floats) -> LossSum:
        """Train the rounds of one step, each at its own rate."""
        rounds = len(rates)
        step = Step(draws, rates, np.zeros((rounds, self._most_strips, 2), np.float32))
        phases = math.ceil(rounds / self._plans_at_once) + 2 * rounds
        arguments = self._is_cbow, self._parameters, self._sampler, self._workspace, step
        self._pool.run(train_rounds, phases, self._tasks, *arguments)
        return LossSum(*step.losses.sum(axis=(0, 1), dtype=np.float64).tolist())

    def _make_workspace(self, table: Table) -> Workspace:
        threads = min(self._pool.size, self._tasks)
        plans = self._plans_at_once
        window, negatives = self._sampler.window, self._sampler.shared_negatives
        tokens = (self._most_strips + 1) * STRIP + 2 * window
        # There is room for two strips more, as the last strip prefetches beyond its end.
        slots = (self._most_strips + 2) * slots_in_strip(negatives, window)
        positions = STRIP + 2 * window

        def ints(*shape: int) -> Ints:
            return aligned_zeros(shape, np.int32)

        def floats_per_thread(size: int) -> Floats:
            return aligned_zeros((threads, size))

        def rows_per_thread(count: int) -> Rows:
            return Table(threads * count, table.dim).rows.reshape(threads, count)

        return Workspace(
            plans=Plan(
                sizes=ints(plans, 2),
                segments=aligned_zeros((plans, tokens)),
                slot_rows=ints(plans, slots),
                slot_entries=ints(plans, slots),
                shared_rows=ints(plans, slots),
                shared_ends=ints(plans, slots),
            ),
            buffer=aligned_zeros((slots, bfloat16.floats_for(table.dim))),
            plan_scratch=PlanScratch(
                words=ints(threads, tokens),
                last_slot_of_row=ints(threads, len(table)),
                last_slots=ints(threads, slots),
                uses=ints(threads, slots),
            ),
            strip_scratch=Scratch(
                hidden=rows_per_thread(STRIP),
                hidden_transposed=floats_per_thread(table.memory.shape[1] * GROUP),
                hidden_gradients=rows_per_thread(GROUP),
                negatives=rows_per_thread(negatives),
                negative_gradients=rows_per_thread(negatives),
                negative_errors=floats_per_thread(negatives * STRIP),
                input_sums=rows_per_thread(positions + 1),
                gradient_sums=rows_per_thread(STRIP + 1),
                windows=ints(threads, positions + LANES, 2),
                token_values=floats_per_thread(2 * window * STRIP),
                partial_dots=floats_per_thread(2 * window * GROUP * LANES),
            ),
        )


def _flat_position_weights(constants: Word2VecConstants, window: int) -> Floats | None:
    """Return 16 factors for each offset from -window to window. Those of the centre are 0."""
    if not constants.signed_dims:
        return None
    factors = np.insert(constants.position_weights(window, LANES), window, 0, axis=0)
    return factors.astype(np.float32).ravel()
