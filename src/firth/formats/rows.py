"""What the readers and writers of vector files share."""

import sys
from collections.abc import Iterator, Sequence
from typing import IO, Any, NamedTuple

import numpy as np

from firth._io.messages import warn
from firth._runtime.arrays import Floats
from firth.errors import InputError
from firth.formats.vectors import WordVectors
from firth.text.words.tokenizer import Tokenizer

MOST_DIMENSIONS = 65_536
LONGEST_ROW = 1 << 22  # Bytes.
CHUNK = 1 << 23
_NUMBERS_AT_ONCE = 1 << 21


class VectorFile(NamedTuple):
    origin: str
    stream: IO[bytes]
    size: int  # On disk.
    limit: int | None
    encoding: str

    def fault(self, row: int, text: str) -> InputError:
        """Rows are numbered from 1, after any header."""
        return InputError(f"{self.origin}, row {row + 1:,}: {text}.")

    def word(self, key: bytes, row: int) -> str:
        try:
            return key.decode(self.encoding)
        except UnicodeError:
            fault = f"the word {key[:40]!r} is not {self.encoding.upper()}, or is cut short"
            raise self.fault(row, f"{fault}. firth.load takes encoding=") from None

    def check_dim(self, dim: int) -> None:
        if not 1 <= dim <= MOST_DIMENSIONS:
            raise InputError(
                f"{self.origin} has {dim:,} dimensions; 1 to {MOST_DIMENSIONS:,} are read."
            )


class Collector:
    """Rows as they are read. Memory follows the file's true size, never its header."""

    def __init__(self, file: VectorFile, dim: int, stated: int | None, bytes_in_row: int) -> None:
        file.check_dim(dim)
        self.words: list[Any] = []
        self.wanted = min(file.limit or sys.maxsize, sys.maxsize if stated is None else stated)
        self._file, self._stated = file, stated
        self._matrix = np.empty((min(self.wanted, file.size // bytes_in_row), dim), np.float32)

    def __len__(self) -> int:
        return len(self.words)

    def add(self, words: Sequence[Any], rows: Floats) -> None:
        check_finite(self._file, rows, len(self))
        end = len(self) + len(rows)
        if end > len(self._matrix):
            self._matrix.resize((end + end // 8, self._matrix.shape[1]), refcheck=False)
        self._matrix[len(self) : end] = rows
        self.words += words

    def vectors(self, **parts: Any) -> WordVectors:
        file, words = self._file, self.words
        if self._stated is not None and len(self) < self.wanted:
            raise file.fault(len(self), f"the file ends here, but states {self._stated:,} rows")
        if not words:
            raise InputError(f"{file.origin} holds no vectors.")
        if len(set(words)) < len(words):
            kept = self._drop_repeats()
            parts |= {"counts": parts["counts"][kept]} if "counts" in parts else {}
        self._matrix.resize((len(self), self._matrix.shape[1]), refcheck=False)
        sample = list(map(str, self.words[:10_000]))
        has_capitals = sum(word != word.lower() for word in sample) > len(sample) / 100
        parts.setdefault("tokenizer", Tokenizer(keep_case=has_capitals))
        parts.setdefault("counts", np.zeros(len(self), np.int64))
        return WordVectors(self.words, self._matrix, **parts)

    def _drop_repeats(self) -> list[int]:
        first: dict[Any, int] = {}
        repeated = [
            word for row, word in enumerate(self.words) if first.setdefault(word, row) != row
        ]
        message = f"{self._file.origin} repeats {len(repeated):,} words, such as {repeated[0]!r}."
        warn(f"{message} The first row of each is kept.")
        self.words, kept = list(first), list(first.values())
        for part in batches(len(kept), self._matrix.shape[1]):
            self._matrix[part] = self._matrix[kept[part]]
        return kept


def check_finite(file: VectorFile, rows: Floats, first: int) -> None:
    if not np.isfinite([rows.min(initial=0), rows.max(initial=0)]).all():
        row = int(np.isfinite(rows).all(axis=1).argmin())
        raise file.fault(first + row, "a number is infinite, or NaN")


def batches(rows: int, dim: int, numbers: int = _NUMBERS_AT_ONCE) -> Iterator[slice]:
    size = numbers // dim + 1
    return (slice(start, min(start + size, rows)) for start in range(0, rows, size))
