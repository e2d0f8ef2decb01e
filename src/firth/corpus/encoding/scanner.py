"""Cutting running text into pieces, and numbering the distinct ones.

`scanner_kernels` says what a piece is, and does the work. This module keeps its arrays.
"""

import secrets
import string
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from firth.corpus.encoding import scanner_kernels as kernels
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
    """What a scanner found in one batch of text."""

    numbers: NDArray[np.int32]  # Of the text's pieces, and its sentinels.
    is_plain: NDArray[np.bool_]  # For each piece not seen before: whether it is one word as it is.
    plain: str  # Those new pieces that are, each followed by a space.
    others: str  # Those that are not, likewise.
    size: int  # The text's, in bytes.


class Scanner:
    """Cuts text into pieces at ASCII separators, and numbers them in order of appearance."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self.known = 0  # How many distinct pieces it has seen.
        self._kinds = np.full(256, kernels.LETTER, np.int8)
        self._kinds[list(tokenizer.separators.encode())] = kernels.SEPARATOR
        self._kinds[list(b"\r\n")] = BREAK
        self._kinds[ord(DOCUMENT_END_BYTE)] = DOCUMENT_END
        self._joins_runs = tokenizer.reads_untidy_text
        self._plain_bytes = np.full(256, tokenizer.pretokenized, np.uint8)
        self._plain_bytes[list(f"{string.ascii_letters}{string.digits} ".encode())] = True
        self._scratch = np.empty(0, np.int32)
        self._table = kernels.PieceTable(
            slots=np.zeros((1, 2), np.uint64),
            spellings=np.zeros(1, np.uint8),
            starts=np.zeros(1, np.int64),
            # The salt changes no number. It keeps any text from making the table slow.
            salt=secrets.randbits(62) | 1,
        )

    def numbers(self, utf8: bytes) -> NDArray[np.int32]:
        """The number of each piece of a text, which must not stop inside a word, nor hold a NUL."""
        # It makes few calls, as each one waits to get the GIL back.
        size = len(utf8)
        text = np.frombuffer(utf8 + bytes(kernels.PADDING), np.uint8)
        self._scratch = with_room(self._scratch, 3 * (size + 1))  # Fresh pages are slow.
        edges = self._scratch[: size + 1]
        runs = self._scratch[size + 1 : 3 * (size + 1)].reshape(-1, 2)
        joins = self._joins_runs and any(byte in utf8 for byte in kernels.JOINING_BYTES)
        count = kernels.cut_pieces(text, self._kinds, int(joins), edges, runs)
        keys = np.empty((count, 2), np.uint64)
        numbers = np.empty(count, np.int32)
        self._make_room(count, size)
        self.known = kernels.number_pieces(
            self._table, self.known, text, self._kinds, runs[:count], keys, numbers
        )
        return numbers

    def scan(self, utf8: bytes) -> Scan:
        """The `numbers` of a text, with the spellings of the pieces that are new."""
        known_before = self.known
        numbers = self.numbers(utf8)
        starts = self._table.starts[known_before : self.known + 1]
        is_plain = np.empty(len(starts) - 1, np.uint8)
        spellings = np.empty((2, starts[-1] - starts[0]), np.uint8)
        other_size, plain_size = kernels.sort_out_plain(
            self._table.spellings, starts, self._plain_bytes, is_plain, spellings
        )
        others = str(spellings[0, :other_size].data, "utf-8")
        plain = str(spellings[1, :plain_size].data, "utf-8")
        return Scan(numbers, is_plain.view(bool), plain, others, len(utf8))

    def pieces(self) -> list[str]:
        """Every distinct piece so far, by number."""
        spellings = self._table.spellings[: self._table.starts[self.known]]
        return str(spellings.data, "utf-8").split(" ")[:-1]

    def _make_room(self, new_pieces: int, new_bytes: int) -> None:
        """Grow the table, as a kernel cannot. Its slots are never over two thirds full."""
        slots, spellings, starts, salt = self._table
        most_pieces = self.known + new_pieces
        if 2 * len(slots) < 3 * most_pieces:
            slots = np.zeros((1 << (2 * most_pieces).bit_length(), 2), np.uint64)
            kernels.move_slots(self._table.slots, slots, salt)
        spellings = with_room(spellings, starts[self.known] + new_bytes + 1 + kernels.PADDING)
        self._table = kernels.PieceTable(slots, spellings, with_room(starts, most_pieces + 1), salt)
