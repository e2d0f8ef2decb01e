"""AdaGrad's step on the GPU, for every row that a round gave a gradient.

A row may occur many times in a round, but must take one step. So each occurrence writes its own
number into `Weights.owners`, and whichever number is left there takes the step.
"""

import triton
import triton.language as tl

from firth._kernels.triton_rows import load_block, row_cells
from firth.methods.word2vec.cuda.rounds import (
    FIXED_POINT_ONE,
    GROUP,
    Round,
    Step,
    Weights,
    draw_negatives,
    load_tokens,
    token_count_of,
)


@triton.jit
def _load_gradients(
    weights: Weights, rows: tl.tensor, is_owner: tl.tensor, column: int, layout: tl.constexpr
) -> tl.tensor:
    sums = load_block(weights.gradients, rows, is_owner, column, layout)
    return sums.to(tl.float32) / FIXED_POINT_ONE


@triton.jit
def _adagrad_step(
    weights: Weights,
    rows: tl.tensor,
    is_owner: tl.tensor,
    rate: tl.tensor,
    clipping: float,
    layout: tl.constexpr,
) -> None:
    """Take `reference.step` for the rows that this program owns, and clear their gradients."""
    squared_lengths = tl.zeros((GROUP,), tl.float32)
    for column in range(0, layout.dim, layout.block):
        gradient = _load_gradients(weights, rows, is_owner, column, layout)
        squared_lengths += tl.sum(gradient * gradient, axis=1)
    accumulator_cells = weights.rows + rows.to(tl.int64) * layout.stride + layout.width
    accumulators = tl.load(accumulator_cells, is_owner, 1.0) + squared_lengths
    step_sizes = rate / tl.sqrt(tl.maximum(accumulators, clipping * squared_lengths))
    for column in range(0, layout.dim, layout.block):
        cells, mask = row_cells(rows, is_owner, column, layout)
        gradient = _load_gradients(weights, rows, is_owner, column, layout)
        updated = tl.load(weights.rows + cells, mask, 0.0) + step_sizes[:, None] * gradient
        tl.debug_barrier()  # Several threads may hold one number, and each must have read it.
        tl.store(weights.rows + cells, updated, mask)
        tl.store(weights.gradients + cells, 0, mask)
    tl.store(accumulator_cells, accumulators, is_owner)


@triton.jit(do_not_specialize=["round_number", "capacity", "word_count"])
def apply_round(
    weights: Weights,
    step: Step,
    round_number: int,
    capacity: int,
    word_count: int,
    clipping: float,
    shared_negatives: tl.constexpr,
    layout: tl.constexpr,
) -> None:
    """Update 16 of the rows that a group has read.

    The grid's first axis is the group, and its second the role: 0 for the tokens' input rows, 1 for
    their output rows, and one more for each tile of negatives.
    """
    batch = Round(step, round_number, capacity, word_count)
    start, role = tl.program_id(0) * GROUP, tl.program_id(1)
    if start >= token_count_of(batch):
        return
    if role < 2:
        tokens = load_tokens(batch, start)
        occurrences, exist, rows = tokens.positions, tokens.exist, tokens.words + role * word_count
    else:
        occurrences, exist, rows = draw_negatives(weights, batch, role - 2, shared_negatives)
    is_owner = exist & (tl.load(weights.owners + rows, exist, -1) == occurrences)
    _adagrad_step(weights, rows, is_owner, tl.load(step.rates + round_number), clipping, layout)
