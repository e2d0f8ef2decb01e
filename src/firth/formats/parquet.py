"""A Parquet table with the columns word, count and vector."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from firth._io.archives import rewindable
from firth.errors import InputError
from firth.formats.rows import Collector, VectorFile, batches
from firth.formats.vectors import WordVectors
from firth.text.tokenizer import Tokenizer

MAGIC = b"PAR1"
_TOKENIZER = b"firth.tokenizer"
_ROWS_AT_ONCE = 4096


def write(source: WordVectors, path: Path) -> None:
    import pyarrow
    import pyarrow.parquet

    words = pyarrow.array(source.words)
    vector = pyarrow.list_(pyarrow.float32(), source.dim)
    fields = [("word", words.type), ("count", pyarrow.int64()), ("vector", vector)]
    schema = pyarrow.schema(fields, {_TOKENIZER: json.dumps(source.tokenizer.stored())})
    with pyarrow.parquet.ParquetWriter(path, schema, use_dictionary=False) as file:
        for part in batches(*source.matrix.shape):
            vectors = pyarrow.FixedSizeListArray.from_arrays(
                source.matrix[part].ravel(), source.dim
            )
            file.write_batch(
                pyarrow.record_batch([words[part], source.counts[part], vectors], schema)
            )


def has_vectors(path: Path) -> bool:
    import pyarrow
    import pyarrow.parquet

    try:
        return {"word", "vector"} <= set(pyarrow.parquet.read_schema(path).names)
    except pyarrow.ArrowException:
        return False


def read(file: VectorFile) -> WordVectors:
    import pyarrow
    import pyarrow.parquet

    try:
        with rewindable(file.stream) as whole:
            return _read_table(file, pyarrow.parquet.ParquetFile(whole, pre_buffer=False))
    except InputError:
        raise
    except (pyarrow.ArrowException, ValueError, TypeError, LookupError, AttributeError) as error:
        raise InputError(f"cannot read {file.origin} as a table of vectors: {error}") from None


def _read_table(file: VectorFile, table: Any) -> WordVectors:
    names, stored = table.schema_arrow.names, table.schema_arrow.metadata or {}
    if not {"word", "vector"} <= set(names):
        raise InputError(
            f"{file.origin} lacks the columns word and vector. It has: {', '.join(names)}."
        )
    rows, dim = None, 0
    counts: list[int] = []
    for batch in table.iter_batches(_ROWS_AT_ONCE):
        sizes = batch["vector"].value_lengths().fill_null(0).to_numpy()
        if rows is None:
            dim = int(sizes[0])
            rows = Collector(file, dim, table.metadata.num_rows, 3 * dim + 1)
        batch = batch.slice(0, rows.wanted - len(rows))
        words = batch["word"].to_pylist()
        for row, (word, size) in enumerate(zip(words, sizes, strict=False), len(rows)):
            if size != dim or not isinstance(word, str | int):
                raise file.fault(row, f"expected a word and {dim:,} numbers")
        numbers = batch["vector"].flatten().cast("float32").to_numpy(zero_copy_only=False)
        rows.add(words, numbers.reshape(-1, dim))
        counts += batch["count"].fill_null(0).to_pylist() if "count" in names else [0] * len(words)
        if len(rows) == rows.wanted:
            break
    if rows is None:
        raise InputError(f"{file.origin} holds no vectors.")
    known = (
        {"tokenizer": Tokenizer.restored(*json.loads(stored[_TOKENIZER]))}
        if _TOKENIZER in stored
        else {}
    )
    return rows.vectors(counts=np.array(counts, np.int64), **known)
