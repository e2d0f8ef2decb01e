"""Tables as spreadsheets save them: CSV, TSV and Excel."""

import collections
import csv
import itertools
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Any

from firth.corpus.document import Document
from firth.corpus.readers.plain import unwrapped
from firth.corpus.readers.records import label_of
from firth.corpus.readers.request import LONGEST_LINE, Request, bounded_lines
from firth.errors import FirthError, FirthWarning, InputError
from firth.text import as_text, refuse_nul
from firth.unpacking import Member, check_expansion, rewindable

Row = tuple[int, list[str]]  # Its line, and its cells.

_SAMPLE = 200  # Lines or rows from which the layout is told.
_MOST_TITLE_ROWS = 20
_MOST_WORDS_IN_HEADING = 4
_ONE_COLUMN = "\0"  # A separator that no text holds.
_EVEN_ENOUGH = 0.6  # The share of rows that must fit the headings, or the file is one column.
_NUMBER = re.compile(r"[-+]?[\d.,]+")


def read_csv(file: Member, request: Request, separators: str = ",;\t|") -> Iterator[Document]:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    lines = bounded_lines(file.origin, as_text(file.stream, request.settings.encoding, ""))
    sample = list(itertools.islice(lines, _SAMPLE))
    refuse_nul("".join(sample), file.origin)
    dialect = _dialect(sample, separators, request)
    rows = _rows(file.origin, itertools.chain(sample, lines), dialect)
    return _documents(file.origin, rows, request)


def read_tsv(file: Member, request: Request) -> Iterator[Document]:
    return read_csv(file, request, "\t,;|")


def _dialect(sample: list[str], separators: str, request: Request) -> dict[str, Any]:
    """The separator that shows the wanted heading, or else the most even rows."""

    def merit(separator: str) -> tuple[bool, float]:
        rows = [row for row in csv.reader(sample, delimiter=separator) if "".join(row).strip()]
        table = rows[_heading_row(rows, request) :] if rows else [[]]
        fitting = sum(1 < len(row) == len(table[0]) for row in table) / len(table)
        is_bare = separator == _ONE_COLUMN or len(table) == 1 < len(rows)
        evenness = _EVEN_ENOUGH * (separator == _ONE_COLUMN) if is_bare else fitting
        return any(map(request.is_wanted, table[0])), evenness

    separator = max(separators + _ONE_COLUMN, key=merit)
    # Programs write tabs without quoting, and then a quotation mark is just text.
    bare = separator in ("\t", _ONE_COLUMN) and not _is_well_quoted(sample, separator)
    return {"delimiter": separator, "quoting": csv.QUOTE_NONE if bare else csv.QUOTE_MINIMAL}


def _is_well_quoted(sample: list[str], separator: str) -> bool:
    try:
        collections.deque(csv.reader(sample, delimiter=separator, strict=True), maxlen=0)
    except csv.Error as error:
        return len(sample) == _SAMPLE and "end of data" in str(error)
    return True


def _rows(origin: str, lines: Iterable[str], dialect: dict[str, Any]) -> Iterator[Row]:
    reader = csv.reader(lines, strict=dialect["delimiter"] != "\t", **dialect)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{origin}, line {line}: a cell is wrongly quoted ({error}).") from None


def _width(cells: list[str]) -> int:
    return max((at for at, cell in enumerate(cells, 1) if cell.strip()), default=0)


def _heading_row(rows: list[list[str]], request: Request) -> int:
    """Titles above the headings are narrower than the table."""
    top = range(min(len(rows), _MOST_TITLE_ROWS))
    usual = collections.Counter(map(_width, rows[::-1])).most_common(1)[0][0]
    wide = [at for at in top if _width(rows[at]) >= usual]
    named = [at for at in top if any(map(request.is_wanted, rows[at]))]
    if usual > 1 and request.settings.column is None:  # Below a full row, "text" is just a value.
        full = [at for at in wide if sum(bool(cell.strip()) for cell in rows[at]) >= usual]
        named = [at for at in named if not full or at <= full[0]]
    return ([at for at in named if at in wide] or named or wide or [0])[0]


def _documents(
    origin: str, all_rows: Iterable[Row], request: Request, has_cells: bool = False
) -> Iterator[Document]:
    """Without cells of its own, a file may have split a text at a stray separator."""
    request.used.add("segment")
    rows = (row for row in all_rows if any(map(str.strip, row[1])))
    sample = list(itertools.islice(rows, _SAMPLE))
    if not sample:
        return
    first = _heading_row([cells for _, cells in sample], request)
    headings = sample[first][1]
    width = len(headings)
    text, label = request.columns(origin, headings[: max(_width(row) for _, row in sample)])
    if request.is_wanted(headings[text]) or not _is_data(headings, text):
        first += 1
    for line, cells in itertools.chain(sample[first:], rows):
        if len(cells) > width and not has_cells and _width(cells) > width:
            raise InputError(
                f"{origin}, line {line}: {_width(cells)} cells under {width} headings. "
                "Put quotation marks round a text that holds the separator."
            )
        cells += [""] * (width - len(cells))
        part = cells[text] if request.settings.segment == "line" else unwrapped(cells[text])
        where = f"{origin}, line {line}"
        yield Document(where, (part,), None if label is None else label_of(cells[label]))


def _is_data(cells: list[str], text: int) -> bool:
    """Whether the first row of a table is one like the rest, and there are no headings."""
    is_prose = len(cells[text].split()) > _MOST_WORDS_IN_HEADING
    return is_prose or any(map(_NUMBER.fullmatch, cells))


def read_excel(file: Member, request: Request) -> Iterator[Document]:
    """Every sheet that has the column."""
    import openpyxl

    refusals, sheets_read = [], 0
    try:
        with rewindable(file.stream) as whole:
            parts = zipfile.ZipFile(whole).infolist()
            check_expansion(file.origin, whole.seek(0, 2), sum(part.file_size for part in parts))
            with closing(openpyxl.load_workbook(whole, read_only=True, data_only=True)) as book:
                for sheet in book.worksheets:
                    origin = f"{file.origin}, sheet {sheet.title}"
                    documents = _documents(origin, _sheet_rows(sheet), request, has_cells=True)
                    try:
                        first = list(itertools.islice(documents, 1))
                    except InputError as refusal:
                        refusals.append(refusal)
                        continue
                    sheets_read += bool(first)
                    yield from itertools.chain(first, documents)
    except FirthError:
        raise
    except Exception as error:  # The library has no error class of its own for a damaged file.
        raise InputError(f"cannot read {file.origin} as an .xlsx workbook: {error}.") from None
    if refusals and not sheets_read:
        raise refusals[0]
    for skipped in refusals:
        warnings.warn(f"a sheet is left out: {skipped}", FirthWarning, stacklevel=1)


def _sheet_rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some programs write wrong ones.
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        yield number, ["" if value is None else _unescaped(str(value)) for value in values]


def _unescaped(cell: str) -> str:
    return cell.replace("_x000D_", "\r")
