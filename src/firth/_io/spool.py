"""Arrays end to end in one file, which may be far larger than memory."""

import io
import os
import weakref
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import DTypeLike, NDArray

from firth._io.files import writing
from firth._io.locks import ForkSafeLock
from firth.errors import InputError

_CHUNK = 1 << 22
_LONGEST_READ = 1 << 30  # Bytes. Systems limit one call to 2 GB.


class Spool:
    """A file that arrays are written to and read from, at offsets in bytes, by any thread.

    It is a saved file, or a `SpooledTemporaryFile`, which stays in memory while it is small. It is
    read by copying, not by mapping: mapped pages would count against `--memory`.
    """

    def __init__(self, file: Any, place: Path) -> None:
        """The spool closes `file` when it is collected. `place` is the folder that errors name."""
        self._file = file
        self._place = place
        self._lock = ForkSafeLock()
        self.size: int = file.seek(0, os.SEEK_END)
        weakref.finalize(self, _close, file)

    def write(self, array: NDArray[Any], offset: int | None = None) -> int:
        """Write an array, by default at the end, and return its offset."""
        with self._lock, writing(f"temporary data in {self._place}"):
            offset = self.size if offset is None else offset
            self._file.seek(offset)
            self._file.write(array.reshape(-1).view(np.uint8).data)
            self._file.flush()
            self.size = max(self.size, offset + array.nbytes)
        return offset

    def truncate(self, size: int) -> None:
        self.size = size
        self._file.truncate(size)

    def read_into(self, offset: int, array: NDArray[Any]) -> None:
        """Fill a contiguous array with the bytes from `offset` on."""
        with self._lock:
            if self._memory() is None and hasattr(os, "preadv"):
                size = _read_without_seeking(self._file.fileno(), offset, array)
            else:
                self._file.seek(offset)
                size = self._file.readinto(array.data)
        if size != array.nbytes:
            raise InputError(f"{self._place} ends too soon.")

    def read(self, offset: int, count: int, dtype: DTypeLike) -> NDArray[Any]:
        array = np.empty(count, dtype)
        self.read_into(offset, array)
        return array

    def gather(self, starts: NDArray[np.int64], length: int, dtype: DTypeLike) -> NDArray[Any]:
        """Read a row of `length` items from each of `starts`, which count items and not bytes."""
        memory = self._memory()
        if memory is not None and len(starts):
            with self._lock:
                count = self.size // np.dtype(dtype).itemsize
                items = np.frombuffer(memory.getbuffer(), dtype, count)
                rows: NDArray[Any] = sliding_window_view(items, length)[starts]
                del items  # Or the file could not grow.
                return rows
        rows = np.empty((len(starts), length), dtype)
        for row, start in zip(rows, starts.tolist(), strict=True):
            self.read_into(start * rows.itemsize, row)
        return rows

    def chunks(self, dtype: DTypeLike = np.uint8) -> Iterator[NDArray[Any]]:
        """Read the whole spool, a few megabytes at a time."""
        for offset in range(0, self.size, _CHUNK):
            count = min(_CHUNK, self.size - offset) // np.dtype(dtype).itemsize
            yield self.read(offset, count, dtype)

    def _memory(self) -> io.BytesIO | None:
        """The buffer that holds the spool, unless it is on disk."""
        inner = getattr(self._file, "_file", None)  # As `SpooledTemporaryFile` documents it.
        return inner if isinstance(inner, io.BytesIO) else None


def _read_without_seeking(descriptor: int, offset: int, array: NDArray[Any]) -> int:
    """Fill an array from a file, and return how many bytes there were.

    Forked processes share a file's position, so after a seek one could read another's bytes.
    """
    octets = array.reshape(-1).view(np.uint8).data
    size = 0
    while size < len(octets):
        more = os.preadv(descriptor, [octets[size : size + _LONGEST_READ]], offset + size)
        if not more:
            break
        size += more
    return size


def _close(file: Any) -> None:
    with suppress(OSError):  # On a full disk, it would try once more to write.
        file.close()
