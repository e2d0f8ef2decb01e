"""Vectors in a CSV or TSV file, as R, pandas and spreadsheets write them."""

import itertools
import re
from typing import NamedTuple

import numpy as np

from firth._io.decoding import as_text, reading
from firth._runtime.arrays import Floats
from firth.errors import InputError
from firth.formats.rows import Collector, VectorFile
from firth.formats.vectors import WordVectors
from firth.text.outputs import BOM
from firth.text.tables.layout import (
    SAMPLE,
    SEPARATORS,
    Expected,
    Row,
    delimited_rows,
    folded,
    is_number,
    usual_width,
)

_KEY_HEADINGS = ("", "word", "words", "token", "term", "key", "item", "id", "index")
_ROWS_AT_ONCE = 1024
_BYTES_FOR_A_NUMBER = 7  # At least, as a rule.

_ENDS_IN_SEPARATED_NUMBER = re.compile(rb"[,;|] ?[-+]?[\d.]+(e[-+]?\d+)?\s*$", re.IGNORECASE)
# Such as "cat 0,5 1,5", whose commas are decimal ones.
_WORD_AND_SPACED_NUMBERS = re.compile(rb"^[^\s,;|]+[ \t][-+\d.,\s]+$")


class _Columns(NamedTuple):
    """Where a table has its words and numbers."""

    word: int
    numbers: slice


def is_table(head: bytes) -> bool:
    """Whether the numbers have another separator than white space, or headings above them."""
    lines = [line for line in head.splitlines()[:SAMPLE] if line.strip(b" \t,;|")]
    if not lines:
        return False
    last = lines[-2] if len(lines) > 2 else lines[-1]  # The very last may be cut short.
    if _ENDS_IN_SEPARATED_NUMBER.search(last):
        return not _WORD_AND_SPACED_NUMBERS.search(last)
    separator = b"\t" if b"\t" in last else None
    first_cells = _cells(lines[0].removeprefix(BOM), separator)
    last_cells = _cells(last, separator)
    if len(lines) == 1 or not is_number(last_cells[-1]):
        return False
    if separator is None and all(map(is_number, first_cells)):
        return False  # It is a row whose key is blank.
    # R writes no heading above the words.
    return _are_headings(first_cells) and len(last_cells) - len(first_cells) in (0, 1)


def _cells(line: bytes, separator: bytes | None) -> list[str]:
    return [cell.decode(errors="replace") for cell in line.split(separator)]


def _are_headings(cells: list[str]) -> bool:
    """Whether a row has no numbers, or only those that count the columns, as in pandas."""
    numbers = [cell.strip() for cell in cells if is_number(cell)]
    if not numbers:
        return True
    names = {folded(cell) for cell in cells if not is_number(cell)}
    from_zero = [str(number) for number in range(len(numbers) + 1)]
    return numbers in (from_zero[:-1], from_zero[1:]) and names <= set(_KEY_HEADINGS)


def read(file: VectorFile) -> WordVectors:
    with reading(file.origin, file.encoding):
        text = as_text(file.stream, file.encoding, "")
        rows = delimited_rows(file.origin, text, Expected(lambda _: False), SEPARATORS + " ")
        sample = list(itertools.islice(rows, SAMPLE))
        body = list(itertools.dropwhile(lambda row: _are_headings(row.cells), sample))
        body_cells = [row.cells for row in body]
        width = usual_width(body_cells) if body else 0
        columns = _find_columns(file, body_cells, width)
        dim = columns.numbers.stop - columns.numbers.start
        collector = Collector(file, dim, None, dim * _BYTES_FOR_A_NUMBER)
        rows = itertools.islice(itertools.chain(body, rows), file.limit)
        while batch := list(itertools.islice(rows, _ROWS_AT_ONCE)):
            vectors = [_parse_vector(file, row, columns.numbers, width) for row in batch]
            collector.add([row.cells[columns.word] for row in batch], np.stack(vectors))
    return collector.vectors()


def _find_columns(file: VectorFile, rows: list[list[str]], width: int) -> _Columns:
    """The words come first or last. A first column that numbers the rows is left out."""
    if width > 1:
        columns = list(zip(*(cells[:width] for cells in rows if len(cells) >= width), strict=True))
        text_columns = [index for index, cells in enumerate(columns) if _is_mostly_text(cells)]
        starts_with_integers = all(cell.strip().isdecimal() for cell in columns[0])
        if text_columns == [width - 1]:
            return _Columns(width - 1, slice(1 if starts_with_integers else 0, width - 1))
        if text_columns == [0] or (starts_with_integers and not text_columns):  # Words, or ids.
            return _Columns(0, slice(1, width))
        if starts_with_integers and text_columns == [1]:
            return _Columns(1, slice(2, width))
    raise InputError(f"{file.origin} should have one column of words, beside columns of numbers.")


def _is_mostly_text(cells: tuple[str, ...]) -> bool:
    return 2 * sum(map(is_number, cells)) < len(cells)


def _parse_vector(file: VectorFile, row: Row, numbers: slice, width: int) -> Floats:
    cells = row.cells
    if len(cells) < width or any(map(str.strip, cells[width:])):
        raise InputError(f"{file.origin}, line {row.line}: {len(cells):,} cells, not {width:,}.")
    try:
        with np.errstate(over="ignore"):
            return np.array([float(cell.replace(",", ".")) for cell in cells[numbers]], np.float32)
    except ValueError:
        wrong = next(cell for cell in cells[numbers] if not is_number(cell))
        raise InputError(
            f"{file.origin}, line {row.line}: {wrong[:40]!r} is not a number."
        ) from None
