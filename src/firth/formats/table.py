"""Vectors in a CSV or TSV file, as R, pandas and spreadsheets write them."""

import itertools
import re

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
_BYTES_FOR_A_NUMBER = 7


def is_table(head: bytes) -> bool:
    """Whether the numbers have another separator than white space, or headings above them."""
    lines = [line for line in head.splitlines()[:SAMPLE] if line.strip(b" \t,;|")]
    if not lines:
        return False
    last = lines[-2] if len(lines) > 2 else lines[-1]  # The very last may be cut short.
    if re.search(rb"[,;|] ?[-+]?[\d.]+(e[-+]?\d+)?\s*$", last, re.IGNORECASE):
        return not re.search(rb"^[^\s,;|]+[ \t][-+\d.,\s]+$", last)
    separator = b"\t" if b"\t" in last else None
    first, later = (
        [cell.decode(errors="replace") for cell in line.split(separator)]
        for line in (lines[0].removeprefix(BOM), last)
    )
    is_blank_key = separator is None and all(map(is_number, first))
    has_headings = not is_blank_key and _are_headings(first) and len(later) - len(first) in (0, 1)
    return len(lines) > 1 and is_number(later[-1]) and has_headings


def _are_headings(cells: list[str]) -> bool:
    numbers = [cell.strip() for cell in cells if is_number(cell)]
    names = {folded(cell) for cell in cells if not is_number(cell)}
    counting = [[str(at + start) for at in range(len(numbers))] for start in (0, 1)]
    return not numbers or (numbers in counting and names <= set(_KEY_HEADINGS))


def read(file: VectorFile) -> WordVectors:
    with reading(file.origin, file.encoding):
        text = as_text(file.stream, file.encoding, "")
        rows = delimited_rows(file.origin, text, Expected(lambda _: False), SEPARATORS + " ")
        sample = list(itertools.islice(rows, SAMPLE))
        body = list(itertools.dropwhile(lambda row: _are_headings(row.cells), sample))
        key, first, end = _columns(file, [row.cells for row in body])
        dim, width = end - first, usual_width([row.cells for row in body])
        collector = Collector(file, dim, None, dim * _BYTES_FOR_A_NUMBER)
        rows = itertools.islice(itertools.chain(body, rows), file.limit)
        while batch := list(itertools.islice(rows, _ROWS_AT_ONCE)):
            numbers = [_numbers(file, row, first, end, width) for row in batch]
            collector.add([row.cells[key] for row in batch], np.stack(numbers))
    return collector.vectors()


def _columns(file: VectorFile, rows: list[list[str]]) -> tuple[int, int, int]:
    """The words' column, and the range of the numbers'. A column of row numbers is neither."""
    width = usual_width(rows) if rows else 0
    columns = list(zip(*(cells[:width] for cells in rows if len(cells) >= width), strict=True))
    texts = [at for at, own in enumerate(columns) if 2 * sum(map(is_number, own)) < len(own)]
    is_whole = [all(cell.strip().isdecimal() for cell in own) for own in columns[:1]]
    if texts == [width - 1] and width > 1:
        return width - 1, is_whole[0], width - 1
    if width > 1 and (texts == [0] or (any(is_whole) and texts in ([], [1]))):
        return sum(texts), sum(texts) + 1, width
    raise InputError(f"{file.origin} should have one column of words, beside columns of numbers.")


def _numbers(file: VectorFile, row: Row, first: int, end: int, width: int) -> Floats:
    cells = row.cells
    if len(cells) < width or any(map(str.strip, cells[width:])):
        raise InputError(f"{file.origin}, line {row.line}: {len(cells):,} cells, not {width:,}.")
    try:
        with np.errstate(over="ignore"):
            return np.array([float(own.replace(",", ".")) for own in cells[first:end]], np.float32)
    except ValueError:
        odd = next(cell for cell in cells[first:end] if not is_number(cell))
        raise InputError(f"{file.origin}, line {row.line}: {odd[:40]!r} is not a number.") from None
