"""GloVe on the CPU.

The threads train the blocks of one stratum side by side, and then go on to the next stratum. A
thread takes its block's packets in a shuffled order. A packet has one word i and up to 16 contexts
j, one in each lane of a vector register. For each of those cells,

    e_ij = ln X_ij - (w_i . c_j + b_i + b'_j)

Then each context takes an AdaGrad step along f(X_ij) e_ij w_i, and the word takes one along the sum
of f(X_ij) e_ij c_j. `reference` has the same steps in NumPy, and explains their bound.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from firth._compiler.instructions import prefetch
from firth._compiler.kernel import Kernel, inline
from firth._kernels.adagrad import bounded_step
from firth._kernels.columns import Columns, by_chunks, chunk_of, load_columns, store_columns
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
    store_accumulator,
    store_lanes,
    total,
    zero_row,
)
from firth._runtime.arrays import Floats, aligned_zeros
from firth._runtime.threads import TaskQueue, ThreadPool, claim, finish_and_claim, thread_number
from firth.methods.glove.blocks import CELLS, PACKETS, block_arrays, unpack
from firth.methods.glove.grid import Grid
from firth.methods.glove.spec import GloveConstants, GloveOptions
from firth.methods.glove.weights import (
    BYTES_FROM_DISK_AT_ONCE,
    CONTEXT_SIDE,
    WORD_SIDE,
    GloveJob,
    GloveTrainer,
    Strata,
    learned_columns,
)
from firth.methods.trainer import LossSum, Pending

# A thread's scratch space starts with 16 partial sums for each of a packet's 16 dot products. Three
# vectors follow, each with a lane for each context.
_WEIGHTED_ERRORS = LANES * LANES
_STEP_SIZES = _WEIGHTED_ERRORS + LANES
_ACCUMULATORS = _STEP_SIZES + LANES
_SCRATCH_FLOATS = _ACCUMULATORS + LANES

# The numbers that describe a task, which is one block. Starting at its first packet, and moving on
# by its stride, reaches every packet once.
_ADDRESS, _PACKET_COUNT, _CELL_COUNT, _WORD_ROWS, _CONTEXT_ROWS, _FIRST_PACKET, _STRIDE = range(7)

_PREFETCH_PACKETS_AHEAD = 4
_TINY = np.float32(1e-20)  # It keeps a loss of zero from being divided by.


class Parameters(NamedTuple):
    """The weights, and the constants of their loss and their updates."""

    words: Rows
    contexts: Rows
    learned_columns: Rows  # For each side, 0 in its constant column and 1 in the others.
    log_x_max: np.float32
    alpha: np.float32
    clipping: np.float32


class _Block(NamedTuple):
    """A block's cells, and the weights from the first row of its two groups on."""

    word_rows: Rows
    context_rows: Rows
    logs: Any  # For each cell, ln X_ij.
    contexts: Any  # For each cell, the row of j in `context_rows`.


@Kernel
def train_strata(
    queue: TaskQueue,
    parameters: Parameters,
    tasks: NDArray[np.int64],
    rates: Floats,
    scratch: Floats,
    losses: NDArray[np.float64],
) -> None:
    """Claim and train blocks until all the strata are done. Every thread of the pool runs this."""
    thread = thread_number(queue)
    # Blocks of one stratum share no row, so threads need no locks and their order cannot matter.
    stratum, block = claim(queue, 0)
    while stratum < queue.phases:
        task = tasks[stratum, block]
        losses[stratum, block] = _train_block(parameters, task, rates[stratum], scratch[thread])
        stratum, block = finish_and_claim(queue, stratum)


@inline
def _wrap(index: int, count: int) -> int:
    """Return index % count for an index below 2 * count, without a division."""
    return index - count if index >= count else index


@inline
def _train_block(
    parameters: Parameters, task: NDArray[np.int64], rate: float, scratch: Floats
) -> float:
    """Train every packet of a block, and return the block's part of J."""
    packet_count = task[_PACKET_COUNT]
    current = task[_FIRST_PACKET]
    stride = task[_STRIDE]
    if packet_count == 0:
        return 0.0
    packets, logs, contexts = block_arrays(task[_ADDRESS], packet_count, task[_CELL_COUNT])
    word_rows = parameters.words[task[_WORD_ROWS] :]
    context_rows = parameters.contexts[task[_CONTEXT_ROWS] :]
    block = _Block(word_rows, context_rows, logs, contexts)
    lookahead = _PREFETCH_PACKETS_AHEAD * stride % packet_count
    squared_errors = 0.0
    for _ in range(packet_count):
        # A packet must be in the cache before the data that it points to can be prefetched.
        upcoming = _wrap(current + lookahead, packet_count)
        prefetch(packets, _wrap(upcoming + lookahead, packet_count))
        _prefetch_packet(block, packets[upcoming])
        following = _wrap(current + stride, packet_count)
        squared_errors += _train_packet(
            parameters, block, packets[current], packets[following], rate, scratch
        )
        current = following
    return squared_errors / 2


@inline
def _prefetch_packet(block: _Block, packet: int) -> None:
    word, first_cell, size = unpack(packet)
    prefetch_row(block.word_rows, word)
    for cell in (first_cell, first_cell + size - 1):
        prefetch(block.logs, cell)
        prefetch(block.contexts, cell)


def _squared_length(vector: Vector) -> Any:
    return total(partial_dot(vector, vector))


@inline
def _train_packet(
    parameters: Parameters,
    block: _Block,
    packet: int,
    next_packet: int,
    rate: float,
    scratch: Floats,
) -> float:
    """Update a packet's contexts and its word. Return its sum of f(X_ij) e_ij^2."""
    word, first_cell, size = unpack(packet)
    context_rows = block.context_rows
    word_vector = load(block.word_rows, word)
    logs = load_lanes(block.logs, first_cell)
    # Every context moves along this: the word's row, without the entry that meets their constant.
    direction = word_vector * load(parameters.learned_columns, CONTEXT_SIDE)
    log_x_max = parameters.log_x_max
    cell_weights = if_less(logs, log_x_max, exp((logs - log_x_max) * parameters.alpha), 1)  # f(X)
    direction_squared = _squared_length(direction)
    for lane in range(size):
        context = block.contexts[first_cell + lane]
        store_lanes(scratch, lane * LANES, partial_dot(word_vector, load(context_rows, context)))
        scratch[_ACCUMULATORS + lane] = load_accumulator(context_rows, context)
    squared_errors: float = _find_context_steps(
        parameters, logs, cell_weights, size, direction_squared, rate, scratch
    )

    _, next_first_cell, _ = unpack(next_packet)
    gradient = zero_row(context_rows)
    for lane in range(size):
        # Fetching the next packet's rows one at a time keeps the memory and the arithmetic busy.
        prefetch_row(context_rows, block.contexts[next_first_cell + lane])
        context = block.contexts[first_cell + lane]
        error, step_size = scratch[_WEIGHTED_ERRORS + lane], scratch[_STEP_SIZES + lane]
        gradient = _move_context(context_rows, context, step_size, direction, error, gradient)
        store_accumulator(context_rows, context, scratch[_ACCUMULATORS + lane])
    gradient = gradient * load(parameters.learned_columns, WORD_SIDE)
    gradient_squared = _squared_length(gradient)
    curvature = gradient_squared / (squared_errors + _TINY)
    least_accumulator = parameters.clipping * curvature * curvature
    bounded_step(block.word_rows, word, gradient, gradient_squared, rate, least_accumulator)
    return squared_errors


def _move_context(
    rows: Rows, context: int, step_size: float, direction: Vector, error: float, gradient: Vector
) -> Vector:
    """Move a context along `direction`. Return the word's gradient, plus `error` times its old row.

    Both are done for one chunk before the next, so that the row never has to fit in the registers.
    """

    def move_chunk(columns: Columns) -> Vector:
        before = load_columns(rows, context, columns)
        new_gradient = fma(error, before, chunk_of(gradient, columns))
        store_columns(rows, context, columns, fma(step_size, chunk_of(direction, columns), before))
        return new_gradient

    return by_chunks(rows, move_chunk)


@inline
def _find_context_steps(
    parameters: Parameters,
    logs: Vector,
    cell_weights: Vector,
    size: int,
    direction_squared: float,
    rate: float,
    scratch: Floats,
) -> Any:
    """Store each context's f(X) e, step size and new accumulator. Return the sum of f(X) e^2."""
    # The lanes beyond the packet's size get an error of 0.
    errors = if_less(lane_numbers(), size, logs - row_totals(scratch, 0), 0)
    weighted_errors = cell_weights * errors
    accumulators = fma(
        weighted_errors * weighted_errors, direction_squared, load_lanes(scratch, _ACCUMULATORS)
    )
    # For a single cell, the curvature of `reference.step` is f(X) times the squared direction.
    least_accumulators = (
        cell_weights * cell_weights * (direction_squared * direction_squared * parameters.clipping)
    )
    store_lanes(scratch, _WEIGHTED_ERRORS, weighted_errors)
    plain_steps = weighted_errors * rate
    bounded = if_less(accumulators, least_accumulators, least_accumulators, accumulators)
    store_lanes(scratch, _STEP_SIZES, plain_steps / sqrt(bounded))
    store_lanes(scratch, _ACCUMULATORS, accumulators)
    return total(weighted_errors * errors)


class CpuGloveTrainer(GloveTrainer):
    """Trains GloVe on this machine's CPU."""

    def __init__(self, job: GloveJob) -> None:
        super().__init__(job, job.layout())
        self.build_grid()

    def step(self, epoch: int, step: int) -> Pending:
        return self.job.pool.start(self._train, self.strata(epoch, step))

    def _train(self, strata: Strata) -> LossSum:
        job = self.job
        words, contexts = self.sides
        results = train_bands(
            self.grid, 0, strata, words, contexts, job.options, job.constants, job.pool
        )
        return loss_sum_of(results)


def loss_sum_of(results: NDArray[np.float64]) -> LossSum:
    """Add up the results of `train_bands` exactly, so that their order does not matter."""
    losses, cells = results
    return LossSum(math.fsum(losses.ravel().tolist()), math.fsum(cells.ravel().tolist()))


def train_bands(
    grid: Grid,
    first_group: int,
    strata: Strata,
    words: Table,
    contexts: Table,
    options: GloveOptions,
    constants: GloveConstants,
    pool: ThreadPool,
) -> NDArray[np.float64]:
    """Train a grid's blocks in these strata. Return each block's loss, and its number of cells.

    A cluster's worker has only some rows of the grid, which start at the word group `first_group`.
    Its tables hold only those groups, and the context groups that these strata pair them with.
    """
    band_count = len(grid.sizes)
    group_size = len(words) // band_count
    # These arrays have a row for each stratum, and a column for each band.
    bands = np.tile(np.arange(band_count), (len(strata.numbers), 1))
    context_groups = (first_group + bands) ^ strata.numbers[:, None]
    packet_counts = grid.sizes[bands, context_groups, PACKETS]
    cell_counts = grid.sizes[bands, context_groups, CELLS]
    tasks = np.zeros((*bands.shape, _STRIDE + 1), np.int64)
    tasks[..., _PACKET_COUNT] = packet_counts
    tasks[..., _CELL_COUNT] = cell_counts
    tasks[..., _WORD_ROWS] = bands * group_size
    tasks[..., _CONTEXT_ROWS] = context_groups % band_count * group_size
    tasks[..., _FIRST_PACKET] = strata.key % np.maximum(packet_counts, 1)
    tasks[..., _STRIDE] = coprime_strides(strata.key, packet_counts)

    parameters = Parameters(
        words=words.rows,
        contexts=contexts.rows,
        learned_columns=learned_columns(options.dim).rows,
        log_x_max=np.float32(math.log(options.x_max)),
        alpha=np.float32(options.alpha),
        clipping=np.float32(constants.clipping(options)),
    )
    scratch = aligned_zeros((pool.size, _SCRATCH_FLOATS))
    losses = np.zeros(bands.shape)
    for some_strata, some_bands in _portions_that_fit(grid, len(strata.numbers)):
        portion = some_strata, some_bands
        portion_tasks, rates = tasks[portion], strata.rates[some_strata]
        portion_tasks[..., _ADDRESS] = grid.addresses(bands[portion], context_groups[portion])
        phases, blocks = portion_tasks.shape[:2]
        pool.run(
            train_strata, phases, blocks, parameters, portion_tasks, rates, scratch, losses[portion]
        )
    return np.stack([losses, cell_counts])


def _portions_that_fit(grid: Grid, stratum_count: int) -> list[tuple[slice, slice]]:
    """Divide a step's blocks into portions that fit in memory, as slices of strata and of bands."""
    if grid.is_in_memory:
        return [(slice(None), slice(None))]
    blocks_at_once = max(1, int(BYTES_FROM_DISK_AT_ONCE / grid.lengths.mean()))
    return [
        (slice(stratum, stratum + 1), slice(band, band + blocks_at_once))
        for stratum in range(stratum_count)
        for band in range(0, len(grid.sizes), blocks_at_once)
    ]
