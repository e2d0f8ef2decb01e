"""A Parquet table with the columns word, count and vector."""

import json
from pathlib import Path

import numpy as np

from firth._io.parquet import Parquet, open_parquet
from firth.errors import InputError
from firth.formats.rows import Collector, VectorFile
from firth.formats.vectors import WordVectors
from firth.text.words.tokenizer import Tokenizer

MAGIC = b"PAR1"
_TOKENIZER = b"firth.tokenizer"
_ROWS_AT_ONCE = 4096


def write(source: WordVectors, path: Path) -> None:
    import polars

    table = polars.DataFrame(
        {"word": source.words, "count": source.counts, "vector": source.matrix}
    )
    metadata = {_TOKENIZER.decode(): json.dumps(source.tokenizer.stored())}
    with path.open("wb") as file:
        table.write_parquet(file, row_group_size=_ROWS_AT_ONCE, metadata=metadata)


def has_vectors(path: Path) -> bool:
    try:
        with path.open("rb") as file, open_parquet(file, str(path), 1) as table:
            return {"word", "vector"} <= set(table.empty.columns)
    except InputError:
        return False


def read(file: VectorFile) -> WordVectors:
    from polars.exceptions import PolarsError

    try:
        with open_parquet(file.stream, file.origin, _ROWS_AT_ONCE) as table:
            return _read_table(file, table)
    except InputError:
        raise
    except (PolarsError, ValueError, TypeError, LookupError, AttributeError) as error:
        raise InputError(f"cannot read {file.origin} as a table of vectors: {error}") from None


def _read_table(file: VectorFile, table: Parquet) -> WordVectors:
    import polars

    names, stored = table.empty.columns, table.metadata
    if not {"word", "vector"} <= set(names):
        raise InputError(
            f"{file.origin} lacks the columns word and vector. It has: {', '.join(names)}."
        )
    if not table.empty["vector"].dtype.is_nested():
        raise TypeError("its column vector holds no lists")
    rows, dim = None, 0
    counts: list[int] = []
    for frame in table.frames:
        frame = frame[: file.limit - len(counts)] if file.limit else frame
        words, vectors = frame["word"].to_list(), frame["vector"].cast(polars.List(polars.Float32))
        sizes = vectors.list.len().fill_null(0).to_list()
        if rows is None:
            dim = sizes[0]
            rows = Collector(file, dim, None, 3 * dim + 1)
        for row, (word, size) in enumerate(zip(words, sizes, strict=True), len(rows)):
            if size != dim or not isinstance(word, str | int):
                raise file.fault(row, f"expected a word and {dim:,} numbers")
        rows.add(words, vectors.list.to_array(dim).to_numpy())
        counts += frame["count"].fill_null(0).to_list() if "count" in names else [0] * len(words)
        if len(rows) == file.limit:
            break
    if rows is None:
        raise InputError(f"{file.origin} holds no vectors.")
    known = (
        {"tokenizer": Tokenizer.restored(*json.loads(stored[_TOKENIZER]))}
        if _TOKENIZER in stored
        else {}
    )
    return rows.vectors(counts=np.array(counts, np.int64), **known)
