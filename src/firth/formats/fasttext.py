"""fastText's `.bin`: settings, a dictionary, an input matrix and an output matrix.

The input matrix has a row for each word, and then one for each bucket of hashed n-grams. A word's
vector is the mean of its own row and its n-grams' rows. Only training uses the output matrix.
"""

import struct
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from firth._runtime.arrays import Floats
from firth.corpus.subwords import LONGEST_NGRAM, Hashing, Subwords, raw_bytes
from firth.errors import InputError
from firth.formats.rows import LONGEST_ROW, Collector, VectorFile, batches, check_finite
from firth.formats.vectors import WordVectors
from firth.text.outputs import FASTTEXT_MAGIC
from firth.text.words.tokenizer import Tokenizer

_VERSIONS = (11, 12)
_SETTINGS = struct.Struct("<4si12id")  # The fields of `_Settings`.
_DICTIONARY = struct.Struct("<iiiqq")  # Entries, words, labels, tokens, and pruned n-grams.
_ENTRY = struct.Struct("<qb")  # After the word: its count, and whether it is a label.
_MATRIX = struct.Struct("<?qq")  # Whether it is quantised; its shape.
_NEGATIVE_SAMPLING = 2  # A loss.
_SKIPGRAM, _SUPERVISED = 2, 3  # Kinds of model.
_NOT_PRUNED = -1


class _Settings(NamedTuple):
    """The start of a file. The defaults are what an export says where our model has no answer."""

    magic: bytes = FASTTEXT_MAGIC
    version: int = 12
    dim: int = 0
    window: int = 5
    epochs: int = 5
    min_count: int = 5
    negatives: int = 5
    word_ngrams: int = 1
    loss: int = _NEGATIVE_SAMPLING
    kind: int = _SKIPGRAM
    buckets: int = 0
    shortest_ngram: int = 0
    longest_ngram: int = 0
    rate_update_interval: int = 100
    subsample: float = 1e-4

    @property
    def has_ngrams(self) -> bool:
        # fastText ignores the lengths that a classifier of version 11 states.
        is_old_classifier = self.version == 11 and self.kind == _SUPERVISED
        return self.buckets > 0 and self.longest_ngram > 0 and not is_old_classifier


def _unpack(file: VectorFile, layout: struct.Struct, part: str) -> tuple[Any, ...]:
    data = file.stream.read(layout.size)
    if len(data) < layout.size:
        raise InputError(f"{file.origin} is cut short, in {part}.")
    return layout.unpack(data)


def read(file: VectorFile) -> WordVectors:
    settings = _Settings(*_unpack(file, _SETTINGS, "its settings"))
    if settings.magic != FASTTEXT_MAGIC or settings.version not in _VERSIONS:
        raise InputError(f"{file.origin} is not a fastText model of version 11 or 12.")
    dim, buckets = settings.dim, settings.buckets
    file.check_dim(dim)
    entries, size, _, _, pruned = _unpack(file, _DICTIONARY, "its dictionary")
    if not 0 < size <= entries or buckets < 0 or settings.longest_ngram > LONGEST_NGRAM:
        raise InputError(f"{file.origin} is damaged: its header is senseless.")
    keys, counts = zip(*(_read_entry(file, row) for row in range(entries)), strict=True)
    _check_matrix_header(file, is_pruned=pruned >= 0, shape=[size + buckets, dim])

    word_rows = _read_rows(file, 0, size, dim)
    subwords = None
    if settings.has_ngrams:
        hashing = Hashing(settings.shortest_ngram, settings.longest_ngram, buckets)
        ngram_rows = _read_rows(file, size, buckets, dim)
        subwords = Subwords(hashing, np.arange(buckets), ngram_rows)
    rows = Collector(file, dim, size, 4 * dim)
    for part in batches(rows.wanted, dim):
        words = [key.decode(file.encoding, "surrogateescape") for key in keys[part]]
        vectors = word_rows[part]
        if subwords:
            sums, sizes = subwords.sums(keys[part])
            with np.errstate(over="ignore"):
                vectors = (vectors + sums) / (1 + sizes[:, None]).astype(np.float32)
        rows.add(words, vectors)
    return rows.vectors(np.array(counts[: len(rows)]), Tokenizer(pretokenized=True), subwords)


def _read_entry(file: VectorFile, row: int) -> tuple[bytes, int]:
    """Read a word of the dictionary, which ends in a NUL, and its count."""
    stream: Any = file.stream
    key = b""
    while True:
        ahead = stream.peek(1)[:256]
        end = ahead.find(0)
        if end >= 0:
            break
        if not ahead or len(key) > LONGEST_ROW:
            raise file.fault(row, "the dictionary is cut short")
        key += stream.read(len(ahead))
    key += stream.read(end + 1)[:-1]
    count, _ = _unpack(file, _ENTRY, f"row {row + 1:,} of its dictionary")
    return key, count


def _check_matrix_header(file: VectorFile, is_pruned: bool, shape: list[int]) -> None:
    quantised = InputError(f"{file.origin} is a quantised fastText model. Use the full .bin.")
    if is_pruned:  # Only quantising prunes a dictionary.
        raise quantised
    is_quantised, *stated_shape = _unpack(file, _MATRIX, "its matrix")
    if is_quantised:
        raise quantised
    if stated_shape != shape:
        raise InputError(f"{file.origin} is damaged: its matrix does not fit its dictionary.")


def _read_rows(file: VectorFile, first: int, count: int, dim: int) -> Floats:
    """Read `count` rows of the input matrix, the first of which has the number `first`."""
    data = bytearray()  # It grows with what is really there.
    for part in batches(count, dim):
        data += file.stream.read(4 * dim * (part.stop - part.start))
        if len(data) < 4 * dim * part.stop:
            raise file.fault(first + len(data) // (4 * dim), "the matrix is cut short")
    rows = np.frombuffer(data, "<f4").reshape(count, dim)
    check_finite(file, rows, first)
    return rows


def write(source: WordVectors, path: Path) -> None:
    size, dim = len(source.words), source.dim
    subwords = source.subwords
    shortest, longest, buckets = subwords.hashing if subwords else (0, 0, 0)
    settings = _Settings(dim=dim, buckets=buckets, shortest_ngram=shortest, longest_ngram=longest)
    # Where counts are not known, falling ones keep the words in their order.
    counts = source.counts if source.counts.all() else np.arange(size, 0, -1)
    with path.open("wb") as file:
        file.write(_SETTINGS.pack(*settings))
        file.write(_DICTIONARY.pack(size, size, 0, counts.sum(), _NOT_PRUNED))
        for word, count in zip(source.words, counts.tolist(), strict=True):
            file.write(raw_bytes(word) + b"\0" + _ENTRY.pack(count, 0))
        file.write(_MATRIX.pack(False, size + buckets, dim))
        for part in batches(size, dim):
            rows = source.matrix[part]
            if subwords:  # The row whose mean with the n-grams' rows is our vector.
                sums, sizes = subwords.sums(source.words[part])
                rows = rows * (1 + sizes[:, None]) - sums
            file.write(np.asarray(rows, "<f4").data)
        _write_sparse_rows(file, buckets, dim, subwords)
        file.write(_MATRIX.pack(False, size, dim))
        _write_sparse_rows(file, size, dim, None)


def _write_sparse_rows(file: IO[bytes], count: int, dim: int, subwords: Subwords | None) -> None:
    """Write `count` rows, which are zeros but for the buckets that `subwords` has."""
    for part in batches(count, dim):
        rows = np.zeros((part.stop - part.start, dim), "<f4")
        if subwords:
            in_part = slice(*np.searchsorted(subwords.buckets, [part.start, part.stop]))
            rows[subwords.buckets[in_part] - part.start] = subwords.rows[in_part]
        file.write(rows.data)
