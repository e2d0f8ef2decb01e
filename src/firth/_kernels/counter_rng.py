"""Random numbers from counters: any thread can draw any of them, in any order."""

import hashlib
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firth._compiler.kernel import Kernel
from firth._compiler.numbers import signed, unsigned
from firth._runtime.arrays import Floats

GOLDEN = (
    math.sqrt(5) - 1
) / 2  # Its multiples spread over [0, 1) more evenly than any other number's.
_GOLDEN_BITS = 0x9E3779B97F4A7C15
LOW_HALF = 2**32 - 1


def key_for(*purpose: int | str) -> int:
    """The key of an independent stream, such as `key_for(seed, "order", epoch)`."""
    return int.from_bytes(hashlib.sha256(repr(purpose).encode()).digest()[:7], "little")


def coprime_strides(key: int, sizes: NDArray[np.int64]) -> NDArray[np.int64]:
    """Long strides that visit every item of a ring once: a shuffle that needs no memory."""
    sizes = np.maximum(sizes, 1)
    strides = (sizes * GOLDEN).astype(np.int64) + key % (sizes // 16 + 1)
    while (shares_a_factor := np.gcd(strides, sizes) != 1).any():
        strides += shares_a_factor
    return strides % sizes


def draw(key: int, counter: int) -> Any:
    """64 random bits (SplitMix64)."""
    bits = unsigned(key) + unsigned(counter) * _GOLDEN_BITS
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB
    return bits ^ bits >> 31


def below(bits: Any, limit: int) -> Any:
    """A number in range(limit), from the high half of `bits`."""
    return signed((bits >> 32) * limit >> 32)


def weighted_choice(aliases: NDArray[np.uint32], key: int, counter: int) -> Any:
    """Consecutive counters give each item its share of any run of draws, not just on average."""
    point, size = unsigned(key) + unsigned(counter) * _GOLDEN_BITS, aliases.shape[0]
    place = (point >> 32) * size + ((point & LOW_HALF) * size >> 32)
    column = signed(place >> 32)
    is_own = place & LOW_HALF < aliases[column, 0]
    return is_own * column + (1 - is_own) * aliases[column, 1]


@Kernel
def fill_uniform(matrix: Floats, key: int, bound: float) -> None:
    count, dim = matrix.shape
    for row in range(count):
        for column in range(dim):
            fraction = below(draw(key, row * dim + column), 1 << 24) / (1 << 24)
            matrix[row, column] = (2 * fraction - 1) * bound


def alias_table(weights: NDArray[np.float64]) -> NDArray[np.uint32]:
    """For each column, the probability (of 2^32) that it stands for itself, and its stand-in."""
    heights = weights * (len(weights) / weights.sum())
    aliases = np.empty((len(weights), 2), np.uint32)
    aliases[:, 0], aliases[:, 1] = 2**32 - 1, np.arange(len(weights))
    _level_columns(heights, np.argsort(heights >= 1, kind="stable"), aliases)
    return aliases


@Kernel
def _level_columns(
    heights: NDArray[np.float64], short_first: NDArray[np.intp], aliases: NDArray[np.uint32]
) -> None:
    """Top up each short column from a tall one, which may then be short itself."""
    donor = 0
    for position, column in enumerate(short_first):
        while donor < len(heights) and (donor <= position or heights[short_first[donor]] < 1):
            donor += 1
        if donor == len(heights) or heights[column] >= 1:
            return
        aliases[column, 0] = heights[column] * 2.0**32
        aliases[column, 1] = short_first[donor]
        heights[short_first[donor]] -= 1 - heights[column]
