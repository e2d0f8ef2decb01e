"""t-SNE (van der Maaten and Hinton, 2008): points on a plane that keep each vector's neighbours.

Each point is pulled towards its nearest neighbours among the vectors, by their *affinities* p, and
pushed away from all the other points. With w_ij = 1 / (1 + |y_i - y_j|^2), and Z the sum of all w,
the gradient for the point y_i is proportional to

    sum over j of p_ij w_ij (y_i - y_j)  -  sum over j of w_ij^2 (y_i - y_j) / Z.

A map has a few thousand points at most. For so few, the exact second sum in SIMD lanes is quicker
than an approximation by a tree.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from firth._compiler.kernel import Kernel
from firth._compiler.numbers import single
from firth._kernels.rows import LANES
from firth._kernels.vectors import all_lanes, fma, load_lanes, total
from firth._runtime.arrays import Floats
from firth._runtime.blas import one_thread
from firth.model.search import unit

_NEIGHBOURS_PER_PERPLEXITY = 2
_BISECTIONS = 20
_FAR_AWAY = 1e9  # Points that only fill the last lanes lie here, where they push nothing.
_START_SPREAD = 1e-4


class _Phase(NamedTuple):
    iterations: int
    exaggeration: float  # The factor on the pull, which at first gathers the clusters.
    momentum: float


_PHASES = (_Phase(60, 8.0, 0.5), _Phase(190, 1.0, 0.8))


class Affinities(NamedTuple):
    """For each point, the rows of its nearest neighbours, and its affinity with each."""

    neighbours: NDArray[np.intp]
    strengths: Floats


def lay_out(vectors: Floats, start: NDArray[np.float64], perplexity: float) -> NDArray[np.float64]:
    """Move the points of `start` down the gradient. `perplexity` is how many neighbours count."""
    affinities = affinities_of(vectors, perplexity)
    points = (start.T * (_START_SPREAD / start.std())).astype(np.float32)
    for iterations, exaggeration, momentum in _PHASES:
        rate = len(vectors) / exaggeration  # As Belkina et al. (2019) advise.
        velocity = np.zeros_like(points)
        gains = np.ones_like(points)
        for _ in range(iterations):
            slopes = gradient(points, affinities, exaggeration)
            # A coordinate speeds up while it keeps its direction.
            gains = np.where(velocity * slopes < 0, gains + 0.2, np.maximum(0.8 * gains, 0.01))
            velocity = momentum * velocity - rate * gains * slopes
            points += velocity
    return np.asarray(points.T, np.float64)


def affinities_of(vectors: Floats, perplexity: float) -> Affinities:
    """Weigh each vector's neighbours by a Gaussian that is just wide enough for the perplexity."""
    count = min(int(_NEIGHBOURS_PER_PERPLEXITY * perplexity) + 1, len(vectors) - 1)
    directions = unit(vectors)
    with one_thread():
        all_distances = 1 - directions @ directions.T
    np.fill_diagonal(all_distances, np.inf)
    neighbours = np.argpartition(all_distances, count - 1)[:, :count].copy()
    distances = np.take_along_axis(all_distances, neighbours, axis=1).astype(np.float64)
    distances -= distances.min(axis=1, keepdims=True)

    log_sharpness = np.zeros((len(vectors), 1))
    for bisection in range(_BISECTIONS):
        exponents = -distances * np.exp(log_sharpness)
        weights = np.exp(exponents)
        totals = weights.sum(axis=1, keepdims=True)
        weights /= totals
        entropy = np.log(totals) - (weights * exponents).sum(axis=1, keepdims=True)
        log_sharpness += np.where(entropy > np.log(perplexity), 8, -8) / 2**bisection
    # Each pair pulls both of its points, so the affinities add up to 1 over both directions.
    return Affinities(neighbours, (weights / (2 * len(vectors))).astype(np.float32))


def gradient(points: Floats, affinities: Affinities, exaggeration: float) -> Floats:
    """Give the gradient above. Like `points`, it has a row of x and a row of y."""
    count = points.shape[1]
    padded = np.full((2, count + -count % LANES), _FAR_AWAY, np.float32)
    padded[:, :count] = points
    pulls = np.zeros((2, count), np.float32)
    pushes = np.zeros((2, count), np.float32)
    _add_pulls(padded[0], padded[1], affinities.neighbours, affinities.strengths, pulls)
    weight_sum = _set_pushes(padded[0], padded[1], pushes)
    return np.asarray(exaggeration * pulls - pushes / weight_sum)


@Kernel
def _add_pulls(xs: Floats, ys: Floats, neighbours: Any, strengths: Floats, pulls: Floats) -> None:
    """Add p_ij w_ij (y_i - y_j) to the pull on each point, and take it from its neighbour's."""
    for point in range(len(neighbours)):
        pull_x = single(0)
        pull_y = single(0)
        for rank, neighbour in enumerate(neighbours[point]):
            dx = xs[point] - xs[neighbour]
            dy = ys[point] - ys[neighbour]
            strength = strengths[point, rank] / (single(1) + dx * dx + dy * dy)
            pull_x += strength * dx
            pull_y += strength * dy
            pulls[0, neighbour] -= strength * dx
            pulls[1, neighbour] -= strength * dy
        pulls[0, point] += pull_x
        pulls[1, point] += pull_y


@Kernel
def _set_pushes(xs: Floats, ys: Floats, pushes: Floats) -> float:
    """Set the push on each point to the sum of w_ij^2 (y_i - y_j), and return Z."""
    weight_sum = 0.0
    for point in range(pushes.shape[1]):
        x = all_lanes(xs[point])
        y = all_lanes(ys[point])
        weights = all_lanes(0)
        push_x = all_lanes(0)
        push_y = all_lanes(0)
        for first in range(0, len(xs), LANES):
            dx = x - load_lanes(xs, first)
            dy = y - load_lanes(ys, first)
            weight = 1 / fma(dx, dx, fma(dy, dy, 1))
            weights += weight
            push_x = fma(weight * weight, dx, push_x)
            push_y = fma(weight * weight, dy, push_y)
        pushes[0, point] = total(push_x)
        pushes[1, point] = total(push_y)
        weight_sum += total(weights) - 1  # The point's weight with itself is no part of Z.
    return weight_sum
