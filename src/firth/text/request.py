"""What a reader is asked for."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from firth._runtime.options import ResourceOptions
from firth.config.options import flag
from firth.errors import InputError, SettingsError
from firth.text.fields.cells import Condition
from firth.text.fields.metadata import Metadata
from firth.text.findings import Findings
from firth.text.options import ReadingOptions, SelectionOptions
from firth.text.tables.layout import Expected, folded
from firth.text.tables.values import TEXT_HEADINGS, listed, text_column

_IDLE = ("token", "word"), ("segment", "auto"), ("segment", "line")


class Columns(NamedTuple):
    text: int
    others: dict[str, int]  # Those that are kept as fields.

    @property
    def places(self) -> list[int]:
        return [self.text, *self.others.values()]


@dataclass
class Request:
    reading: ReadingOptions
    selecting: SelectionOptions = field(default_factory=SelectionOptions)
    resources: ResourceOptions = field(default_factory=ResourceOptions)
    pretokenized: bool = False
    keeps_fields: bool = False
    keeps_empty: bool = False  # A row without a text is a document too.
    by: frozenset[str] = frozenset()  # The names that the field of a comparison may have.
    metadata: Metadata | None = None
    named_files: set[str] = field(default_factory=set)  # Not those found in a folder.
    used: set[str] = field(default_factory=set)  # The options that some reader has looked at.
    findings: Findings = field(default_factory=Findings)

    @property
    def threads(self) -> int | None:
        return self.resources.threads

    @property
    def quiet(self) -> bool:
        return self.resources.quiet

    @functools.cached_property
    def conditions(self) -> list[Condition]:
        return list(map(Condition.of, self.selecting.where or ()))

    @functools.cached_property
    def asked_fields(self) -> frozenset[str]:
        events = map(folded, filter(None, (self.reading.group_by, self.reading.order_by)))
        return self.by.union(events, (condition.name for condition in self.conditions))

    def refuse_unused(self, name: str) -> None:
        asked = vars(self.reading)
        for option in ("column", "token", "segment"):
            is_idle = (option, asked[option]) in _IDLE
            if asked[option] is not None and not is_idle and option not in self.used:
                raise SettingsError(
                    f"{flag(option)} does not apply to {name}. If its name hides its format, "
                    "pass --input-format."
                )

    def columns(self, origin: str, headings: Sequence[object]) -> Columns:
        self.used.add("column")
        column = self.reading.column
        text = (
            text_column(headings) if column is None else find_column(origin, headings, str(column))
        )
        if text is None:
            what = "items" if self.reading.group_by else "text"
            events = " For a table of events, add --group-by." * (not self.reading.group_by)
            raise InputError(
                f"choose the {what} of {origin} with --column. {listed(headings)}{events}"
            )
        if self.reading.group_by:
            self.used.add("group_by")
            for name in filter(None, (self.reading.group_by, self.reading.order_by)):
                if find_column(origin, headings, name) == text:
                    raise SettingsError(
                        f"{name} holds the items, so it cannot group or order them."
                    )
        return Columns(text, self.other_columns(headings, text))

    def other_columns(self, headings: Sequence[object], text: int) -> dict[str, int]:
        """One that is asked for by its number has that as a name too."""
        if not self.keeps_fields:
            return {}
        numbered = {
            str(at + 1): at for at in range(len(headings)) if str(at + 1) in self.asked_fields
        }
        return numbered | {
            str(own): at
            for at, own in enumerate(headings)
            if at != text
            and own != ""
            and (not self.reading.group_by or folded(own) in self.asked_fields)
        }

    @property
    def expected(self) -> Expected:
        return Expected(self.is_wanted, is_named=self.reading.column is not None)

    def is_wanted(self, heading: object) -> bool:
        column = self.reading.column
        names = TEXT_HEADINGS if column is None else [folded(column)]
        return folded(heading) in names and not str(column).isdecimal()


def find_column(origin: str, headings: Sequence[object], name: str) -> int:
    exact = [at for at, heading in enumerate(headings) if heading == name]
    found = exact or [at for at, heading in enumerate(headings) if folded(heading) == folded(name)]
    if len(found) == 1:
        return found[0]
    if not found and name.isdecimal() and 1 <= int(name) <= len(headings):
        return int(name) - 1
    fault = "several columns" if found else "no column"
    raise InputError(f'{origin} has {fault} "{name}". {listed(headings)}')
