"""The counts cut into a square grid of blocks, as GloVe trains on them."""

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
from firth.methods.glove.blocks import block_bytes, fill_blocks, is_sound, measure_blocks


class Band(NamedTuple):
    """The blocks of one group of words: a row of the grid."""

    sizes: Longs
    memory: NDArray[np.uint8]


def _offsets(lengths: Longs) -> Longs:
    return np.cumsum(lengths, axis=-1) - lengths


def pack_band(rows: SparseRows, layout: Layout) -> Band:
    groups = layout.groups
    sizes = np.zeros((groups, 2), np.int64)
    measure_blocks(rows, np.zeros(groups, np.int64), sizes)
    lengths = block_bytes(sizes)
    memory = aligned_zeros((int(lengths.sum()),), np.uint8)
    addresses, cursors = memory.ctypes.data + _offsets(lengths), np.zeros((3, groups), np.int64)
    fill_blocks(rows, layout.unit, groups.bit_length() - 1, sizes, addresses, cursors)
    return Band(sizes, memory)


def stored_bands(stored: Contents, layout: Layout, pool: ThreadPool) -> Iterator[Band]:
    """From a `Grid`'s sizes and chunks. Kernels index by them without looking, so this does."""
    sizes, stream = stored.arrays["sizes"].copy(), stored.stream
    lengths = block_bytes(sizes)

    def read(group: int) -> Band:
        assert stream
        memory = aligned_zeros((int(lengths[group].sum()),), np.uint8)
        stream.read_into(int(lengths[:group].sum()), memory)
        for start, size in zip(_offsets(lengths[group]).tolist(), sizes[group], strict=True):
            if not is_sound(memory.ctypes.data + start, size[0], size[1], layout.group_size):
                raise InputError("the checkpoint's counts belong to another vocabulary.")
        return Band(sizes[group], memory)

    if sizes.shape != (layout.groups, layout.groups, 2) or sizes.view(np.uint64).max() >> 40:
        raise InputError("the checkpoint's counts belong to another vocabulary.")
    return pool.map(read, range(layout.groups), pool.size)


class Grid:
    """Bands stay in memory while that leaves `spare` bytes free. The rest go to disk."""

    def __init__(self, bands: Iterable[Band], count: int, budget: Budget, spare: int) -> None:
        self._memory: list[NDArray[np.uint8] | None] = []
        self._disk = None
        sizes, starts = [], []
        for at, band in enumerate(bands):
            sizes.append(band.sizes)
            if self._disk is None and budget.free() < spare:
                budget.require_disk(band.memory.nbytes * (count - at), "the counts")
                self._disk = budget.spool(0)
            self._memory.append(None if self._disk else band.memory)
            starts.append(self._disk.write(band.memory) if self._disk else band.memory.ctypes.data)
        self.sizes: Longs = np.stack(sizes)
        self.lengths = block_bytes(self.sizes)
        self._starts = np.array(starts)[:, None] + _offsets(self.lengths)
        self._buffer = aligned_zeros((0,), np.uint8)

    @property
    def is_in_memory(self) -> bool:
        return self._disk is None

    def addresses(self, bands: Longs, blocks: Longs) -> Longs:
        """Where these blocks are in memory, until the next call."""
        addresses: Longs = self._starts[bands, blocks]
        if self._disk is None:
            return addresses
        is_on_disk = np.array([memory is None for memory in self._memory])[bands]
        lengths = self.lengths[bands, blocks][is_on_disk]
        if lengths.sum() > len(self._buffer):
            self._buffer = aligned_zeros((int(1.2 * lengths.sum()),), np.uint8)
        places = _offsets(lengths)
        for start, place, length in zip(addresses[is_on_disk], places, lengths, strict=True):
            self._disk.read_into(int(start), self._buffer[place : place + length])
        addresses[is_on_disk] = self._buffer.ctypes.data + places
        return addresses

    def block(self, band: int, block: int) -> NDArray[np.uint8]:
        start, length = int(self._starts[band, block]), int(self.lengths[band, block])
        memory = self._memory[band]
        if memory is not None:
            return memory[start - memory.ctypes.data :][:length]
        assert self._disk
        return self._disk.read(start, length, np.uint8)

    def chunks(self) -> Iterator[NDArray[np.uint8]]:
        for band, block in np.ndindex(self.lengths.shape):
            yield self.block(band, block)
