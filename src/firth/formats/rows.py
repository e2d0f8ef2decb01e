"""What the readers and writers of vector files share."""

import sys
from collections.abc import Iterator, Sequence
from typing import IO, Any, NamedTuple

import numpy as np

from firth._io.messages import warn
from firth._runtime.arrays import Floats, Longs
from firth.corpus.subwords import Subwords
from firth.errors import InputError
from firth.formats.vectors import WordVectors
from firth.text.words.tokenizer import Tokenizer

MOST_DIMENSIONS = 65_536
LONGEST_ROW = 1 << 22  # Bytes.
CHUNK = 1 << 23  # The bytes that are read at once.
_NUMBERS_AT_ONCE = 1 << 21
_WORDS_TO_JUDGE_CASE_BY = 10_000


class VectorFile(NamedTuple):
    """An open file of vectors, and how the user wants it read."""

    origin: str  # Names it in an error.
    stream: IO[bytes]
    size: int  # On disk.
    limit: int | None  # The most rows to read.
    encoding: str
    may_cut_words: bool = False  # Its maker may have cut a long word inside a character.

    def fault(self, row: int, text: str) -> InputError:
        """An error about a row. The message numbers rows from 1, after any header."""
        return InputError(f"{self.origin}, row {row + 1:,}: {text}.")

    def word(self, key: bytes, row: int) -> str:
        """Decode the key of a row."""
        try:
            return key.decode(self.encoding, "replace" if self.may_cut_words else "strict")
        except UnicodeError:
            fault = f"the word {key[:40]!r} is not {self.encoding.upper()}, or is cut short"
            raise self.fault(row, f"{fault}. firth.load takes encoding=") from None

    def check_dim(self, dim: int) -> None:
        if not 1 <= dim <= MOST_DIMENSIONS:
            raise InputError(
                f"{self.origin} has {dim:,} dimensions; 1 to {MOST_DIMENSIONS:,} are read."
            )


class Collector:
    """Gathers a file's rows into one matrix as they are read.

    The matrix starts at the size that the file's length suggests, and grows if need be. So a
    header that states too many rows cannot cause a large allocation.
    """

    def __init__(
        self, file: VectorFile, dim: int, stated_rows: int | None, bytes_in_row: int
    ) -> None:
        file.check_dim(dim)
        self.words: list[Any] = []
        self.wanted = file.limit or sys.maxsize  # How many rows to read.
        if stated_rows is not None:
            self.wanted = min(self.wanted, stated_rows)
        self._file = file
        self._stated_rows = stated_rows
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

    def vectors(
        self,
        counts: Longs | None = None,
        tokenizer: Tokenizer | None = None,
        subwords: Subwords | None = None,
    ) -> WordVectors:
        """Check that the file was whole, and give its vectors with what else it held."""
        file = self._file
        if self._stated_rows is not None and len(self) < self.wanted:
            raise file.fault(
                len(self), f"the file ends here, but states {self._stated_rows:,} rows"
            )
        if not self.words:
            raise InputError(f"{file.origin} holds no vectors.")
        if counts is None:
            counts = np.zeros(len(self), np.int64)
        if len(set(self.words)) < len(self.words):
            counts = counts[self._drop_repeats()]
        self._matrix.resize((len(self), self._matrix.shape[1]), refcheck=False)
        tokenizer = tokenizer or Tokenizer(keep_case=_has_capitals(self.words))
        return WordVectors(self.words, self._matrix, counts, tokenizer, subwords)

    def _drop_repeats(self) -> list[int]:
        """Keep only the first row of each word, and return the numbers of those rows."""
        first_rows: dict[Any, int] = {}
        repeated = []
        for row, word in enumerate(self.words):
            if word in first_rows:
                repeated.append(word)
            else:
                first_rows[word] = row
        warn(
            f"{self._file.origin} repeats {len(repeated):,} words, such as {repeated[0]!r}. "
            "The first row of each is kept."
        )
        self.words = list(first_rows)
        kept = list(first_rows.values())
        for part in batches(len(kept), self._matrix.shape[1]):
            self._matrix[part] = self._matrix[kept[part]]
        return kept


def _has_capitals(words: list[Any]) -> bool:
    """Whether more than one in a hundred of the first words has a capital letter."""
    sample = list(map(str, words[:_WORDS_TO_JUDGE_CASE_BY]))
    return sum(word != word.lower() for word in sample) > len(sample) / 100


def check_finite(file: VectorFile, rows: Floats, first_row: int) -> None:
    """Refuse rows that hold an infinity or NaN. In the file, they start at `first_row`."""
    if not np.isfinite([rows.min(initial=0), rows.max(initial=0)]).all():
        row = int(np.isfinite(rows).all(axis=1).argmin())
        raise file.fault(first_row + row, "a number is infinite, or NaN")


def batches(rows: int, dim: int, numbers: int = _NUMBERS_AT_ONCE) -> Iterator[slice]:
    """Divide the rows of a matrix into slices of about so many `numbers`."""
    size = numbers // dim + 1
    return (slice(start, min(start + size, rows)) for start in range(0, rows, size))
