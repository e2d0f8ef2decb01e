"""The counts cut into a square grid of blocks, as GloVe trains on them."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from firth.kernels.cpu.blocks import LARGEST_GROUP, block_bytes, fill_blocks, measure_blocks
from firth.kernels.cpu.counting import Longs, SparseRows
from firth.kernels.cpu.rows import aligned_zeros
import os

_MOST_GROUP_BITS = 9


def group_count(words: int, tokens: int) -> int:
    """More groups keep more cores busy and fit a smaller cache; fewer make fuller packets."""
    if "P" in os.environ: return int(os.environ["P"])
    bits = min(round(math.log2(math.sqrt(tokens) / 100)), _MOST_GROUP_BITS, words.bit_length() - 1)
    return 1 << max(bits, 0, math.ceil(math.log2(words / LARGEST_GROUP)))


def group_words(words: int, groups: int) -> list[Longs]:
    return [np.arange(group, words, groups) for group in range(groups)]


@dataclass(frozen=True, eq=False)
class Band:
    """The blocks of one group of words: a row of the grid."""

    sizes: Longs
    memory: NDArray[np.uint8]

    @property
    def addresses(self) -> Longs:
        lengths = block_bytes(self.sizes)
        return self.memory.ctypes.data + np.cumsum(lengths) - lengths


def pack_band(rows: SparseRows, groups: int) -> Band:
    sizes = np.zeros((groups, 2), np.int64)
    measure_blocks(rows, np.empty(groups, np.int64), sizes)
    band = Band(sizes, aligned_zeros((int(block_bytes(sizes).sum()),), np.uint8))
    fill_blocks(rows, groups.bit_length() - 1, sizes, band.addresses, np.zeros((3, groups), np.int64))
    return band
