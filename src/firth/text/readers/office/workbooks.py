"""The sheets of a workbook, as rows of text cells.

openpyxl reads .xlsx, xlrd .xls, and calamine .ods. calamine could read all three, but it makes room
for every empty cell too, so one stray cell far from the others can fill the memory.
"""

import io
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import IO, Any

from firth._io.archives import Member, check_expansion, checked_zip, rewindable
from firth._io.decoding import UnreadableError
from firth.errors import FirthError, FirthWarning, InputError
from firth.text.readers.support.packages import opened_open_document, part_of
from firth.text.readers.support.whole_files import whole_bytes
from firth.text.readers.support.xml_stream import XmlStream, attribute
from firth.text.tables.layout import Row

Sheets = list[tuple[str, Iterator[Row]]]

_BYTES_IN_CELL = 32  # In memory, besides the cell's text.
_LAST_DAY = 2_950_000  # Excel counts days, and Python's dates end soon after this one.
_LARGEST_EXACT_FLOAT = 2**53


@contextmanager
def open_sheets(file: Member) -> Iterator[Sheets]:
    """Each sheet's name for messages, and its rows. An empty row has no cells."""
    if file.suffix == ".ods" or b"opendocument.spreadsheet" in file.head()[:100]:
        yield _ods_sheets(file)
    elif file.head().startswith(b"PK"):
        with rewindable(file.stream) as whole, _xlsx_sheets(file.origin, whole) as sheets:
            yield sheets
    else:
        yield _xls_sheets(file)


@contextmanager
def _xlsx_sheets(origin: str, whole: IO[bytes]) -> Iterator[Sheets]:
    import openpyxl

    failure: type[InputError] = UnreadableError  # Until rows may have been passed on.
    try:
        checked_zip(origin, whole)
        with closing(openpyxl.load_workbook(whole, read_only=True, data_only=True)) as book:
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # Some programs write wrong ones.
            failure = InputError
            yield [
                (f"{origin}, sheet {sheet.title}", _rows(sheet.iter_rows(values_only=True)))
                for sheet in book.worksheets
            ]
    except (FirthError, FirthWarning):
        raise
    except Exception as error:  # The library has no error class of its own for a damaged file.
        raise failure(f"cannot read {origin} as an .xlsx workbook: {error}.") from None


def _xls_sheets(file: Member) -> Sheets:
    import xlrd

    content = whole_bytes(file)
    if not content:
        raise UnreadableError(f"{file.origin} is empty.")
    sheets: Sheets = []
    cells = 0
    try:
        with xlrd.open_workbook(
            file_contents=content, ragged_rows=True, on_demand=True, logfile=io.StringIO()
        ) as book:
            for sheet in book:
                cells += sheet.nrows + sum(map(sheet.row_len, range(sheet.nrows)))
                _check_size(file.origin, len(content), cells * _BYTES_IN_CELL)
                rows = [[_xls_value(cell, book.datemode) for cell in row] for row in sheet]
                sheets.append((f"{file.origin}, sheet {sheet.name}", _rows(rows)))
    except FirthError:
        raise
    except Exception as error:  # A damaged file can cause any error.
        raise UnreadableError(
            f"cannot read {file.origin} as a workbook ({str(error)[:80]}). If it is a web page or "
            "a text under a workbook's name, pass --input-format."
        ) from None
    return sheets


def _xls_value(cell: Any, datemode: int) -> Any:
    import xlrd

    if cell.ctype == xlrd.XL_CELL_DATE and 0 <= cell.value <= _LAST_DAY:
        moment = xlrd.xldate_as_datetime(cell.value, datemode)
        return moment.time() if cell.value < 1 else moment
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return bool(cell.value)
    return None if cell.ctype == xlrd.XL_CELL_ERROR else _exact(cell.value)


def _ods_sheets(file: Member) -> Sheets:
    from python_calamine import CalamineError, CalamineWorkbook

    content = whole_bytes(file)
    _check_size(file.origin, len(content), _ods_size(file._replace(stream=io.BytesIO(content))))
    sheets: Sheets = []
    try:
        with CalamineWorkbook.from_filelike(_with_mimetype(content)) as book:
            for name in book.sheet_names:
                sheet = book.get_sheet_by_name(name, load_merged_cells=False)
                rows = (list(map(_exact, row)) for row in sheet.to_python(skip_empty_area=False))
                sheets.append((f"{file.origin}, sheet {name}", _rows(rows)))
    except (CalamineError, ValueError, OverflowError) as error:
        raise UnreadableError(f"cannot read {file.origin} as a workbook ({error}).") from None
    return sheets


def _with_mimetype(ods: bytes) -> IO[bytes]:
    """calamine needs the part that names the format, which Google Sheets has left out."""
    stream = io.BytesIO(ods)
    with zipfile.ZipFile(stream, "a") as archive:
        if "mimetype" not in archive.namelist():
            archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
    stream.seek(0)
    return stream


def _check_size(origin: str, file_size: int, size_in_memory: int) -> None:
    try:
        check_expansion(origin, file_size, size_in_memory)
    except InputError:
        raise UnreadableError(
            f"{origin} has cells so far apart, or so often repeated, that they would fill the "
            "memory. Save its table as .csv."
        ) from None


def _exact(value: Any) -> Any:
    """In .xls and .ods every number is a float, so the id 7 would become 7.0."""
    is_whole = isinstance(value, float) and value.is_integer()
    return int(value) if is_whole and abs(value) <= _LARGEST_EXACT_FLOAT else value


def _rows(values: Iterable[Sequence[Any]]) -> Iterator[Row]:
    for number, cells in enumerate(values, 1):
        row = Row(number, list(map(_as_text, cells)))
        yield Row(number, []) if row.is_empty else row


def _as_text(value: Any) -> str:
    return "" if value is None else str(value).replace("_x000D_", "\r")  # Excel's escape for CR.


def _ods_size(file: Member) -> int:
    """Measure the sheets before calamine makes room for them."""
    with opened_open_document(file) as archive:
        part = part_of(file, archive, "content.xml")
        extent = _OdsExtent(part)
        try:
            with part.stream:
                extent.parse_all()
        except InputError as error:
            raise UnreadableError(str(error)) from None
    return extent.size


class _OdsExtent(XmlStream):
    """Measures the sheets in bytes, as rectangles that reach to their last filled cells."""

    def __init__(self, part: Member) -> None:
        super().__init__(part, None)
        self.size = 0
        self._depth = 0
        self._row = self._column = 0  # The last that the current row and cell are repeated to.
        self._height = self._width = 0  # Of the current sheet so far.
        self._row_copies = self._cell_copies = 1

    def start(self, name: str, attributes: list[str]) -> None:
        self._depth += 1
        self.check_depth(self._depth)
        if name == "table:table-row":
            self._row_copies = self._count(attributes, "table:number-rows-repeated")
            self._row += self._row_copies
            self._column = 0
        elif name in ("table:table-cell", "table:covered-table-cell"):
            self._cell_copies = self._count(attributes, "table:number-columns-repeated")
            self._column += self._cell_copies
            if attribute(attributes, "office:value-type"):
                self._height = self._row
                self._width = max(self._width, self._column)
        elif name == "text:s":
            self.size += self._count(attributes, "text:c") * self._row_copies * self._cell_copies

    def end(self, name: str) -> None:
        self._depth -= 1
        self.size += sum(map(len, self.text)) * self._row_copies * self._cell_copies
        self.text.clear()
        if name == "table:table":
            self.size += self._height * self._width * _BYTES_IN_CELL
            self._row = self._height = self._width = 0
        elif name in ("table:table-cell", "table:covered-table-cell"):
            self._cell_copies = 0  # So the white space between cells counts for nothing.

    def _count(self, attributes: list[str], name: str) -> int:
        count = attribute(attributes, name) or "1"
        if not count.isdecimal() or len(count) > 10:
            self.refuse(f"{name} is not a count")
        return int(count)
