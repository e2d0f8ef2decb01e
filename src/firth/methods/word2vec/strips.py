"""What skip-gram and CBOW share on the CPU: a strip of 64 tokens, and its negatives.

A strip goes a group of 16 tokens at a time, a token in each lane. Each token has a *hidden*
vector (its own, or for CBOW the mean of its neighbours'), which is scored against output rows.
Gradients are those of the log-likelihood, which steps climb.
"""

from typing import NamedTuple

import numpy as np

from firth._compiler.instructions import prefetch
from firth._compiler.kernel import inline
from firth._compiler.numbers import greatest
from firth._compiler.target import target
from firth._kernels import bfloat16
from firth._kernels.adagrad import adagrad_step
from firth._kernels.functions import log, logistic
from firth._kernels.rows import LANES, Rows
from firth._kernels.vectors import (
    Vector,
    add_multiple,
    all_lanes,
    floats_of,
    fma,
    load,
    load_lanes,
    prefetch_row,
    store,
    store_lanes,
    transpose_square,
    width_of,
    zero_row,
)
from firth._runtime.arrays import Floats
from firth.methods.word2vec.rounds import ON_THE_SPOT, Ints, slots_in_strip
from firth.methods.word2vec.spec import GROUP, NEGATIVES_AT_ONCE, STRIP

_DIMS_AT_ONCE = 4


class Scratch(NamedTuple):
    """A thread's own."""

    hidden: Rows
    columns: Floats  # A group's hidden vectors, transposed.
    negatives: Rows
    negative_gradients: Rows
    slopes: Floats  # For each negative, a lane for each token.
    sums: Rows  # This and the rest serve one method or the other.
    gradient_sums: Rows
    windows: Ints
    lanes: Floats
    products: Floats


class Strip(NamedTuple):
    rows: Rows  # The input matrix, then the output matrix.
    buffer: Floats  # Gradients on shared rows. In 16 bits, half as much crosses between cores.
    slot_rows: Ints  # From this strip's first slot to the end of the plan.
    places: Ints
    segments: Floats  # From this strip's first neighbour.
    reach: int
    negatives: int
    negative_weight: np.float32  # How many draws each of them stands for, in each prediction.
    rate: float
    clipping: np.float32
    dims: int
    scratch: Scratch


def neighbour_slot(strip: Strip) -> int:
    return STRIP + strip.negatives


def row(strip: Strip, slot: int) -> Vector:
    return load(strip.rows, strip.slot_rows[slot])


@inline
def add_gradient(strip: Strip, slot: int, gradient: Vector) -> None:
    place = strip.places[slot]
    if place == ON_THE_SPOT:
        adagrad_step(strip.rows, strip.slot_rows[slot], gradient, strip.rate, strip.clipping)
    else:
        bfloat16.store(strip.buffer[place], gradient)


def prefetch_slot(strip: Strip, slot: int) -> None:
    prefetch_row(strip.rows, strip.slot_rows[slot])
    # Another core may hold the place, from summing the last round. The first stands in for none.
    bfloat16.prefetch_vector(strip.buffer[greatest(strip.places[slot], 0)], strip.rows, True)


def prefetch_next_group(strip: Strip, slot: int, first: int) -> None:
    """Start loading the row of the slot that plays this one's part in the next group."""
    to_next_strip = slots_in_strip(strip.negatives, strip.reach) - STRIP
    prefetch_slot(strip, slot + GROUP + to_next_strip * (first == STRIP - GROUP))


@inline
def begin(strip: Strip) -> None:
    # One line of each of the next strip's rows, so that their pages are looked up side by side.
    size = slots_in_strip(strip.negatives, strip.reach)
    for slot in range(size + GROUP, 2 * size + GROUP):
        prefetch(floats_of(strip.rows, strip.slot_rows[slot]), 0)
    for negative in range(strip.negatives):
        store(strip.scratch.negatives, negative, row(strip, STRIP + negative))
        store(strip.scratch.negative_gradients, negative, zero_row(strip.rows))


@inline
def _transpose(hidden: Rows, columns: Floats) -> None:
    size = target().lanes  # A larger square would not fit in the registers.
    for dim in range(0, width_of(hidden), size):
        for lane in range(0, GROUP, size):
            transpose_square(hidden, lane, dim, columns[dim * GROUP + lane :], size)


@inline
def score_negatives(strip: Strip, hidden: Rows, predictions: Vector) -> Vector:
    """Set the negatives' slopes, and return their loss."""
    columns, slopes = strip.scratch.columns, strip.scratch.slopes
    _transpose(hidden, columns)
    # Eight sums hide the delay of a multiplication. Narrower registers split each sum anyway.
    is_wide = target().lanes == LANES and strip.negatives % (2 * NEGATIVES_AT_ONCE) == 0
    at_once = NEGATIVES_AT_ONCE * (1 + is_wide)
    draws, losses = predictions * strip.negative_weight, all_lanes(0)
    for start in range(0, strip.negatives, at_once):
        negatives = [floats_of(strip.scratch.negatives[start:], at) for at in range(at_once)]
        scores = (all_lanes(0),) * at_once
        for dims in range(0, strip.dims, _DIMS_AT_ONCE):
            for dim in [dims + at for at in range(_DIMS_AT_ONCE)]:
                column = load_lanes(columns, dim * GROUP)
                pairs = zip(negatives, scores, strict=True)
                scores = tuple(fma(own[dim], column, score) for own, score in pairs)
        product = all_lanes(1)
        for at, score in enumerate(scores):
            factor, term, slope = logistic(0 - score)
            store_lanes(slopes, (start + at) * GROUP, (0 - draws) * slope)
            product, losses = product * factor, losses + term
            if (at + 1) % NEGATIVES_AT_ONCE == 0:
                product, losses = all_lanes(1), losses + log(product)
    return losses * draws


@inline
def add_negatives(strip: Strip, lane: int, vector: Vector) -> Vector:
    """Their part of a hidden vector's gradient."""
    for start in range(0, strip.negatives, NEGATIVES_AT_ONCE):
        slopes, rows = strip.scratch.slopes[start * GROUP + lane :], strip.scratch.negatives[start:]
        for at in tuple(range(NEGATIVES_AT_ONCE)):
            vector = add_multiple(vector, slopes[at * GROUP], rows, at)
    return vector


@inline
def negatives_gradients(strip: Strip, first: int, hidden: Rows) -> None:
    """Add a group's part. The last group hands them in."""
    # With four lanes, a row takes nearly every register, and unrolling would spill it.
    sums, at_once = strip.scratch.negative_gradients, GROUP if target().lanes > 4 else 1
    for negative in range(strip.negatives):
        slopes, gradient = strip.scratch.slopes[negative * GROUP :], load(sums, negative)
        for start in range(0, GROUP, at_once):
            for lane in [start + at for at in range(at_once)]:
                gradient = add_multiple(gradient, slopes[lane], hidden, lane)
        if first < STRIP - GROUP:
            store(sums, negative, gradient)
            if first == STRIP - 2 * GROUP:
                prefetch_slot(
                    strip, slots_in_strip(strip.negatives, strip.reach) + STRIP + negative
                )
        else:
            add_gradient(strip, STRIP + negative, gradient)


def finished_neighbours(strip: Strip, first: int) -> int:
    """The end of those that no later group reads."""
    return first + GROUP + 2 * strip.reach * (first == STRIP - GROUP)
