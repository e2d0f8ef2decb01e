"""The whole co-occurrence matrix as a square grid of blocks, in memory or partly on disk."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from firth._io.folders import Contents
from firth._runtime.arrays import Longs, aligned_zeros
from firth._runtime.memory import Budget
from firth._runtime.threads import ThreadPool
from firth.cooccurrence.kernels import SparseRows
from firth.cooccurrence.layout import Layout
from firth.errors import InputError
from firth.methods.glove.blocks import block_bytes, fill_blocks, is_in_bounds, measure_blocks

_LARGEST_BLOCK_SIZE = 2**40 - 1
_BUFFER_GROWTH = 1.2  # The buffer for reading from disk gets some slack, so that it seldom grows.
_OTHER_VOCABULARY = "the checkpoint's counts belong to another vocabulary."


class Band(NamedTuple):
    """One row of the grid: the blocks of one group of words, end to end."""

    sizes: Longs  # For each block, its number of packets and of cells.
    memory: NDArray[np.uint8]


def _offsets(lengths: Longs) -> Longs:
    """Return where each piece starts when pieces of these lengths lie end to end."""
    return np.cumsum(lengths, axis=-1) - lengths


def pack_band(rows: SparseRows, layout: Layout) -> Band:
    """Cut the co-occurrence counts of one group of words into blocks."""
    groups = layout.groups
    sizes = np.zeros((groups, 2), np.int64)
    measure_blocks(rows, np.zeros(groups, np.int64), sizes)
    lengths = block_bytes(sizes)
    memory = aligned_zeros((int(lengths.sum()),), np.uint8)
    addresses = memory.ctypes.data + _offsets(lengths)
    group_bits = groups.bit_length() - 1
    fill_blocks(rows, layout.unit, group_bits, sizes, addresses, np.zeros((3, groups), np.int64))
    return Band(sizes, memory)


def read_bands(stored: Contents, layout: Layout, pool: ThreadPool) -> Iterator[Band]:
    """Read back a grid from a checkpoint. It is checked here, as the kernels check no index."""
    sizes = stored.arrays["sizes"].copy()
    has_grid_shape = sizes.shape == (layout.groups, layout.groups, 2)
    if not has_grid_shape or sizes.min() < 0 or sizes.max() > _LARGEST_BLOCK_SIZE:
        raise InputError(_OTHER_VOCABULARY)
    lengths = block_bytes(sizes)

    def read_band(group: int) -> Band:
        assert stored.stream
        memory = aligned_zeros((int(lengths[group].sum()),), np.uint8)
        stored.stream.read_into(int(lengths[:group].sum()), memory)
        addresses = (memory.ctypes.data + _offsets(lengths[group])).tolist()
        for address, (packet_count, cell_count) in zip(addresses, sizes[group], strict=True):
            if not is_in_bounds(address, packet_count, cell_count, layout.group_size):
                raise InputError(_OTHER_VOCABULARY)
        return Band(sizes[group], memory)

    return pool.map(read_band, range(layout.groups), pool.size)


class Grid:
    """The blocks of some bands. A block is known by its band and its group of contexts.

    Attributes:
        sizes: For each block, its number of packets and of cells.
        lengths: For each block, its number of bytes.
    """

    def __init__(self, bands: Iterable[Band], count: int, budget: Budget, spare: int) -> None:
        """Keep `count` bands in memory while `spare` bytes stay free, and put the rest on disk."""
        self._band_memory: list[NDArray[np.uint8] | None] = []
        self._disk = None
        sizes = []
        band_starts = []  # Each is an address in memory, or an offset on disk.
        for number, band in enumerate(bands):
            sizes.append(band.sizes)
            if self._disk is None and budget.free() < spare:
                budget.require_disk(band.memory.nbytes * (count - number), "the counts")
                self._disk = budget.spool(0)
            if self._disk:
                self._band_memory.append(None)
                band_starts.append(self._disk.write(band.memory))
            else:
                self._band_memory.append(band.memory)
                band_starts.append(band.memory.ctypes.data)
        self.sizes: Longs = np.stack(sizes)
        self.lengths = block_bytes(self.sizes)
        self._starts = np.array(band_starts)[:, None] + _offsets(self.lengths)
        self._buffer = aligned_zeros((0,), np.uint8)

    @property
    def is_in_memory(self) -> bool:
        return self._disk is None

    def addresses(self, bands: Longs, context_groups: Longs) -> Longs:
        """Return where these blocks are in memory.

        Those on disk are read into a buffer, which the next call overwrites.
        """
        addresses: Longs = self._starts[bands, context_groups]
        if self._disk is None:
            return addresses
        is_on_disk = np.array([memory is None for memory in self._band_memory])[bands]
        lengths = self.lengths[bands, context_groups][is_on_disk]
        if lengths.sum() > len(self._buffer):
            self._buffer = aligned_zeros((int(_BUFFER_GROWTH * lengths.sum()),), np.uint8)
        offsets = _offsets(lengths)
        for start, offset, length in zip(addresses[is_on_disk], offsets, lengths, strict=True):
            self._disk.read_into(int(start), self._buffer[offset : offset + length])
        addresses[is_on_disk] = self._buffer.ctypes.data + offsets
        return addresses

    def block(self, band: int, context_group: int) -> NDArray[np.uint8]:
        """Return the bytes of one block."""
        start = int(self._starts[band, context_group])
        length = int(self.lengths[band, context_group])
        memory = self._band_memory[band]
        if memory is not None:
            offset = start - memory.ctypes.data
            return memory[offset : offset + length]
        assert self._disk
        return self._disk.read(start, length, np.uint8)

    def all_blocks(self) -> Iterator[NDArray[np.uint8]]:
        """Yield the bytes of every block, in the order that `read_bands` expects."""
        for band, context_group in np.ndindex(self.lengths.shape):
            yield self.block(band, context_group)
