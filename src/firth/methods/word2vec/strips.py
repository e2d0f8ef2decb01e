"""What skip-gram and CBOW share on the CPU: a strip of 64 tokens, and negative sampling for it.

Each token has a hidden vector h. For skip-gram that is its input vector, and for CBOW the mean of
its neighbours' input vectors. A negative n with the output vector u_n adds -ln sigmoid(-u_n . h) to
the loss. Its *error* is its label less its prediction, e = 0 - sigmoid(u_n . h), and then

    the gradient of h    gains  e u_n
    the gradient of u_n  gains  e h

These are gradients of the log-likelihood, so a step adds them.

All the tokens of a strip have the same negatives. So these sums are small matrix products, on rows
that stay in the cache, and `_kernels/products.py` computes them in tiles. A vector register holds
16 floats, its *lanes*. A strip is therefore handled in four *groups* of 16 tokens, with a lane for
each token. `rounds` explains a strip's slots.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from firth._compiler.instructions import prefetch
from firth._compiler.kernel import inline
from firth._compiler.numbers import greatest
from firth._compiler.target import target
from firth._kernels import bfloat16
from firth._kernels.adagrad import adagrad_step
from firth._kernels.columns import (
    Columns,
    all_columns,
    copy_row,
    prefetch_columns,
    zero_columns,
)
from firth._kernels.functions import log, logistic
from firth._kernels.products import Start, multiply
from firth._kernels.rows import LANES, Rows
from firth._kernels.vectors import (
    Vector,
    all_lanes,
    floats_of,
    fma,
    load,
    load_lanes,
    store_lanes,
    transpose_square,
    width_of,
)
from firth._runtime.arrays import Floats
from firth.methods.word2vec.rounds import NOT_SHARED, Ints, slots_in_strip
from firth.methods.word2vec.spec import GROUP, NEGATIVES_AT_ONCE, STRIP

_DIMS_AT_ONCE = 4
_LAST_GROUP = STRIP - GROUP  # Its first token.


class Scratch(NamedTuple):
    """A thread's scratch space for one strip."""

    hidden: Rows  # The tokens' hidden vectors.
    hidden_transposed: Floats  # Those of one group: for each dimension, a lane for each token.
    hidden_gradients: Rows  # Those of one group. Only skip-gram uses them.
    negatives: Rows  # A copy of the negatives' output vectors.
    negative_gradients: Rows
    negative_errors: Floats  # For each negative, one for each of the strip's tokens.
    # Only CBOW uses the next three.
    input_sums: Rows
    gradient_sums: Rows
    windows: Ints
    token_values: Floats  # A few numbers for each token, which `skipgram` and `cbow` lay out.
    partial_dots: Floats  # For each dot product, 16 partial sums that are still to be added up.


class Strip(NamedTuple):
    """All that a thread needs to train one strip."""

    weights: Rows  # The input matrix, then the output matrix.
    buffer: Floats  # The shared rows' gradients. They have 16 bits, to halve the cores' traffic.
    slot_rows: Ints  # This and the next are the plan's, from this strip's first slot on.
    slot_entries: Ints
    segments: Floats  # The plan's, from this strip's first neighbour on.
    reach: int  # How many neighbours count on each side.
    negatives: int  # How many it has drawn.
    negative_weight: np.float32  # --negatives over that number, so that together they weigh as k.
    rate: float
    clipping: np.float32
    dim: int
    scratch: Scratch


def first_neighbour_slot(strip: Strip) -> int:
    return STRIP + strip.negatives


def load_slot(strip: Strip, slot: int) -> Vector:
    """Return the vector that a slot reads. Token t of the strip, as a centre, has slot t."""
    return load(strip.weights, strip.slot_rows[slot])


def copy_slot(strip: Strip, slot: int, rows: Rows, row: int) -> None:
    copy_row(strip.weights, strip.slot_rows[slot], rows, row)


@inline
def submit_gradient(strip: Strip, slot: int, gradient: Vector) -> None:
    """Apply a slot's finished gradient, or leave it in the buffer if other slots read its row."""
    entry = strip.slot_entries[slot]
    if entry == NOT_SHARED:
        adagrad_step(strip.weights, strip.slot_rows[slot], gradient, strip.rate, strip.clipping)
    else:
        bfloat16.store(strip.buffer[entry], gradient)


def finished_neighbours_end(strip: Strip, group_start: int) -> int:
    """Return the end of the neighbours whose gradients are complete once this group is done.

    Later groups read none of them. The last group finishes the strip's right margin too.
    """
    is_last = group_start == _LAST_GROUP  # It is multiplied in, to avoid a branch.
    return group_start + GROUP + 2 * strip.reach * is_last


def _in_next_group(strip: Strip, slot: int, group_start: int) -> int:
    """Return the slot that matches this one in the next group, which may be the next strip's."""
    gap_between_strips = slots_in_strip(strip.negatives, strip.reach) - STRIP
    # The condition is multiplied in, to avoid a branch.
    return slot + GROUP + gap_between_strips * (group_start == _LAST_GROUP)


def _prefetch_entry(strip: Strip, slot: int) -> None:
    """Start to fetch a slot's entry in the buffer, which another core may hold from last round."""
    # A slot without an entry fetches the first one, which is cheaper than a branch.
    entry = greatest(strip.slot_entries[slot], 0)
    bfloat16.prefetch_columns(strip.buffer[entry], all_columns(strip.weights), to_write=True)


def prefetch_entry_for_next_group(strip: Strip, slot: int, group_start: int) -> None:
    _prefetch_entry(strip, _in_next_group(strip, slot, group_start))


def newest_neighbour_slot(strip: Strip, token: int) -> int:
    """Return the slot of the rightmost neighbour of a token, which no earlier token reads."""
    return first_neighbour_slot(strip) + 2 * strip.reach + token


@inline
def start_strip(strip: Strip) -> None:
    """Copy the negatives' vectors into the scratch space."""
    # Touching the start of each of the next strip's rows lets the CPU look up their pages together.
    slot_count = slots_in_strip(strip.negatives, strip.reach)
    for slot in range(slot_count + GROUP, 2 * slot_count + GROUP):
        prefetch(floats_of(strip.weights, strip.slot_rows[slot]), 0)
    for negative in range(strip.negatives):
        copy_slot(strip, STRIP + negative, strip.scratch.negatives, negative)


@inline
def _transpose(hidden: Rows, transposed: Floats) -> None:
    size = target().lanes  # A larger square would not fit in the registers.
    for dim in range(0, width_of(hidden), size):
        for lane in range(0, GROUP, size):
            transpose_square(hidden, lane, dim, transposed[dim * GROUP + lane :], size)


def _negatives_at_once(strip: Strip) -> int:
    """Return how many negatives to score in one pass over a group's hidden vectors."""
    # Eight independent sums hide the latency of a multiplication. A CPU with narrower registers
    # already splits each sum into several.
    if target().lanes == LANES and strip.negatives % (2 * NEGATIVES_AT_ONCE) == 0:
        return 2 * NEGATIVES_AT_ONCE
    return NEGATIVES_AT_ONCE


@inline
def score_negatives(strip: Strip, group_start: int, predictions: Vector) -> Vector:
    """Score a group's hidden vectors against every negative, and store the errors.

    `predictions` says how many predictions each token makes, as each of them counts the negatives
    once. Returns each token's loss from its negatives.
    """
    transposed, errors = strip.scratch.hidden_transposed, strip.scratch.negative_errors
    _transpose(strip.scratch.hidden[group_start:], transposed)
    at_once = _negatives_at_once(strip)
    weights = predictions * strip.negative_weight
    losses = all_lanes(0)
    for start in range(0, strip.negatives, at_once):
        negatives = [floats_of(strip.scratch.negatives[start:], index) for index in range(at_once)]
        scores = (all_lanes(0),) * at_once
        for first_dim in range(0, strip.dim, _DIMS_AT_ONCE):
            for offset in tuple(range(_DIMS_AT_ONCE)):  # A loop over a tuple is unrolled.
                dim = first_dim + offset
                hidden_values = load_lanes(transposed, dim * GROUP)
                scores = tuple(
                    fma(negative[dim], hidden_values, score)
                    for negative, score in zip(negatives, scores, strict=True)
                )
        # Each loss is ln(factor) + term. Multiplying the factors first saves most logarithms.
        product = all_lanes(1)
        for index, score in enumerate(scores):
            factor, term, sigmoid = logistic(0 - score)
            store_lanes(errors, (start + index) * STRIP + group_start, (0 - weights) * sigmoid)
            product = product * factor
            losses = losses + term
            if (index + 1) % NEGATIVES_AT_ONCE == 0:
                losses = losses + log(product)
                product = all_lanes(1)
    return losses * weights


def find_hidden_gradients(strip: Strip, group_start: int, start: Start, out: Rows) -> None:
    """Store the gradient of each of a group's hidden vectors: `start`, plus every e u_n."""
    errors = strip.scratch.negative_errors[group_start:]

    def start_tile(lane: int, columns: Columns) -> Vector:
        # The products leave the memory idle, so each tile fetches a little for the next group.
        token = group_start + lane
        for slot in (token, newest_neighbour_slot(strip, token)):
            row = strip.slot_rows[_in_next_group(strip, slot, group_start)]
            prefetch_columns(strip.weights, row, columns)
        return start(lane, columns)

    multiply(
        out=out,
        count=GROUP,
        start=start_tile,
        factor=lambda lane, negative: errors[negative * STRIP + lane],
        rows=strip.scratch.negatives,
        terms=strip.negatives,
    )


def _next_negative_slot(strip: Strip, negative: int) -> int:
    """Return the slot of one of the next strip's negatives."""
    return slots_in_strip(strip.negatives, strip.reach) + STRIP + negative


def _start_negative_tile(strip: Strip, negative: int, columns: Columns) -> Vector:
    """Return zeros, and start to fetch these columns of the next strip's negative."""
    row = strip.slot_rows[_next_negative_slot(strip, negative)]
    prefetch_columns(strip.weights, row, columns)
    return zero_columns(columns)


@inline
def submit_negative_gradients(strip: Strip) -> None:
    """Submit each negative's gradient: the sum of e h over all the strip's tokens."""
    gradients, errors = strip.scratch.negative_gradients, strip.scratch.negative_errors
    multiply(
        out=gradients,
        count=strip.negatives,
        start=partial(_start_negative_tile, strip),
        factor=lambda negative, token: errors[negative * STRIP + token],
        rows=strip.scratch.hidden,
        terms=STRIP,
    )
    for negative in range(strip.negatives):
        _prefetch_entry(strip, _next_negative_slot(strip, negative))
        submit_gradient(strip, STRIP + negative, load(gradients, negative))
