"""Writing vectors as text in a page. `scripts/core/vectors.js` reads them.

Eight bits for each number would swap one in a hundred neighbours, and base64 wastes a quarter of
its bytes. So each number is rounded to one of 853 levels, and each pair of numbers is written as
three digits in base 90, since 853 * 853 is just under 90 * 90 * 90.
"""

import numpy as np

from firth._runtime.arrays import Floats

# Printable characters, but not "<", which could end the <script> that holds them.
_DIGITS = np.array([code for code in range(36, 127) if code != ord("<")], np.uint8)
_BASE = len(_DIGITS)
_LEVELS = 853
_ZERO_LEVEL = _LEVELS // 2


def pack_vectors(matrix: Floats) -> str:
    """Write a matrix as text. Each row keeps its direction, but not its length."""
    largest = np.abs(matrix).max(axis=1, keepdims=True)
    scaled = matrix / np.where(largest > 0, largest, 1)
    levels = np.rint(scaled * _ZERO_LEVEL).astype(np.int32).ravel() + _ZERO_LEVEL
    if len(levels) % 2:
        levels = np.append(levels, _ZERO_LEVEL)
    pairs = levels[0::2] * _LEVELS + levels[1::2]
    digits = np.stack([pairs // _BASE**2, pairs // _BASE % _BASE, pairs % _BASE], axis=1)
    return bytes(_DIGITS[digits]).decode()
