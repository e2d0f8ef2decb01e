"""The kinds of array that pass between folders."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Longs = NDArray[np.int64]
Ids = NDArray[np.int32]

_CACHE_LINE = 64


def aligned_zeros(shape: tuple[int, ...], dtype: type = np.float32) -> NDArray[Any]:
    """An array of zeros that starts at the start of a cache line."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    raw = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % _CACHE_LINE
    return raw[start : start + size].view(dtype).reshape(shape)
