"""CBOW's loss and gradients for one strip of 64 tokens, on the CPU.

Each token t is predicted from its neighbours C, which are the tokens within the round's reach and
its own segment. With the input vector v and the output vector u, the prediction costs

    L = -ln sigmoid(u_t . h) - k E[ln sigmoid(-u_n . h)],   h = the mean of v_c over C

Its error is its label less its prediction, e = 1 - sigmoid(u_t . h), and then

    the gradient of u_t  is     e h
    the gradient of h    is     e u_t, plus the negatives' part (see `strips`)
    the gradient of v_c  gains  the gradient of h, over |C|

A sum over a window is the difference of two prefix sums, so a wide window costs no more additions
than a narrow one. That serves for h, and also for the gradient of v_c, since the centres that have
c as a neighbour form a window too.

The hybrid passes `position_weights`, which multiply the first 16 dimensions of a neighbour by
factors that depend on its offset p. They start at `position_weights[16 * p]`. Prefix sums cannot
apply such factors, so those dimensions are summed one neighbour at a time.

A *position* counts from the start of the strip's left margin, so token t is at position t + reach.
"""

from functools import partial
from typing import Any, NamedTuple

from firth._compiler.kernel import inline
from firth._compiler.numbers import greatest, least, select, single
from firth._kernels.chunks import load_vector
from firth._kernels.columns import (
    Columns,
    by_chunks,
    load_columns,
    store_by_chunks,
    zero_columns,
)
from firth._kernels.functions import logistic_loss
from firth._kernels.rows import LANES, Rows
from firth._kernels.vectors import (
    Vector,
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
from firth._runtime.arrays import Floats
from firth.methods.word2vec.spec import GROUP, STRIP
from firth.methods.word2vec.strips import (
    Strip,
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

_START, _STOP = 0, 1  # The columns of `scratch.windows`.
# Where `scratch.token_values` keeps |C| + 1, 1 / |C| and e, each for the 16 tokens of a group.
_WINDOW_SIZES, _NEIGHBOUR_SHARES, _ERRORS = 0, GROUP, 2 * GROUP
_FROM_CENTRE, _FROM_NEIGHBOUR = 1, -1  # The sign of an offset, as each of the two sees the other.


class _Window(NamedTuple):
    """The vectors from `start` to `stop`, without the one at `middle`, which may lie outside."""

    start: int
    middle: int
    stop: int
    left_stop: int  # Where its part before the middle stops.
    right_start: int


def _window_around(middle: int, start: int, stop: int) -> _Window:
    left_stop = greatest(least(middle, stop), start)
    right_start = greatest(least(middle + 1, stop), start)
    return _Window(start, middle, stop, left_stop, right_start)


@inline
def train_cbow_strip(strip: Strip, position_weights: Floats | None) -> tuple[float, float]:
    """Submit the gradient of every slot. Return the sum of L, and the number of predictions."""
    _find_windows(strip)
    scratch = strip.scratch
    start_strip(strip)
    losses = all_lanes(0)
    predictions = all_lanes(0)
    for group_start in range(0, STRIP, GROUP):
        # Lanes cannot branch, so a token without neighbours has its loss and error multiplied by 0.
        has_neighbours = _find_hidden_vectors(strip, group_start, position_weights)
        loss, error = logistic_loss(row_totals(scratch.partial_dots, 0))
        store_lanes(scratch.token_values, _ERRORS, error * has_neighbours)
        losses = fma(loss, has_neighbours, losses)
        losses = losses + score_negatives(strip, group_start, has_neighbours)
        predictions = predictions + has_neighbours
        _submit_centre_gradients(strip, group_start, position_weights)
        _submit_neighbour_gradients(strip, group_start, position_weights)
    submit_negative_gradients(strip)
    return total(losses), total(predictions)


@inline
def _find_windows(strip: Strip) -> None:
    """Store where each position's window starts and stops. The window includes the position."""
    windows, segments = strip.scratch.windows, strip.segments
    size = STRIP + 2 * strip.reach
    start, stop = 0, size
    windows[0, _START] = start
    windows[size - 1, _STOP] = stop
    # The starts are found from the left and the stops from the right, in the same loop.
    for left in range(1, size):
        continues_segment = segments[left] == segments[left - 1]
        start = select(continues_segment, max(start, left - strip.reach), left)
        right = size - left
        continues_segment = segments[right] == segments[right - 1]
        stop = select(continues_segment, min(stop, right + strip.reach), right)
        windows[left, _START] = start
        windows[right - 1, _STOP] = stop


def _extend_prefix_sums(
    sums: Rows, index: int, factor: Any, rows: Rows, row: int, position_weights: Floats | None
) -> None:
    """Add `factor * rows[row]` as vector number `index`. sums[i] is the sum of those before i.

    With position weights, the first 16 dimensions of sums[i] hold those of vector i - 1 instead.
    """

    def next_sum(columns: Columns) -> Vector:
        vector = factor * load_columns(rows, row, columns)
        if position_weights is not None and columns.start == 0:
            return vector
        return vector + load_columns(sums, index, columns)

    store_by_chunks(sums, index + 1, next_sum)


def _window_sum(
    sums: Rows, window: _Window, position_weights: Floats | None, sign: int, columns: Columns
) -> Vector:
    """Return one chunk of the sum of a window's vectors."""
    if position_weights is not None and columns.start == 0:
        return _sum_by_position(sums, window, position_weights, sign, columns)
    to_start, to_middle, past_middle, to_stop = (
        load_columns(sums, bound, columns)
        for bound in (window.start, window.left_stop, window.right_start, window.stop)
    )
    return (to_middle - to_start) + (to_stop - past_middle)


@inline
def _sum_by_position(
    sums: Rows, window: _Window, position_weights: Floats, sign: int, columns: Columns
) -> Vector:
    weighted_sum = zero_columns(columns)
    for index in range(window.start, window.stop):
        offset = sign * (index - window.middle)
        factors = load_vector(position_weights, offset * LANES, columns.width)  # 0 at the middle.
        weighted_sum = fma(factors, load_columns(sums, index + 1, columns), weighted_sum)
    return weighted_sum


def _store_mean(
    strip: Strip, token: int, window: _Window, share: Any, position_weights: Floats | None
) -> None:
    """Store h, the mean of a window's input vectors."""

    def mean(columns: Columns) -> Vector:
        sums = strip.scratch.input_sums
        return share * _window_sum(sums, window, position_weights, _FROM_CENTRE, columns)

    store_by_chunks(strip.scratch.hidden, token, mean)


@inline
def _find_hidden_vectors(strip: Strip, group_start: int, position_weights: Floats | None) -> Vector:
    """Store h and u_t . h for a group's tokens. Return 1 for each that has a neighbour, else 0."""
    scratch, reach = strip.scratch, strip.reach
    # Earlier groups have summed as far as they needed. The multiplication avoids a branch.
    summed = group_start + 2 * reach * (group_start > 0)
    for position in range(summed, group_start + 2 * reach + GROUP):
        row = strip.slot_rows[first_neighbour_slot(strip) + position]
        _extend_prefix_sums(scratch.input_sums, position, 1, strip.weights, row, position_weights)
    windows = scratch.windows[group_start + reach :]
    for lane in range(GROUP):
        token = group_start + lane
        prefetch_entry_for_next_group(strip, token, group_start)
        start, stop = windows[lane, _START], windows[lane, _STOP]
        share = 1 / single(max(stop - start - 1, 1))
        scratch.token_values[_WINDOW_SIZES + lane] = stop - start
        scratch.token_values[_NEIGHBOUR_SHARES + lane] = share
        window = _window_around(token + reach, start, stop)
        _store_mean(strip, token, window, share, position_weights)
        hidden, centre = load(scratch.hidden, token), load_slot(strip, token)
        store_lanes(scratch.partial_dots, lane * LANES, partial_dot(hidden, centre))
    return if_less(1, load_lanes(scratch.token_values, _WINDOW_SIZES), 1, 0)


def _gradient_from_centre(strip: Strip, group_start: int, lane: int, columns: Columns) -> Vector:
    """Return e u_t, the part of the gradient of h that comes from its true word."""
    centre = load_columns(strip.weights, strip.slot_rows[group_start + lane], columns)
    return strip.scratch.token_values[_ERRORS + lane] * centre


@inline
def _submit_centre_gradients(
    strip: Strip, group_start: int, position_weights: Floats | None
) -> None:
    """Submit the gradient of each centre's u, and store what it passes to each neighbour."""
    scratch = strip.scratch
    # Each gradient of h is stored in the row of its prefix sum, which then replaces it.
    sums = scratch.gradient_sums
    from_centre = partial(_gradient_from_centre, strip, group_start)
    find_hidden_gradients(strip, group_start, from_centre, sums[group_start + 1 :])
    for lane in range(GROUP):
        token = group_start + lane
        prefetch_entry_for_next_group(strip, newest_neighbour_slot(strip, token), group_start)
        error = scratch.token_values[_ERRORS + lane]
        share = scratch.token_values[_NEIGHBOUR_SHARES + lane]
        _extend_prefix_sums(sums, token, share, sums, token + 1, position_weights)
        submit_gradient(strip, token, error * load(scratch.hidden, token))


@inline
def _submit_neighbour_gradients(
    strip: Strip, group_start: int, position_weights: Floats | None
) -> None:
    """Submit the gradient of each finished neighbour's v, summed over the centres in its window."""
    windows, sums = strip.scratch.windows, strip.scratch.gradient_sums
    for position in range(group_start, finished_neighbours_end(strip, group_start)):
        # These count tokens, as only the strip's own tokens are centres.
        start = min(max(windows[position, _START] - strip.reach, 0), STRIP)
        stop = min(max(windows[position, _STOP] - strip.reach, 0), STRIP)
        window = _window_around(position - strip.reach, start, stop)
        window_sum = partial(_window_sum, sums, window, position_weights, _FROM_NEIGHBOUR)
        gradient = by_chunks(sums, window_sum)
        submit_gradient(strip, first_neighbour_slot(strip) + position, gradient)
