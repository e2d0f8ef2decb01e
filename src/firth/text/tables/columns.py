"""Which column of a table holds the text, and which are kept as fields."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from firth.errors import InputError, SettingsError
from firth.text.tables.layout import Expected, folded

TEXT_HEADINGS = ("text", "tokens")
_MOST_LISTED = 100


class NoSuchColumnError(InputError):
    """An option names a column that the corpus lacks."""


class Columns(NamedTuple):
    """Positions in a row, from 0."""

    text: int
    fields: dict[str, int]  # By heading.


@dataclass(frozen=True)
class ColumnChoice:
    """What the user's options say about the columns of any table."""

    column: str | None = None  # That of --column.
    event_columns: tuple[str, ...] = ()  # Those of --group-by and --order-by.
    keeps_fields: bool = False
    named_fields: tuple[str, ...] = ()  # The fields that some option names, as they were typed.

    @property
    def expected(self) -> Expected:
        """What helps to find the row of headings."""
        return Expected(self.is_text_heading, is_given_by_user=self.column is not None)

    def is_text_heading(self, heading: object) -> bool:
        """Whether this heading names the column to read. A column's number names no heading."""
        if self.column is None:
            return folded(heading) in TEXT_HEADINGS
        return folded(heading) == folded(self.column) and not self.column.isdecimal()

    def choose(self, origin: str, headings: Sequence[object]) -> Columns:
        text_column = self.find_text(origin, headings)
        return Columns(text_column, self.find_fields(origin, headings, text_column))

    def find_text(self, origin: str, headings: Sequence[object]) -> int:
        if self.column is not None:
            text_column: int | None = find_column(origin, headings, self.column)
        else:
            text_column = default_text_column(headings)
        if text_column is None and self.event_columns:
            raise InputError(
                f"choose the items of {origin} with --column. {list_columns(headings)}"
            )
        if text_column is None:
            raise InputError(
                f"choose the text of {origin} with --column. {list_columns(headings)} "
                "For a table of events, add --group-by."
            )
        for name in self.event_columns:
            if find_column(origin, headings, name) == text_column:
                raise SettingsError(f"{name} holds the items, so it cannot group or order them.")
        return text_column

    def find_fields(
        self, origin: str, headings: Sequence[object], text_column: int
    ) -> dict[str, int]:
        """The columns besides the text, and any that an option names, even by its number."""
        if not self.keeps_fields:
            return {}
        by_name = {folded(heading): index for index, heading in enumerate(headings)}
        # Events are many, so only the fields that an option names are read for them.
        fields = (
            {}
            if self.event_columns
            else {name: index for name, index in by_name.items() if name and index != text_column}
        )
        for name in self.named_fields:
            is_position = name.isdecimal() and 1 <= int(name) <= len(headings)
            if folded(name) in by_name or is_position:
                fields[folded(name)] = find_column(origin, headings, name)
        return fields


def default_text_column(headings: Sequence[object]) -> int | None:
    """The position of the only column, or of the only one that is called text or tokens."""
    if len(headings) == 1:
        return 0
    named = [index for index, heading in enumerate(headings) if folded(heading) in TEXT_HEADINGS]
    return named[0] if len(named) == 1 else None


def find_column(origin: str, headings: Sequence[object], name: str) -> int:
    """The position of a column: by its exact heading, in any letter case, or by its number."""
    found = [index for index, heading in enumerate(headings) if heading == name]
    if not found:
        found = [index for index, heading in enumerate(headings) if folded(heading) == folded(name)]
    if len(found) == 1:
        return found[0]
    if not found and name.isdecimal() and 1 <= int(name) <= len(headings):
        return int(name) - 1
    if found:
        raise InputError(f'{origin} has several columns "{name}". {list_columns(headings)}')
    raise NoSuchColumnError(f'{origin} has no column "{name}". {list_columns(headings)}')


def list_columns(headings: Sequence[object]) -> str:
    """A sentence for a message."""
    numbered = enumerate(headings[:_MOST_LISTED], 1)
    names = ", ".join(f"{number} {str(heading)[:40]!r}" for number, heading in numbered)
    return f"Its columns are: {names}."


def unique_headings(headings: Sequence[object], text_column: int) -> dict[str, int]:
    """The position of every column but the text. A blank or repeated heading gains its number."""
    positions: dict[str, int] = {}
    for index, heading in enumerate(map(str, headings)):
        if index != text_column:
            is_usable = heading.strip() and heading not in positions
            positions[heading if is_usable else f"{heading or 'column'}_{index + 1}"] = index
    return positions
