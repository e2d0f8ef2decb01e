"""GloVe's weighted least squares, a packet at a time.

The biases ride in the rows: a word is (vector, bias, constant) and a context is (vector,
constant, bias), so one dot product gives the whole prediction, and one step trains it all.

A step of size s along a gradient g removes s |g|^2 / sum(f e^2) of the errors e that it came from.
That share is bounded (as by Polyak's step), so errors cannot swing wider as the vectors grow.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from firth.kernels.cpu.blocks import block_parts, unpack
from firth.kernels.cpu.jit import Kernel, inline, subroutine
from firth.kernels.cpu.llvm import item, prefetch, set_item
from firth.kernels.cpu.maths import bounded_step, exp
from firth.kernels.cpu.rows import LANES, Floats, Rows
from firth.kernels.cpu.simd import (
    Vector,
    fma,
    if_less,
    load,
    load_lanes,
    load_squares,
    partial_dot,
    prefetch_row,
    row_totals,
    sqrt,
    store,
    store_lanes,
    store_squares,
    total,
    zero_row,
)
from firth.kernels.cpu.team import Board, claim, finish_and_claim

WORD_SIDE, CONTEXT_SIDE = 0, 1
SCRATCH = (LANES + 3) * LANES
_PULLS, _STEPS, _SQUARES = (LANES * (LANES + line) for line in range(3))
_LANE_NUMBERS = np.arange(LANES, dtype=np.float32)
_PACKETS_AHEAD = 4
_TINY = np.float32(1e-20)

# The fields of a block's visit. From the first packet, strides come round to them all.
_ADDRESS, _PACKETS, _CELLS, _WORD_ROWS, _CONTEXT_ROWS, _FIRST, _STRIDE = range(7)


class Fit(NamedTuple):
    words: Rows  # Each group's rows are adjacent.
    contexts: Rows
    learned: Rows  # For each side: 1 in the columns that learn, and 0 in the constant's.
    log_x_max: np.float32
    alpha: np.float32
    clipping: np.float32


@Kernel
def train_strata(
    board: Board,
    member: int,
    fit: Fit,
    visits: NDArray[np.int64],
    rates: Floats,
    scratch: Floats,
    losses: NDArray[np.float64],
) -> None:
    """Blocks of one stratum share no row, so threads need no locks and order cannot matter."""
    stratum, block = claim(board, 0)
    while stratum < board.phases:
        visit = visits[stratum, block]
        losses[stratum, block] = _train_block(fit, visit, rates[stratum], scratch[member])
        stratum, block = finish_and_claim(board, stratum)


@inline
def _wrapped(at: int, count: int) -> int:
    return at - count if at >= count else at


@subroutine
def _train_block(fit: Fit, visit: NDArray[np.int64], rate: float, scratch: Floats) -> float:
    count, at, stride = visit[_PACKETS], visit[_FIRST], visit[_STRIDE]
    if count == 0:
        return 0.0
    packets, logs, contexts = block_parts(visit[_ADDRESS], count, visit[_CELLS])
    word_rows, context_rows = fit.words[visit[_WORD_ROWS] :], fit.contexts[visit[_CONTEXT_ROWS] :]
    lead = _PACKETS_AHEAD * stride % count
    loss = 0.0
    for _ in range(count):
        soon = _wrapped(at + lead, count)
        prefetch(packets, _wrapped(soon + lead, count))
        word, first, size = unpack(item(packets, soon))
        prefetch_row(word_rows, word)
        for cell in (first, first + size - 1):
            prefetch(logs, cell)
            prefetch(contexts, cell)

        word, first, size = unpack(item(packets, at))
        vector = load(word_rows, word)
        for lane in range(size):
            context = item(contexts, first + lane)
            store_lanes(scratch, lane * LANES, partial_dot(vector, load(context_rows, context)))
            set_item(scratch, _SQUARES + lane, load_squares(context_rows, context))
        direction = vector * load(fit.learned, CONTEXT_SIDE)
        error = _weigh_errors(fit, load_lanes(logs, first), size, direction, rate, scratch)
        loss += error

        pull = zero_row(word_rows)
        for lane in range(size):
            context = item(contexts, first + lane)
            row = load(context_rows, context)
            pull = fma(item(scratch, _PULLS + lane), row, pull)
            store(context_rows, context, fma(item(scratch, _STEPS + lane), direction, row))
            store_squares(context_rows, context, item(scratch, _SQUARES + lane))
        pull = pull * load(fit.learned, WORD_SIDE)
        length = total(partial_dot(pull, pull))
        curvature = length / (error + _TINY)
        bounded_step(word_rows, word, pull, length, rate, fit.clipping * curvature * curvature)
        at = _wrapped(at + stride, count)
    return loss / 2


@inline
def _weigh_errors(
    fit: Fit, logs: Vector, size: int, direction: Vector, rate: float, scratch: Floats
) -> float:
    """From a packet's products to each context's AdaGrad step. Returns the weighted error."""
    weights = if_less(logs, fit.log_x_max, exp((logs - fit.log_x_max) * fit.alpha), 1)
    errors = if_less(load_lanes(_LANE_NUMBERS, 0), size, logs - row_totals(scratch, 0), 0)
    pulls = weights * errors
    length = total(partial_dot(direction, direction))
    squares = fma(pulls * pulls, length, load_lanes(scratch, _SQUARES))
    least = weights * weights * (length * length * fit.clipping)
    store_lanes(scratch, _PULLS, pulls)
    store_lanes(scratch, _STEPS, pulls * rate / sqrt(if_less(squares, least, least, squares)))
    store_lanes(scratch, _SQUARES, squares)
    loss: float = total(pulls * errors)
    return loss
