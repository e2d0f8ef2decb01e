"""The conditions of `--where`: FIELD=VALUE, FIELD=A,B, FIELD=A..B, and each with !=."""

import calendar
import csv
import dataclasses
import functools
import re
from datetime import datetime, timedelta
from decimal import Decimal
from typing import NamedTuple

from firth.errors import InputError, SettingsError
from firth.text.fields.field_types import FieldType, Kind, Notation, is_name_of_time
from firth.text.fields.numbers import read_number
from firth.text.fields.times import LARGEST_YEAR, microseconds_since_epoch, read_time
from firth.text.tables.layout import folded

_ALMOST_A_MINUTE = Decimal("59.999999999")
_MONTH_OR_WEEKDAY = re.compile(
    r"(?i)jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
    r"|oct(ober)?|nov(ember)?|dec(ember)?|(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?"
)
_ISO_TIME = re.compile(r"[0-9]{4}(-[0-9]{1,2}(-[0-9]{1,2}([ T].*)?)?)?|[0-9]{8}")
_BARE_EXPONENT = re.compile(r"(?<=[0-9])E(?=[0-9])")
_CLOCK = re.compile(r"[ T][0-9]{1,2}(:[0-9]{2})?(:[0-9]{2})?(\.[0-9])?")
_COMMA_IN_NUMBER = re.compile(r"(?<![0-9:-])[0-9]{1,3},[0-9]")


class _Period(NamedTuple):
    """A typed time stands for all of its year, month, day, minute or second."""

    first: datetime
    last: datetime


@dataclasses.dataclass(frozen=True)
class _Choice:
    """One typed value or range, in each way that it can be read. An open end is None."""

    is_range: bool
    texts: tuple[str, str]
    numbers: tuple[Decimal | None, Decimal | None] | None
    periods: tuple[_Period | None, _Period | None] | None

    @functools.cached_property
    def may_be_years(self) -> bool:
        ends = [end for end in self.numbers or () if end is not None]
        return bool(ends) and all(abs(end) <= LARGEST_YEAR for end in ends)

    @functools.cached_property
    def reaches_thousands(self) -> bool:
        return any(end is not None and abs(end) >= 1000 for end in self.numbers or ())

    @property
    def looks_like_years(self) -> bool:
        return self.may_be_years and self.periods is not None


class Condition:
    """One `--where`. Its values are compared with a field's as the field's type says."""

    def __init__(self, typed: str) -> None:
        name, _, values = typed.partition("=")
        self.typed = typed
        self.is_negated = name.endswith("!")
        self.typed_name = name.removesuffix("!").strip()
        self.name = folded(self.typed_name)
        listed = next(csv.reader([" ".join(values.split())], skipinitialspace=True))
        # Even without quotation marks, one value may hold a comma, as Mill, John does.
        self.whole = folded(values) if len(listed) > 1 else None
        self.literals = frozenset(map(folded, [values, *listed]))
        if ".." in values and _COMMA_IN_NUMBER.search(values):
            raise SettingsError(
                f"--where {typed}: a comma separates values, so it cannot stand inside a number. "
                "Write numbers as 1200.5, or put a space after a comma that separates two."
            )
        choices = [self._parse_choice(value.strip()) for value in listed]
        self._choices = [
            choice for choice in choices if choice.is_range or choice.numbers or choice.periods
        ]

    @property
    def needs_type(self) -> bool:
        """False if it only lists words, which match the same cells whatever the field's type."""
        return bool(self._choices)

    @property
    def has_range(self) -> bool:
        return any(choice.is_range for choice in self._choices)

    @functools.cached_property
    def possible_types(self) -> list[FieldType]:
        """Between them, these give every answer that a cell may get once its field is known."""
        choices, name = self._choices, self.name
        types = [FieldType(name, Kind.NUMBER)]
        if not all(choice.is_range for choice in choices):
            types.append(FieldType(name, Kind.TEXT))
        if any(choice.periods or choice.may_be_years for choice in choices):
            types.append(FieldType(name, Kind.TIME))
            if is_name_of_time(name) or not all(choice.numbers for choice in choices):
                types += [FieldType(name, Kind.TIME, unix_unit=1000**power) for power in range(4)]
        return types

    def _parse_choice(self, value: str) -> _Choice:
        low, dots, high = map(str.strip, value.upper().partition(".."))
        is_range = bool(dots and (low or high))
        ends = (low, high) if is_range else (value.upper(), value.upper())
        # In a range, 1e5 can only be a number. Alone, it may be a code.
        spelled = [_BARE_EXPONENT.sub("E+", end) if is_range else end for end in ends]
        numbers = read_number(spelled[0])[0], read_number(spelled[1])[0]
        if numbers[1] is not None and ends[1].count(":") == 1:  # 9:30 lasts for a minute.
            numbers = numbers[0], numbers[1] + _ALMOST_A_MINUTE
        periods = _parse_period(ends[0]), _parse_period(ends[1])
        are_numbers = numbers.count(None) == ends.count("") < 2
        are_periods = periods.count(None) == ends.count("") < 2
        has_date = any(any(read_time(end)) for end in ends)
        if is_range and has_date and not (are_numbers or are_periods):
            raise SettingsError(f"--where {self.name}: write a range's dates as 2011-10-15.")
        if is_range and all(_MONTH_OR_WEEKDAY.fullmatch(end) for end in ends if end):
            raise SettingsError(
                f"--where {self.typed}: a range of names is alphabetical, which months and days "
                "are not. List them, as in jan,feb,mar."
            )
        return _Choice(
            is_range,
            (folded(ends[0]), folded(ends[1])),
            numbers if are_numbers else None,
            periods if are_periods else None,
        )

    def matches(self, cell: str, field: FieldType) -> set[bool]:
        """Whether the cell is among the values, before any negation.

        There are two answers if that depends on a notation that the field leaves open. There is
        none if a range cannot be applied to the cell, as one of years cannot to "unknown".
        """
        if folded(cell) in self.literals:
            return {True}
        answers = [_compare(choice, cell, field) for choice in self._choices]
        if {True} in answers:
            return {True}
        if {True, False} in answers:
            return {True, False}
        is_unreadable = self.has_range and not any(
            answer for answer, choice in zip(answers, self._choices, strict=True) if choice.is_range
        )
        return set() if is_unreadable else {False}

    def check_against(self, field: FieldType) -> None:
        """Refuse a comparison that the field's type would make meaningless."""
        for choice in self._choices:
            if (
                field.has_clocks
                and choice.numbers
                and not all(":" in end for end in choice.texts if end)
            ):
                raise InputError(
                    f"--where {self.typed}: {self.name} holds hours and minutes, so write those "
                    "in the condition too, as 12:00."
                )
            if not choice.is_range:
                if choice.numbers and field.kind is Kind.NUMBER:
                    field.require_exact()
            elif not (choice.numbers or choice.periods):
                if field.kind is not Kind.TEXT:
                    raise InputError(
                        f"--where {self.typed}: {self.name} holds {field.kind.value}, and the "
                        "ends of this range are neither numbers nor dates such as 2011-10-15."
                    )
            elif choice.looks_like_years and field.kind is Kind.NUMBER and field.unix_unit:
                raise InputError(
                    f"--where {self.typed}: {self.name} may hold Unix times or plain numbers. "
                    "Write the range's ends as 2020-01-01 for times, or as 2020.0 for numbers."
                )

    def is_about_years(self) -> bool:
        """Whether the user evidently takes the field for one of dates."""
        is_called_date = is_name_of_time(self.name) and ("date" in self.name or "year" in self.name)
        return is_called_date and any(choice.looks_like_years for choice in self._choices)


def _compare(choice: _Choice, cell: str, field: FieldType) -> set[bool]:
    """The answer under each possible reading of the cell."""
    asks_for_year = choice.periods is not None and is_name_of_time(field.name)
    if not choice.is_range and field.kind is Kind.TEXT and not asks_for_year:
        return {False}  # Codes match only as they are spelled.
    is_packed_date = field.kind is Kind.TIME and choice.periods and not choice.may_be_years
    if choice.numbers and not is_packed_date:
        if field.decimal_mark is Notation.LIKELY_AMERICAN and choice.reaches_thousands:
            field = dataclasses.replace(field, decimal_mark=Notation.EITHER)  # 1.250 may be 1250.
        numbers = field.numbers_or_years(cell) if choice.may_be_years else field.numbers(cell)
        low, high = choice.numbers
        return {
            (low is None or low <= number) and (high is None or number <= high)
            for number in numbers
        }
    if choice.periods:
        start, end = choice.periods
        return {
            (start is None or _as_comparable(time, start.first) >= _as_comparable(start.first))
            and (end is None or _as_comparable(time, end.last) <= _as_comparable(end.last))
            for time in field.times(cell)
        }
    first, last = choice.texts
    return {first <= folded(cell) and (not last or folded(cell) <= last)}


def _as_comparable(time: datetime, typed: datetime | None = None) -> int:
    """Against a typed time without a zone, a cell's time counts as its own clock showed it."""
    if typed is not None and typed.tzinfo is None:
        time = time.replace(tzinfo=None)
    return microseconds_since_epoch(time)


def _parse_period(typed: str) -> _Period | None:
    """Only ISO 8601's order is taken, as a typed 1/2/2011 has no column to show which it means."""
    first = read_time(typed)[0] if _ISO_TIME.fullmatch(typed) else None
    if first is None:
        return None
    almost = timedelta(microseconds=1)
    if clock := _CLOCK.search(typed):
        minutes, seconds, fraction = clock.groups()
        length = 1 if seconds else 60 if minutes else 3600
        return _Period(first, first if fraction else first + (timedelta(seconds=length) - almost))
    last_day = first
    if len(typed) == len("2011"):
        last_day = first.replace(month=12, day=31)
    elif typed.count("-") == 1:
        last_day = first.replace(day=calendar.monthrange(first.year, first.month)[1])
    return _Period(first, last_day + (timedelta(days=1) - almost))
