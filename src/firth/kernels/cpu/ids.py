"""Passes over a stream of word ids."""

import numpy as np
from numpy.typing import NDArray

from firth.corpus.marks import BREAK, DOCUMENT_END, DROPPED
from firth.kernels.cpu.jit import Kernel
from firth.kernels.cpu.llvm import item, set_item

Ids = NDArray[np.int32]


@Kernel
def tally(ids: Ids, counts: NDArray[np.int64], most: int) -> tuple[int, int]:
    """Count up to `most` tokens. Returns how many ids that took, and how many were tokens."""
    tokens = 0
    for position, word in enumerate(ids):
        if word >= 0:
            if tokens == most:
                return position, tokens
            set_item(counts, word, item(counts, word) + 1)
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
            word = item(new_ids, word)
            if word != DROPPED:
                set_item(ids, size, word)
                size, previous = size + 1, word
            continue
        if previous != BREAK:
            ids[size] = BREAK
            size, previous = size + 1, BREAK
        if word == DOCUMENT_END:
            ends[documents] = size
            documents += 1
    return size
