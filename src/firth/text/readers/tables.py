"""Tables as spreadsheets save them: CSV, TSV and workbooks. MovieLens has its own kind."""

import dataclasses
import itertools
import re
from collections.abc import Iterable, Iterator

from firth._io.archives import Member
from firth._io.decoding import as_text
from firth._io.messages import warn
from firth.errors import InputError
from firth.text.documents import Document, Part
from firth.text.fields.cells import fields_of_text_cells
from firth.text.readers.office.workbooks import open_sheets
from firth.text.readers.plain import cell_parts
from firth.text.readers.settings import ReaderSettings
from firth.text.tables.basket_layout import (
    basket_heading,
    find_item_separator,
    flag_columns,
    is_flag_set,
    item_columns,
)
from firth.text.tables.columns import unique_headings
from firth.text.tables.headed import HeadedTable
from firth.text.tables.layout import (
    MISSING_CELLS,
    ONE_COLUMN,
    SEPARATORS,
    Row,
    all_rows,
    dialect_with,
    find_dialect,
    sample_lines,
    sample_rows,
    width_of,
    with_row_names_headed,
)
from firth.text.tables.printed_lists import printed_baskets, printed_segments
from firth.text.tables.values import item_segments

_MOST_ROWS_ABOVE_BASKETS = 5
# The headings that MovieLens's files lack, and the form of the rows under each.
_MOVIELENS_TABLES = {
    ("user", "item", "rating", "timestamp"): r"\d+(::|\t)\w+\1[\d.]+\1\d+\s*",
    ("user", "item", "tag", "timestamp"): r"\d+::\d+::[^:]*::\d{9,10}\s*",
    ("item", "title", "genres"): r"\d+::(?:(?!::).)*\(\d{4}\)::[^:]*",
}


def read_csv(
    file: Member, settings: ReaderSettings, separators: str = SEPARATORS
) -> Iterator[Document]:
    origin, choice = file.origin, settings.column_choice
    sample, lines = sample_lines(origin, as_text(file.stream, settings.reading.codec, ""))
    if _may_have_basket_rows(settings):  # Such rows differ in length, so evenness is no guide.
        separator = find_item_separator(origin, sample, is_table=True) or ONE_COLUMN
        dialect = dialect_with(separator, sample) | {"skipinitialspace": True}
        return _read_basket_rows(origin, all_rows(origin, lines, dialect), settings)
    dialect = find_dialect(origin, sample, choice.expected, separators)
    rows = all_rows(origin, with_row_names_headed(sample, lines, dialect), dialect)
    return _read_table(HeadedTable(origin, rows, choice), settings, is_delimited=True)


def read_tsv(file: Member, settings: ReaderSettings) -> Iterator[Document]:
    return read_csv(file, settings, "\t" + SEPARATORS)


def read_movielens(file: Member, settings: ReaderSettings) -> Iterator[Document]:
    """Read rows without headings, whose cells have :: or tabs between them and are never quoted."""
    sample, lines = sample_lines(file.origin, as_text(file.stream, settings.reading.codec))
    first_line = sample[0] if sample else ""
    separator = "::" if "::" in first_line else "\t"
    rows: Iterator[Row] = (
        Row(number, line.rstrip("\n").split(separator)) for number, line in enumerate(lines, 1)
    )
    for headings, form in _MOVIELENS_TABLES.items():
        if re.fullmatch(form, first_line):
            rows = itertools.chain([Row(0, list(headings))], rows)
            break
    table = HeadedTable(file.origin, rows, settings.column_choice)
    return _read_table(table, settings, is_delimited=True)


def read_excel(file: Member, settings: ReaderSettings) -> Iterator[Document]:
    with open_sheets(file) as sheets:
        if _may_have_basket_rows(settings):
            for origin, rows in sheets:
                yield from _read_basket_rows(origin, rows, settings)
            return
        tables = [HeadedTable(origin, rows, settings.column_choice) for origin, rows in sheets]
        for table in _sheets_with_text([table for table in tables if table.sample], settings):
            yield from _read_table(table, settings, is_delimited=False)


def _sheets_with_text(sheets: list[HeadedTable], settings: ReaderSettings) -> list[HeadedTable]:
    """The others are named. A sheet of notes has a single column, but that is not the text."""
    chosen = [sheet for sheet in sheets if sheet.has_text_heading]
    if not chosen and sheets:
        widest = max(sheets, key=lambda sheet: len(sheet.headings))
        fewest_columns = max(widest.columns().text + 1, min(len(widest.headings), 2))
        chosen = [sheet for sheet in sheets if len(sheet.headings) >= fewest_columns]
    for sheet in sheets:
        if sheet not in chosen:
            column = settings.reading.column or "text"
            warn(f'a sheet is left out: {sheet.origin} has no column "{column}".')
    return chosen


def _read_table(
    table: HeadedTable, settings: ReaderSettings, is_delimited: bool
) -> Iterator[Document]:
    if not table.sample:
        return
    text, field_columns = table.columns()
    has_headings, width = table.has_headings(text), table.width
    copied = {}
    if settings.keeps_rows:
        copied = unique_headings(table.headings if has_headings else [""] * width, text)
    rows = table.body(text, has_headings)
    if settings.keeps_empty and not settings.reading.group_by:
        rows = _with_missing_texts(rows, may_be_blank=width == 1 or not is_delimited)
    else:
        rows = (row for row in rows if not row.is_empty)
    for line, cells in rows:
        origin = f"{table.origin}, line {line}"
        if is_delimited and len(cells) > width and width_of(cells) > width:
            raise InputError(
                f"{origin}: {width_of(cells)} cells under {width} headings. "
                "Put quotation marks round a text that holds the separator."
            )
        cells += [""] * (width - len(cells))
        parts = () if cells[text] in MISSING_CELLS else _cell_parts(origin, cells[text], settings)
        if not settings.keeps_fields:
            yield Document(origin, parts)
            continue
        values = ((name, cells[position]) for name, position in field_columns.items())
        row = {name: cells[position] or None for name, position in copied.items()}
        yield Document(origin, parts, fields_of_text_cells(values, settings.asked_values), row=row)


def _with_missing_texts(rows: Iterable[Row], may_be_blank: bool) -> Iterator[Row]:
    """The rows as a data frame has them, so that there is a result for each of its rows.

    A row of empty cells counts. With `may_be_blank`, a missing text leaves a wholly blank line,
    which then counts too, unless it is at the end.
    """
    blanks: list[Row] = []
    for row in rows:
        if row.cells:
            yield from blanks
            blanks.clear()
            yield row
        elif may_be_blank:
            blanks.append(row)


def _cell_parts(origin: str, cell: str, settings: ReaderSettings) -> Iterable[Part]:
    if settings.reading.group_by:
        return item_segments(origin, cell)
    if not settings.reading.baskets:
        return printed_segments(cell) or cell_parts(cell, settings)
    if (baskets := printed_baskets(cell)) is not None:
        return baskets
    return ("\t".join(cell.strip().splitlines()),)  # A cell is one basket, also if it has lines.


def _may_have_basket_rows(settings: ReaderSettings) -> bool:
    reading = settings.reading
    return bool(reading.baskets) and reading.column is None and not reading.group_by


def _read_basket_rows(
    origin: str, rows: Iterator[Row], settings: ReaderSettings
) -> Iterator[Document]:
    """Each row is a basket with a cell for each item, unless a heading names a column of them."""
    sample, rows = sample_rows(rows)
    has_several_cells = any(width_of(row.cells) > 1 for row in sample)
    first_line, columns = 0, None
    for index, row in enumerate(sample[:_MOST_ROWS_ABOVE_BASKETS]):
        heading = basket_heading(row)
        if heading and (width_of(row.cells) > 1 or not has_several_cells):
            choice = dataclasses.replace(settings.column_choice, column=heading)
            yield from _read_table(HeadedTable(origin, rows, choice), settings, is_delimited=True)
            return
        if heading:
            first_line = row.line
        elif width_of(row.cells) > 1:  # Only titles and one-item baskets were above it.
            if flags := flag_columns(sample[index:]):
                yield from _read_flags(origin, rows, row.line, flags)
                return
            columns = item_columns(origin, sample[index:])
            first_line = row.line if columns else first_line
            break
    for line, cells in rows:
        if line <= first_line or not cells:
            continue
        where = f"{origin}, line {line}"
        if not has_several_cells and len(cells) == 1:
            yield Document(where, _cell_parts(where, cells[0], settings))
            continue
        chosen = (cells[index] for index in columns or range(len(cells)) if index < len(cells))
        items = [cell.strip() for cell in chosen]
        yield Document(where, [[item for item in items if item and item not in MISSING_CELLS]])


def _read_flags(
    origin: str, rows: Iterator[Row], heading_line: int, items: dict[int, str]
) -> Iterator[Document]:
    for line, cells in rows:
        if line > heading_line and cells:
            flags = ((items.get(index), cell) for index, cell in enumerate(cells))
            basket = [item for item, cell in flags if item and is_flag_set(cell)]
            yield Document(f"{origin}, line {line}", [basket])
