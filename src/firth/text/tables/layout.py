"""How a table lies in a text file: its separator, its quoting, and the row of its headings."""

import collections
import csv
import itertools
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any, NamedTuple

from firth._io.decoding import refuse_nul
from firth.errors import InputError

LONGEST_LINE = 1 << 28  # Characters, in formats that are read a line or a cell at a time.
SAMPLE = 200  # Lines or rows from which the layout is told.
ONE_COLUMN = "\0"  # A separator that no text holds.
SEPARATORS = ",;\t|"
_MOST_TITLE_ROWS = 20
_EVEN_ENOUGH = 0.6  # The share of rows that must fit the headings, or the file is one column.
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")

Dialect = dict[str, Any]


class Row(NamedTuple):
    line: int
    cells: list[str]


class Expected(NamedTuple):
    """What a reader knows of its table beforehand."""

    is_heading: Callable[[str], bool]
    is_named: bool = False  # The user has named the heading, so it cannot be a mere value.
    fewest_columns: int = 2


def is_number(cell: str) -> bool:
    """With a decimal point or a decimal comma."""
    return bool(_NUMBER.fullmatch(cell.strip()))


def as_number(cell: str) -> float:
    return float(cell.replace(",", "."))


def folded(heading: object) -> str:
    return unicodedata.normalize("NFC", " ".join(str(heading).split()).casefold())


def width_of(cells: list[str]) -> int:
    """Without the empty cells at the end."""
    return max((at for at, cell in enumerate(cells, 1) if cell.strip()), default=0)


def usual_width(rows: list[list[str]]) -> int:
    return collections.Counter(map(width_of, rows[::-1])).most_common(1)[0][0]


def bounded_lines(origin: str, text: IO[str]) -> Iterator[str]:
    while line := text.readline(LONGEST_LINE):
        if len(line) == LONGEST_LINE:
            raise InputError(f"{origin} has a line of over {LONGEST_LINE:,} characters.")
        yield line


def delimited_rows(
    origin: str, text: IO[str], expected: Expected, separators: str = SEPARATORS
) -> Iterator[Row]:
    lines = bounded_lines(origin, text)
    sample = list(itertools.islice(lines, SAMPLE))
    dialect = find_dialect(origin, sample, expected, separators)
    return split_lines(origin, itertools.chain(sample, lines), dialect)


def find_dialect(
    origin: str, sample: list[str], expected: Expected, separators: str = SEPARATORS
) -> Dialect:
    """The separator that shows the expected heading, or else the most even rows."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    refuse_nul("".join(sample), origin)

    def merit(separator: str) -> tuple[bool, float]:
        rows = [row for row in csv.reader(sample, delimiter=separator) if "".join(row).strip()]
        table = rows[heading_row(rows, expected) :] if rows else [[]]
        fitting = sum(expected.fewest_columns <= len(row) == len(table[0]) for row in table)
        is_bare = separator == ONE_COLUMN or len(table) == 1 < len(rows)
        evenness = _EVEN_ENOUGH * (separator == ONE_COLUMN) if is_bare else fitting / len(table)
        return any(map(expected.is_heading, table[0])), evenness

    separator = max(separators + ONE_COLUMN, key=merit)
    # Programs write tabs without quoting, and then a quotation mark is just text.
    bare = separator in ("\t", ONE_COLUMN) and not _is_well_quoted(sample, separator)
    return {"delimiter": separator, "quoting": csv.QUOTE_NONE if bare else csv.QUOTE_MINIMAL}


def _is_well_quoted(sample: list[str], separator: str) -> bool:
    try:
        collections.deque(csv.reader(sample, delimiter=separator, strict=True), maxlen=0)
    except csv.Error as error:
        return len(sample) == SAMPLE and "end of data" in str(error)
    return True


def split_lines(origin: str, lines: Iterable[str], dialect: Dialect) -> Iterator[Row]:
    """The rows that are not empty."""
    reader = csv.reader(lines, strict=dialect["delimiter"] != "\t", **dialect)
    line = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{origin}, line {line}: a cell is wrongly quoted ({error}).") from None


def heading_row(rows: list[list[str]], expected: Expected) -> int:
    """Titles above the headings are narrower than the table."""
    top, usual = range(min(len(rows), _MOST_TITLE_ROWS)), usual_width(rows)
    wide = [at for at in top if width_of(rows[at]) >= usual]
    named = [at for at in top if any(map(expected.is_heading, rows[at]))]
    if usual > 1 and not expected.is_named:  # Below a full row, "text" is just a value.
        full = [at for at in wide if sum(bool(cell.strip()) for cell in rows[at]) >= usual]
        named = [at for at in named if not full or at <= full[0]]
    return ([at for at in named if at in wide] or named or wide or [0])[0]
