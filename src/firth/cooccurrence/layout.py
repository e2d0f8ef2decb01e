"""What is settled before counting starts: the weight of each distance, and the groups of words."""

import math
from dataclasses import dataclass

import numpy as np

from firth._runtime.arrays import Longs
from firth.corpus.vocabulary import Vocabulary

LARGEST_GROUP = 1 << 16  # Words, as a number within a group is kept in 16 bits.
_MOST_GROUP_BITS = 9


@dataclass(frozen=True)
class Layout:
    words: int
    groups: int  # A power of two. A word's group is the low bits of its id.
    reach: int
    is_flat: bool  # Every distance counts 1, as order means nothing in a basket.
    unit: int  # The whole number that stands for 1.

    @property
    def weights(self) -> Longs:
        distances = np.ones(self.reach, np.int64) if self.is_flat else np.arange(self.reach) + 1
        return (self.unit + distances // 2) // distances

    @property
    def group_size(self) -> int:
        return math.ceil(self.words / self.groups)

    def members(self, group: int) -> Longs:
        return np.arange(group, self.words, self.groups)


def layout_for(vocabulary: Vocabulary, reach: int, is_flat: bool) -> Layout:
    words = len(vocabulary.words)
    unit = 1 if is_flat else _unit(reach, int(vocabulary.counts.max()))
    return Layout(words, _group_count(words, vocabulary.tokens), reach, is_flat, unit)


def _unit(reach: int, top_count: int) -> int:
    """A multiple of every distance, if that fits in 63 bits beside the largest possible sum.

    Otherwise it is as fine as there is room for.
    """
    largest_sum = 2 * top_count * sum(1 / distance for distance in range(1, reach + 1))
    room, unit = int(2**62 / largest_sum), 1
    for distance in range(1, reach + 1):
        if math.lcm(unit, distance) > room:
            return unit * (room // unit)
        unit = math.lcm(unit, distance)
    return unit


def _group_count(words: int, tokens: int) -> int:
    """More groups keep more cores busy and fit a smaller cache; fewer make fuller packets."""
    bits = min(round(math.log2(math.sqrt(tokens) / 100)), _MOST_GROUP_BITS, words.bit_length() - 1)
    return 1 << max(bits, 0, math.ceil(math.log2(words / LARGEST_GROUP)))
