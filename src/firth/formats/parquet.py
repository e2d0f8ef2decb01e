"""A Parquet table with the columns word, count and vector."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from firth._io.parquet import VECTOR_COLUMN, ArrowTable, open_parquet_table, write_parquet
from firth.errors import InputError
from firth.formats.rows import Collector, VectorFile, batches
from firth.formats.vectors import WordVectors
from firth.text.words.tokenizer import Tokenizer

MAGIC = b"PAR1"
_TOKENIZER_KEY = b"firth.tokenizer"  # In the file's metadata.
_REQUIRED_COLUMNS = {"word", VECTOR_COLUMN}
_ROWS_AT_ONCE = 4096
_BYTES_FOR_A_NUMBER = 3  # After compression, at least, as a rule.


def write(source: WordVectors, path: Path) -> None:
    columns = {"word": _type_of_words(source.words), "count": int}
    rows = (
        ([source.words[part], source.counts[part].tolist()], source.matrix[part])
        for part in batches(len(source.words), source.dim)
    )
    metadata = {_TOKENIZER_KEY.decode(): json.dumps(source.tokenizer.stored())}
    write_parquet(path, columns, source.dim, rows, metadata)


def _type_of_words(words: list[Any]) -> type:
    if isinstance(words[0], str):
        return str
    lowest, highest = min(words), max(words)
    if lowest >= -(2**63) and highest < 2**63:
        return int
    if lowest >= 0 and highest < 2**64:  # As hashes often are.
        return np.uint64
    raise InputError(
        f"the format parquet cannot hold ids from {lowest} to {highest}, which need over 64 bits. "
        "Try --format word2vec."
    )


def has_vectors(path: Path) -> bool:
    """Whether a Parquet file is a table of word vectors."""
    try:
        with path.open("rb") as file, open_parquet_table(file, str(path), 1) as table:
            return _REQUIRED_COLUMNS.issubset(table.names)
    except InputError:
        return False


def read(file: VectorFile) -> WordVectors:
    try:
        with open_parquet_table(file.stream, file.origin, _ROWS_AT_ONCE) as table:
            return _read_table(file, table)
    except InputError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
        raise InputError(f"cannot read {file.origin} as a table of vectors: {error}") from None


def _read_table(file: VectorFile, table: ArrowTable) -> WordVectors:
    names = table.names
    if not _REQUIRED_COLUMNS.issubset(names):
        raise InputError(
            f"{file.origin} lacks the columns word and vector. It has: {', '.join(names)}."
        )
    vector_position = names.index(VECTOR_COLUMN)
    if not table.is_nested(vector_position):
        raise TypeError("its column vector holds no lists")
    positions = [names.index(name) for name in ("word", "count") if name in names]

    rows = None
    counts: list[int] = []
    for columns, lengths, numbers in table.vector_batches(positions, vector_position):
        words = columns[0][: file.limit - len(counts)] if file.limit else columns[0]
        if rows is None:
            dim = int(lengths[0])
            rows = Collector(file, dim, None, _BYTES_FOR_A_NUMBER * dim + 1)
        for row, (word, length) in enumerate(zip(words, lengths.tolist(), strict=False), len(rows)):
            if length != dim or not isinstance(word, str | int):
                raise file.fault(row, f"expected a word and {dim:,} numbers")
        rows.add(words, numbers[: len(words) * dim].reshape(-1, dim))
        if "count" in names:
            counts += [count or 0 for count in columns[1][: len(words)]]
        else:
            counts += [0] * len(words)
        if len(rows) == file.limit:
            break
    if rows is None:
        raise InputError(f"{file.origin} holds no vectors.")
    return rows.vectors(counts=np.array(counts, np.int64), tokenizer=_stored_tokenizer(table))


def _stored_tokenizer(table: ArrowTable) -> Tokenizer | None:
    if _TOKENIZER_KEY not in table.metadata:
        return None
    return Tokenizer.restored(*json.loads(table.metadata[_TOKENIZER_KEY]))
