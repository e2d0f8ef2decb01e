"""Co-occurrence counts packed for GloVe.

Words fall into 2^k *groups* by the low bits of their ids; the high bits number them within the
group. A *block* holds the cells of one group of words with one group of contexts, in *packets* of
one word and up to 16 contexts. In memory a block is: the packets, then the logarithm of each
cell's count, then each cell's context. It holds no addresses, so it can be moved as bytes.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from firth._compiler.instructions import array_at
from firth._compiler.kernel import Kernel, inline
from firth._compiler.numbers import double
from firth._kernels.functions import log
from firth._kernels.rows import LANES
from firth._kernels.vectors import load_lanes, store_lanes
from firth._runtime.arrays import Longs
from firth.cooccurrence.kernels import SparseRows

PACKETS, CELLS = 0, 1  # The columns of a table of block sizes.


def block_bytes(sizes: Longs) -> Longs:
    """A packet's worth of spare cells follows the last, as the kernel reads whole packets."""
    return -(-(8 * sizes[..., PACKETS] + 6 * (sizes[..., CELLS] + LANES)) // 64) * 64


def block_arrays(block: NDArray[np.uint8], size: Longs, words: int) -> tuple[Any, Any, Any]:
    """Each word's number of cells; then every cell's logarithm, and its context."""
    count, cells = size.tolist()
    packets, logs = np.frombuffer(block, np.int64, count), block[8 * count :].view(np.float32)
    in_row = np.bincount(packets >> 8 & 0xFFFF, packets & 0xFF, words).astype(np.int64)
    return in_row, logs[:cells], logs[cells + LANES :].view(np.uint16)[:cells]


@inline
def block_parts(address: int, packets: int, cells: int) -> tuple[Any, Any, Any]:
    logs = address + 8 * packets
    contexts = logs + 4 * (cells + LANES)
    return array_at(address, np.int64), array_at(logs, np.float32), array_at(contexts, np.uint16)


@inline
def unpack(packet: int) -> tuple[int, int, int]:
    """A packet's word, its first cell, and its number of cells."""
    return packet >> 8 & 0xFFFF, packet >> 24, packet & 0xFF


@Kernel
def measure_blocks(rows: SparseRows, in_row: Longs, sizes: Longs) -> None:
    """Add up each block's size, for the rows of one group. `in_row` is zeroed scratch."""
    groups = len(sizes)
    for row in range(len(rows.ends) - 1):
        for cell in range(rows.ends[row], rows.ends[row + 1]):
            block = rows.columns[cell] & (groups - 1)
            in_row[block] += 1
        for block in range(groups):
            sizes[block, PACKETS] += (in_row[block] + LANES - 1) // LANES
            sizes[block, CELLS] += in_row[block]
            in_row[block] = 0


@Kernel
def fill_blocks(
    rows: SparseRows,
    unit: int,
    group_bits: int,
    sizes: Longs,
    addresses: Longs,
    cursors: NDArray[np.int64],
) -> None:
    """`cursors` is zeroed scratch: each block's packets, cells, and cells put in packets."""
    packets_done, cells_done, cells_packed = cursors[0], cursors[1], cursors[2]
    for row in range(len(rows.ends) - 1):
        for cell in range(rows.ends[row], rows.ends[row + 1]):
            column = rows.columns[cell]
            block = column & (len(sizes) - 1)
            _, logs, contexts = block_parts(addresses[block], sizes[block, 0], sizes[block, 1])
            logs[cells_done[block]] = rows.sums[cell] / double(unit)
            contexts[cells_done[block]] = column >> group_bits
            cells_done[block] += 1
        for group in range(len(sizes)):
            packets = array_at(addresses[group], np.int64)
            for first in range(cells_packed[group], cells_done[group], LANES):
                size = min(LANES, cells_done[group] - first)
                packets[packets_done[group]] = first << 24 | row << 8 | size
                packets_done[group] += 1
            cells_packed[group] = cells_done[group]
    for group in range(len(sizes)):
        cells = sizes[group, CELLS]
        _, logs, _ = block_parts(addresses[group], sizes[group, PACKETS], cells)
        for first in range(0, cells, LANES):
            store_lanes(logs, first, log(load_lanes(logs, first)))


@Kernel
def is_sound(address: int, count: int, cells: int, group_size: int) -> bool:
    """Whether a block's packets stay within its cells, and its words within a group."""
    packets, _, contexts = block_parts(address, count, cells)
    highest = faults = 0
    for at in range(count):
        word, first, size = unpack(packets[at])
        highest = max(highest, word)
        faults += (first < 0) + (size > LANES) + (first + size > cells)
    for cell in range(cells):
        highest = max(highest, contexts[cell])
    return highest < group_size and not faults
