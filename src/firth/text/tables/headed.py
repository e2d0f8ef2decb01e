"""A table of text cells, whose first rows may be titles, headings, or already data."""

import re
from collections.abc import Iterator

from firth._io.messages import warn
from firth.text.tables.columns import ColumnChoice, Columns
from firth.text.tables.layout import Row, folded, heading_row, sample_rows, width_of

_MOST_WORDS_IN_HEADING = 4
_QUANTITY = re.compile(r"[-+]?\d[-\d.,:/ T]*")  # A number, a date or a time.
_USUAL_HEADING = re.compile(
    r"(\w+ )?(abstract|answer|body|comment|content|description|document|file|id|label|line|message"
    r"|paragraph|post|response|review|sentence|summary|text|title|transcript|tweet)s?|\w+_\w+"
)


class HeadedTable:
    """It reads a sample of the rows at once, and finds the headings in that."""

    def __init__(self, origin: str, rows: Iterator[Row], choice: ColumnChoice) -> None:
        self.origin, self._choice = origin, choice
        self.sample, self._rows = sample_rows(rows)
        cells = [row.cells for row in self.sample] or [[]]
        self._first = heading_row(cells, choice.expected)
        self.width = len(cells[self._first])
        self.headings = cells[self._first][: max(map(width_of, cells))]
        self.has_text_heading = any(map(choice.is_text_heading, self.headings))

    def columns(self) -> Columns:
        # Where the first row is data, its cell "2" must not pass for the heading of --column 2.
        numbers = set(map(str, range(1, len(self.headings) + 1)))
        names = [f"{name}." if name.strip() in numbers else name for name in self.headings]
        return self._choice.choose(self.origin, names)

    def has_headings(self, text_column: int) -> bool:
        return self.has_text_heading or self._first_row_is_heading(text_column)

    def body(self, text_column: int, has_headings: bool) -> Iterator[Row]:
        """The rows of data, empty ones too."""
        first_line = self.sample[self._first].line
        for row in self._rows:
            if row.line > first_line:
                yield row
                break
            # With no headings, a row that lacks its last cells is still a row, and no title.
            if not has_headings and (
                row.line == first_line or width_of(row.cells) > max(text_column, 1)
            ):
                yield row
        yield from self._rows

    def _first_row_is_heading(self, text_column: int) -> bool:
        """Judged by the row's own cells, or else by how they differ from the columns under them."""
        row, below = self.sample[self._first], self.sample[self._first + 1 :]
        cells, words = [cell.strip() for cell in row.cells], row.cells[text_column].split()
        if len(words) > _MOST_WORDS_IN_HEADING or any(map(_QUANTITY.fullmatch, cells)):
            return False
        columns = [_filled_cells(below, position) for position in range(len(cells))]
        if any(column and all(map(_QUANTITY.fullmatch, column)) for column in columns):
            return True
        if any(cell in column for cell, column in zip(cells, columns, strict=True)):
            return False
        if any(_USUAL_HEADING.fullmatch(folded(cell)) for cell in cells):
            return True
        if not words:
            return False
        is_heading = len(words) == 1 and all(" " in cell for cell in columns[text_column])
        warn(
            f"{self.origin}, line {row.line}: {cells[text_column]!r} could be a heading or a text, "
            f"and is read as a {'heading' if is_heading else 'text'}. If it is a heading, give "
            "it to --column; if not, put the heading text above it."
        )
        return is_heading


def _filled_cells(rows: list[Row], position: int) -> list[str]:
    cells = (row.cells[position] for row in rows if position < len(row.cells))
    return [cell.strip() for cell in cells if cell]
