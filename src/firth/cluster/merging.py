"""Combining what several replicas of a table have learned.

Changes that point different ways are news, and add up. Changes that agree are one lesson learned
several times, and their sum would overshoot. So a row's summed change is cut back as far as its
parts agree, to a little more than their mean if they are all the same.
"""

import numpy as np
from numpy.typing import NDArray

from firth._runtime.arrays import Floats
from firth._runtime.jit import Kernel
from firth._simd.rows import Rows
from firth._simd.vectors import fma, load, load_squares, partial_dot, store, store_squares, total

_BOLDNESS = 1.4  # From 2 on, a row would swing ever wider.


@Kernel
def add_changes(
    base: Rows, places: NDArray[np.int64], changed: Rows, sums: Rows, energies: Floats
) -> None:
    for at, row in enumerate(places):
        change = load(changed, at) - load(base, row)
        store(sums, row, load(sums, row) + change)
        store_squares(
            sums,
            row,
            load_squares(sums, row) + (load_squares(changed, at) - load_squares(base, row)),
        )
        energies[row] += total(partial_dot(change, change))


@Kernel
def apply_changes(base: Rows, sums: Rows, energies: Floats, replicas: int) -> None:
    """`sums` becomes the new table."""
    for row in range(len(base)):
        change = load(sums, row)
        energy, allowed = total(partial_dot(change, change)), _BOLDNESS * energies[row]
        store(sums, row, fma(allowed / energy if energy > allowed else 1, change, load(base, row)))
        store_squares(sums, row, load_squares(base, row) + load_squares(sums, row) / replicas)
