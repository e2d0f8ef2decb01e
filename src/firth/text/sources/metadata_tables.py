"""Reading the table of `--metadata`, in any format, as the fields of its rows."""

import itertools
from collections.abc import Iterable, Iterator

from firth._io.archives import Member
from firth._io.decoding import as_text, reading
from firth._io.parquet import open_arrow_table, open_parquet_table
from firth.errors import InputError
from firth.text.fields.cells import AskedValues, Fields, fields_of, fields_of_text_cells
from firth.text.fields.metadata import FILE_HEADINGS
from firth.text.readers.office.workbooks import open_sheets
from firth.text.readers.registry import FORMATS
from firth.text.tables.json_values import json_values
from firth.text.tables.layout import SAMPLE, Expected, Row, delimited_rows, folded, heading_row
from firth.text.tables.values import flatten

_EXPECTED = Expected(lambda heading: folded(heading) in FILE_HEADINGS)


def metadata_rows(file: Member, codec: str, asked: AskedValues) -> list[Fields]:
    with reading(file.origin, codec):
        rows = list(filter(None, _rows(file, codec, asked)))
    if not rows:
        raise InputError(f"{file.origin} has no rows of metadata under its headings.")
    return rows


def _rows(file: Member, codec: str, asked: AskedValues) -> Iterator[Fields]:
    if file.suffix in FORMATS["excel"].suffixes:
        yield from _workbook_rows(file, asked)
    elif file.suffix in FORMATS["jsonl"].suffixes:
        for _, value in json_values(file, codec, _EXPECTED.is_heading):
            if isinstance(value, dict):
                yield fields_of(flatten(value).items())
    elif file.suffix in (".parquet", *FORMATS["arrow"].suffixes):
        open_table = open_parquet_table if file.suffix == ".parquet" else open_arrow_table
        with open_table(file.stream, file.origin, SAMPLE) as table:
            for batch in table.batches(range(len(table.names))):
                for values in zip(*batch, strict=True):
                    yield fields_of(zip(table.names, values, strict=True))
    else:
        rows = delimited_rows(file.origin, as_text(file.stream, codec, ""), _EXPECTED)
        yield from _under_headings(file.origin, rows, asked)


def _workbook_rows(file: Member, asked: AskedValues) -> Iterator[Fields]:
    """Those of the longest table, and of the other sheets that share some of its headings."""
    with open_sheets(file) as sheets:
        tables = [list(_under_headings(name, rows, asked)) for name, rows in sheets]

    def headings(table: list[Fields]) -> set[str]:
        return {name for row in table for name in row}

    main = headings(max(tables, key=lambda table: (len(headings(table)) > 1, len(table))))
    for table in tables:
        if len(main & headings(table)) > 1:
            yield from table


def _under_headings(origin: str, rows: Iterable[Row], asked: AskedValues) -> Iterator[Fields]:
    """A column without a heading, as that of R's row names, is called by its number."""
    filled = (row for row in rows if not row.is_empty)
    sample = list(itertools.islice(filled, SAMPLE))
    if not sample:
        return
    first = heading_row([row.cells for row in sample], _EXPECTED)
    headings = [cell.strip() or str(number) for number, cell in enumerate(sample[first].cells, 1)]
    for line, cells in itertools.chain(sample[first + 1 :], filled):
        if any(map(str.strip, cells[len(headings) :])):
            raise InputError(
                f"{origin}, line {line}: more cells than headings. "
                "Put quotation marks round a value that holds the separator."
            )
        yield fields_of_text_cells(zip(headings, cells, strict=False), asked)
