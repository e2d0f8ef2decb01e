"""A field's type, decided once from all of its values.

A cell alone cannot say what it is: 1,200 may be 1200 or 1.2, and 1/2/2011 a day in January or in
February. So a `Survey` looks at every value of the field, and gives a `FieldType`, by which all the
options then read each cell. Where the whole field leaves two readings open, both are kept, and a
job refuses the field only if they would give it different results.
"""

import enum
import functools
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from typing import TypeVar

from firth.errors import InputError
from firth.text.fields.numbers import has_lost_digits, read_number
from firth.text.fields.times import (
    from_unix,
    microseconds_since_epoch,
    read_time,
    unix_unit,
    unknown_zone,
    year_mentioned,
)

T = TypeVar("T")

# Among numbers or times, these stand for a missing value.
_PLACEHOLDERS = frozenset("na n/a nan nat null none <na> #n/a . - ?".split())
# These start or end a part of the name, as in datefrom and invoicedate; but not so in sentiment.
_WORD_FOR_A_TIME = "date|datum|time|year|created|updated|modified|published|posted|epoch|utc"
_NAME_OF_A_TIME = re.compile(
    rf"(?<![a-z])(?:{_WORD_FOR_A_TIME})|(?<!candi)(?<!man)(?:{_WORD_FOR_A_TIME}|stamp)(?![a-z])"
    r"|(?<![a-z])(?:at|ts|t|dt|when|day|år)$"
)
_NAME_OF_AN_ID = re.compile(r"(?:^|[^a-z])id$")
_REMEMBERED_CELLS = 1 << 12


class Kind(enum.Enum):
    TEXT = "text"
    NUMBER = "numbers"  # Whole numbers and decimals alike are exact.
    TIME = "times"


class Notation(enum.Enum):
    """Which of the two ways to write numbers, or dates, a field uses."""

    FIRST = enum.auto()  # A decimal point; the month first.
    SECOND = enum.auto()  # A decimal comma; the day first.
    LIKELY_FIRST = enum.auto()  # It is read so, unless a typed number says otherwise.
    EITHER = enum.auto()  # No value shows which, or some show each.

    def choose(self, first: T | None, second: T | None) -> tuple[T, ...]:
        """Those of a cell's two readings that remain possible."""
        if first is None:
            return () if second is None else (second,)
        if second is None or first == second or self in (Notation.FIRST, Notation.LIKELY_FIRST):
            return (first,)
        return (second,) if self is Notation.SECOND else (first, second)


@dataclass(frozen=True)
class FieldType:
    """How the cells of one field are read.

    The methods that read a cell return its possible values: none if it is not of that kind, and
    two if the field leaves its notation open.
    """

    name: str
    kind: Kind
    decimal_mark: Notation = Notation.EITHER
    date_order: Notation = Notation.EITHER
    unix_unit: int | None = None  # Ticks in a second, if its numbers are as large as Unix times.
    rounded_cell: str | None = None  # An example, if some long numbers have lost digits.
    unknown_zone: str | None = None  # One whose offset is not known, if there are several zones.
    has_clocks: bool = False  # Its numbers are written as 8:26, and count as seconds.

    def is_missing(self, cell: str) -> bool:
        return self.kind is not Kind.TEXT and cell.casefold() in _PLACEHOLDERS

    def numbers(self, cell: str) -> tuple[Decimal, ...]:
        return self.decimal_mark.choose(*read_number(cell))

    def times(self, cell: str) -> tuple[datetime, ...]:
        if self.unix_unit:
            readings = [from_unix(number, self.unix_unit) for number in self.numbers(cell)]
            if unix_times := tuple(filter(None, readings)):
                return unix_times
        return self.date_order.choose(*read_time(cell))

    def numbers_or_years(self, cell: str) -> tuple[Decimal, ...]:
        """For ranges and bins such as 1860..1870, where a time counts as its year."""
        numbers = self.numbers(cell)
        if (self.kind is Kind.TIME or not numbers) and (times := self.times(cell)):
            return (Decimal(times[0].year),)
        if not numbers and is_name_of_time(self.name) and (year := year_mentioned(cell)):
            return (Decimal(year),)
        return numbers

    def sort_keys(self, cell: str) -> tuple[Decimal | int, ...]:
        """Numbers that put the cells in order of size, or of time."""
        if self.kind is not Kind.TIME:
            return self.numbers(cell)
        if self.unix_unit and (numbers := self.numbers(cell)):
            # In microseconds, like the others; but a Unix time may be finer than a datetime is.
            return tuple(number * 10**6 / self.unix_unit for number in numbers)
        return tuple(map(microseconds_since_epoch, self.times(cell)))

    def narrowed_by(self, whole: "FieldType | None") -> "FieldType":
        """For some of a field's values: with the notations that all of its values show."""
        if whole and whole.decimal_mark in (Notation.FIRST, Notation.SECOND):
            self = replace(self, decimal_mark=whole.decimal_mark)
        if whole and whole.date_order is not Notation.EITHER:
            self = replace(self, date_order=whole.date_order)
        return self

    def ambiguity(self, cell: str) -> InputError:
        """The error for a cell whose two readings give different results."""
        if all(numbers := read_number(cell)):
            return InputError(
                f"the {self.name} {cell!r} may be {numbers[0]} or {numbers[1]}, and the other "
                "values do not settle it. Write that column's numbers with a decimal point, and "
                "with no mark between thousands."
            )
        return InputError(
            f"the {self.name} {cell!r} may have its day or its month first, and the other values "
            "do not settle it. Write that column's dates as 2011-10-15."
        )

    def require_exact(self) -> None:
        """Refuse a field whose values can no longer be told apart."""
        if self.rounded_cell:
            raise InputError(
                f"the {self.name} {self.rounded_cell!r} has lost its last digits, as long numbers "
                "do in a spreadsheet or as floats. Save that column as text, from its source."
            )

    def require_order(self) -> None:
        """Refuse a field whose values have no certain order."""
        self.require_exact()
        if self.unknown_zone:
            raise InputError(
                f"the field {self.name} has several time zones, and {self.unknown_zone} does not "
                "tell its offset. Write that column's times as 2011-10-15 08:26+05:30."
            )


@functools.cache
def is_name_of_time(name: str) -> bool:
    """Only a field's name can tell a Unix time or 20111015 from any other large number."""
    return bool(_NAME_OF_A_TIME.search(name)) and not _NAME_OF_AN_ID.search(name)


class Survey:
    """Gathers the evidence on one field, a cell at a time and in constant memory."""

    def __init__(self, name: str, cells: Iterable[str] = ()) -> None:
        self._name = name
        self._counts = Counter[str | int]()  # How many cells have each trait; see `_traits`.
        self._known_traits: dict[str, list[str | int]] = {}
        self._padded_widths: set[int] = set()  # Of the whole numbers with a zero in front.
        self._shortest_whole = 0
        self._rounded_cell: str | None = None
        self._zones: set[str | None] = set()  # The unknown ones; None stands for all others.
        for cell in cells:
            self.add(cell)

    def add(self, cell: str) -> None:
        if (traits := self._known_traits.get(cell)) is None:
            if len(self._known_traits) == _REMEMBERED_CELLS:
                self._known_traits.clear()
            traits = self._known_traits[cell] = self._traits(cell)
        for trait in traits:
            self._counts[trait] += 1

    def _traits(self, cell: str) -> list[str | int]:
        """What the cell can be. An integer among them is the Unix unit that its size suggests."""
        if cell.casefold() in _PLACEHOLDERS:
            return []
        return ["value", *self._number_traits(cell), *self._time_traits(cell)]

    def _number_traits(self, cell: str) -> list[str | int]:
        with_point, with_comma = read_number(cell)
        number = with_comma if with_point is None else with_point
        if number is None:
            return []
        traits: list[str | int] = ["number"]
        if unit := unix_unit(number):
            traits.append(unit)
        if cell.isdigit():
            self._shortest_whole = min(self._shortest_whole or len(cell), len(cell))
            if len(cell) > 1 and cell.startswith("0"):
                self._padded_widths.add(len(cell))
            return [*traits, "bare whole number"]
        if ":" in cell:
            traits.append("clock")
        if has_lost_digits(cell):
            self._rounded_cell = cell
        if with_point is None or with_comma is None:
            traits.append("only comma" if with_point is None else "only point")
        elif with_point != with_comma:
            traits.append("doubtful comma" if "," in cell else "doubtful point")
            if "," in cell and cell.endswith("0"):
                traits.append("zero after comma")
        return traits

    def _time_traits(self, cell: str) -> list[str]:
        month_first, day_first = read_time(cell)
        if not (time := month_first or day_first):
            return []
        self._zones.add(unknown_zone(time))
        if cell.isdigit():
            return ["time", "packed date"] if len(cell) > 4 else ["time"]
        if not (month_first and day_first):
            return ["time", "only month first" if month_first else "only day first"]
        return ["time"]

    def field_type(self) -> FieldType:
        units = [
            trait for trait in self._counts if isinstance(trait, int) and self._is_usual(trait)
        ]
        unit = units[0] if units and not self._is_usual("packed date") else None
        unknown_zones = sorted(filter(None, self._zones)) if len(self._zones) > 1 else []
        return FieldType(
            self._name,
            self._kind(unit),
            self._decimal_mark(),
            self._notation("only month first", "only day first"),
            unit,
            self._rounded_cell,
            unknown_zones[0] if unknown_zones else None,
            has_clocks=self._is_usual("clock"),
        )

    def _is_usual(self, trait: str | int) -> bool:
        """Whether most values have it. So one odd value never changes how the others are read."""
        return 2 * self._counts[trait] > self._counts["value"]

    def _kind(self, unit: int | None) -> Kind:
        if self._is_usual("time") and self._counts["time"] > self._counts["number"]:
            return Kind.TIME
        if is_name_of_time(self._name) and (unit or self._is_usual("packed date")):
            return Kind.TIME
        # 007 beside 012 is a number that is padded to a width. Beside 7, it is another code.
        are_codes = any(width > self._shortest_whole for width in self._padded_widths)
        return Kind.NUMBER if self._is_usual("number") and not are_codes else Kind.TEXT

    def _notation(self, only_first: str, only_second: str) -> Notation:
        if self._counts[only_first] and not self._counts[only_second]:
            return Notation.FIRST
        if self._counts[only_second] and not self._counts[only_first]:
            return Notation.SECOND
        return Notation.EITHER

    def _decimal_mark(self) -> Notation:
        counts = self._counts
        if counts["only point"] or counts["only comma"]:
            return self._notation("only point", "only comma")
        # A program that writes 999 with no decimals would not write 1.2 as 1,200.
        if counts["bare whole number"] and counts["zero after comma"]:
            return Notation.FIRST
        if counts["doubtful comma"] or (counts["doubtful point"] and counts["bare whole number"]):
            return Notation.EITHER
        return Notation.LIKELY_FIRST  # Three decimals in every value are common, as in 1.250.
