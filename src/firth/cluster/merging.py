"""Merging the replicas' changes to a row into the change that one machine would have made.

The sum of the changes is right while they are small. But a replica that trains a row for long
brings it to rest, and if all have done so, the sum overshoots and the mean is right. How soon a row
comes to rest depends on the direction: at once along the few in which the vectors that it is
multiplied with are long, and slowly along the many that hold the finer meanings. So no single
factor for a row will do, and each direction is merged by itself.

Near its optimum, a row's loss is a quadratic. Its curvature along an axis is about the mean square
of the gradient there. AdaGrad already sums the squared gradients over all axes, and an axis's share
of them is about its share in the squares of the other matrix's vectors. So along a principal axis
of that matrix, replica r's step sizes times the curvature add up to its *progress*

    x_r = stiffness * share of the axis * Σ step size * |gradient|²

A row covers about x / (1 + x) of its way to the optimum. One machine would have made the progress
of all replicas in turn, so if replica r changed the row by d_r along the axis:

    merged change = Σ (1 + x_r) d_r / (1 + Σ x_r)

That is the sum for small x, the mean for large x, and d_r itself if only replica r met the word.
AdaGrad's accumulators grow by the sum of what they grew in the replicas, as on one machine.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from firth._kernels import dense
from firth._kernels.rows import Table
from firth._runtime.arrays import Floats
from firth.cluster.changes import Changes, add_changes, changes_between


class Curvature(NamedTuple):
    """What a merge must know of some rows of one matrix, besides their changes."""

    accumulators: Floats  # For each row, before the changes.
    rates: Floats  # For each row, the mean learning rate while they were made.
    partners: Floats  # A sample of the other matrix's vectors, by how often they are used.
    stiffness: float


def merge(changes_of_replicas: Sequence[Changes], curvature: Curvature) -> Changes:
    count, dim = changes_of_replicas[0].directions.shape
    rows = np.arange(count)
    sums = Table(count, dim)
    weighted_sums = Table(count, dim)
    total_progress = np.zeros(count, np.float32)
    for changes in changes_of_replicas:
        progress = _progress(changes.accumulators, curvature)
        add_changes(sums, rows, changes)
        add_changes(weighted_sums, rows, changes.times(progress))
        total_progress += progress

    shares, axes = _principal_axes(curvature.partners)
    for block in dense.blocks(count):
        # The formula is computed as the sum less its overshoot, which is 0 along unused axes.
        all_progress = total_progress[block, None]
        excess = all_progress * sums.values[block] - weighted_sums.values[block]
        overshoot = dense.product(excess, axes) * shares / (1 + shares * all_progress)
        sums.values[block] -= dense.product(overshoot, axes.T)
    return changes_between(Table(count, dim), sums, rows)


def _progress(growth: Floats, curvature: Curvature) -> Floats:
    """Return each row's x, summed over the axes, from how much its accumulator G grew.

    A step's size is rate / sqrt(G), whose integral over G is 2 * rate * sqrt(G).
    """
    before = curvature.accumulators
    growth_of_root = growth / (np.sqrt(before + growth) + np.sqrt(before))
    progress: Floats = 2 * curvature.stiffness * curvature.rates * growth_of_root
    return progress


def _principal_axes(vectors: Floats) -> tuple[Floats, Floats]:
    """Return each axis's share of the vectors' squared lengths, and the axes as columns."""
    squares, axes = dense.eigenvectors(dense.product(vectors.T, vectors).astype(np.float64))
    shares = squares / squares.sum() if squares.any() else squares
    return shares.astype(np.float32), axes.astype(np.float32)
