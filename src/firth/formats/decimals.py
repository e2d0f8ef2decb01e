"""Converting many float32 numbers to and from decimal text.

Polars does this on all cores. But its threads do not survive a fork, and a child that inherits
Polars waits for them for ever. So Polars is used only in a process that is known to have imported
it for itself. Any other uses arro3, which gives the same numbers on one core.
"""

import io
import os
import sys
from typing import IO

import numpy as np

from firth._runtime.arrays import Floats

_polars_importer: int | None = None  # The id of the process, if this module did the importing.


def _is_polars_safe() -> bool:
    global _polars_importer
    if "polars" not in sys.modules:
        _polars_importer = os.getpid()
    return _polars_importer == os.getpid()


def parse_numbers(text: bytes) -> Floats | None:
    """Read numbers that have one space between them. The result is None for any other text."""
    return _parse_with_polars(text) if _is_polars_safe() else _parse_with_arro3(text)


def write_numbers(file: IO[bytes], rows: Floats, words: list[str] | None, separator: str) -> None:
    """Write a line for each row, which starts with its word if there are `words`.

    Each number has the fewest digits that read back as the same float32.
    """
    write = _write_with_polars if _is_polars_safe() else _write_with_arro3
    write(file, rows, words, separator)


def _parse_with_polars(text: bytes) -> Floats | None:
    import polars

    try:
        schema = {"number": polars.Float32}
        table = polars.read_csv(
            text, has_header=False, schema=schema, eol_char=" ", quote_char=None
        )
    except polars.exceptions.PolarsError:
        return None
    return None if table["number"].has_nulls() else table["number"].to_numpy()


def _parse_with_arro3(text: bytes) -> Floats | None:
    from arro3.core import DataType, Field, Schema
    from arro3.io import read_csv

    # arro3 would pass over a second space or a quotation mark, and it aborts at a NUL.
    if b"  " in text or text.translate(None, delete=b"0123456789+-.eE "):
        return None
    schema = Schema([Field("number", DataType.float32())])
    try:
        table = read_csv(text, schema, has_header=False, terminator=" ").read_all()
        return table["number"].to_numpy()
    except Exception:  # It raises nothing more specific.
        return None


def _write_with_polars(
    file: IO[bytes], rows: Floats, words: list[str] | None, separator: str
) -> None:
    import polars

    table = polars.DataFrame(rows, orient="row")
    if words:
        table.insert_column(0, polars.Series("word", words))
    table.write_csv(file, include_header=False, separator=separator, quote_style="never")


def _write_with_arro3(
    file: IO[bytes], rows: Floats, words: list[str] | None, separator: str
) -> None:
    from arro3.core import Array, RecordBatch
    from arro3.io import write_csv

    columns = np.ascontiguousarray(rows.T)
    table = RecordBatch.from_pydict(
        {str(index): Array.from_numpy(column) for index, column in enumerate(columns)}
    )
    text = io.BytesIO()
    write_csv(table, text, header=False, delimiter=separator)
    lines = text.getvalue().splitlines(keepends=True)
    if words:  # They are added here, as arro3 would put quotation marks round some.
        lines = [
            (word + separator).encode() + line for word, line in zip(words, lines, strict=True)
        ]
    file.writelines(lines)
