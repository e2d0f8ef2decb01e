"""Running text to word ids, in two stages that can work on different blocks at once."""

import secrets
import string
from array import array
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from firth.corpus import scanner_kernels as kernels
from firth.corpus.sentinels import BREAK, DOCUMENT_END
from firth.text.tokenizer import Tokenizer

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
    """Cuts text into pieces at ASCII separators, and numbers them."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._kinds = np.full(256, kernels.LETTER, np.int8)
        self._kinds[list(tokenizer.separators.encode())] = kernels.SEPARATOR
        self._kinds[list(b"\r\n")] = BREAK
        self._kinds[ord(DOCUMENT_END_BYTE)] = DOCUMENT_END
        self._joins_runs = tokenizer.reads_untidy_text
        self._is_plain = np.full(256, tokenizer.pretokenized)
        self._is_plain[list(f"{string.ascii_letters}{string.digits} ".encode())] = True
        self._known, self._scratch = 0, np.empty(0, np.int32)
        # The salt changes no number. It keeps any text from making the table slow.
        self._table = kernels.PieceTable(
            np.zeros((1, 2), np.uint64),
            np.zeros(1, np.uint8),
            np.zeros(1, np.int64),
            secrets.randbits(62) | 1,
        )

    def scan(self, utf8: bytes) -> Scan:
        """The text must not stop inside a word, nor hold a NUL."""
        size = len(utf8)
        text = np.frombuffer(utf8 + bytes(kernels.PADDING), np.uint8)
        self._scratch = with_room(self._scratch, 3 * (size + 1))  # Fresh pages are slow.
        edges = self._scratch[: size + 1]
        runs = self._scratch[size + 1 :][: 2 * size + 2].reshape(-1, 2)
        runs = runs[: kernels.find_runs(text, size, self._kinds, edges, runs)]
        if self._joins_runs and any(byte in utf8 for byte in b".,:@"):
            runs = runs[: kernels.join_runs(text, self._kinds, runs)]
        keys, numbers = np.empty((len(runs), 2), np.uint64), np.empty(len(runs), np.int32)
        kernels.make_keys(text, runs, self._table.salt, keys)
        self._make_room(len(runs), size)
        table, before = self._table, self._known
        self._known = kernels.number_pieces(table, before, text, self._kinds, runs, keys, numbers)
        new_pieces = table.spellings[table.starts[before] : table.starts[self._known]]
        lengths = np.diff(table.starts[before : self._known + 1])
        is_plain = np.logical_and.reduceat(self._is_plain[new_pieces], np.cumsum(lengths) - lengths)
        marks = np.repeat(is_plain, lengths)
        plain, others = (new_pieces[own].tobytes().decode() for own in (marks, ~marks))
        return Scan(numbers, is_plain, plain, others, size)

    def _make_room(self, runs: int, size: int) -> None:
        slots, spellings, starts, salt = self._table
        most = self._known + runs
        if 2 * len(slots) < 3 * most:
            old, slots = slots, np.zeros((1 << (2 * most).bit_length(), 2), np.uint64)
            kernels.move_slots(old, slots, salt)
        spellings = with_room(spellings, starts[self._known] + size + 1 + kernels.PADDING)
        self._table = kernels.PieceTable(slots, spellings, with_room(starts, most + 1), salt)


class PieceWords:
    """The words of each piece. `word_ids` gives a new word the next id, as a `defaultdict` can."""

    def __init__(self, tokenizer: Tokenizer, word_ids: Mapping[Any, int]) -> None:
        self._tokenizer, self._word_ids = tokenizer, word_ids
        self._meanings, self._lists = array("i"), array("i")

    def ids(self, scan: Scan) -> NDArray[np.int32]:
        """Scans must come in the order in which they were made."""
        new, tokenizer = np.empty(len(scan.is_plain), np.int32), self._tokenizer
        new[scan.is_plain] = list(
            map(self._word_ids.__getitem__, tokenizer.split_plain(scan.plain))
        )
        if scan.others:
            new[~scan.is_plain] = list(map(self._meaning, tokenizer.split_each(scan.others)))
        self._meanings.frombytes(new.tobytes())
        meanings, lists = (np.frombuffer(ints, np.int32) for ints in (self._meanings, self._lists))
        ids = np.empty(scan.size, np.int32)
        return ids[: kernels.expand_pieces(scan.numbers, meanings, lists, ids)].copy()

    def _meaning(self, words: list[str]) -> int:
        if len(words) == 1:
            return self._word_ids[words[0]]
        start = len(self._lists)
        self._lists.extend([len(words), *map(self._word_ids.__getitem__, words)])
        return ~start
