"""Merging the replicas of a table of weights: a middle way between summing and averaging.

Parameter averaging takes the mean of the replicas' changes. That wastes most of the work on a rare
word, which only one replica may have seen. Taking their sum overshoots on a frequent word, for
which every replica has made the same change. So each row takes the sum, scaled down by how far the
changes agree. If replica r changed the row by d_r:

    agreement = |Σ d_r|² / Σ |d_r|²
    new row   = old row + Σ d_r * min(1, most_agreement / agreement)

The agreement is 1 for changes at right angles, and the number of replicas for equal ones, which
therefore move the row by `most_agreement` times their mean. AdaGrad's accumulators are averaged.
"""

import numpy as np
from numpy.typing import NDArray

from firth._compiler.kernel import Kernel
from firth._kernels.rows import Rows
from firth._kernels.vectors import (
    fma,
    load,
    load_accumulator,
    partial_dot,
    store,
    store_accumulator,
    total,
)
from firth._runtime.arrays import Floats


@Kernel
def add_changes(
    old: Rows, row_numbers: NDArray[np.int64], changed: Rows, sums: Rows, squared_norms: Floats
) -> None:
    """Add one replica's d_r to `sums`, and its |d_r|² to `squared_norms`.

    `changed` holds the replica's new version of the rows of `old` that `row_numbers` lists.
    """
    for index, row in enumerate(row_numbers):
        change = load(changed, index) - load(old, row)
        store(sums, row, load(sums, row) + change)
        accumulator_change = load_accumulator(changed, index) - load_accumulator(old, row)
        store_accumulator(sums, row, load_accumulator(sums, row) + accumulator_change)
        squared_norms[row] += total(partial_dot(change, change))


@Kernel
def apply_changes(
    old: Rows, sums: Rows, squared_norms: Floats, replicas: int, most_agreement: float
) -> None:
    """Overwrite `sums` with the merged rows, once every replica's changes have been added."""
    for row in range(len(old)):
        change = load(sums, row)
        squared_norm = total(partial_dot(change, change))
        limit = most_agreement * squared_norms[row]
        scale = limit / squared_norm if squared_norm > limit else 1
        store(sums, row, fma(scale, change, load(old, row)))
        mean_accumulator_change = load_accumulator(sums, row) / replicas
        store_accumulator(sums, row, load_accumulator(old, row) + mean_accumulator_change)
