"""CBOW's gradients for one strip on the CPU.

A window's sum is the difference of two running sums, so its width costs nothing. That holds for
the neighbours' vectors, and as windows are symmetric, for the centres' gradients too. Positions
count from the strip's first neighbour, so token t is at t + reach.
"""

from firth._compiler.kernel import inline
from firth._compiler.numbers import select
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

_START, _STOP = 0, 1
_SIZES, _SHARES, _SLOPES = range(0, 3 * GROUP, GROUP)  # In `scratch.lanes`.


@inline
def _find_windows(strip: Strip) -> None:
    """For each position, those within its reach and its segment, itself included."""
    windows, segments, size = strip.scratch.windows, strip.segments, STRIP + 2 * strip.reach
    start, stop = 0, size
    windows[0, _START], windows[size - 1, _STOP] = start, stop
    for at in range(1, size):
        start = select(segments[at] == segments[at - 1], max(start, at - strip.reach), at)
        back = size - at
        stop = select(segments[back] == segments[back - 1], min(stop, back + strip.reach), back)
        windows[at, _START], windows[back - 1, _STOP] = start, stop


@inline
def _extend(sums: Rows, at: int, vector: Vector, factors: Floats | None) -> None:
    """sums[i] is the sum of the vectors before i. Lanes with factors hold vector i - 1 itself."""
    following = add_multiple(vector, 1, sums, at)
    store(sums, at + 1, following if factors is None else with_leading(following, vector))


@inline
def _window_sum(
    sums: Rows, start: int, own: int, stop: int, factors: Floats | None, direction: int
) -> Vector:
    """Of the vectors from start to stop, but for `own`, which may lie outside."""
    before, after = max(min(own, stop), start), max(min(own + 1, stop), start)
    vector = by_chunks(
        lambda _, a, b, c, d: (b - a) + (d - c),
        *[(sums, at) for at in (start, before, after, stop)],
    )
    if factors is None:
        return vector
    leading = all_lanes(0)
    for at in range(start, stop):
        lanes = load_lanes(floats_of(sums, at + 1), 0)
        leading = fma(load_lanes(factors, direction * (at - own) * LANES), lanes, leading)
    return with_leading(vector, leading)


@inline
def _hidden_vectors(strip: Strip, first: int, factors: Floats | None) -> Vector:
    """Returns 1 for each token that has a neighbour."""
    scratch, reach = strip.scratch, strip.reach
    for at in range(first + 2 * reach * (first > 0), first + 2 * reach + GROUP):
        _extend(scratch.sums, at, row(strip, neighbour_slot(strip) + at), factors)
    windows = scratch.windows[first + reach :]
    for lane in range(GROUP):
        prefetch_next_group(strip, first + lane, first)
        start, stop = windows[lane, _START], windows[lane, _STOP]
        share = 1 / max(stop - start - 1, 1)
        scratch.lanes[_SIZES + lane], scratch.lanes[_SHARES + lane] = stop - start, share
        hidden = share * _window_sum(scratch.sums, start, first + reach + lane, stop, factors, 1)
        store(scratch.hidden, lane, hidden)
        store_lanes(scratch.products, lane * LANES, partial_dot(hidden, row(strip, first + lane)))
    return if_less(1, load_lanes(scratch.lanes, _SIZES), 1, 0)


@inline
def _centres_gradients(strip: Strip, first: int, factors: Floats | None) -> None:
    scratch = strip.scratch
    for lane in range(GROUP):
        prefetch_next_group(strip, neighbour_slot(strip) + 2 * strip.reach + first + lane, first)
        token, slope = first + lane, scratch.lanes[_SLOPES + lane]
        gradient = add_negatives(strip, lane, slope * row(strip, token))
        _extend(scratch.gradient_sums, token, scratch.lanes[_SHARES + lane] * gradient, factors)
        add_gradient(strip, token, slope * load(scratch.hidden, lane))


@inline
def _neighbours_gradients(strip: Strip, first: int, factors: Floats | None) -> None:
    windows, sums = strip.scratch.windows, strip.scratch.gradient_sums
    for at in range(first, finished_neighbours(strip, first)):
        start, stop = [
            min(max(windows[at, end] - strip.reach, 0), STRIP) for end in (_START, _STOP)
        ]
        gradient = _window_sum(sums, start, at - strip.reach, stop, factors, -1)
        add_gradient(strip, neighbour_slot(strip) + at, gradient)


@inline
def cbow_strip(strip: Strip, factors: Floats | None) -> tuple[float, float]:
    """L = -ln sigmoid(u_t . h) - k E[ln sigmoid(-u_n . h)], for each centre t.

    h is the mean of its neighbours' v. The first lanes of one at the offset p are multiplied by
    the 16 `factors` from 16 p. Returns the sum of L, and the number of such centres.
    """
    _find_windows(strip)
    scratch = strip.scratch
    begin(strip)
    losses = predictions = all_lanes(0)
    for first in range(0, STRIP, GROUP):
        has_neighbours = _hidden_vectors(strip, first, factors)
        loss, slope = logistic_loss(row_totals(scratch.products, 0))
        store_lanes(scratch.lanes, _SLOPES, slope * has_neighbours)
        losses = fma(loss, has_neighbours, losses)
        losses = losses + score_negatives(strip, scratch.hidden, has_neighbours)
        predictions = predictions + has_neighbours
        _centres_gradients(strip, first, factors)
        negatives_gradients(strip, first, scratch.hidden)
        _neighbours_gradients(strip, first, factors)
    return total(losses), total(predictions)
