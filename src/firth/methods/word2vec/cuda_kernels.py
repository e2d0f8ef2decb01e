"""The Triton kernels for the rounds of skip-gram and CBOW.

A round is a mini-batch, with the same tokens and negatives as on the CPU. Three kernels train it:

1. `subsample` drops some tokens of frequent words, and packs the others together.
2. `gradient_round` gives each Triton program a *group* of 16 consecutive tokens. Their scores with
   16 neighbours, or with 16 negatives, are one small matrix product, and so are the gradients. The
   program adds those to a table of sums, which has a row for each row of the weights.
3. `apply_round` takes an AdaGrad step for each row that got a gradient, and clears its sum.

The sums are in fixed point. Atomic additions of integers give the same total in any order, which
those of floats do not, so a run repeats exactly.

A row may occur many times in a round, but must take one step. So each occurrence writes its own
number into `Weights.owners`, and whichever number is left there takes the step.
"""

from typing import NamedTuple

import triton
import triton.language as tl

from firth._kernels.triton_rows import row_cells
from firth.methods.word2vec import spec

GROUP = tl.constexpr(spec.GROUP)
STRIP = tl.constexpr(spec.STRIP)
_IDS_AT_ONCE = tl.constexpr(1024)
_FIXED_POINT_ONE = tl.constexpr(2.0**26)
_GOLDEN_BITS = tl.constexpr(0x9E3779B97F4A7C15)
_LOW_HALF = tl.constexpr(0xFFFFFFFF)


class Weights(NamedTuple):
    """What stays on the device for a whole run."""

    rows: tl.tensor  # The input vectors, then the output vectors.
    gradients: tl.tensor  # Their sums of gradients, which are all zero between rounds.
    owners: tl.tensor  # For each row, the number of one of its occurrences in this round.
    aliases: tl.tensor  # The alias table from which negatives are drawn.


class Step(NamedTuple):
    """The rounds of one training step. Every tensor but `keys` has a row for each round."""

    keys: tl.tensor  # Of the random streams for subsampling and for negatives.
    reaches: tl.tensor  # How many neighbours count on each side.
    first_negatives: tl.tensor  # Where the round starts in the stream of negatives.
    rates: tl.tensor
    token_counts: tl.tensor  # `subsample` writes this and the next two.
    words: tl.tensor
    segments: tl.tensor
    losses: tl.tensor  # For each group, its loss and its number of predictions.


@triton.jit
def _dot(left: tl.tensor, right: tl.tensor, addend: tl.tensor = None) -> tl.tensor:
    """Multiply matrices on the tensor cores. TF32 keeps ten bits, which gradients can spare."""
    return tl.dot(left, right, addend, input_precision="tf32")


@triton.jit
def _golden_sequence(key: tl.tensor, counters: tl.tensor) -> tl.tensor:
    """Return 64-bit numbers that cover their range evenly as the counter rises."""
    return key.to(tl.uint64) + counters.to(tl.uint64) * _GOLDEN_BITS


@triton.jit
def _draw(key: tl.tensor, counters: tl.tensor) -> tl.tensor:
    """Return 64 random bits for each counter, by SplitMix64, as `counter_rng.draw` does."""
    bits = _golden_sequence(key, counters)
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB
    return bits ^ (bits >> 31)


@triton.jit
def _low_32_bits(numbers: tl.tensor) -> tl.tensor:
    return numbers.to(tl.int64) & _LOW_HALF


@triton.jit
def subsample(
    ids: tl.tensor,
    starts: tl.tensor,
    keep_below: tl.tensor,
    step: Step,
    stretch: int,
    stretches_in_round: int,
) -> None:
    """Pack the tokens of one round that survive subsampling, and number their segments."""
    round_number = tl.program_id(0)
    ids_in_round = stretch * stretches_in_round
    key = tl.load(step.keys)
    first = 0
    token_count = 0
    segment = 0
    while first < ids_in_round:
        offsets = first + tl.arange(0, _IDS_AT_ONCE)
        words = tl.load(ids + round_number * ids_in_round + offsets, offsets < ids_in_round, -1)
        stretch_starts = tl.load(
            starts + round_number * stretches_in_round + offsets // stretch,
            offsets < ids_in_round,
            0,
        )
        corpus_positions = stretch_starts + offsets % stretch
        thresholds = _low_32_bits(tl.load(keep_below + words, words >= 0, 0))
        is_kept = (words >= 0) & (_low_32_bits(_draw(key, corpus_positions)) <= thresholds)
        kept = is_kept.to(tl.int32)
        new_segments = ((words < 0) | (offsets % stretch == 0)).to(tl.int32)
        destinations = round_number * ids_in_round + token_count + tl.cumsum(kept, 0) - 1
        tl.store(step.words + destinations, words, is_kept)
        tl.store(step.segments + destinations, segment + tl.cumsum(new_segments, 0), is_kept)
        first += _IDS_AT_ONCE
        token_count += tl.sum(kept)
        segment += tl.sum(new_segments)
    tl.store(step.token_counts + round_number, token_count)


@triton.jit
def _load_tokens(
    step: Step, round_number: int, ids_in_round: int, first: tl.tensor
) -> tuple[tl.tensor, ...]:
    """Return 16 positions of a round, whether each has a token, and its word and its segment."""
    positions = first + tl.arange(0, GROUP)
    has_token = (positions >= 0) & (positions < tl.load(step.token_counts + round_number))
    words = tl.load(step.words + round_number * ids_in_round + positions, has_token, 0)
    segments = tl.load(step.segments + round_number * ids_in_round + positions, has_token, -1)
    return positions, has_token, words, segments


@triton.jit
def _draw_negatives(
    weights: Weights,
    step: Step,
    round_number: int,
    first: int,
    word_count: int,
    shared_negatives: tl.constexpr,
) -> tuple[tl.tensor, tl.tensor, tl.tensor]:
    """Draw 16 of this program's negatives, as `counter_rng.weighted_choice` does.

    Returns a number for each that is unique in the round, whether it exists, and its row.
    """
    indexes = first + tl.arange(0, GROUP)
    occurrences = tl.program_id(0) * shared_negatives + indexes
    strip = tl.program_id(0) * GROUP // STRIP  # The four groups of a strip draw the same words.
    counters = strip * shared_negatives + indexes
    point = _golden_sequence(
        tl.load(step.keys + 1), tl.load(step.first_negatives + round_number) + counters
    )
    # The high half of this picks a column of the alias table, and the low half a height in it.
    columns_in_table = tl.cast(word_count, tl.uint64)
    scaled = (point >> 32) * columns_in_table + ((point & _LOW_HALF) * columns_in_table >> 32)
    column = (scaled >> 32).to(tl.int32)
    keeps_column = _low_32_bits(scaled) < _low_32_bits(tl.load(weights.aliases + 2 * column))
    exists = indexes < shared_negatives
    words = tl.where(keeps_column, column, tl.load(weights.aliases + 2 * column + 1))
    return occurrences, exists, word_count + words


@triton.jit
def _logistic_loss(margins: tl.tensor) -> tuple[tl.tensor, tl.tensor]:
    """Return -ln sigmoid(margin) and 1 - sigmoid(margin), in a form that cannot overflow."""
    small = tl.exp(-tl.abs(margins))
    losses = tl.log(1 + small) - tl.minimum(margins, 0.0)
    errors = tl.where(margins > 0, small, 1.0) / (1 + small)
    return losses, errors


@triton.jit
def _add_gradient(weights: Weights, cells: tl.tensor, mask: tl.tensor, gradient: tl.tensor) -> None:
    tl.atomic_add(
        weights.gradients + cells, (gradient * _FIXED_POINT_ONE).to(tl.int64), mask, sem="relaxed"
    )


@triton.jit
def _load_neighbours(
    step: Step,
    round_number: int,
    ids_in_round: int,
    first: tl.tensor,
    centre_positions: tl.tensor,
    centre_segments: tl.tensor,
) -> tuple[tl.tensor, tl.tensor, tl.tensor]:
    """Find which of the 16 tokens from `first` are neighbours of which of the 16 centres.

    Returns their words, whether each is any centre's neighbour, and a matrix of centres by tokens
    that holds 1 for each such pair.
    """
    positions, has_token, words, segments = _load_tokens(step, round_number, ids_in_round, first)
    distances = tl.abs(centre_positions[:, None] - positions[None, :])
    is_near = (distances > 0) & (distances <= tl.load(step.reaches + round_number))
    is_pair = is_near & has_token[None, :] & (centre_segments[:, None] == segments[None, :])
    pairs = is_pair.to(tl.float32)
    return words, tl.sum(pairs, axis=0) > 0, pairs


@triton.jit(do_not_specialize=["round_number", "ids_in_round", "word_count"])
def gradient_round(
    weights: Weights,
    step: Step,
    round_number: int,
    ids_in_round: int,
    word_count: int,
    negative_weight: float,
    is_cbow: tl.constexpr,
    shared_negatives: tl.constexpr,
    dim: tl.constexpr,
    lanes: tl.constexpr,
    width: tl.constexpr,
    stride: tl.constexpr,
) -> None:
    """Add one group's gradients of -L to the table of sums.

        L = -ln sigmoid(u_t . h) - k E[ln sigmoid(-u_n . h)]

    For skip-gram, h is the centre's v, and t is each neighbour. For CBOW, h is the mean of the
    neighbours' v, and t is the centre. With the error e = label - sigmoid(u . h), the gradient of h
    gains e u, and that of u gains e h.
    """
    start = tl.program_id(0) * GROUP
    if start >= tl.load(step.token_counts + round_number):
        return
    positions, has_token, words, segments = _load_tokens(step, round_number, ids_in_round, start)
    tl.store(weights.owners + words, positions, has_token)
    tl.store(weights.owners + word_count + words, positions, has_token)
    reach = tl.load(step.reaches + round_number).to(tl.int32)
    # The output matrix starts at row `word_count`. Multiplying by a constant flag picks a matrix.
    centre_rows = words + word_count * is_cbow
    centre_cells, centre_mask = row_cells(centre_rows, has_token, dim, lanes, stride)
    centres = tl.load(weights.rows + centre_cells, centre_mask, 0.0)

    # CBOW sums each centre's neighbours. Skip-gram scores them, and weights the sum by the errors.
    neighbour_counts = tl.zeros((GROUP,), tl.float32)
    losses = tl.zeros((GROUP,), tl.float32)
    neighbour_sums = tl.zeros((GROUP, lanes), tl.float32)
    first = start - reach
    while first < start + GROUP + reach:
        neighbour_words, is_neighbour, pairs = _load_neighbours(
            step, round_number, ids_in_round, first, positions, segments
        )
        neighbour_rows = neighbour_words + word_count * (not is_cbow)
        cells, mask = row_cells(neighbour_rows, is_neighbour, dim, lanes, stride)
        neighbours = tl.load(weights.rows + cells, mask, 0.0)
        neighbour_counts += tl.sum(pairs, axis=1)
        if not is_cbow:
            pair_losses, errors = _logistic_loss(_dot(centres, tl.trans(neighbours)))
            losses += tl.sum(pairs * pair_losses, axis=1)
            pairs *= errors
            _add_gradient(weights, cells, mask, _dot(tl.trans(pairs), centres))
        neighbour_sums = _dot(pairs, neighbours, neighbour_sums)
        first += GROUP

    if is_cbow:
        hidden = neighbour_sums / tl.maximum(neighbour_counts, 1.0)[:, None]
        predictions = tl.minimum(neighbour_counts, 1.0)
        losses, centre_errors = _logistic_loss(tl.sum(hidden * centres, axis=1))
        losses = losses * predictions
        centre_errors = (centre_errors * predictions)[:, None]
        _add_gradient(weights, centre_cells, centre_mask, centre_errors * hidden)
        hidden_gradient = centre_errors * centres
    else:
        hidden = centres
        predictions = neighbour_counts
        hidden_gradient = neighbour_sums

    # Each of a token's predictions counts the negatives once.
    token_weights = predictions * negative_weight
    for first_negative in range(0, shared_negatives, GROUP):
        occurrences, exists, negative_rows = _draw_negatives(
            weights, step, round_number, first_negative, word_count, shared_negatives
        )
        tl.store(weights.owners + negative_rows, ids_in_round + occurrences, exists)
        cells, mask = row_cells(negative_rows, exists, dim, lanes, stride)
        negatives = tl.load(weights.rows + cells, mask, 0.0)
        pair_losses, sigmoids = _logistic_loss(-_dot(hidden, tl.trans(negatives)))
        pair_weights = tl.where(exists[None, :], token_weights[:, None], 0.0)
        losses += tl.sum(pair_weights * pair_losses, axis=1)
        negative_errors = -pair_weights * sigmoids
        hidden_gradient = _dot(negative_errors, negatives, hidden_gradient)
        _add_gradient(weights, cells, mask, _dot(tl.trans(negative_errors), hidden))

    # The gradient of h goes to the input vectors that h was made from.
    if is_cbow:
        hidden_gradient /= tl.maximum(neighbour_counts, 1.0)[:, None]
        first = start - reach
        while first < start + GROUP + reach:
            neighbour_words, is_neighbour, pairs = _load_neighbours(
                step, round_number, ids_in_round, first, positions, segments
            )
            cells, mask = row_cells(neighbour_words, is_neighbour, dim, lanes, stride)
            _add_gradient(weights, cells, mask, _dot(tl.trans(pairs), hidden_gradient))
            first += GROUP
    else:
        _add_gradient(weights, centre_cells, centre_mask, hidden_gradient)
    group_loss = step.losses + 2 * (round_number * tl.num_programs(0) + tl.program_id(0))
    tl.store(group_loss, tl.sum(losses))
    tl.store(group_loss + 1, tl.sum(predictions))


@triton.jit
def _adagrad_step(
    weights: Weights,
    rows: tl.tensor,
    occurrences: tl.tensor,
    exists: tl.tensor,
    rate: tl.tensor,
    clipping: float,
    dim: tl.constexpr,
    lanes: tl.constexpr,
    width: tl.constexpr,
    stride: tl.constexpr,
) -> None:
    """Take `reference.step` for the rows that these occurrences own, and clear their gradients."""
    is_owner = exists & (tl.load(weights.owners + rows, exists, -1) == occurrences)
    cells, mask = row_cells(rows, is_owner, dim, lanes, stride)
    accumulator_cells = weights.rows + rows.to(tl.int64) * stride + width
    gradient = tl.load(weights.gradients + cells, mask, 0).to(tl.float32) / _FIXED_POINT_ONE
    squared_lengths = tl.sum(gradient * gradient, axis=1)
    accumulators = tl.load(accumulator_cells, is_owner, 1.0) + squared_lengths
    step_sizes = rate / tl.sqrt(tl.maximum(accumulators, clipping * squared_lengths))
    updated = tl.load(weights.rows + cells, mask, 0.0) + step_sizes[:, None] * gradient
    tl.debug_barrier()  # Several threads may hold one number, and each must have read it.
    tl.store(weights.rows + cells, updated, mask)
    tl.store(weights.gradients + cells, 0, mask)
    tl.store(accumulator_cells, accumulators, is_owner)


@triton.jit(do_not_specialize=["round_number", "ids_in_round", "word_count"])
def apply_round(
    weights: Weights,
    step: Step,
    round_number: int,
    ids_in_round: int,
    word_count: int,
    clipping: float,
    shared_negatives: tl.constexpr,
    dim: tl.constexpr,
    lanes: tl.constexpr,
    width: tl.constexpr,
    stride: tl.constexpr,
) -> None:
    """Update 16 of the rows that a group has read.

    The grid's first axis is the group, and its second the role: 0 for the tokens' input rows, 1 for
    their output rows, and one more for every 16 negatives.
    """
    start = tl.program_id(0) * GROUP
    role = tl.program_id(1)
    if start >= tl.load(step.token_counts + round_number):
        return
    if role < 2:
        occurrences, exists, rows, _ = _load_tokens(step, round_number, ids_in_round, start)
        rows += role * word_count
    else:
        occurrences, exists, rows = _draw_negatives(
            weights, step, round_number, (role - 2) * GROUP, word_count, shared_negatives
        )
        occurrences += ids_in_round
    rate = tl.load(step.rates + round_number)
    _adagrad_step(weights, rows, occurrences, exists, rate, clipping, dim, lanes, width, stride)
