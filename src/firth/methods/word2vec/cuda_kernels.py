"""Rounds of skip-gram and CBOW on a GPU.

A program takes sixteen tokens, with their strip's negatives, so its work is a few small matrix
products. Gradients are summed in fixed point, as integer atomics give one result in any order.
"""

from typing import NamedTuple

import triton
import triton.language as tl

from firth._kernels.triton_rows import row_cells
from firth.methods.word2vec import spec

GROUP, STRIP = tl.constexpr(spec.GROUP), tl.constexpr(spec.STRIP)
_IDS_AT_ONCE = tl.constexpr(1024)
_ONE = tl.constexpr(2.0**26)  # In fixed point.
_GOLDEN_BITS = tl.constexpr(0x9E3779B97F4A7C15)
_LOW_HALF = tl.constexpr(0xFFFFFFFF)


class Weights(NamedTuple):
    rows: tl.tensor  # The inputs, then the outputs.
    gradients: tl.tensor  # The same shape. All zero between rounds.
    owners: tl.tensor  # For each row, one of the slots that pulled on it in this round.
    aliases: tl.tensor


class Step(NamedTuple):
    keys: tl.tensor  # For subsampling, and for negatives.
    reaches: tl.tensor  # This and the rest: for each round.
    first_negatives: tl.tensor
    rates: tl.tensor
    sizes: tl.tensor
    tokens: tl.tensor
    segments: tl.tensor
    tallies: tl.tensor


@triton.jit
def _dot(a: tl.tensor, b: tl.tensor, start: tl.tensor = None) -> tl.tensor:
    """TF32 keeps ten bits of each factor, which gradients can spare, and runs on tensor cores."""
    return tl.dot(a, b, start, input_precision="tf32")


@triton.jit
def _spread(key: tl.tensor, counters: tl.tensor) -> tl.tensor:
    return key.to(tl.uint64) + counters.to(tl.uint64) * _GOLDEN_BITS


@triton.jit
def _draw(key: tl.tensor, counters: tl.tensor) -> tl.tensor:
    bits = _spread(key, counters)
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB
    return bits ^ (bits >> 31)


@triton.jit
def _unsigned(numbers: tl.tensor) -> tl.tensor:
    return numbers.to(tl.int64) & _LOW_HALF


@triton.jit
def subsample(
    ids: tl.tensor,
    starts: tl.tensor,
    keep_below: tl.tensor,
    step: Step,
    stretch: int,
    stretches: int,
) -> None:
    """A program gathers one round's kept tokens, and numbers their segments."""
    round_, length = tl.program_id(0), stretch * stretches
    key, first, size, segment = tl.load(step.keys), 0, 0, 0
    while first < length:
        at = first + tl.arange(0, _IDS_AT_ONCE)
        words = tl.load(ids + round_ * length + at, at < length, -1)
        positions = (
            tl.load(starts + round_ * stretches + at // stretch, at < length, 0) + at % stretch
        )
        thresholds = _unsigned(tl.load(keep_below + words, words >= 0, 0))
        is_kept = (words >= 0) & (_unsigned(_draw(key, positions)) <= thresholds)
        kept, breaks = is_kept.to(tl.int32), ((words < 0) | (at % stretch == 0)).to(tl.int32)
        places = round_ * length + size + tl.cumsum(kept, 0) - 1
        tl.store(step.tokens + places, words, is_kept)
        tl.store(step.segments + places, segment + tl.cumsum(breaks, 0), is_kept)
        first, size, segment = first + _IDS_AT_ONCE, size + tl.sum(kept), segment + tl.sum(breaks)
    tl.store(step.sizes + round_, size)


@triton.jit
def _tokens(step: Step, round_: int, length: int, first: tl.tensor) -> tuple[tl.tensor, ...]:
    """Sixteen places of a round: whether each has a token, its word, and its segment."""
    at = first + tl.arange(0, GROUP)
    present = (at >= 0) & (at < tl.load(step.sizes + round_))
    words = tl.load(step.tokens + round_ * length + at, present, 0)
    return at, present, words, tl.load(step.segments + round_ * length + at, present, -1)


@triton.jit
def _negatives(
    weights: Weights, step: Step, round_: int, first: int, words: int, shared: tl.constexpr
) -> tuple[tl.tensor, tl.tensor, tl.tensor]:
    """Sixteen of this program's negatives: their numbers in the round, presence, and rows."""
    own = first + tl.arange(0, GROUP)
    numbers = tl.program_id(0) * shared + own
    in_round = tl.program_id(0) * GROUP // STRIP * shared + own  # A strip's groups draw alike.
    point = _spread(tl.load(step.keys + 1), tl.load(step.first_negatives + round_) + in_round)
    size = tl.cast(words, tl.uint64)
    place = (point >> 32) * size + ((point & _LOW_HALF) * size >> 32)
    column = (place >> 32).to(tl.int32)
    is_own = _unsigned(place) < _unsigned(tl.load(weights.aliases + 2 * column))
    return (
        numbers,
        own < shared,
        words + tl.where(is_own, column, tl.load(weights.aliases + 2 * column + 1)),
    )


@triton.jit
def _logistic_loss(margins: tl.tensor) -> tuple[tl.tensor, tl.tensor]:
    small = tl.exp(-tl.abs(margins))
    return tl.log(1 + small) - tl.minimum(margins, 0.0), tl.where(margins > 0, small, 1.0) / (
        1 + small
    )


@triton.jit
def _add_gradient(weights: Weights, cells: tl.tensor, mask: tl.tensor, gradient: tl.tensor) -> None:
    tl.atomic_add(weights.gradients + cells, (gradient * _ONE).to(tl.int64), mask, sem="relaxed")


@triton.jit
def _neighbours(
    step: Step, round_: int, length: int, first: tl.tensor, at: tl.tensor, segments: tl.tensor
) -> tuple[tl.tensor, tl.tensor, tl.tensor]:
    """Sixteen tokens from `first`: their words, who of them is wanted, and by which centres."""
    places, present, words, own_segments = _tokens(step, round_, length, first)
    distances = tl.abs(at[:, None] - places[None, :])
    is_near = (distances > 0) & (distances <= tl.load(step.reaches + round_))
    is_pair = is_near & present[None, :] & (segments[:, None] == own_segments[None, :])
    pairs = is_pair.to(tl.float32)
    return words, tl.sum(pairs, axis=0) > 0, pairs


@triton.jit(do_not_specialize=["round_", "length", "words"])
def gradient_round(
    weights: Weights,
    step: Step,
    round_: int,
    length: int,
    words: int,
    negative_weight: float,
    cbow: tl.constexpr,
    shared: tl.constexpr,
    dim: tl.constexpr,
    lanes: tl.constexpr,
    width: tl.constexpr,
    stride: tl.constexpr,
) -> None:
    """The gradients of L = -ln sigmoid(u_t . h) - k E[ln sigmoid(-u_n . h)]."""
    start = tl.program_id(0) * GROUP
    if start >= tl.load(step.sizes + round_):
        return
    at, present, centres, segments = _tokens(step, round_, length, start)
    tl.store(weights.owners + centres, at, present)
    tl.store(weights.owners + words + centres, at, present)
    reach = tl.load(step.reaches + round_).to(tl.int32)
    own_cells, own_mask = row_cells(centres + words * cbow, present, dim, lanes, stride)
    own = tl.load(weights.rows + own_cells, own_mask, 0.0)

    # Skip-gram scores each neighbour against the centre. CBOW only sums them here.
    counts, losses = tl.zeros((GROUP,), tl.float32), tl.zeros((GROUP,), tl.float32)
    total = tl.zeros((GROUP, lanes), tl.float32)
    first = start - reach
    while first < start + GROUP + reach:
        others, is_wanted, pairs = _neighbours(step, round_, length, first, at, segments)
        cells, mask = row_cells(others + words * (not cbow), is_wanted, dim, lanes, stride)
        rows = tl.load(weights.rows + cells, mask, 0.0)
        counts += tl.sum(pairs, axis=1)
        if not cbow:
            pair_losses, slopes = _logistic_loss(_dot(own, tl.trans(rows)))
            losses += tl.sum(pairs * pair_losses, axis=1)
            pairs *= slopes
            _add_gradient(weights, cells, mask, _dot(tl.trans(pairs), own))
        total = _dot(pairs, rows, total)
        first += GROUP

    hidden, gradient, predictions = own, total, counts
    if cbow:
        hidden, predictions = total / tl.maximum(counts, 1.0)[:, None], tl.minimum(counts, 1.0)
        losses, slope = _logistic_loss(tl.sum(hidden * own, axis=1))
        losses, slope = losses * predictions, (slope * predictions)[:, None]
        _add_gradient(weights, own_cells, own_mask, slope * hidden)
        gradient = slope * own

    draws = predictions * negative_weight
    for tile in range(0, shared, GROUP):
        numbers, is_drawn, negatives = _negatives(weights, step, round_, tile, words, shared)
        tl.store(weights.owners + negatives, length + numbers, is_drawn)
        cells, mask = row_cells(negatives, is_drawn, dim, lanes, stride)
        rows = tl.load(weights.rows + cells, mask, 0.0)
        pair_losses, slopes = _logistic_loss(-_dot(hidden, tl.trans(rows)))
        shares = tl.where(is_drawn[None, :], draws[:, None], 0.0)
        losses += tl.sum(shares * pair_losses, axis=1)
        gradient = _dot(-shares * slopes, rows, gradient)
        _add_gradient(weights, cells, mask, _dot(tl.trans(-shares * slopes), hidden))

    if cbow:
        gradient /= tl.maximum(counts, 1.0)[:, None]
        first = start - reach
        while first < start + GROUP + reach:
            others, is_wanted, pairs = _neighbours(step, round_, length, first, at, segments)
            cells, mask = row_cells(others, is_wanted, dim, lanes, stride)
            _add_gradient(weights, cells, mask, _dot(tl.trans(pairs), gradient))
            first += GROUP
    else:
        _add_gradient(weights, own_cells, own_mask, gradient)
    tally = step.tallies + 2 * (round_ * tl.num_programs(0) + tl.program_id(0))
    tl.store(tally, tl.sum(losses))
    tl.store(tally + 1, tl.sum(predictions))


@triton.jit
def _adagrad_step(
    weights: Weights,
    rows: tl.tensor,
    slots: tl.tensor,
    present: tl.tensor,
    rate: tl.tensor,
    clipping: float,
    dim: tl.constexpr,
    lanes: tl.constexpr,
    width: tl.constexpr,
    stride: tl.constexpr,
) -> None:
    """Step the rows that these slots own. Whichever slot owns a row does the same to it."""
    is_own = present & (tl.load(weights.owners + rows, present, -1) == slots)
    cells, mask = row_cells(rows, is_own, dim, lanes, stride)
    accumulators_at = weights.rows + rows.to(tl.int64) * stride + width
    gradient = tl.load(weights.gradients + cells, mask, 0).to(tl.float32) / _ONE
    length = tl.sum(gradient * gradient, axis=1)
    accumulators = tl.load(accumulators_at, is_own, 1.0) + length
    scale = rate / tl.sqrt(tl.maximum(accumulators, clipping * length))
    moved = tl.load(weights.rows + cells, mask, 0.0) + scale[:, None] * gradient
    tl.debug_barrier()  # Several threads may hold one number, and each must have read it.
    tl.store(weights.rows + cells, moved, mask)
    tl.store(weights.gradients + cells, 0, mask)
    tl.store(accumulators_at, accumulators, is_own)


@triton.jit(do_not_specialize=["round_", "length", "words"])
def apply_round(
    weights: Weights,
    step: Step,
    round_: int,
    length: int,
    words: int,
    clipping: float,
    shared: tl.constexpr,
    dim: tl.constexpr,
    lanes: tl.constexpr,
    width: tl.constexpr,
    stride: tl.constexpr,
) -> None:
    """The second axis: its tokens' input rows, their output rows, then each sixteen negatives."""
    start, part = tl.program_id(0) * GROUP, tl.program_id(1)
    if start >= tl.load(step.sizes + round_):
        return
    if part < 2:
        slots, present, rows, _ = _tokens(step, round_, length, start)
        rows += part * words
    else:
        slots, present, rows = _negatives(weights, step, round_, (part - 2) * GROUP, words, shared)
        slots += length
    rate = tl.load(step.rates + round_)
    _adagrad_step(weights, rows, slots, present, rate, clipping, dim, lanes, width, stride)
