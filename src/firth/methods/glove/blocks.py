"""How one block of the co-occurrence matrix is laid out in memory.

A block holds the cells of one group of words with one group of contexts. The low bits of a word's
id are its group, and the high bits are its number within the group. A block has three arrays, end
to end:

    packets    int64     one word's next 16 cells or fewer; see `unpack`
    logs       float32   for each cell, ln X_ij
    contexts   uint16    for each cell, the number of j within its group

The last two each end in 16 spare cells, as the kernel always reads 16 at once. A block holds no
addresses, so it can be written to disk or sent to another machine as plain bytes.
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

_PACKET_BYTES, _LOG_BYTES, _CONTEXT_BYTES = 8, 4, 2
_CACHE_LINE_BYTES = 64
# From its lowest bit up, a packet has its number of cells, its word, and its first cell.
_SIZE_MASK = 0xFF
_WORD_SHIFT, _WORD_MASK = 8, 0xFFFF
_FIRST_CELL_SHIFT = 24


def unpack(packet: Any) -> tuple[Any, Any, Any]:
    """Return a packet's word, its first cell and its number of cells. It takes arrays too."""
    word = (packet >> _WORD_SHIFT) & _WORD_MASK
    return word, packet >> _FIRST_CELL_SHIFT, packet & _SIZE_MASK


def _pack(word: int, first_cell: int, size: int) -> int:
    return (first_cell << _FIRST_CELL_SHIFT) | (word << _WORD_SHIFT) | size


def block_bytes(sizes: Longs) -> Longs:
    """Return the bytes that blocks of these sizes take, rounded up to whole cache lines."""
    cell_bytes = (_LOG_BYTES + _CONTEXT_BYTES) * (sizes[..., CELLS] + LANES)
    needed: Longs = _PACKET_BYTES * sizes[..., PACKETS] + cell_bytes
    return (needed + _CACHE_LINE_BYTES - 1) // _CACHE_LINE_BYTES * _CACHE_LINE_BYTES


def block_as_sparse_rows(
    block: NDArray[np.uint8], size: Longs, group_size: int
) -> tuple[Any, Any, Any]:
    """Return each word's number of cells, and each cell's logarithm and context, for NumPy."""
    packet_count, cell_count = size.tolist()
    words, _, packet_sizes = unpack(np.frombuffer(block, np.int64, packet_count))
    cells_in_row = np.bincount(words, packet_sizes, group_size).astype(np.int64)
    logs = block[_PACKET_BYTES * packet_count :].view(np.float32)
    contexts = logs[cell_count + LANES :].view(np.uint16)
    return cells_in_row, logs[:cell_count], contexts[:cell_count]


@inline
def block_arrays(address: int, packet_count: int, cell_count: int) -> tuple[Any, Any, Any]:
    """Return the packets, logarithms and contexts of the block at an address, for a kernel."""
    logs = address + _PACKET_BYTES * packet_count
    contexts = logs + _LOG_BYTES * (cell_count + LANES)
    return (
        array_at(address, np.int64, packet_count),
        array_at(logs, np.float32, cell_count + LANES),
        array_at(contexts, np.uint16, cell_count + LANES),
    )


@Kernel
def measure_blocks(rows: SparseRows, cells_in_row: Longs, sizes: Longs) -> None:
    """Count the packets and cells of each block, given the rows of one group of words.

    `cells_in_row` is scratch space, with a zero for each block.
    """
    groups = len(sizes)
    for row in range(len(rows.ends) - 1):
        for cell in range(rows.ends[row], rows.ends[row + 1]):
            block = rows.columns[cell] & (groups - 1)
            cells_in_row[block] += 1
        for block in range(groups):
            sizes[block, PACKETS] += (cells_in_row[block] + LANES - 1) // LANES
            sizes[block, CELLS] += cells_in_row[block]
            cells_in_row[block] = 0


@Kernel
def fill_blocks(
    rows: SparseRows,
    unit: int,
    group_bits: int,
    sizes: Longs,
    addresses: Longs,
    cursors: NDArray[np.int64],
) -> None:
    """Write the rows of one group of words into the blocks that `measure_blocks` has sized.

    The rows' counts are whole numbers, in which `unit` stands for 1. `cursors` is scratch space,
    with three zeros for each block.
    """
    packets_written, cells_written, cells_in_packets = cursors[0], cursors[1], cursors[2]
    for row in range(len(rows.ends) - 1):
        for cell in range(rows.ends[row], rows.ends[row + 1]):
            column = rows.columns[cell]
            block = column & (len(sizes) - 1)
            _, logs, contexts = block_arrays(
                addresses[block], sizes[block, PACKETS], sizes[block, CELLS]
            )
            logs[cells_written[block]] = rows.sums[cell] / double(unit)
            contexts[cells_written[block]] = column >> group_bits
            cells_written[block] += 1
        for block in range(len(sizes)):
            packets = array_at(addresses[block], np.int64, sizes[block, PACKETS])
            for first_cell in range(cells_in_packets[block], cells_written[block], LANES):
                size = min(LANES, cells_written[block] - first_cell)
                packets[packets_written[block]] = _pack(row, first_cell, size)
                packets_written[block] += 1
            cells_in_packets[block] = cells_written[block]
    # So far `logs` holds the counts themselves. Their logarithms are taken 16 at a time.
    for block in range(len(sizes)):
        cell_count = sizes[block, CELLS]
        _, logs, _ = block_arrays(addresses[block], sizes[block, PACKETS], cell_count)
        for first_cell in range(0, cell_count, LANES):
            store_lanes(logs, first_cell, log(load_lanes(logs, first_cell)))


@Kernel
def is_in_bounds(address: int, packet_count: int, cell_count: int, group_size: int) -> bool:
    """Return whether a block's packets stay within its cells, and its words within a group."""
    packets, _, contexts = block_arrays(address, packet_count, cell_count)
    highest_word = 0
    bad_packets = 0
    for index in range(packet_count):
        word, first_cell, size = unpack(packets[index])
        highest_word = max(highest_word, word)
        if first_cell < 0 or size > LANES or first_cell + size > cell_count:
            bad_packets += 1
    for cell in range(cell_count):
        highest_word = max(highest_word, contexts[cell])
    return highest_word < group_size and bad_packets == 0
