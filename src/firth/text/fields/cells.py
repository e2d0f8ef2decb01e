"""What is known of a document beside its text, and conditions on that."""

import datetime
import numbers
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from firth.errors import SettingsError
from firth.text.fields import dates
from firth.text.tables.layout import as_number, folded, is_number
from firth.text.tables.values import is_missing

Fields = Mapping[str, str]  # The names are folded, and no value is empty.

LONGEST_VALUE = 1000  # Characters. A longer one is a text.
_PACKED_DATE = re.compile(r"([12]\d{3})(0\d|1[0-2])([0-2]\d|3[01])")  # As Korp writes 19180304.
_ISO_DATE = re.compile(r"\d{4}-\d\d(-\d\d( \d\d:[\d:]+)?)?")
_OTHER_DATE = re.compile(r"\d\d?([./-])\d\d?\1\d{4}|\d{4}([./])\d\d?\2\d\d?")


def fields_of(pairs: Iterable[tuple[Any, Any]]) -> dict[str, str]:
    values = ((name, _value(value)) for name, value in pairs)
    return {folded(name): own for name, own in values if 0 < len(own) <= LONGEST_VALUE}


def _value(value: Any) -> str:
    if is_missing(value) or not isinstance(value, str | numbers.Number | datetime.date):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).strip().removesuffix(" 00:00:00")


def year_in(value: str) -> int | None:
    found = dates.YEAR.search(value)
    return int(found[1]) if found else None


def number_in(name: str, value: str) -> float | None:
    """A date counts as its year."""
    if "date" in name and (date := _PACKED_DATE.fullmatch(value)):
        return int(date[1])
    return as_number(value) if is_number(value) else year_in(value)


def _as_iso(value: str) -> set[str]:
    """Each date that it may be."""
    if date := _PACKED_DATE.fullmatch(value):
        return {"-".join(date.groups())}
    if _ISO_DATE.fullmatch(value) or dates.YEAR.fullmatch(value):
        return {value}
    return {str(moment) for moment in dates.readings(value.upper()) if moment}


@dataclass(frozen=True)
class Condition:
    """FIELD=VALUE, FIELD=A,B or FIELD=A..B."""

    name: str
    choices: tuple[str, ...]

    @classmethod
    def of(cls, typed: str) -> Self:
        name, _, values = typed.partition("=")
        return cls(folded(name), tuple(map(folded, {values, *values.split(",")})))

    def holds(self, value: str) -> bool:
        value = folded(value)
        for choice in self.choices:
            low, dots, high = map(str.strip, choice.partition(".."))
            if choice == value or self._is_within(value, low, high if dots else None):
                return True
        return False

    def _is_within(self, value: str, low: str, high: str | None) -> bool:
        """With no `high`, `low` is the one value. An empty end is open."""
        ends = [end for end in (low, high) if end]
        if ends and all(map(is_number, ends)):
            number = number_in(self.name, value)
            if number is None or (
                high is None and not value[0].isdecimal() and not is_number(value)
            ):
                return False
            if len(ends[0]) == len(value) == 8 and value.isdecimal():  # Two packed dates.
                number = int(value)
            least = as_number(low or "-inf")
            most = least if high is None else as_number(high or "inf")
            return least <= number <= most
        if ends and all(map(_ISO_DATE.fullmatch, ends)):
            high = low if high is None else high
            answers = {low <= own and own[: len(high)] <= high for own in _as_iso(value)}
            if len(answers) > 1:
                raise dates.unclear(f"for --where, the {self.name}", value)
            return any(answers)
        if high is not None and any(map(_OTHER_DATE.match, ends)):
            raise SettingsError(f"--where {self.name}: write a range's dates as 2011-10-15.")
        return bool(ends) and high is not None and low <= value and (not high or value <= high)
