"""The sheets of an Excel workbook, as rows of text cells."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from firth._io.archives import Member, checked_zip, rewindable
from firth.errors import FirthError, FirthWarning, InputError
from firth.text.tables.layout import Row


@contextmanager
def open_sheets(file: Member) -> Iterator[list[tuple[str, Iterator[Row]]]]:
    """Each sheet's name for messages, and its rows. An empty row has no cells."""
    import openpyxl

    try:
        with rewindable(file.stream) as whole:
            checked_zip(file.origin, whole)
            with closing(openpyxl.load_workbook(whole, read_only=True, data_only=True)) as book:
                yield [
                    (f"{file.origin}, sheet {sheet.title}", _rows(sheet))
                    for sheet in book.worksheets
                ]
    except (FirthError, FirthWarning):
        raise
    except Exception as error:  # The library has no error class of its own for a damaged file.
        raise InputError(f"cannot read {file.origin} as an .xlsx workbook: {error}.") from None


def _rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some programs write wrong ones.
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        row = Row(number, list(map(_as_text, values)))
        yield Row(number, []) if row.is_empty else row


def _as_text(value: Any) -> str:
    return "" if value is None else str(value).replace("_x000D_", "\r")  # Excel's escape for CR.
