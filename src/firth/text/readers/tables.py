"""Tables as spreadsheets save them: CSV, TSV and Excel."""

import itertools
import re
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any

from firth._io.archives import Member, checked_zip, rewindable
from firth._io.decoding import as_text
from firth._io.messages import warn
from firth.errors import FirthError, FirthWarning, InputError
from firth.text.documents import Document, Part
from firth.text.fields.cells import fields_of
from firth.text.readers.format import TABLE_OPTIONS, Format
from firth.text.readers.plain import cell_parts
from firth.text.readers.settings import ReaderSettings
from firth.text.tables.columns import Columns
from firth.text.tables.layout import (
    SAMPLE,
    SEPARATORS,
    Row,
    delimited_rows,
    folded,
    heading_row,
    width_of,
)
from firth.text.tables.printed_lists import printed_segments
from firth.text.tables.values import key_parts

_MOST_WORDS_IN_HEADING = 4
_QUANTITY = re.compile(r"[-+]?\d[-\d.,:/ T]*")  # A number, a date or a time.
_HEADING = re.compile(
    r"(\w+ )?(abstract|answer|body|comment|content|description|document|file|id|label|line|message"
    r"|paragraph|post|response|review|sentence|summary|text|title|transcript|tweet)s?|\w+_\w+"
)


def read_csv(
    file: Member, settings: ReaderSettings, separators: str = SEPARATORS
) -> Iterator[Document]:
    text = as_text(file.stream, settings.reading.codec, "")
    rows = delimited_rows(file.origin, text, settings.column_choice.expected, separators)
    return _Table(file.origin, rows, settings).documents(may_be_split=True)


def read_tsv(file: Member, settings: ReaderSettings) -> Iterator[Document]:
    return read_csv(file, settings, "\t" + SEPARATORS)


class _Table:
    def __init__(self, origin: str, rows: Iterator[Row], settings: ReaderSettings) -> None:
        self.origin, self._rest, self._settings = origin, rows, settings
        self.sample = list(itertools.islice(rows, SAMPLE))
        cells = [row.cells for row in self.sample] or [[]]
        self._first = heading_row(cells, settings.column_choice.expected)
        self.headings = cells[self._first][: max(map(width_of, cells))]
        self.has_wanted_heading = any(map(settings.column_choice.is_text_heading, self.headings))

    def columns(self) -> Columns:
        # Where the first row is data, its cell "2" must not pass for the heading of --column 2.
        places = set(map(str, range(1, len(self.headings) + 1)))
        names = [f"{name}." if name.strip() in places else name for name in self.headings]
        return self._settings.column_choice.choose(self.origin, names)

    def documents(self, may_be_split: bool = False) -> Iterator[Document]:
        """Without cells of its own, a file may have split a text at a stray separator."""
        if not self.sample:
            return
        (text, others), width = self.columns(), len(self.sample[self._first].cells)
        for line, cells in itertools.chain(self._body(text), self._rest):
            where = f"{self.origin}, line {line}"
            if may_be_split and len(cells) > width and width_of(cells) > width:
                raise InputError(
                    f"{where}: {width_of(cells)} cells under {width} headings. "
                    "Put quotation marks round a text that holds the separator."
                )
            cells += [""] * (width - len(cells))
            parts = self._parts(where, cells[text])
            yield Document(
                where,
                parts,
                fields_of((name, cells[at]) for name, at in others.items() if at < len(cells)),
            )

    def _parts(self, where: str, cell: str) -> Iterable[Part]:
        if self._settings.reading.group_by:
            return key_parts(where, cell)
        return printed_segments(cell) or cell_parts(cell, self._settings)

    def _body(self, text: int) -> list[Row]:
        """The sample, less titles and headings."""
        above, first, below = self.sample[: self._first], self.sample[self._first], self._below
        if self.has_wanted_heading or self._is_heading(first, text):
            return below
        # With no headings, a row that lacks its last cells is still a row.
        short = [row for row in above if width_of(row.cells) > max(text, 1)]
        return [*short, first, *below]

    @property
    def _below(self) -> list[Row]:
        return self.sample[self._first + 1 :]

    def _is_heading(self, row: Row, text: int) -> bool:
        """By the row's own cells, or else by how they differ from the columns under them."""
        cells, words = [cell.strip() for cell in row.cells], row.cells[text].split()
        if len(words) > _MOST_WORDS_IN_HEADING or any(map(_QUANTITY.fullmatch, cells)):
            return False
        columns = [
            [own.strip() for other in self._below for own in other.cells[at : at + 1] if own]
            for at in range(len(cells))
        ]
        if any(own and all(map(_QUANTITY.fullmatch, own)) for own in columns):
            return True
        if any(cell in own for cell, own in zip(cells, columns, strict=True)):
            return False
        if any(_HEADING.fullmatch(folded(cell)) for cell in cells):
            return True
        is_heading = len(words) == 1 and all(" " in own for own in columns[text])
        message = (
            f"{self.origin}, line {row.line}: {cells[text]!r} could be a heading or a text, and is "
            f"read as a {'heading' if is_heading else 'text'}. If it is a heading, give it to "
            "--column; if not, put the heading text above it."
        )
        warn(message)
        return is_heading


def read_excel(file: Member, settings: ReaderSettings) -> Iterator[Document]:
    with sheets_of(file) as sheets:
        tables = [_Table(origin, rows, settings) for origin, rows in sheets]
        for table in _chosen([own for own in tables if own.sample], settings):
            yield from table.documents()


@contextmanager
def sheets_of(file: Member) -> Iterator[list[tuple[str, Iterator[Row]]]]:
    import openpyxl

    try:
        with rewindable(file.stream) as whole:
            checked_zip(file.origin, whole)
            with closing(openpyxl.load_workbook(whole, read_only=True, data_only=True)) as book:
                yield [
                    (f"{file.origin}, sheet {own.title}", _sheet_rows(own))
                    for own in book.worksheets
                ]
    except (FirthError, FirthWarning):
        raise
    except Exception as error:  # The library has no error class of its own for a damaged file.
        raise InputError(f"cannot read {file.origin} as an .xlsx workbook: {error}.") from None


def _chosen(sheets: list[_Table], settings: ReaderSettings) -> list[_Table]:
    """The sheets with the wanted heading. A sheet of notes has one column, but is not the text."""
    chosen = [sheet for sheet in sheets if sheet.has_wanted_heading]
    if not chosen and sheets:
        widest = max(sheets, key=lambda sheet: len(sheet.headings))
        text, _ = widest.columns()
        fewest = max(text + 1, min(len(widest.headings), 2))
        chosen = [sheet for sheet in sheets if len(sheet.headings) >= fewest]
    for sheet in sheets:
        if sheet not in chosen:
            column = settings.reading.column or "text"
            warn(f'a sheet is left out: {sheet.origin} has no column "{column}".')
    return chosen


def _sheet_rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some programs write wrong ones.
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        cells = ["" if value is None else _unescaped(str(value)) for value in values]
        if any(map(str.strip, cells)):
            yield Row(number, cells)


def _unescaped(cell: str) -> str:
    return cell.replace("_x000D_", "\r")


CSV = Format("csv", read_csv, suffixes=(".csv",), options=TABLE_OPTIONS)
TSV = Format("tsv", read_tsv, suffixes=(".tsv",), options=TABLE_OPTIONS)
EXCEL = Format("excel", read_excel, suffixes=(".xlsx", ".xlsm"), options=TABLE_OPTIONS)
