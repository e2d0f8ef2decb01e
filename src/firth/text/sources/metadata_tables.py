"""The rows of a table of metadata."""

import itertools
from collections.abc import Iterator

from firth._io.archives import Member
from firth._io.decoding import as_text, reading
from firth._io.parquet import open_parquet
from firth.errors import InputError
from firth.text.fields.cells import Fields, fields_of
from firth.text.readers.records import flattened
from firth.text.readers.tables import sheets_of
from firth.text.tables.json_values import json_values
from firth.text.tables.layout import SAMPLE, Expected, Row, delimited_rows, folded, heading_row

_EXPECTED = Expected(lambda heading: folded(heading) in ("file", "filename", "file name"))


def metadata_rows(file: Member, codec: str) -> list[Fields]:
    with reading(file.origin, codec):
        rows = list(filter(None, _rows(file, codec)))
    if not rows:
        raise InputError(f"{file.origin} has no rows of metadata under its headings.")
    return rows


def _rows(file: Member, codec: str) -> Iterator[Fields]:
    if file.suffix in (".xlsx", ".xlsm"):
        with sheets_of(file) as sheets:
            tables = [list(_under_headings(name, rows)) for name, rows in sheets]
        widest = max(tables, key=lambda rows: (max(map(len, rows), default=0) > 1, len(rows)))
        headings = set().union(*widest)
        yield from (
            row for rows in tables if len(headings & set().union(*rows)) > 1 for row in rows
        )
    elif file.suffix in (".json", ".jsonl", ".ndjson"):
        values = (value for _, value in json_values(file, codec, lambda _: False))
        yield from (fields_of(flattened(own).items()) for own in values if isinstance(own, dict))
    elif file.suffix == ".parquet":
        with open_parquet(file.stream, file.origin, SAMPLE) as table:
            rows = (row for frame in table.frames for row in frame.iter_rows(named=True))
            yield from (fields_of(flattened(own).items()) for own in rows)
    elif file.suffix in (".xls", ".ods"):
        raise InputError(f"cannot read {file.origin}. Save it as .xlsx or .csv.")
    else:
        text = as_text(file.stream, codec, "")
        yield from _under_headings(file.origin, delimited_rows(file.origin, text, _EXPECTED))


def _under_headings(origin: str, rows: Iterator[Row]) -> Iterator[Fields]:
    sample = list(itertools.islice(rows, SAMPLE))
    if not sample:
        return
    first = heading_row([row.cells for row in sample], _EXPECTED)
    headings = [own.strip() or str(at) for at, own in enumerate(sample[first].cells, 1)]
    for line, cells in itertools.chain(sample[first + 1 :], rows):
        if any(map(str.strip, cells[len(headings) :])):
            raise InputError(
                f"{origin}, line {line}: more cells than headings. "
                "Put quotation marks round a value that holds the separator."
            )
        yield fields_of(zip(headings, cells, strict=False))
