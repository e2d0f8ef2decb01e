"""Counter-based random numbers, and weighted sampling by the alias method.

A counter-based generator has no state. Its nth number is a hash of a key and n, so any thread can
draw any number, in any order, and a run's result does not depend on its threads.
"""

import hashlib
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firth._compiler.kernel import Kernel
from firth._compiler.numbers import signed, single, unsigned
from firth._runtime.arrays import Floats

# The golden ratio's fractional part. Its multiples, modulo 1, spread as evenly as any number's.
GOLDEN = (math.sqrt(5) - 1) / 2
_GOLDEN_BITS = 0x9E3779B97F4A7C15  # The same, as a fraction of 2^64.
LOW_HALF = 2**32 - 1  # A mask for the lower 32 bits.

_THRESHOLD, _ALIAS = 0, 1  # The two fields of each column of an alias table.
_FLOAT_STEPS = 1 << 24  # A float32 holds this many evenly spaced fractions exactly.


def key_for(*purpose: int | str) -> int:
    """Derive the key of an independent stream, such as `key_for(seed, "order", epoch)`."""
    return int.from_bytes(hashlib.sha256(repr(purpose).encode()).digest()[:7], "little")


def draw(key: int, counter: int) -> Any:
    """Return 64 random bits, in a kernel. The hash is SplitMix64's."""
    bits = unsigned(key) + unsigned(counter) * _GOLDEN_BITS
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB
    return bits ^ (bits >> 31)


def below(bits: Any, limit: int) -> Any:
    """Turn the upper half of 64 random bits into a number in `range(limit)`."""
    return signed(((bits >> 32) * limit) >> 32)


@Kernel
def fill_uniform(matrix: Floats, key: int, bound: float) -> None:
    """Fill a matrix with random numbers between -bound and bound."""
    count, dim = matrix.shape
    for row in range(count):
        for column in range(dim):
            fraction = single(below(draw(key, row * dim + column), _FLOAT_STEPS)) / _FLOAT_STEPS
            matrix[row, column] = (2 * fraction - 1) * bound


def coprime_strides(key: int, sizes: NDArray[np.int64]) -> NDArray[np.int64]:
    """Choose for each size a long stride that has no factor in common with it.

    Steps of that stride, modulo the size, visit every position once: a shuffle without memory.
    """
    sizes = np.maximum(sizes, 1)
    strides = (sizes * GOLDEN).astype(np.int64) + key % (sizes // 16 + 1)
    while True:
        shares_a_factor = np.gcd(strides, sizes) != 1
        if not shares_a_factor.any():
            return strides % sizes
        strides[shares_a_factor] += 1


def alias_table(weights: NDArray[np.float64]) -> NDArray[np.uint32]:
    """Build the table from which `weighted_choice` draws in constant time (Walker's alias method).

    Each item has a column, and all columns are equally likely. A column holds a threshold and an
    alias. It gives its own item with the probability threshold / 2^32, and otherwise the alias.
    """
    heights = weights * (len(weights) / weights.sum())
    table = np.empty((len(weights), 2), np.uint32)
    table[:, _THRESHOLD] = LOW_HALF
    table[:, _ALIAS] = np.arange(len(weights))
    _level_columns(heights, np.argsort(heights >= 1, kind="stable"), table)
    return table


@Kernel
def _level_columns(
    heights: NDArray[np.float64], short_first: NDArray[np.intp], table: NDArray[np.uint32]
) -> None:
    """Top up each column that is shorter than 1 from a tall one, which may then be short itself."""
    donor = 0
    for position, column in enumerate(short_first):
        while donor < len(heights) and (donor <= position or heights[short_first[donor]] < 1):
            donor += 1
        if donor == len(heights) or heights[column] >= 1:
            return
        table[column, _THRESHOLD] = heights[column] * 2.0**32
        table[column, _ALIAS] = short_first[donor]
        heights[short_first[donor]] -= 1 - heights[column]


def weighted_choice(aliases: NDArray[np.uint32], key: int, counter: int) -> Any:
    """Draw an item from an `alias_table`, in a kernel.

    Consecutive counters step through [0, 1) by the golden ratio, a low-discrepancy sequence. So
    each item gets close to its share of any run of draws, and not only on average.
    """
    point = unsigned(key) + unsigned(counter) * _GOLDEN_BITS  # A fraction of 2^64.
    size = aliases.shape[0]
    # point * size in fixed point: the column is its upper half, and the height in it the lower.
    scaled = (point >> 32) * size + (((point & LOW_HALF) * size) >> 32)
    column = signed(scaled >> 32)
    is_column = (scaled & LOW_HALF) < aliases[column, _THRESHOLD]
    # Arithmetic, because the CPU could not predict a branch.
    return is_column * column + (1 - is_column) * aliases[column, _ALIAS]
