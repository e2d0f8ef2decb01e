"""Skip-gram's gradients for one strip on the CPU.

A token's neighbours at each distance have two *lines* in `scratch.lanes`, left and right, with a
column for each token. They hold a mask at first, and then the slopes of the loss.
"""

from typing import Any

from firth._compiler.kernel import inline
from firth._kernels.functions import logistic_loss
from firth._kernels.rows import LANES
from firth._kernels.vectors import (
    Vector,
    absolute,
    add_multiple,
    all_lanes,
    fma,
    if_less,
    load,
    load_lanes,
    partial_dot,
    row_totals,
    store,
    store_lanes,
    total,
    zero_row,
)
from firth.methods.word2vec.spec import GROUP, STRIP
from firth.methods.word2vec.strips import (
    Strip,
    add_gradient,
    add_negatives,
    begin,
    finished_neighbours,
    negatives_gradients,
    neighbour_slot,
    prefetch_next_group,
    row,
    score_negatives,
)

_SQUARE = GROUP * LANES


def _sides(between: int) -> list[tuple[int, int]]:
    """The line and the offset of the two neighbours that have this many tokens between."""
    return [(2 * between, -1 - between), (2 * between + 1, 1 + between)]


def _neighbour(strip: Strip, position: int) -> Any:
    return strip.slot_rows[neighbour_slot(strip) + strip.reach + position]


@inline
def _score_neighbours(strip: Strip, first: int) -> tuple[Vector, Vector]:
    """Set their slopes. Returns their loss, and their number."""
    hidden, products, segments = strip.scratch.hidden, strip.scratch.products, strip.segments
    for lane in range(GROUP):
        prefetch_next_group(strip, first + lane, first)
        centre = row(strip, first + lane)
        store(hidden, first + lane, centre)
        for between in range(strip.reach):
            for line, offset in _sides(between):
                sums = partial_dot(
                    centre, load(strip.rows, _neighbour(strip, first + lane + offset))
                )
                store_lanes(products, line * _SQUARE + lane * LANES, sums)
    own, losses, pairs = load_lanes(segments, first + strip.reach), all_lanes(0), all_lanes(0)
    for line in range(2 * strip.reach):
        offset = (line // 2 + 1) * (line % 2 * 2 - 1)
        other = load_lanes(segments, first + strip.reach + offset)
        present = if_less(absolute(other - own), 0.5, 1, 0)
        loss, slope = logistic_loss(row_totals(products, line * _SQUARE))
        store_lanes(strip.scratch.lanes, line * STRIP + first, present * slope)
        losses, pairs = fma(present, loss, losses), pairs + present
    return losses, pairs


@inline
def _centres_gradients(strip: Strip, first: int) -> None:
    for lane in range(GROUP):
        prefetch_next_group(strip, neighbour_slot(strip) + 2 * strip.reach + first + lane, first)
        token, gradient = first + lane, add_negatives(strip, lane, zero_row(strip.rows))
        for between in range(strip.reach):
            for line, offset in _sides(between):
                slope = strip.scratch.lanes[line * STRIP + token]
                gradient = add_multiple(
                    gradient, slope, strip.rows, _neighbour(strip, token + offset)
                )
        add_gradient(strip, token, gradient)


@inline
def _neighbours_gradients(strip: Strip, first: int) -> None:
    for neighbour in range(first, finished_neighbours(strip, first)):
        gradient = zero_row(strip.rows)
        for between in range(strip.reach):
            for line, offset in _sides(between):
                token = neighbour - strip.reach - offset
                if 0 <= token < STRIP:
                    slope = strip.scratch.lanes[line * STRIP + token]
                    gradient = add_multiple(gradient, slope, strip.scratch.hidden, token)
        add_gradient(strip, neighbour_slot(strip) + neighbour, gradient)


@inline
def skipgram_strip(strip: Strip) -> tuple[float, float]:
    """L = -ln sigmoid(u_t . v) - k E[ln sigmoid(-u_n . v)], for each centre v and neighbour t.

    Returns the sum of L, and the number of pairs.
    """
    begin(strip)
    losses = predictions = all_lanes(0)
    for first in range(0, STRIP, GROUP):
        hidden = strip.scratch.hidden[first:]
        loss, pairs = _score_neighbours(strip, first)
        losses = losses + loss + score_negatives(strip, hidden, pairs)
        predictions = predictions + pairs
        _centres_gradients(strip, first)
        negatives_gradients(strip, first, hidden)
        _neighbours_gradients(strip, first)
    return total(losses), total(predictions)
