"""Changes to rows of the weights, in the form in which they cross the network.

A row's change is sent as its length, and its direction in 16-bit integers. Only changes are
rounded, and never the weights.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from firth._compiler.kernel import Kernel
from firth._compiler.numbers import root, signed, single
from firth._kernels.rows import Rows, Table
from firth._kernels.vectors import (
    floats_of,
    load,
    load_accumulator,
    partial_dot,
    prefetch_row,
    store_accumulator,
    total,
)
from firth._runtime.arrays import Floats, Longs

_UNIT = 32_000  # The integer that stands for 1. It leaves room for rounding errors in the length.
_SHORTEST = 1e-15  # A change that is shorter than this counts as none.
_PREFETCH_ROWS_AHEAD = 8


class Changes(NamedTuple):
    """The changes to some rows. Both sides know which rows, so their numbers are not sent."""

    directions: NDArray[np.int16]
    lengths: Floats
    accumulators: Floats  # How much AdaGrad's accumulators grew.

    def times(self, factors: Floats | float) -> "Changes":
        """Return these changes multiplied by one factor, or by one for each row."""
        return Changes(self.directions, self.lengths * factors, self.accumulators * factors)


def changes_between(old: Table, new: Table, row_numbers: Longs) -> Changes:
    count = len(row_numbers)
    directions = np.zeros((count, new.dim), np.int16)
    changes = Changes(directions, np.zeros(count, np.float32), np.zeros(count, np.float32))
    _subtract(old.rows, new.rows, row_numbers, changes)
    return changes


def add_changes(table: Table, row_numbers: Longs, changes: Changes) -> None:
    _add(table.rows, row_numbers, changes)


@Kernel
def _subtract(old: Rows, new: Rows, row_numbers: Longs, changes: Changes) -> None:
    for index, row in enumerate(row_numbers):
        upcoming = row_numbers[min(index + _PREFETCH_ROWS_AHEAD, len(row_numbers) - 1)]
        prefetch_row(old, upcoming)
        prefetch_row(new, upcoming)
        change = load(new, row) - load(old, row)
        length = root(total(partial_dot(change, change)))
        changes.lengths[index] = length
        changes.accumulators[index] = load_accumulator(new, row) - load_accumulator(old, row)
        if length > _SHORTEST:
            scale = single(_UNIT) / length
            old_values, new_values = floats_of(old, row), floats_of(new, row)
            direction = changes.directions[index]
            for column in range(len(direction)):
                direction[column] = signed(scale * (new_values[column] - old_values[column]))


@Kernel
def _add(rows: Rows, row_numbers: Longs, changes: Changes) -> None:
    for index, row in enumerate(row_numbers):
        upcoming = row_numbers[min(index + _PREFETCH_ROWS_AHEAD, len(row_numbers) - 1)]
        prefetch_row(rows, upcoming, True)
        scale = changes.lengths[index] / single(_UNIT)
        values = floats_of(rows, row)
        direction = changes.directions[index]
        for column in range(len(direction)):
            values[column] += scale * single(direction[column])
        store_accumulator(rows, row, load_accumulator(rows, row) + changes.accumulators[index])
