"""Skip-gram's loss and gradients for one strip of 64 tokens, on the CPU.

Each token is a centre word w, and predicts every neighbour t within the round's reach and its own
segment. With the input vector v and the output vector u, one such pair costs

    L = -ln sigmoid(u_t . v_w) - k E[ln sigmoid(-u_n . v_w)]

The pair's error is its label less its prediction, e = 1 - sigmoid(u_t . v_w), and then

    the gradient of v_w  gains  e u_t
    the gradient of u_t  gains  e v_w

`strips` does the same for the negatives n, once for each centre, times its number of pairs.

The errors of the true pairs are kept in `scratch.token_values`, as a table with a column for each
token. Its rows are the *directions* in which a neighbour can lie: the offsets -1, +1, -2, +2 and so
on. Where a token has no neighbour in a direction, the error is 0.
"""

from functools import partial
from typing import Any

from firth._compiler.kernel import inline
from firth._kernels.columns import (
    Columns,
    add_multiple,
    by_blocks,
    load_columns,
    zero_columns,
)
from firth._kernels.functions import logistic_loss
from firth._kernels.rows import LANES
from firth._kernels.vectors import (
    Vector,
    absolute,
    all_lanes,
    fma,
    if_less,
    load,
    load_lanes,
    partial_dot,
    row_totals,
    store_lanes,
    total,
)
from firth.methods.word2vec.spec import GROUP, STRIP
from firth.methods.word2vec.strips import (
    Strip,
    copy_slot,
    find_hidden_gradients,
    finished_neighbours_end,
    first_neighbour_slot,
    load_slot,
    newest_neighbour_slot,
    prefetch_entry_for_next_group,
    score_negatives,
    start_strip,
    submit_gradient,
    submit_negative_gradients,
)

_PARTIAL_DOTS_IN_DIRECTION = GROUP * LANES


@inline
def train_skipgram_strip(strip: Strip) -> tuple[float, float]:
    """Submit the gradient of every slot. Return the sum of L, and the number of pairs."""
    start_strip(strip)
    losses = all_lanes(0)
    predictions = all_lanes(0)
    for group_start in range(0, STRIP, GROUP):
        pair_losses, pair_counts = _score_neighbours(strip, group_start)
        losses = losses + pair_losses + score_negatives(strip, group_start, pair_counts)
        predictions = predictions + pair_counts
        _submit_centre_gradients(strip, group_start)
        _submit_neighbour_gradients(strip, group_start)
    submit_negative_gradients(strip)
    return total(losses), total(predictions)


def _left_and_right(gap: int) -> list[tuple[int, int]]:
    """Return the direction and the offset of the two neighbours with `gap` tokens in between."""
    return [(2 * gap, -1 - gap), (2 * gap + 1, 1 + gap)]


def _offset_of(direction: int) -> int:
    distance = direction // 2 + 1
    sign = direction % 2 * 2 - 1
    return distance * sign


def _output_row(strip: Strip, token: int) -> Any:
    """Return the row of u for a token, which may lie in the margin before or after the strip."""
    return strip.slot_rows[first_neighbour_slot(strip) + strip.reach + token]


@inline
def _score_neighbours(strip: Strip, group_start: int) -> tuple[Vector, Vector]:
    """Store the errors of a group's true pairs. Return each token's loss and number of pairs."""
    partial_dots, errors = strip.scratch.partial_dots, strip.scratch.token_values
    for lane in range(GROUP):
        token = group_start + lane
        prefetch_entry_for_next_group(strip, token, group_start)
        copy_slot(strip, token, strip.scratch.hidden, token)  # The row may be updated soon.
        centre = load_slot(strip, token)
        for gap in range(strip.reach):
            for direction, offset in _left_and_right(gap):
                neighbour = load(strip.weights, _output_row(strip, token + offset))
                sums = partial_dot(centre, neighbour)
                store_lanes(
                    partial_dots, direction * _PARTIAL_DOTS_IN_DIRECTION + lane * LANES, sums
                )

    centre_segments = load_lanes(strip.segments, group_start + strip.reach)
    losses = all_lanes(0)
    pair_counts = all_lanes(0)
    for direction in range(2 * strip.reach):
        offset = _offset_of(direction)
        neighbour_segments = load_lanes(strip.segments, group_start + strip.reach + offset)
        # Lanes cannot branch. So this is 1 where both tokens are in one segment, and otherwise 0.
        is_pair = if_less(absolute(neighbour_segments - centre_segments), 0.5, 1, 0)
        scores = row_totals(partial_dots, direction * _PARTIAL_DOTS_IN_DIRECTION)
        loss, error = logistic_loss(scores)
        store_lanes(errors, direction * STRIP + group_start, is_pair * error)
        losses = fma(is_pair, loss, losses)
        pair_counts = pair_counts + is_pair
    return losses, pair_counts


@inline
def _submit_centre_gradients(strip: Strip, group_start: int) -> None:
    """Submit the gradient of each centre's v: the sum of e u over its negatives and neighbours."""
    find_hidden_gradients(
        strip, group_start, lambda _, columns: zero_columns(columns), strip.scratch.hidden_gradients
    )
    for lane in range(GROUP):
        token = group_start + lane
        prefetch_entry_for_next_group(strip, newest_neighbour_slot(strip, token), group_start)
        gradient = by_blocks(strip.weights, partial(_centre_gradient, strip, token, lane))
        submit_gradient(strip, token, gradient)


@inline
def _centre_gradient(strip: Strip, token: int, lane: int, columns: Columns) -> Vector:
    errors = strip.scratch.token_values
    gradient = load_columns(strip.scratch.hidden_gradients, lane, columns)
    for gap in range(strip.reach):
        for direction, offset in _left_and_right(gap):
            error = errors[direction * STRIP + token]
            row = _output_row(strip, token + offset)
            gradient = add_multiple(gradient, error, strip.weights, row, columns)
    return gradient


@inline
def _submit_neighbour_gradients(strip: Strip, group_start: int) -> None:
    """Submit the gradient of each finished neighbour's u: the sum of e v over its centres."""
    # Neighbours are numbered from the start of the left margin, so neighbour i is token i - reach.
    for neighbour in range(group_start, finished_neighbours_end(strip, group_start)):
        token = neighbour - strip.reach
        gradient = by_blocks(strip.weights, partial(_neighbour_gradient, strip, token))
        submit_gradient(strip, first_neighbour_slot(strip) + neighbour, gradient)


@inline
def _neighbour_gradient(strip: Strip, token: int, columns: Columns) -> Vector:
    errors = strip.scratch.token_values
    gradient = zero_columns(columns)
    for gap in range(strip.reach):
        for direction, offset in _left_and_right(gap):
            centre = token - offset
            if 0 <= centre < STRIP:
                error = errors[direction * STRIP + centre]
                gradient = add_multiple(gradient, error, strip.scratch.hidden, centre, columns)
    return gradient
