"""Vectors as text in a page. `scripts/vectors.js` reads them.

Eight bits a number would swap one in a hundred neighbours, and base64 wastes a quarter of its
bytes. So two numbers of 853 levels take three of 90 printable characters.
"""

import numpy as np

from firth._runtime.arrays import Floats

_ALPHABET = np.array([code for code in range(36, 127) if code != ord("<")], np.uint8)
_LEVELS = 853


def packed(matrix: Floats) -> str:
    """Only each row's direction is kept."""
    half, base = _LEVELS // 2, len(_ALPHABET)
    largest = np.abs(matrix).max(axis=1, keepdims=True)
    levels = np.rint(matrix / np.where(largest > 0, largest, 1) * half).astype(np.int32) + half
    pairs = np.append(levels, [half] * (levels.size % 2)).astype(np.int32).reshape(-1, 2)
    numbers = pairs[:, 0] * _LEVELS + pairs[:, 1]
    digits = np.stack([numbers // base**2, numbers // base % base, numbers % base], axis=1)
    return bytes(_ALPHABET[digits]).decode()
