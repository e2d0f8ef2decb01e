"""Arrays end to end in one file, which may be far larger than memory."""

import io
import threading
import weakref
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import DTypeLike, NDArray

from firth._io.files import writing
from firth.errors import InputError

_CHUNK = 1 << 22


class Spool:
    """It is read by copying, not by mapping: mapped pages would count against `--memory`."""

    def __init__(self, file: Any, place: Path) -> None:
        self._file, self._place = file, place
        self._lock = threading.Lock()
        self.size: int = file.seek(0, 2)
        weakref.finalize(self, _close, file)

    def write(self, array: NDArray[Any], offset: int | None = None) -> int:
        """By default at the end. Returns the offset."""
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
        with self._lock:
            self._file.seek(offset)
            if self._file.readinto(array.data) != array.nbytes:
                raise InputError(f"{self._place} ends too soon.")

    def read(self, offset: int, count: int, dtype: DTypeLike) -> NDArray[Any]:
        array = np.empty(count, dtype)
        self.read_into(offset, array)
        return array

    def gather(self, starts: NDArray[np.int64], length: int, dtype: DTypeLike) -> NDArray[Any]:
        """A row of `length` items from each of these items on."""
        memory = getattr(self._file, "_file", None)  # As `SpooledTemporaryFile` documents it.
        if isinstance(memory, io.BytesIO) and len(starts):
            with self._lock:
                items = np.frombuffer(
                    memory.getbuffer(), dtype, self.size // np.dtype(dtype).itemsize
                )
                rows: NDArray[Any] = sliding_window_view(items, length)[starts]
                del items  # Or the file could not grow.
                return rows
        rows = np.empty((len(starts), length), dtype)
        for row, start in zip(rows, starts.tolist(), strict=True):
            self.read_into(start * rows.itemsize, row)
        return rows

    def chunks(self, dtype: DTypeLike = np.uint8) -> Iterator[NDArray[Any]]:
        for offset in range(0, self.size, _CHUNK):
            count = min(_CHUNK, self.size - offset) // np.dtype(dtype).itemsize
            yield self.read(offset, count, dtype)


def _close(file: Any) -> None:
    with suppress(OSError):  # On a full disk, it would try once more to write.
        file.close()
