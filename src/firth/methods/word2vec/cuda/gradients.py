"""The errors and the gradients of a round on the GPU.

    L = -ln sigmoid(u_t . h) - k E[ln sigmoid(-u_n . h)]

For skip-gram, h is the centre's v, and t is each neighbour. For CBOW, h is the mean of the
neighbours' v, and t is the centre. With the error e = label - sigmoid(u . h), the gradient of h
gains e u, and that of u gains e h.

A group's tiles of targets are numbered with the negatives first. The true words follow: for CBOW
the group's own tokens, and for skip-gram those and as many on each side as the round reaches.
"""

import triton
import triton.language as tl

from firth._kernels.triton_rows import load_block, row_cells
from firth.methods.word2vec.cuda.rounds import (
    FIXED_POINT_ONE,
    GROUP,
    Round,
    Step,
    Tokens,
    Weights,
    draw_negatives,
    load_tokens,
    reach_of,
    token_count_of,
)


@triton.jit
def _dot(left: tl.tensor, right: tl.tensor, addend: tl.tensor = None) -> tl.tensor:
    """Multiply matrices on the tensor cores. TF32 keeps ten bits, which gradients can spare."""
    return tl.dot(left, right, addend, input_precision="tf32")


@triton.jit
def _logistic_loss(margins: tl.tensor) -> tuple[tl.tensor, tl.tensor]:
    """Return -ln sigmoid(margin) and 1 - sigmoid(margin), in a form that cannot overflow."""
    small = tl.exp(-tl.abs(margins))
    losses = tl.log(1 + small) - tl.minimum(margins, 0.0)
    errors = tl.where(margins > 0, small, 1.0) / (1 + small)
    return losses, errors


@triton.jit
def _pairs(batch: Round, centres: Tokens, others: Tokens) -> tl.tensor:
    """Return a matrix of centres by other tokens, with 1 where they are neighbours, or else 0."""
    distances = tl.abs(centres.positions[:, None] - others.positions[None, :])
    is_near = (distances > 0) & (distances <= reach_of(batch)) & others.exist[None, :]
    return (is_near & (centres.segments[:, None] == others.segments[None, :])).to(tl.float32)


@triton.jit
def _count_neighbours(batch: Round, centres: Tokens) -> tl.tensor:
    start, reach = tl.program_id(0) * GROUP, reach_of(batch)
    counts = tl.zeros((GROUP,), tl.float32)
    first = start - reach
    while first < start + GROUP + reach:
        counts += tl.sum(_pairs(batch, centres, load_tokens(batch, first)), axis=1)
        first += GROUP
    return counts


@triton.jit
def _hidden_vectors(
    weights: Weights,
    batch: Round,
    centres: Tokens,
    neighbour_counts: tl.tensor,
    column: int,
    is_cbow: tl.constexpr,
    layout: tl.constexpr,
) -> tl.tensor:
    """Return a block of columns of h, for each of a group's tokens."""
    if is_cbow:
        start, reach = tl.program_id(0) * GROUP, reach_of(batch)
        sums = tl.zeros((GROUP, layout.block), tl.float32)
        first = start - reach
        while first < start + GROUP + reach:
            others = load_tokens(batch, first)
            pairs = _pairs(batch, centres, others)
            is_neighbour = tl.sum(pairs, axis=0) > 0
            vectors = load_block(weights.rows, others.words, is_neighbour, column, layout)
            sums = _dot(pairs, vectors, sums)
            first += GROUP
        hidden = sums / tl.maximum(neighbour_counts, 1.0)[:, None]
    else:
        hidden = load_block(weights.rows, centres.words, centres.exist, column, layout)
    return hidden


@triton.jit
def _true_words(batch: Round, tile: int, is_cbow: tl.constexpr) -> Tokens:
    """Return one of the tiles of this program's group's true words, counted from the first."""
    margin = 0 if is_cbow else reach_of(batch)
    start = tl.program_id(0) * GROUP
    tokens = load_tokens(batch, start - margin + tile * GROUP)
    exist = tokens.exist & (tokens.positions < start + GROUP + margin)
    return Tokens(tokens.positions, exist, tokens.words, tokens.segments)


@triton.jit
def _tile_count(batch: Round, negative_tiles: tl.constexpr, is_cbow: tl.constexpr) -> tl.tensor:
    margin = 0 if is_cbow else reach_of(batch)
    return negative_tiles + (2 * GROUP + 2 * margin - 1) // GROUP


@triton.jit
def _error_cells(weights: Weights, tile: int, most_tiles: int) -> tl.tensor:
    lanes = tl.arange(0, GROUP)
    first = (tl.program_id(0).to(tl.int64) * most_tiles + tile) * GROUP * GROUP
    return weights.errors + first + lanes[:, None] * GROUP + lanes[None, :]


@triton.jit(do_not_specialize=["round_number", "capacity", "word_count"])
def score_round(
    weights: Weights,
    step: Step,
    round_number: int,
    capacity: int,
    word_count: int,
    negative_weight: float,
    is_cbow: tl.constexpr,
    shared_negatives: tl.constexpr,
    negative_tiles: tl.constexpr,
    layout: tl.constexpr,
) -> None:
    """Store the errors and the loss of one group with one tile. Those are the grid's two axes."""
    batch = Round(step, round_number, capacity, word_count)
    start, tile = tl.program_id(0) * GROUP, tl.program_id(1)
    if (start >= token_count_of(batch)) | (tile >= _tile_count(batch, negative_tiles, is_cbow)):
        return
    centres = load_tokens(batch, start)
    neighbour_counts = _count_neighbours(batch, centres)
    predictions = tl.minimum(neighbour_counts, 1.0) if is_cbow else neighbour_counts

    # `times` says how often each pair of a token and a target counts in L.
    if tile < negative_tiles:
        _, exist, rows = draw_negatives(weights, batch, tile, shared_negatives)
        times = tl.where(exist[None, :], negative_weight * predictions[:, None], 0.0)
        sign = -1.0
    else:
        targets = _true_words(batch, tile - negative_tiles, is_cbow)
        exist, rows = targets.exist, word_count + targets.words
        if is_cbow:
            is_centre = centres.positions[:, None] == targets.positions[None, :]
            times = tl.where(is_centre, predictions[:, None], 0.0)
        else:
            times = _pairs(batch, centres, targets)
        sign = 1.0

    scores = tl.zeros((GROUP, GROUP), tl.float32)
    for column in range(0, layout.dim, layout.block):
        hidden = _hidden_vectors(weights, batch, centres, neighbour_counts, column, is_cbow, layout)
        outputs = load_block(weights.rows, rows, exist, column, layout)
        scores = _dot(hidden, tl.trans(outputs), scores)
    losses, slopes = _logistic_loss(sign * scores)
    tl.store(_error_cells(weights, tile, tl.num_programs(1)), sign * times * slopes)

    group_in_step = round_number * tl.num_programs(0) + tl.program_id(0)
    tally = step.losses + 2 * (group_in_step * tl.num_programs(1) + tile)
    tl.store(tally, tl.sum(times * losses))
    tl.store(tally + 1, tl.sum(times), tile >= negative_tiles)


@triton.jit
def _add_gradient(
    weights: Weights, rows: tl.tensor, exist: tl.tensor, gradient: tl.tensor, layout: tl.constexpr
) -> None:
    cells, mask = row_cells(rows, exist, tl.program_id(1) * layout.block, layout)
    fixed_point = (gradient * FIXED_POINT_ONE).to(tl.int64)
    tl.atomic_add(weights.gradients + cells, fixed_point, mask, sem="relaxed")


@triton.jit(do_not_specialize=["round_number", "capacity", "word_count", "most_tiles"])
def gradient_round(
    weights: Weights,
    step: Step,
    round_number: int,
    capacity: int,
    word_count: int,
    most_tiles: int,
    is_cbow: tl.constexpr,
    shared_negatives: tl.constexpr,
    negative_tiles: tl.constexpr,
    layout: tl.constexpr,
) -> None:
    """Add one group's gradients of -L to the sums, in one block of columns: the grid's axes."""
    batch = Round(step, round_number, capacity, word_count)
    start, column = tl.program_id(0) * GROUP, tl.program_id(1) * layout.block
    if start >= token_count_of(batch):
        return
    centres = load_tokens(batch, start)
    tl.store(weights.owners + centres.words, centres.positions, centres.exist)
    tl.store(weights.owners + word_count + centres.words, centres.positions, centres.exist)
    neighbour_counts = _count_neighbours(batch, centres) if is_cbow else 0.0
    hidden = _hidden_vectors(weights, batch, centres, neighbour_counts, column, is_cbow, layout)

    hidden_gradient = tl.zeros((GROUP, layout.block), tl.float32)
    tile = 0
    while tile < _tile_count(batch, negative_tiles, is_cbow):
        if tile < negative_tiles:
            occurrences, exist, rows = draw_negatives(weights, batch, tile, shared_negatives)
            tl.store(weights.owners + rows, occurrences, exist)
        else:
            targets = _true_words(batch, tile - negative_tiles, is_cbow)
            exist, rows = targets.exist, word_count + targets.words
        errors = tl.load(_error_cells(weights, tile, most_tiles))
        outputs = load_block(weights.rows, rows, exist, column, layout)
        hidden_gradient = _dot(errors, outputs, hidden_gradient)
        _add_gradient(weights, rows, exist, _dot(tl.trans(errors), hidden), layout)
        tile += 1

    # The gradient of h goes to the input vectors that h was made from.
    if is_cbow:
        hidden_gradient /= tl.maximum(neighbour_counts, 1.0)[:, None]
        reach = reach_of(batch)
        first = start - reach
        while first < start + GROUP + reach:
            others = load_tokens(batch, first)
            pairs = _pairs(batch, centres, others)
            gradient = _dot(tl.trans(pairs), hidden_gradient)
            _add_gradient(weights, others.words, tl.sum(pairs, axis=0) > 0, gradient, layout)
            first += GROUP
    else:
        _add_gradient(weights, centres.words, centres.exist, hidden_gradient, layout)
