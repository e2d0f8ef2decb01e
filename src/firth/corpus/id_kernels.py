"""Passes over a stream of word ids: counting them, renumbering them, hashing them, joining pairs.

A word's id is 0 or more. The negative numbers between them are those of `sentinels`.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from firth._compiler.kernel import Kernel
from firth._compiler.numbers import unsigned
from firth._kernels.counter_rng import draw
from firth._runtime.arrays import Ids
from firth.corpus.sentinels import BREAK, DOCUMENT_END, DROPPED


@Kernel
def tally(ids: Ids, counts: NDArray[np.int64], most: int) -> tuple[int, int]:
    """Add up to `most` tokens to the counts of their words.

    Returns how many ids were read, and how many of those were tokens.
    """
    tokens = 0
    for position, word in enumerate(ids):
        if word >= 0:
            if tokens == most:
                return position, tokens
            counts[word] += 1
            tokens += 1
    return len(ids), tokens


@Kernel
def renumber(ids: Ids, new_ids: Ids, previous: int, ends: NDArray[np.int64]) -> int:
    """Map ids in place, leaving out dropped words and empty segments.

    `previous` is the last id written before these. Returns the new length. `ends` gets the
    position after each document's last break.
    """
    size = documents = 0
    for word in ids:
        if word >= 0:
            word = new_ids[word]
            if word != DROPPED:
                ids[size] = word
                size += 1
                previous = word
            continue
        if previous != BREAK:
            ids[size] = BREAK
            size += 1
            previous = BREAK
        if word == DOCUMENT_END:
            ends[documents] = size
            documents += 1
    return size


@Kernel
def checksum(ids: Ids, first: int) -> Any:
    """Sum a hash of each id and its position, which for `ids[0]` is `first`.

    The sums of a stream's chunks add up to the same, wherever it is cut.
    """
    total = unsigned(0)
    for position in range(len(ids)):
        total += draw(ids[position], first + position)
    return total


@Kernel
def join_pairs(
    ids: Ids, pairs: NDArray[np.int64], joined: Ids, starts_a_pair: NDArray[np.uint8]
) -> tuple[int, int]:
    """Replace each of the sorted pairs by its joined id, in place, from the left.

    A pair is packed in one number, with its first id in the high 32 bits.
    Returns how many ids were written, and how many were read: all, or all but the last.
    """
    size = position = 0
    while position < len(ids) - 1:
        word = ids[position]
        position += 1
        if word >= 0 and ids[position] >= 0 and starts_a_pair[word]:
            key = word << 32 | ids[position]
            low, high = 0, len(pairs) - 1
            while low < high:  # A binary search.
                middle = (low + high) // 2
                low, high = (middle + 1, high) if pairs[middle] < key else (low, middle)
            if pairs[low] == key:
                word = joined[low]
                position += 1
        ids[size] = word
        size += 1
    return size, position
