"""Passes over a stream of word ids."""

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
    """Count up to `most` tokens. Returns how many ids that took, and how many were tokens."""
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
                size, previous = size + 1, word
            continue
        if previous != BREAK:
            ids[size] = BREAK
            size, previous = size + 1, BREAK
        if word == DOCUMENT_END:
            ends[documents] = size
            documents += 1
    return size


@Kernel
def checksum(ids: Ids, first: int) -> Any:
    total = unsigned(0)
    for at in range(len(ids)):
        total += draw(ids[at], first + at)
    return total


@Kernel
def join_pairs(
    ids: Ids, pairs: NDArray[np.int64], joined: Ids, starts_a_pair: NDArray[np.uint8]
) -> tuple[int, int]:
    """Replace each of the sorted pairs by its joined id, in place, from the left.

    Returns how many ids were written, and how many were read: all, or all but the last.
    """
    size = at = 0
    while at < len(ids) - 1:
        word, at = ids[at], at + 1
        if word >= 0 and ids[at] >= 0 and starts_a_pair[word]:
            key, low, high = word << 32 | ids[at], 0, len(pairs) - 1
            while low < high:
                middle = (low + high) // 2
                low, high = (middle + 1, high) if pairs[middle] < key else (low, middle)
            if pairs[low] == key:
                word, at = joined[low], at + 1
        ids[size] = word
        size += 1
    return size, at
