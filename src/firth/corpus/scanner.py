"""Cutting running text into pieces, and numbering the distinct ones."""

import secrets
import string
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from firth.corpus import scanner_kernels as kernels
from firth.corpus.sentinels import BREAK, DOCUMENT_END
from firth.text.words.tokenizer import Tokenizer

DOCUMENT_END_BYTE = b"\xff"  # UTF-8 never uses it.


def with_room(items: NDArray[Any], size: int) -> NDArray[Any]:
    """The array itself, or if it is shorter than `size`, a copy padded with zeros."""
    if len(items) >= size:
        return items
    larger = np.zeros(2 * size, items.dtype)
    larger[: len(items)] = items
    return larger


class Scan(NamedTuple):
    numbers: NDArray[np.int32]  # Of the text's pieces, and its sentinels.
    is_plain: NDArray[np.bool_]  # For each piece not seen before: whether it is one word as it is.
    plain: str  # Those pieces, each followed by a space.
    others: str
    size: int  # The text's, in bytes.


class Scanner:
    """Cuts text into pieces at ASCII separators, and numbers them in order of appearance."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._kinds = np.full(256, kernels.LETTER, np.int8)
        self._kinds[list(tokenizer.separators.encode())] = kernels.SEPARATOR
        self._kinds[list(b"\r\n")] = BREAK
        self._kinds[ord(DOCUMENT_END_BYTE)] = DOCUMENT_END
        self._joins_runs = tokenizer.reads_untidy_text
        self._is_plain = np.full(256, tokenizer.pretokenized, np.uint8)
        self._is_plain[list(f"{string.ascii_letters}{string.digits} ".encode())] = True
        self.known, self._scratch = 0, np.empty(0, np.int32)
        # The salt changes no number. It keeps any text from making the table slow.
        self._table = kernels.PieceTable(
            np.zeros((1, 2), np.uint64),
            np.zeros(1, np.uint8),
            np.zeros(1, np.int64),
            secrets.randbits(62) | 1,
        )

    def numbers(self, utf8: bytes) -> NDArray[np.int32]:
        """The text must not stop inside a word, nor hold a NUL."""
        # Few calls, as each one waits to get the GIL back.
        size = len(utf8)
        text = np.frombuffer(utf8 + bytes(kernels.PADDING), np.uint8)
        self._scratch = with_room(self._scratch, 3 * (size + 1))  # Fresh pages are slow.
        edges = self._scratch[: size + 1]
        runs = self._scratch[size + 1 :][: 2 * size + 2].reshape(-1, 2)
        joins = self._joins_runs and any(byte in utf8 for byte in b".,:@")
        runs = runs[: kernels.cut_pieces(text, self._kinds, int(joins), edges, runs)]
        keys, numbers = np.empty((len(runs), 2), np.uint64), np.empty(len(runs), np.int32)
        self._make_room(len(runs), size)
        self.known = kernels.number_pieces(
            self._table, self.known, text, self._kinds, runs, keys, numbers
        )
        return numbers

    def scan(self, utf8: bytes) -> Scan:
        before, numbers = self.known, self.numbers(utf8)
        starts = self._table.starts[before : self.known + 1]
        is_plain = np.empty(len(starts) - 1, np.uint8)
        parted = np.empty((2, starts[-1] - starts[0]), np.uint8)
        sizes = kernels.part_pieces(self._table.spellings, starts, self._is_plain, is_plain, parted)
        others, plain = (
            str(own[:size].data, "utf-8") for own, size in zip(parted, sizes, strict=True)
        )
        return Scan(numbers, is_plain.view(bool), plain, others, len(utf8))

    def pieces(self) -> list[str]:
        spellings = self._table.spellings[: self._table.starts[self.known]]
        return str(spellings.data, "utf-8").split(" ")[:-1]

    def _make_room(self, runs: int, size: int) -> None:
        slots, spellings, starts, salt = self._table
        most = self.known + runs
        if 2 * len(slots) < 3 * most:
            old, slots = slots, np.zeros((1 << (2 * most).bit_length(), 2), np.uint64)
            kernels.move_slots(old, slots, salt)
        spellings = with_room(spellings, starts[self.known] + size + 1 + kernels.PADDING)
        self._table = kernels.PieceTable(slots, spellings, with_room(starts, most + 1), salt)
