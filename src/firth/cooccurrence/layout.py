"""What is settled before counting starts: the weight of each distance, and the groups of words.

A neighbour at distance d counts 1/d. Counts are kept in fixed point, as whole multiples of a small
fraction, so that their sums are exact in any order.

The words are dealt into *groups*. The rows of one group are counted, stored and trained together.
"""

import math
from dataclasses import dataclass

import numpy as np

from firth._runtime.arrays import Longs
from firth.corpus.vocabulary import Vocabulary

LARGEST_GROUP = 1 << 16  # Words, as a number within a group is kept in 16 bits.
_MOST_GROUP_BITS = 9


@dataclass(frozen=True)
class Layout:
    """The shape of one corpus's co-occurrence matrix, and its fixed-point weights."""

    words: int
    groups: int  # A power of two. A word's group is the low bits of its id.
    reach: int  # The window, on each side.
    is_flat: bool  # Every distance counts 1, as order means nothing in a basket.
    unit: int  # The whole number that stands for 1.

    @property
    def weights(self) -> Longs:
        """What a neighbour adds at each distance from 1 on: `unit` / distance, rounded."""
        distances = np.ones(self.reach, np.int64) if self.is_flat else np.arange(self.reach) + 1
        return (self.unit + distances // 2) // distances

    @property
    def group_size(self) -> int:
        """The most words in any group."""
        return math.ceil(self.words / self.groups)

    def members(self, group: int) -> Longs:
        """The ids of a group's words."""
        return np.arange(group, self.words, self.groups)


def layout_for(vocabulary: Vocabulary, reach: int, is_flat: bool) -> Layout:
    words = len(vocabulary.words)
    unit = 1 if is_flat else _unit(reach, int(vocabulary.counts.max()))
    return Layout(words, _group_count(words, vocabulary.tokens), reach, is_flat, unit)


def _unit(reach: int, top_count: int) -> int:
    """Choose the whole number that stands for 1, so that no sum can overflow 63 bits.

    If there is room, it is a multiple of every distance, and the weights are exact. Otherwise it is
    as large as there is room for.
    """
    largest_sum = 2 * top_count * sum(1 / distance for distance in range(1, reach + 1))
    room = int(2**62 / largest_sum)
    unit = 1
    for distance in range(1, reach + 1):
        if math.lcm(unit, distance) > room:
            return unit * (room // unit)
        unit = math.lcm(unit, distance)
    return unit


def _group_count(words: int, tokens: int) -> int:
    """Choose the number of groups, which grows as the root of the corpus's size.

    More groups keep more cores busy and fit a smaller cache. Fewer make fuller blocks of cells.
    """
    wanted_bits = round(math.log2(math.sqrt(tokens) / 100))
    most_bits = min(_MOST_GROUP_BITS, words.bit_length() - 1)  # No group is empty.
    fewest_bits = max(0, math.ceil(math.log2(words / LARGEST_GROUP)))
    return 1 << max(min(wanted_bits, most_bits), fewest_bits)
