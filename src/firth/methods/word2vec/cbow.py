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

from firth._compiler.kernel import inline
from firth._compiler.numbers import select, single
from firth._kernels.functions import logistic_loss
from firth._kernels.rows import LANES, Rows
from firth._kernels.vectors import (
    Vector,
    add_multiple,
    all_lanes,
    by_chunks,
    floats_of,
    fma,
    if_less,
    load,
    load_lanes,
    partial_dot,
    row_totals,
    store,
    store_lanes,
    total,
    with_leading,
)
from firth._runtime.arrays import Floats
from firth.methods.word2vec.spec import GROUP, STRIP
from firth.methods.word2vec.strips import (
    Strip,
    accumulate_negative_gradients,
    add_negatives_to_gradient,
    finished_neighbours_end,
    first_neighbour_slot,
    load_slot,
    prefetch_for_next_group,
    score_negatives,
    start_strip,
    submit_gradient,
)

_START, _STOP = 0, 1  # The columns of `scratch.windows`.
# Where `scratch.token_values` keeps |C| + 1, 1 / |C| and e, each for the 16 tokens of a group.
_WINDOW_SIZES, _NEIGHBOUR_SHARES, _ERRORS = 0, GROUP, 2 * GROUP
_FROM_CENTRE, _FROM_NEIGHBOUR = 1, -1  # The sign of an offset, as each of the two sees the other.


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
        losses = losses + score_negatives(strip, scratch.hidden, has_neighbours)
        predictions = predictions + has_neighbours
        _submit_centre_gradients(strip, group_start, position_weights)
        accumulate_negative_gradients(strip, group_start, scratch.hidden)
        _submit_neighbour_gradients(strip, group_start, position_weights)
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


@inline
def _extend_prefix_sums(
    sums: Rows, index: int, vector: Vector, position_weights: Floats | None
) -> None:
    """Add vector number `index`, so that sums[i] stays the sum of all the vectors before i.

    With position weights, the first 16 dimensions of sums[i] hold those of vector i - 1 instead.
    """
    next_sum = add_multiple(vector, 1, sums, index)
    if position_weights is None:
        store(sums, index + 1, next_sum)
    else:
        store(sums, index + 1, with_leading(next_sum, vector))


def _sum_of_both_sides(
    _chunk: int, to_start: Vector, to_middle: Vector, past_middle: Vector, to_stop: Vector
) -> Vector:
    return (to_middle - to_start) + (to_stop - past_middle)


@inline
def _window_sum(
    sums: Rows, start: int, middle: int, stop: int, position_weights: Floats | None, sign: int
) -> Vector:
    """Return the sum of the vectors from `start` to `stop`, without the one at `middle`.

    `middle` may lie outside that range.
    """
    left_stop = max(min(middle, stop), start)
    right_start = max(min(middle + 1, stop), start)
    vector = by_chunks(
        _sum_of_both_sides, (sums, start), (sums, left_stop), (sums, right_start), (sums, stop)
    )
    if position_weights is None:
        return vector
    weighted_sum = all_lanes(0)
    for index in range(start, stop):
        values = load_lanes(floats_of(sums, index + 1), 0)
        factors = load_lanes(position_weights, sign * (index - middle) * LANES)  # 0 at `middle`.
        weighted_sum = fma(factors, values, weighted_sum)
    return with_leading(vector, weighted_sum)


@inline
def _find_hidden_vectors(strip: Strip, group_start: int, position_weights: Floats | None) -> Vector:
    """Store h and u_t . h for a group's tokens. Return 1 for each that has a neighbour, else 0."""
    scratch, reach = strip.scratch, strip.reach
    # Earlier groups have summed as far as they needed. The multiplication avoids a branch.
    summed = group_start + 2 * reach * (group_start > 0)
    for position in range(summed, group_start + 2 * reach + GROUP):
        neighbour = load_slot(strip, first_neighbour_slot(strip) + position)
        _extend_prefix_sums(scratch.input_sums, position, neighbour, position_weights)
    windows = scratch.windows[group_start + reach :]
    for lane in range(GROUP):
        prefetch_for_next_group(strip, group_start + lane, group_start)
        start, stop = windows[lane, _START], windows[lane, _STOP]
        share = 1 / single(max(stop - start - 1, 1))
        scratch.token_values[_WINDOW_SIZES + lane] = stop - start
        scratch.token_values[_NEIGHBOUR_SHARES + lane] = share
        position = group_start + reach + lane
        hidden = share * _window_sum(
            scratch.input_sums, start, position, stop, position_weights, _FROM_CENTRE
        )
        store(scratch.hidden, lane, hidden)
        centre = load_slot(strip, group_start + lane)
        store_lanes(scratch.partial_dots, lane * LANES, partial_dot(hidden, centre))
    return if_less(1, load_lanes(scratch.token_values, _WINDOW_SIZES), 1, 0)


@inline
def _submit_centre_gradients(
    strip: Strip, group_start: int, position_weights: Floats | None
) -> None:
    """Submit the gradient of each centre's u, and store what it passes to each neighbour."""
    scratch = strip.scratch
    for lane in range(GROUP):
        newest_neighbour = first_neighbour_slot(strip) + 2 * strip.reach + group_start + lane
        prefetch_for_next_group(strip, newest_neighbour, group_start)
        token = group_start + lane
        error = scratch.token_values[_ERRORS + lane]
        hidden_gradient = add_negatives_to_gradient(strip, lane, error * load_slot(strip, token))
        for_each_neighbour = scratch.token_values[_NEIGHBOUR_SHARES + lane] * hidden_gradient
        _extend_prefix_sums(scratch.gradient_sums, token, for_each_neighbour, position_weights)
        submit_gradient(strip, token, error * load(scratch.hidden, lane))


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
        token = position - strip.reach
        gradient = _window_sum(sums, start, token, stop, position_weights, _FROM_NEIGHBOUR)
        submit_gradient(strip, first_neighbour_slot(strip) + position, gradient)
