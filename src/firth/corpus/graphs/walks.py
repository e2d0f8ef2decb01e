"""node2vec's random walks (Grover and Leskovec 2016), without tables of transitions.

A walk that came from t to v goes on to a neighbour x with a chance in proportion to

    weight(v, x) * bias,   where the bias is   1/p  if x is t,
                                               1    if t has an edge to x,
                                               1/q  otherwise.

A table of these chances for each pair (t, v) would grow with the squares of the degrees. Rejection
sampling needs none: draw x by its weight alone, and keep it with a chance of its bias over the
largest bias. `reference.py` has the plain formula.
"""

from typing import Any, NamedTuple, Self

import numpy as np

from firth._compiler.kernel import Kernel, inline
from firth._compiler.numbers import signed
from firth._kernels.counter_rng import below, draw
from firth._runtime.arrays import Doubles, Ids, Longs
from firth.corpus.sentinels import BREAK

# An extreme p or q could reject nearly every draw. After so many, the step weighs all neighbours.
# Either way gives the formula's chances, so their mixture does too.
_MOST_DRAWS = 64
_NUMBERS_FOR_A_STEP = 4 * _MOST_DRAWS  # Each draw takes three random numbers.
_ABSENT = -1


class Neighbours(NamedTuple):
    """A graph's edges, as the kernel takes them. Node v's are from starts[v] to starts[v + 1]."""

    starts: Longs
    nodes: Ids  # Where each edge leads. They are sorted for each node.
    # The sum of a node's weights, up to and with each edge. It is empty if all weights are equal.
    running_weights: Doubles

    @classmethod
    def of(cls, matrix: Any) -> Self:
        """`matrix` is in CSR form, with sorted indices and at least one edge."""
        starts = matrix.indptr.astype(np.int64)
        running_weights = np.empty(0)
        if matrix.data.min() < matrix.data.max():
            running_weights = np.empty(matrix.nnz)
            _accumulate(starts, matrix.data, running_weights)
        return cls(starts, matrix.indices.astype(np.int32, copy=False), running_weights)


@Kernel
def _accumulate(starts: Longs, weights: Doubles, running_weights: Doubles) -> None:
    """Each node's sum starts anew, so that other nodes' large weights cost it no precision."""
    for node in range(len(starts) - 1):
        total = 0.0
        for edge in range(starts[node], starts[node + 1]):
            total += weights[edge]
            running_weights[edge] = total


@Kernel
def fill_walks(
    graph: Neighbours, first_nodes: Ids, p: float, q: float, key: int, walks: Ids
) -> None:
    """Fill each row with a walk from its first node. After a dead end, the rest are breaks."""
    count, length = walks.shape
    is_biased = p != 1 or q != 1
    for walk in range(count):
        walk_key = draw(key, first_nodes[walk])
        previous = _ABSENT
        current = first_nodes[walk]
        walks[walk, 0] = current
        for step in range(1, length):
            counter = step * _NUMBERS_FOR_A_STEP
            if current == BREAK or graph.starts[current] == graph.starts[current + 1]:
                following = BREAK
            elif is_biased and step > 1:
                following = _biased_step(graph, previous, current, p, q, walk_key, counter)
            else:
                following = _draw_neighbour(graph, current, draw(walk_key, counter))
            walks[walk, step] = following
            previous = current
            current = following


@inline
def _biased_step(
    graph: Neighbours, previous: int, current: int, p: float, q: float, key: int, counter: int
) -> int:
    ceiling = max(1.0, 1 / q)
    # A small p would raise the ceiling for the sake of one edge. So what that edge has above the
    # ceiling is drawn apart, as a chance of going straight back.
    chance_of_return = 0.0
    if 1 / p > ceiling:
        way_back = _find_edge(graph, current, previous)
        if way_back != _ABSENT:
            excess = (1 / p - ceiling) * _weight(graph, current, way_back)
            chance_of_return = excess / (excess + ceiling * _total_weight(graph, current))
    for _ in range(_MOST_DRAWS):
        if _fraction(draw(key, counter)) < chance_of_return:
            return previous
        candidate = _draw_neighbour(graph, current, draw(key, counter + 1))
        height = ceiling * _fraction(draw(key, counter + 2))
        is_under_any_bias = candidate != previous and height < min(1.0, 1 / q)  # Saves a search.
        if is_under_any_bias or height < _bias(graph, previous, candidate, p, q):
            return candidate
        counter += 3
    return _weigh_all_neighbours(graph, previous, current, p, q, draw(key, counter))


@inline
def _weigh_all_neighbours(
    graph: Neighbours, previous: int, current: int, p: float, q: float, bits: Any
) -> int:
    first = graph.starts[current]
    last = graph.starts[current + 1] - 1
    total = 0.0
    for edge in range(first, last + 1):
        total += _weight(graph, current, edge) * _bias(graph, previous, graph.nodes[edge], p, q)
    left = total * _fraction(bits)
    for edge in range(first, last):
        left -= _weight(graph, current, edge) * _bias(graph, previous, graph.nodes[edge], p, q)
        if left < 0:
            return _end_of(graph, edge)
    return _end_of(graph, last)


@inline
def _bias(graph: Neighbours, previous: int, candidate: int, p: float, q: float) -> float:
    if candidate == previous:
        return 1 / p
    if _find_edge(graph, previous, candidate) != _ABSENT:
        return 1.0
    return 1 / q


@inline
def _draw_neighbour(graph: Neighbours, node: int, bits: Any) -> int:
    """Draw by the edges' weights, with a binary search in their running sum."""
    low = graph.starts[node]
    high = graph.starts[node + 1] - 1
    if len(graph.running_weights) == 0:
        return _end_of(graph, low + below(bits, high + 1 - low))
    point = graph.running_weights[high] * _fraction(bits)
    while low < high:
        middle = (low + high) >> 1
        if graph.running_weights[middle] <= point:
            low = middle + 1
        else:
            high = middle
    return _end_of(graph, low)


@inline
def _find_edge(graph: Neighbours, source: int, target: int) -> int:
    """The position of an edge, by a binary search. The source must have at least one edge."""
    edge: int = graph.starts[source]
    size = graph.starts[source + 1] - edge
    while size > 1:
        half = size >> 1
        # Arithmetic, because the CPU could not predict a branch.
        edge += half * (graph.nodes[edge + half] <= target)
        size -= half
    return edge if graph.nodes[edge] == target else _ABSENT


@inline
def _weight(graph: Neighbours, source: int, edge: int) -> float:
    if len(graph.running_weights) == 0:
        return 1.0
    before = graph.running_weights[edge - 1] if edge > graph.starts[source] else 0.0
    return float(graph.running_weights[edge] - before)


@inline
def _total_weight(graph: Neighbours, node: int) -> float:
    if len(graph.running_weights) == 0:
        return float(graph.starts[node + 1] - graph.starts[node])
    return float(graph.running_weights[graph.starts[node + 1] - 1])


def _end_of(graph: Neighbours, edge: int) -> int:
    node: int = graph.nodes[edge]
    return node


def _fraction(bits: Any) -> Any:
    """Turn 64 random bits into a number from 0 up to 1."""
    return signed(bits >> 11) * 2.0**-53
