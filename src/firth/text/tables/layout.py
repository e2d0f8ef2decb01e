"""How a table lies in a text file: its separator, its quoting, and the row of its headings."""

import collections
import csv
import functools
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
# How R, pandas, Excel and databases write a missing value where there is only text to write.
MISSING_CELLS = frozenset(("NA", "NaN", "NaT", "<NA>", "#N/A", "NULL"))
_MOST_TITLE_ROWS = 20
_EVEN_ENOUGH = 0.6  # The share of rows that must fit the headings, or the file is one column.
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")

Dialect = dict[str, Any]  # Arguments for `csv.reader`.


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def is_empty(self) -> bool:
        return not any(map(str.strip, self.cells))


class Expected(NamedTuple):
    """What a reader knows of its table beforehand."""

    is_heading: Callable[[str], bool]
    is_given_by_user: bool = False  # The user has named the heading, so it cannot be a mere value.
    fewest_columns: int = 2


def is_number(cell: str) -> bool:
    """Whether it is a number with a decimal point or comma, and no mark between thousands."""
    return bool(_NUMBER.fullmatch(cell.strip()))


def as_number(cell: str) -> float:
    return float(cell.replace(",", "."))


@functools.lru_cache(1024, typed=True)
def folded(heading: object) -> str:
    """The spelling by which names are compared: in lower case, NFC, and with single spaces."""
    return unicodedata.normalize("NFC", " ".join(str(heading).split()).casefold())


def width_of(cells: list[str]) -> int:
    """The number of cells, without the empty ones at the end."""
    return max((number for number, cell in enumerate(cells, 1) if cell.strip()), default=0)


def usual_width(rows: list[list[str]]) -> int:
    """The commonest width. On a tie, the later rows count, as titles come first."""
    return collections.Counter(map(width_of, rows[::-1])).most_common(1)[0][0]


def bounded_lines(origin: str, text: IO[str]) -> Iterator[str]:
    while line := text.readline(LONGEST_LINE):
        if len(line) == LONGEST_LINE:
            raise InputError(f"{origin} has a line of over {LONGEST_LINE:,} characters.")
        yield line


def sample_lines(origin: str, text: IO[str]) -> tuple[list[str], Iterator[str]]:
    """The first lines, and all the lines."""
    lines = bounded_lines(origin, text)
    sample = list(itertools.islice(lines, SAMPLE))
    return sample, itertools.chain(sample, lines)


def sample_rows(rows: Iterator[Row]) -> tuple[list[Row], Iterator[Row]]:
    """The first rows that are not empty, and all the rows."""
    rows, lookahead = itertools.tee(rows)
    filled = (row for row in lookahead if not row.is_empty)
    return list(itertools.islice(filled, SAMPLE)), rows


def delimited_rows(
    origin: str, text: IO[str], expected: Expected, separators: str = SEPARATORS
) -> Iterator[Row]:
    """The rows that are not empty, with whichever of the separators fits."""
    sample, lines = sample_lines(origin, text)
    dialect = find_dialect(origin, sample, expected, separators)
    return split_lines(origin, with_row_names_headed(sample, lines, dialect), dialect)


def prepare_to_split(origin: str, sample: Iterable[str]) -> None:
    """Refuse what is not text, and lift the `csv` module's own limit on a cell."""
    refuse_nul("".join(sample), origin)
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))


def find_dialect(
    origin: str, sample: list[str], expected: Expected, separators: str = SEPARATORS
) -> Dialect:
    """The separator that shows the expected heading, or else that gives the most even rows."""
    prepare_to_split(origin, sample)

    def merit(separator: str) -> tuple[bool, float]:
        rows = [row for row in csv.reader(sample, delimiter=separator) if "".join(row).strip()]
        table = rows[heading_row(rows, expected) :] if rows else [[]]
        if separator == ONE_COLUMN:
            evenness = _EVEN_ENOUGH
        elif len(table) == 1 < len(rows):  # Only the last row has the separator.
            evenness = 0
        else:
            fitting = sum(expected.fewest_columns <= len(row) == len(table[0]) for row in table)
            evenness = fitting / len(table)
        return any(map(expected.is_heading, table[0])), evenness

    return dialect_with(max(separators + ONE_COLUMN, key=merit), sample)


def dialect_with(separator: str, sample: list[str]) -> Dialect:
    # Programs write tabs without quoting, and then a quotation mark is just text.
    is_unquoted = separator in ("\t", ONE_COLUMN) and not _is_well_quoted(sample, separator)
    return {"delimiter": separator, "quoting": csv.QUOTE_NONE if is_unquoted else csv.QUOTE_MINIMAL}


def _is_well_quoted(sample: list[str], separator: str) -> bool:
    try:
        list(csv.reader(sample, delimiter=separator, strict=True))
    except csv.Error as error:
        return len(sample) == SAMPLE and "end of data" in str(error)  # The sample cut a cell short.
    return True


def split_lines(origin: str, lines: Iterable[str], dialect: Dialect) -> Iterator[Row]:
    """The rows that are not empty."""
    return (row for row in all_rows(origin, lines, dialect) if not row.is_empty)


def with_row_names_headed(
    sample: list[str], lines: Iterator[str], dialect: Dialect
) -> Iterator[str]:
    """R's `write.table` numbers the rows, and leaves no cell for that among the headings."""
    rows = list(csv.reader(sample, **dialect))[: SAMPLE // 2]  # The sample may cut a cell short.
    is_as_r_writes = len(rows) > 1 and (dialect["delimiter"] == "\t" or sample[0].startswith('"'))
    if is_as_r_writes and all(
        len(row) == len(rows[0]) + 1 and row[0].isdecimal() for row in rows[1:]
    ):
        yield dialect["delimiter"] + next(lines)
    yield from lines


def all_rows(origin: str, lines: Iterable[str], dialect: Dialect) -> Iterator[Row]:
    """The rows, empty ones too. A blank line has no cells."""
    reader = csv.reader(lines, strict=dialect["delimiter"] != "\t", **dialect)
    line = 1
    try:
        for cells in reader:
            yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{origin}, line {line}: a cell is wrongly quoted ({error}).") from None


def heading_row(rows: list[list[str]], expected: Expected) -> int:
    """The index of the row of headings, among the top rows.

    Best is a row that has the expected heading and is as wide as the table, as titles are narrower.
    Failing that, it is the first with that heading, or else the first wide one.
    """
    top, usual = range(min(len(rows), _MOST_TITLE_ROWS)), usual_width(rows)
    wide = [index for index in top if width_of(rows[index]) >= usual]
    with_heading = [index for index in top if any(map(expected.is_heading, rows[index]))]
    if usual > 1 and not expected.is_given_by_user:  # Below a full row, "text" is just a value.
        full = [index for index in wide if len(list(filter(str.strip, rows[index]))) >= usual]
        with_heading = [index for index in with_heading if not full or index <= full[0]]
    wide_with_heading = [index for index in with_heading if index in wide]
    return (wide_with_heading or with_heading or wide or [0])[0]
