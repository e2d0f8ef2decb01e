"""fastText's `.bin`: settings, a dictionary, an input matrix and an output matrix."""

import struct
from pathlib import Path
from typing import IO, Any

import numpy as np

from firth._runtime.arrays import Floats
from firth.corpus.subwords import LONGEST_NGRAM, Hashing, Subwords, raw_bytes
from firth.errors import InputError
from firth.formats.rows import LONGEST_ROW, Collector, VectorFile, batches, check_finite
from firth.formats.vectors import WordVectors
from firth.text.outputs import FASTTEXT_MAGIC
from firth.text.words.tokenizer import Tokenizer

_VERSIONS = (11, 12)
_SETTINGS = struct.Struct("<4si12id")
_DICTIONARY = struct.Struct("<iiiqq")  # Entries, words, labels, tokens, and pruned n-grams.
_ENTRY = struct.Struct("<qb")  # After the word: its count, and whether it is a label.
_MATRIX = struct.Struct("<?qq")  # Whether it is quantised; its shape.
_NEGATIVE_SAMPLING, _SKIPGRAM, _SUPERVISED, _NOT_PRUNED = 2, 2, 3, -1


def _unpack(file: VectorFile, layout: struct.Struct, part: str) -> tuple[Any, ...]:
    data = file.stream.read(layout.size)
    if len(data) < layout.size:
        raise InputError(f"{file.origin} is cut short, in {part}.")
    return layout.unpack(data)


def read(file: VectorFile) -> WordVectors:
    magic, version, dim, *_, kind, buckets, shortest, longest, _, _ = _unpack(
        file, _SETTINGS, "its settings"
    )
    if magic != FASTTEXT_MAGIC or version not in _VERSIONS:
        raise InputError(f"{file.origin} is not a fastText model of version 11 or 12.")
    file.check_dim(dim)
    entries, size, _, _, pruned = _unpack(file, _DICTIONARY, "its dictionary")
    if not 0 < size <= entries or buckets < 0 or longest > LONGEST_NGRAM:
        raise InputError(f"{file.origin} is damaged: its header is senseless.")
    keys, counts = zip(*(_entry(file, row) for row in range(entries)), strict=True)
    is_quantised, *shape = (True,) if pruned >= 0 else _unpack(file, _MATRIX, "its matrix")
    if is_quantised:
        raise InputError(f"{file.origin} is a quantised fastText model. Use the full .bin.")
    if shape != [size + buckets, dim]:
        raise InputError(f"{file.origin} is damaged: its matrix does not fit its dictionary.")

    own_rows, subwords = _rows(file, 0, size, dim), None
    if buckets and longest > 0 and (version, kind) != (11, _SUPERVISED):
        ngram_rows = _rows(file, size, buckets, dim)
        subwords = Subwords(Hashing(shortest, longest, buckets), np.arange(buckets), ngram_rows)
    rows = Collector(file, dim, size, 4 * dim)
    for part in batches(rows.wanted, dim):
        words = [key.decode(file.encoding, "surrogateescape") for key in keys[part]]
        vectors = own_rows[part]
        if subwords:
            sums, sizes = subwords.sums(keys[part])
            with np.errstate(over="ignore"):
                vectors = (vectors + sums) / (1 + sizes[:, None]).astype(np.float32)
        rows.add(words, vectors)
    tokenizer = Tokenizer(pretokenized=True)
    return rows.vectors(
        counts=np.array(counts[: len(rows)]), subwords=subwords, tokenizer=tokenizer
    )


def _entry(file: VectorFile, row: int) -> tuple[bytes, int]:
    stream: Any = file.stream
    key = b""
    while (end := (ahead := stream.peek(1)[:256]).find(0)) < 0:
        if not ahead or len(key) > LONGEST_ROW:
            raise file.fault(row, "the dictionary is cut short")
        key += stream.read(len(ahead))
    key += stream.read(end + 1)[:-1]
    return key, _unpack(file, _ENTRY, f"row {row + 1:,} of its dictionary")[0]


def _rows(file: VectorFile, first: int, count: int, dim: int) -> Floats:
    data = bytearray()  # It grows with what is really there.
    for part in batches(count, dim):
        data += file.stream.read(4 * dim * (part.stop - part.start))
        if len(data) < 4 * dim * part.stop:
            raise file.fault(first + len(data) // (4 * dim), "the matrix is cut short")
    rows = np.frombuffer(data, "<f4").reshape(count, dim)
    check_finite(file, rows, first)
    return rows


def write(source: WordVectors, path: Path) -> None:
    size, dim, subwords = len(source.words), source.dim, source.subwords
    shortest, longest, buckets = subwords.hashing if subwords else (0, 0, 0)
    counts = source.counts if source.counts.all() else np.arange(size, 0, -1)
    # Window, epochs, min count, negatives, word n-grams, loss and model: only training uses them.
    training = 5, 5, 5, 5, 1, _NEGATIVE_SAMPLING, _SKIPGRAM
    with path.open("wb") as file:
        file.write(
            _SETTINGS.pack(
                FASTTEXT_MAGIC, 12, dim, *training, buckets, shortest, longest, 100, 1e-4
            )
        )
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
    for part in batches(count, dim):
        rows = np.zeros((part.stop - part.start, dim), "<f4")
        if subwords:
            own = slice(*np.searchsorted(subwords.buckets, [part.start, part.stop]))
            rows[subwords.buckets[own] - part.start] = subwords.rows[own]
        file.write(rows.data)
