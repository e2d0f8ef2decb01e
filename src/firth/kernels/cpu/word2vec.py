"""Training rounds of word2vec on a team of threads.

Rounds go in *waves*. A wave's first phase plans its rounds; then each round has a phase for its
strips and a phase for its shared rows.
"""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from firth.kernels.cpu.jit import Kernel, inline, subroutine
from firth.kernels.cpu.maths import adagrad_step
from firth.kernels.cpu.rounds import (
    STRIP,
    Draws,
    Notes,
    Plan,
    Sampler,
    notes_at,
    plan_at,
    plan_round,
    slots_in_strip,
)
from firth.kernels.cpu.rows import Floats, Rows
from firth.kernels.cpu.simd import load, prefetch_row
from firth.kernels.cpu.strips import Strip, cbow_strip, skipgram_strip
from firth.kernels.cpu.team import Board, claim, finish_and_claim, share_of

_ROWS_AHEAD = 4


class Weights(NamedTuple):
    rows: Rows
    negative_weight: float
    clipping: np.float32


class Workspace(NamedTuple):
    plans: Plan  # For each round of a wave.
    buffer: Rows
    notes: Notes  # This and the rest: for each member of the team.
    hidden: Rows
    weights: Floats
    products: Floats


class Step(NamedTuple):
    draws: Draws
    rates: Floats  # For each round.
    tallies: NDArray[np.float32]  # For each round and strip: the loss, and the predictions.


@Kernel
def train_rounds(
    board: Board,
    member: int,
    cbow: Literal[True] | None,
    weights: Weights,
    sampler: Sampler,
    space: Workspace,
    step: Step,
) -> None:
    """`cbow` is None for skip-gram: Numba then compiles one method only."""
    wave_size = len(space.plans.sizes)
    phase, task = claim(board, 0)
    while phase < board.phases:
        wave, stage = divmod(phase, 1 + 2 * wave_size)
        first = wave * wave_size
        if stage == 0:
            start, stop = share_of(min(wave_size, len(step.rates) - first), task, board.tasks)
            for at in range(start, stop):
                notes = notes_at(space.notes, member)
                plan_round(sampler, step.draws, first + at, notes, plan_at(space.plans, at))
        else:
            at, strips_are_done = divmod(stage - 1, 2)
            plan = plan_at(space.plans, at)
            start, stop = share_of(plan.sizes[strips_are_done], task, board.tasks)
            if strips_are_done:
                _apply_shared(weights, space.buffer, plan, start, stop, step.rates[first + at])
            else:
                for number in range(start, stop):
                    strip = _strip(weights, sampler, space, member, step, plan, first + at, number)
                    loss, count = skipgram_strip(strip) if cbow is None else cbow_strip(strip)
                    step.tallies[first + at, number, 0] = loss
                    step.tallies[first + at, number, 1] = count
        phase, task = finish_and_claim(board, phase)


@inline
def _strip(
    weights: Weights,
    sampler: Sampler,
    space: Workspace,
    member: int,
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
        np.float32(weights.negative_weight),
        step.rates[round_],
        weights.clipping,
        space.hidden[2 * member * STRIP :],
        space.hidden[(2 * member + 1) * STRIP :],
        space.weights[member],
        space.products[member],
    )


@subroutine
def _apply_shared(
    weights: Weights, buffer: Rows, plan: Plan, start: int, stop: int, rate: float
) -> None:
    # AdaGrad sees the sum, which damps a frequent row whose stale pulls all point one way.
    rows = weights.rows
    for shared in range(start, stop):
        prefetch_row(rows, plan.shared_rows[min(shared + _ROWS_AHEAD, stop - 1)])
        first = plan.shared_ends[shared]
        pull = load(buffer, first)
        for place in range(first + 1, plan.shared_ends[shared + 1]):
            pull = pull + load(buffer, place)
        adagrad_step(rows, plan.shared_rows[shared], pull, rate, weights.clipping)
