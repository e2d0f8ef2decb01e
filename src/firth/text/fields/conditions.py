"""The conditions of `--where`: FIELD=VALUE, FIELD=A,B, FIELD=A..B, and each with !=."""

import calendar
import csv
import dataclasses
import enum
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


class Match(enum.Enum):
    """How a cell stands to the values of a condition."""

    YES = enum.auto()
    NO = enum.auto()
    AMBIGUOUS = enum.auto()  # It depends on a notation that the field leaves open.
    UNREADABLE = (
        enum.auto()
    )  # A range cannot be applied to it, as one of years cannot to "unknown".


class _Period(NamedTuple):
    """A typed time stands for all of its year, month, day, minute or second."""

    first: datetime
    last: datetime


@dataclasses.dataclass(frozen=True)
class _Range:
    """The two ends of a typed range, in each way that they can be read. An open end is None."""

    is_one_value: bool  # It was typed without the two dots, and is both of its ends.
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
        ranges = [self._parse_range(value.strip()) for value in listed]
        self._ranges = [
            range_
            for range_ in ranges
            if not range_.is_one_value or range_.numbers or range_.periods
        ]

    @property
    def needs_type(self) -> bool:
        """False if it only lists words, which match the same cells whatever the field's type."""
        return bool(self._ranges)

    @functools.cached_property
    def possible_types(self) -> list[FieldType]:
        """Between them, these give every answer that a cell may get once its field is known."""
        ranges, name = self._ranges, self.name
        types = [FieldType(name, Kind.NUMBER)]
        if any(range_.is_one_value for range_ in ranges):
            types.append(FieldType(name, Kind.TEXT))
        if any(range_.periods or range_.may_be_years for range_ in ranges):
            types.append(FieldType(name, Kind.TIME))
            if is_name_of_time(name) or not all(range_.numbers for range_ in ranges):
                types += [FieldType(name, Kind.TIME, unix_unit=1000**power) for power in range(4)]
        return types

    def _parse_range(self, value: str) -> _Range:
        low, dots, high = map(str.strip, value.upper().partition(".."))
        is_range = bool(dots and (low or high))
        ends = (low, high) if is_range else (value.upper(), value.upper())
        # In a range, 1e5 can only be a number. Alone, it may be a code.
        spelled = [_BARE_EXPONENT.sub("E+", end) if is_range else end for end in ends]
        numbers = read_number(spelled[0])[0], read_number(spelled[1])[0]
        if numbers[1] is not None and ends[1].count(":") == 1:  # 9:30 lasts for a minute.
            numbers = numbers[0], numbers[1] + _ALMOST_A_MINUTE
        periods = _parse_period(ends[0]), _parse_period(ends[1])
        are_numbers = _are_all_read(ends, numbers)
        are_periods = _are_all_read(ends, periods)
        has_date = any(any(read_time(end)) for end in ends)
        if is_range and has_date and not (are_numbers or are_periods):
            raise SettingsError(f"--where {self.name}: write a range's dates as 2011-10-15.")
        if is_range and all(_MONTH_OR_WEEKDAY.fullmatch(end) for end in ends if end):
            raise SettingsError(
                f"--where {self.typed}: a range of names is alphabetical, which months and days "
                "are not. List them, as in jan,feb,mar."
            )
        return _Range(
            not is_range,
            (folded(ends[0]), folded(ends[1])),
            numbers if are_numbers else None,
            periods if are_periods else None,
        )

    def match(self, cell: str, field: FieldType) -> Match:
        """Whether the cell is among the values, before any negation."""
        if folded(cell) in self.literals:
            return Match.YES
        answers = [_compare(range_, cell, field) for range_ in self._ranges]
        if {True} in answers:
            return Match.YES
        if {True, False} in answers:
            return Match.AMBIGUOUS
        of_true_ranges = [
            answer
            for answer, range_ in zip(answers, self._ranges, strict=True)
            if not range_.is_one_value
        ]
        return Match.UNREADABLE if of_true_ranges and not any(of_true_ranges) else Match.NO

    def may_keep(self, match: Match) -> bool:
        """Whether a document with this match may be kept. An ambiguous one may go either way."""
        return match is not Match.YES if self.is_negated else match in (Match.YES, Match.AMBIGUOUS)

    def may_drop(self, match: Match) -> bool:
        return match is Match.AMBIGUOUS or not self.may_keep(match)

    def check_against(self, field: FieldType) -> None:
        """Refuse a comparison that the field's type would make meaningless."""
        if field.has_mixed_clocks:
            field.require_order()
        for range_ in self._ranges:
            if (
                field.has_clocks
                and range_.numbers
                and not all(":" in end for end in range_.texts if end)
            ):
                raise InputError(
                    f"--where {self.typed}: {self.name} holds hours and minutes, so write those "
                    "in the condition too, as 12:00."
                )
            if range_.is_one_value:
                if range_.numbers and field.kind is Kind.NUMBER:
                    field.require_exact()
            elif not (range_.numbers or range_.periods):
                if field.kind is not Kind.TEXT:
                    raise InputError(
                        f"--where {self.typed}: {self.name} holds {field.kind.value}, and the "
                        "ends of this range are neither numbers nor dates such as 2011-10-15."
                    )
            elif range_.looks_like_years and field.kind is Kind.NUMBER and field.unix_unit:
                raise InputError(
                    f"--where {self.typed}: {self.name} may hold Unix times or plain numbers. "
                    "Write the range's ends as 2020-01-01 for times, or as 2020.0 for numbers."
                )

    def is_about_years(self) -> bool:
        """Whether the user evidently takes the field for one of dates."""
        is_called_date = is_name_of_time(self.name) and ("date" in self.name or "year" in self.name)
        return is_called_date and any(range_.looks_like_years for range_ in self._ranges)


def _are_all_read(ends: tuple[str, str], values: tuple[object, object]) -> bool:
    """Whether each end that was typed has a value."""
    typed = [value for end, value in zip(ends, values, strict=True) if end]
    return bool(typed) and None not in typed


def _compare(range_: _Range, cell: str, field: FieldType) -> set[bool]:
    """Whether the cell is in the range, under each of its readings. It may have none, or two."""
    asks_for_year = range_.periods is not None and is_name_of_time(field.name)
    if range_.is_one_value and field.kind is Kind.TEXT and not asks_for_year:
        return {False}  # Codes match only as they are spelled.
    # 20111015 is a number and a date. Against a field of times, it counts as the date.
    is_date_against_times = field.kind is Kind.TIME and range_.periods and not range_.may_be_years
    if range_.numbers and not is_date_against_times:
        if field.decimal_mark is Notation.LIKELY_AMERICAN and range_.reaches_thousands:
            field = dataclasses.replace(field, decimal_mark=Notation.EITHER)  # 1.250 may be 1250.
        numbers = field.numbers_or_years(cell) if range_.may_be_years else field.numbers(cell)
        low, high = range_.numbers
        return {
            (low is None or low <= number) and (high is None or number <= high)
            for number in numbers
        }
    if range_.periods:
        start, end = range_.periods
        return {
            (start is None or _as_comparable(time, start.first) >= _as_comparable(start.first))
            and (end is None or _as_comparable(time, end.last) <= _as_comparable(end.last))
            for time in field.times(cell)
        }
    first, last = range_.texts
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
        if fraction:
            return _Period(first, first)
        unit = "seconds" if seconds else "minutes" if minutes else "hours"
        return _Period(first, first + (timedelta(**{unit: 1}) - almost))
    last_day = first
    if len(typed) == len("2011"):
        last_day = first.replace(month=12, day=31)
    elif typed.count("-") == 1:
        last_day = first.replace(day=calendar.monthrange(first.year, first.month)[1])
    return _Period(first, last_day + (timedelta(days=1) - almost))
