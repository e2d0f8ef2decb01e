"""Combining what several replicas of a table have learned.

Changes that point different ways are news, and add up. Changes that agree are one lesson learned
several times, and their sum would overshoot. So a row's summed change is cut back as far as its
parts agree, to a little more than their mean if they are all the same.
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
    base: Rows, places: NDArray[np.int64], changed: Rows, sums: Rows, energies: Floats
) -> None:
    for at, row in enumerate(places):
        change = load(changed, at) - load(base, row)
        store(sums, row, load(sums, row) + change)
        store_accumulator(
            sums,
            row,
            load_accumulator(sums, row)
            + (load_accumulator(changed, at) - load_accumulator(base, row)),
        )
        energies[row] += total(partial_dot(change, change))


@Kernel
def apply_changes(
    base: Rows, sums: Rows, energies: Floats, replicas: int, most_agreement: float
) -> None:
    """`sums` becomes the new table."""
    for row in range(len(base)):
        change = load(sums, row)
        energy, allowed = total(partial_dot(change, change)), most_agreement * energies[row]
        store(sums, row, fma(allowed / energy if energy > allowed else 1, change, load(base, row)))
        store_accumulator(
            sums, row, load_accumulator(base, row) + load_accumulator(sums, row) / replicas
        )
