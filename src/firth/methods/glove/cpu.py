"""GloVe on the CPU: `reference`, for a *packet* of one word and up to sixteen contexts at once."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from firth._compiler.instructions import prefetch
from firth._compiler.kernel import Kernel, inline
from firth._kernels.adagrad import bounded_step
from firth._kernels.counter_rng import coprime_strides
from firth._kernels.functions import exp
from firth._kernels.rows import LANES, Rows, Table
from firth._kernels.vectors import (
    Vector,
    fma,
    if_less,
    lane_numbers,
    load,
    load_accumulator,
    load_lanes,
    partial_dot,
    prefetch_row,
    row_totals,
    sqrt,
    store,
    store_accumulator,
    store_lanes,
    total,
    zero_row,
)
from firth._runtime.arrays import Floats, aligned_zeros
from firth._runtime.threads import TaskQueue, ThreadPool, claim, finish_and_claim, thread_number
from firth.methods.glove.blocks import CELLS, PACKETS, block_parts, unpack
from firth.methods.glove.grid import Grid
from firth.methods.glove.spec import GloveConstants, GloveOptions
from firth.methods.glove.weights import (
    BYTES_FROM_DISK_AT_ONCE,
    CONTEXT_SIDE,
    WORD_SIDE,
    GloveJob,
    GloveTrainer,
    Strata,
    kernel_parameters,
    learned_columns,
)
from firth.methods.trainer import LossSum, Pending

SCRATCH = (LANES + 3) * LANES
_WEIGHTED_ERRORS, _STEPS, _ACCUMULATORS = (LANES * (LANES + line) for line in range(3))
_PACKETS_AHEAD = 4
_TINY = np.float32(1e-20)

# The fields of a block's visit. From the first packet, strides come round to them all.
_ADDRESS, _PACKETS, _CELLS, _WORD_ROWS, _CONTEXT_ROWS, _FIRST, _STRIDE = range(7)


class Weights(NamedTuple):
    words: Rows  # Each group's rows are adjacent.
    contexts: Rows
    learned: Rows  # For each side: 1 in the columns that learn, and 0 in the constant's.
    log_x_max: np.float32
    alpha: np.float32
    clipping: np.float32


class _Block(NamedTuple):
    word_rows: Rows
    context_rows: Rows
    logs: Any  # For each cell, ln X_ij.
    contexts: Any  # For each cell, j.


@Kernel
def train_strata(
    queue: TaskQueue,
    model: Weights,
    visits: NDArray[np.int64],
    rates: Floats,
    scratch: Floats,
    losses: NDArray[np.float64],
) -> None:
    """Blocks of one stratum share no row, so threads need no locks and order cannot matter."""
    thread = thread_number(queue)
    stratum, block = claim(queue, 0)
    while stratum < queue.phases:
        visit = visits[stratum, block]
        losses[stratum, block] = _train_block(model, visit, rates[stratum], scratch[thread])
        stratum, block = finish_and_claim(queue, stratum)


@inline
def _wrapped(at: int, count: int) -> int:
    return at - count if at >= count else at


@inline
def _train_block(model: Weights, visit: NDArray[np.int64], rate: float, scratch: Floats) -> float:
    """Returns the block's share of J."""
    count, at, stride = visit[_PACKETS], visit[_FIRST], visit[_STRIDE]
    if count == 0:
        return 0.0
    packets, logs, contexts = block_parts(visit[_ADDRESS], count, visit[_CELLS])
    words, context_rows = model.words[visit[_WORD_ROWS] :], model.contexts[visit[_CONTEXT_ROWS] :]
    block = _Block(words, context_rows, logs, contexts)
    lead = _PACKETS_AHEAD * stride % count
    loss = 0.0
    for _ in range(count):
        soon = _wrapped(at + lead, count)
        prefetch(packets, _wrapped(soon + lead, count))
        _prefetch_packet(block, packets[soon])
        following = _wrapped(at + stride, count)
        loss += _train_packet(model, block, packets[at], packets[following], rate, scratch)
        at = following
    return loss / 2


@inline
def _prefetch_packet(block: _Block, packet: int) -> None:
    word, first, size = unpack(packet)
    prefetch_row(block.word_rows, word)
    for cell in (first, first + size - 1):
        prefetch(block.logs, cell)
        prefetch(block.contexts, cell)


@inline
def _train_packet(
    model: Weights, block: _Block, packet: int, following: int, rate: float, scratch: Floats
) -> float:
    """One word's cells of 2J = sum f(X_ij) e_ij^2, where e_ij = ln X_ij - w_i . c_j - b_i - b'_j.

    Each c_j moves along f(X_ij) e_ij w_i, and w_i along the sum of f(X_ij) e_ij c_j.
    """
    word, first, size = unpack(packet)
    rows, vector = block.context_rows, load(block.word_rows, word)
    logs, direction = load_lanes(block.logs, first), vector * load(model.learned, CONTEXT_SIDE)
    weights = if_less(logs, model.log_x_max, exp((logs - model.log_x_max) * model.alpha), 1)
    length = total(partial_dot(direction, direction))
    for lane in range(size):
        context = block.contexts[first + lane]
        store_lanes(scratch, lane * LANES, partial_dot(vector, load(rows, context)))
        scratch[_ACCUMULATORS + lane] = load_accumulator(rows, context)
    error: float = _weigh_errors(model, logs, weights, size, length, rate, scratch)

    # While the errors' long chain of arithmetic ends. A fixed count needs no branch.
    for lane in tuple(range(LANES)):
        prefetch_row(rows, block.contexts[unpack(following)[1] + lane])
    gradient = zero_row(rows)
    for lane in range(size):
        context = block.contexts[first + lane]
        row = load(rows, context)
        gradient = fma(scratch[_WEIGHTED_ERRORS + lane], row, gradient)
        store(rows, context, fma(scratch[_STEPS + lane], direction, row))
        store_accumulator(rows, context, scratch[_ACCUMULATORS + lane])
    gradient = gradient * load(model.learned, WORD_SIDE)
    length = total(partial_dot(gradient, gradient))
    curvature = length / (error + _TINY)
    least = model.clipping * curvature * curvature
    bounded_step(block.word_rows, word, gradient, length, rate, least)
    return error


@inline
def _weigh_errors(
    model: Weights,
    logs: Vector,
    weights: Vector,
    size: int,
    length: float,
    rate: float,
    scratch: Floats,
) -> Any:
    """For each lane: f(X) e, and its context's step size. Returns the sum of f(X) e^2."""
    errors = if_less(lane_numbers(), size, logs - row_totals(scratch, 0), 0)
    weighted = weights * errors
    accumulators = fma(weighted * weighted, length, load_lanes(scratch, _ACCUMULATORS))
    least = weights * weights * (length * length * model.clipping)
    store_lanes(scratch, _WEIGHTED_ERRORS, weighted)
    store_lanes(
        scratch, _STEPS, weighted * rate / sqrt(if_less(accumulators, least, least, accumulators))
    )
    store_lanes(scratch, _ACCUMULATORS, accumulators)
    return total(weighted * errors)


class CpuGloveTrainer(GloveTrainer):
    def __init__(self, job: GloveJob) -> None:
        super().__init__(job, job.layout())
        self.count()

    def step(self, epoch: int, step: int) -> Pending:
        return self.job.pool.start(self._train, self.strata(epoch, step))

    def _train(self, strata: Strata) -> LossSum:
        job = self.job
        return loss_sum_of(
            train_bands(self.grid, 0, strata, *self.sides, job.options, job.constants, job.pool)
        )


def loss_sum_of(results: NDArray[np.float64]) -> LossSum:
    return LossSum(*(math.fsum(part.ravel().tolist()) for part in results))


def train_bands(
    grid: Grid,
    first: int,
    strata: Strata,
    words: Table,
    contexts: Table,
    options: GloveOptions,
    constants: GloveConstants,
    pool: ThreadPool,
) -> NDArray[np.float64]:
    """Train a grid whose bands start at group `first`. Returns each block's loss, and its cells.

    The tables hold those groups alone, and the context groups that these strata pair them with.
    """
    count = len(grid.sizes)
    bands = np.arange(count) + np.zeros_like(strata.numbers)[:, None]
    blocks = (first + bands) ^ strata.numbers[:, None]
    packets, cells = grid.sizes[bands, blocks, PACKETS], grid.sizes[bands, blocks, CELLS]
    rows = bands * (len(words) // count), blocks % count * (len(words) // count)
    walks = strata.key % np.maximum(packets, 1), coprime_strides(strata.key, packets)
    shape = map(np.float32, kernel_parameters(options, constants))
    model = Weights(words.rows, contexts.rows, learned_columns(options.dim).rows, *shape)
    scratch, losses = aligned_zeros((pool.size, SCRATCH)), np.zeros(bands.shape)
    for part in _portions(grid, bands.shape):
        addresses = grid.addresses(bands[part], blocks[part])
        fields = [field[part] for field in (packets, cells, *rows, *walks)]
        visits, own = np.stack([addresses, *fields], axis=-1), np.zeros(addresses.shape)
        phases, tasks = visits.shape[:2]
        pool.run(train_strata, phases, tasks, model, visits, strata.rates[part[0]], scratch, own)
        losses[part] = own
    return np.stack([losses, cells])


def _portions(grid: Grid, shape: tuple[int, ...]) -> list[tuple[slice, slice]]:
    """All of a step's blocks at once, or from disk, a part of a stratum at a time."""
    if grid.is_in_memory:
        return [(slice(None), slice(None))]
    width = max(1, int(BYTES_FROM_DISK_AT_ONCE / grid.lengths.mean()))
    starts = range(0, shape[1], width)
    return [(slice(at, at + 1), slice(x, x + width)) for at in range(shape[0]) for x in starts]
