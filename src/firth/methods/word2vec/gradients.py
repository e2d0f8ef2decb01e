"""The gradients of one strip on the CPU: `reference`, for 64 tokens at once.

A strip goes a group of 16 tokens at a time, a token in each lane. Each token has a *hidden*
vector (its own, or for CBOW the mean of its neighbours'), which is scored against output rows.
Gradients are those of the log-likelihood, which steps climb. Each is a weighted sum of rows, and
`weights` holds those weights: a line for each negative, then one for each offset in the window; a
column for each token.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from firth._compiler.kernel import inline
from firth._runtime.arrays import Floats
from firth._simd.adagrad import adagrad_step
from firth._simd.functions import logistic_loss
from firth._simd.rows import LANES, Rows
from firth._simd.vectors import (
    Vector,
    absolute,
    all_lanes,
    fma,
    if_less,
    load,
    load_lanes,
    partial_dot,
    prefetch_row,
    row_totals,
    store,
    store_lanes,
    total,
    with_leading_factors,
    zero_row,
)
from firth.methods.word2vec.rounds import GROUPS, ON_THE_SPOT
from firth.methods.word2vec.spec import GROUP, STRIP


class Strip(NamedTuple):
    rows: Rows  # The input matrix, then the output matrix.
    buffer: Rows  # Gradients on shared rows.
    slot_rows: NDArray[np.int32]  # From this strip's first slot to the end of the plan.
    places: NDArray[np.int32]
    segments: Floats  # From this strip's first neighbour.
    reach: int
    negatives: int  # In each group.
    negative_weight: np.float32  # How many draws each of them stands for, in each prediction.
    rate: float
    clipping: np.float32
    hidden: Rows
    hidden_gradients: Rows
    weights: Floats
    products: Floats
    positions: Floats | None  # For each offset of the whole window: the first dimensions' factors.
    first_position: int


@inline
def _negative_slot(strip: Strip, first: int) -> int:
    return STRIP + first // GROUP * strip.negatives


@inline
def _neighbour_slot(strip: Strip) -> int:
    return STRIP + GROUPS * strip.negatives


@inline
def _offset(strip: Strip, side: int) -> int:
    """How far past a token's leftmost neighbour its neighbour number `side` is."""
    return side + (side >= strip.reach)


@inline
def _window_weights(strip: Strip, side: int) -> int:
    return (strip.negatives + side) * STRIP


@inline
def _row(strip: Strip, slot: int) -> Vector:
    return load(strip.rows, strip.slot_rows[slot])


@inline
def _add_gradient(strip: Strip, slot: int, gradient: Vector) -> None:
    place = strip.places[slot]
    if place == ON_THE_SPOT:
        adagrad_step(strip.rows, strip.slot_rows[slot], gradient, strip.rate, strip.clipping)
    else:
        store(strip.buffer, place, gradient)


@inline
def _prefetch_next_group(strip: Strip, slot: int, step: int, last_group: bool) -> None:
    """Start loading the row of the slot that plays this one's part in the next group."""
    if last_group:
        step += _neighbour_slot(strip) + STRIP + 2 * strip.reach - GROUPS * step
    prefetch_row(strip.rows, strip.slot_rows[slot + step])


@inline
def _mask_neighbours(strip: Strip, first: int) -> Vector:
    """Weigh each neighbour 1 if it is in its centre's segment, or else 0. Returns their number."""
    own, count = load_lanes(strip.segments, first + strip.reach), all_lanes(0)
    for side in range(2 * strip.reach):
        other = load_lanes(strip.segments, first + _offset(strip, side))
        present = if_less(absolute(other - own), 0.5, 1, 0)
        store_lanes(strip.weights, _window_weights(strip, side) + first, present)
        count = count + present
    return count


@inline
def _score_negatives(strip: Strip, first: int, predictions: Vector) -> Vector:
    """Set the negatives' weights, and return their loss."""
    for negative in range(strip.negatives):
        slot = _negative_slot(strip, first) + negative
        _prefetch_next_group(strip, slot, strip.negatives, first == STRIP - GROUP)
        row = _row(strip, slot)
        for lane in range(GROUP):
            products = partial_dot(row, load(strip.hidden, first + lane))
            store_lanes(strip.products, lane * LANES, products)
        store_lanes(strip.weights, negative * STRIP + first, row_totals(strip.products, 0))
    draws, losses = predictions * strip.negative_weight, all_lanes(0)
    for at in range(first, strip.negatives * STRIP, STRIP):
        loss, slope = logistic_loss(0 - load_lanes(strip.weights, at))
        store_lanes(strip.weights, at, (0 - draws) * slope)
        losses = losses + loss
    return losses * draws


@inline
def _score_neighbours(strip: Strip, first: int) -> Vector:
    """Turn the mask of skip-gram's neighbours into weights, and return their loss."""
    square = GROUP * LANES
    for lane in range(GROUP):
        token = first + lane
        _prefetch_next_group(strip, token, GROUP, first == STRIP - GROUP)
        hidden = _row(strip, token)
        store(strip.hidden, token, hidden)
        for side in range(2 * strip.reach):
            neighbour = _row(strip, _neighbour_slot(strip) + token + _offset(strip, side))
            products = partial_dot(hidden, neighbour)
            store_lanes(strip.products, side * square + lane * LANES, products)
    losses = all_lanes(0)
    for side in range(2 * strip.reach):
        at = _window_weights(strip, side) + first
        present = load_lanes(strip.weights, at)
        loss, slope = logistic_loss(row_totals(strip.products, side * square))
        store_lanes(strip.weights, at, present * slope)
        losses = fma(present, loss, losses)
    return losses


@inline
def _neighbour_weight(strip: Strip, side: int, token: int) -> Vector:
    weight = strip.weights[_window_weights(strip, side) + token]
    start = (strip.first_position + side) * LANES
    return with_leading_factors(strip.positions, start, strip.rows, weight)


@inline
def _add_neighbours(strip: Strip, token: int, vector: Vector) -> Vector:
    for side in range(2 * strip.reach):
        weight = _neighbour_weight(strip, side, token)
        slot = _neighbour_slot(strip) + token + _offset(strip, side)
        vector = fma(weight, _row(strip, slot), vector)
    return vector


@inline
def _sum_negatives(strip: Strip, token: int, first: int) -> Vector:
    vector = zero_row(strip.rows)
    for negative in range(strip.negatives):
        weight = strip.weights[negative * STRIP + token]
        vector = fma(weight, _row(strip, _negative_slot(strip, first) + negative), vector)
    return vector


@inline
def _negatives_gradients(strip: Strip, first: int) -> None:
    for negative in range(strip.negatives):
        gradient = zero_row(strip.rows)
        for lane in range(GROUP):
            weight = strip.weights[negative * STRIP + first + lane]
            gradient = fma(weight, load(strip.hidden, first + lane), gradient)
        _add_gradient(strip, _negative_slot(strip, first) + negative, gradient)


@inline
def _neighbours_gradients(strip: Strip, first: int, sources: Rows) -> None:
    """Hand in the neighbours that no later group reads."""
    last_group = first == STRIP - GROUP
    for neighbour in range(first, first + GROUP + 2 * strip.reach * last_group):
        gradient = zero_row(strip.rows)
        for side in range(2 * strip.reach):
            token = neighbour - _offset(strip, side)
            if 0 <= token < STRIP:
                weight = _neighbour_weight(strip, side, token)
                gradient = fma(weight, load(sources, token), gradient)
        _add_gradient(strip, _neighbour_slot(strip) + neighbour, gradient)


@inline
def _prefetch_neighbour(strip: Strip, token: int) -> None:
    slot = _neighbour_slot(strip) + 2 * strip.reach + token
    _prefetch_next_group(strip, slot, GROUP, token >= STRIP - GROUP)


@inline
def skipgram_strip(strip: Strip) -> tuple[float, float]:
    """L = -ln sigmoid(u_t . v) - k E[ln sigmoid(-u_n . v)], for each centre v and neighbour t.

    Returns the sum of L, and the number of pairs.
    """
    losses = predictions = all_lanes(0)
    for first in range(0, STRIP, GROUP):
        pairs = _mask_neighbours(strip, first)
        predictions = predictions + pairs
        losses = losses + _score_neighbours(strip, first)
        losses = losses + _score_negatives(strip, first, pairs)
        for token in range(first, first + GROUP):
            _prefetch_neighbour(strip, token)
            gradient = _add_neighbours(strip, token, _sum_negatives(strip, token, first))
            _add_gradient(strip, token, gradient)
        _negatives_gradients(strip, first)
        _neighbours_gradients(strip, first, strip.hidden)
    return total(losses), total(predictions)


@inline
def cbow_strip(strip: Strip) -> tuple[float, float]:
    """L = -ln sigmoid(u_t . h) - k E[ln sigmoid(-u_n . h)], for each centre t.

    h is the mean of its neighbours' v. Returns the sum of L, and the number of such centres.
    """
    losses = predictions = all_lanes(0)
    for first in range(0, STRIP, GROUP):
        neighbours = _mask_neighbours(strip, first)
        has_neighbours = if_less(0, neighbours, 1, 0)
        predictions = predictions + has_neighbours
        share = 1 / if_less(0, neighbours, neighbours, 1)
        for side in range(2 * strip.reach):
            at = _window_weights(strip, side) + first
            store_lanes(strip.weights, at, load_lanes(strip.weights, at) * share)

        for lane in range(GROUP):
            token = first + lane
            _prefetch_next_group(strip, token, GROUP, first == STRIP - GROUP)
            hidden = _add_neighbours(strip, token, zero_row(strip.rows))
            store(strip.hidden, token, hidden)
            store_lanes(strip.products, lane * LANES, partial_dot(hidden, _row(strip, token)))
        loss, slope = logistic_loss(row_totals(strip.products, 0))
        losses = fma(loss, has_neighbours, losses) + _score_negatives(strip, first, has_neighbours)

        store_lanes(strip.products, 0, slope * has_neighbours)
        for lane in range(GROUP):
            token, weight = first + lane, strip.products[lane]
            _prefetch_neighbour(strip, token)
            gradient = fma(weight, _row(strip, token), _sum_negatives(strip, token, first))
            store(strip.hidden_gradients, token, gradient)
            _add_gradient(strip, token, weight * load(strip.hidden, token))
        _negatives_gradients(strip, first)
        _neighbours_gradients(strip, first, strip.hidden_gradients)
    return total(losses), total(predictions)
