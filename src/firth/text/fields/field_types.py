"""A field's type, decided once from all of its values.

A cell alone cannot say what it is: 1,200 may be 1200 or 1.2, and 1/2/2011 a day in January or in
February. So a `Survey` looks at every value of the field, and gives a `FieldType`, by which all the
options then read each cell. Where the whole field leaves two readings open, both are kept, and a
job refuses the field only if they would give it different results.
"""

import enum
import functools
import re
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from typing import TypeVar

from firth.errors import InputError
from firth.text.fields.numbers import read_number
from firth.text.fields.times import (
    from_unix,
    microseconds_since_epoch,
    read_time,
    year_mentioned,
)

T = TypeVar("T")

# Among numbers or times, these stand for a missing value.
PLACEHOLDERS = frozenset("na n/a nan nat null none <na> #n/a . - ?".split())
# These start or end a part of the name, as in datefrom and invoicedate; but not so in sentiment.
_WORD_FOR_A_TIME = "date|datum|time|year|created|updated|modified|published|posted|epoch|utc"
_NAME_OF_A_TIME = re.compile(
    rf"(?<![a-z])(?:{_WORD_FOR_A_TIME})|(?<!candi)(?<!man)(?:{_WORD_FOR_A_TIME}|stamp)(?![a-z])"
    r"|(?<![a-z])(?:at|ts|t|dt|when|day|år)$"
)
_NAME_OF_AN_ID = re.compile(r"(?:^|[^a-z])id$")


class Kind(enum.Enum):
    TEXT = "text"
    NUMBER = "numbers"  # Whole numbers and decimals alike are exact.
    TIME = "times"


class Notation(enum.Enum):
    """Which of the two ways to write numbers, or dates, a field uses."""

    AMERICAN = enum.auto()  # A decimal point, as in 1,234.5; or the month first, as in 12/25/2011.
    EUROPEAN = enum.auto()  # A decimal comma, as in 1.234,5; or the day first, as in 25/12/2011.
    LIKELY_AMERICAN = enum.auto()  # It is read so, unless a typed number says otherwise.
    EITHER = enum.auto()  # No value shows which, or some show each.

    def choose(self, american: T | None, european: T | None) -> tuple[T, ...]:
        """Those of a cell's two readings that remain possible."""
        if american is None:
            return () if european is None else (european,)
        if european is None or american == european:
            return (american,)
        if self is Notation.EITHER:
            return american, european
        return (european,) if self is Notation.EUROPEAN else (american,)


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
    has_mixed_clocks: bool = False  # Beside 1:02:03, the cell 59:10 may be minutes and seconds.

    def is_missing(self, cell: str) -> bool:
        return self.kind is not Kind.TEXT and cell.casefold() in PLACEHOLDERS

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
        if whole and whole.decimal_mark in (Notation.AMERICAN, Notation.EUROPEAN):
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
        if self.has_mixed_clocks:
            raise InputError(
                f"the field {self.name} has times of two parts and of three, so 8:26 may be hours "
                "or minutes. Write them all as 0:08:26."
            )
        if self.unknown_zone:
            raise InputError(
                f"the field {self.name} has several time zones, and {self.unknown_zone} does not "
                "tell its offset. Write that column's times as 2011-10-15 08:26+05:30."
            )


@functools.cache
def is_name_of_time(name: str) -> bool:
    """Only a field's name can tell a Unix time or 20111015 from any other large number."""
    return bool(_NAME_OF_A_TIME.search(name)) and not _NAME_OF_AN_ID.search(name)
