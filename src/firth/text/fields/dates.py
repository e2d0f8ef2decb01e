"""Dates and times as people write them."""

import datetime
import functools
import math
import re
from array import array
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from firth.errors import InputError
from firth.text.tables.layout import as_number, is_number

Moments = tuple[datetime.datetime | None, datetime.datetime | None]  # Day first, and month first.

YEAR = re.compile(r"(?<!\d)(\d{4})(?!\d)")
_DAY_AND_MONTH = re.compile(r"(?<![\d./-])(\d\d?)([./-]) ?(\d\d?)\2 ?\d{4}(?!\d)")


@functools.lru_cache(4096)
def readings(value: str) -> Moments:
    """They differ only for such as 1/2/2011. A date needs a year of four digits."""
    with suppress(ValueError):
        return (datetime.datetime.fromisoformat(value),) * 2
    if not (numbers := _DAY_AND_MONTH.search(value)):
        return (_parsed(value, False) if YEAR.search(value) else None,) * 2
    # The library would swap a month over 12 with the day, unasked.
    day_first = _parsed(value, True) if int(numbers[3]) <= 12 else None
    is_possible = int(numbers[1]) <= 12 and numbers[2] != "."
    return day_first, _parsed(value, False) if is_possible else None


def _parsed(value: str, day_first: bool) -> datetime.datetime | None:
    from dateutil import parser

    with suppress(ValueError, OverflowError):
        # Nothing is taken from today's date or this machine's time zone.
        start = datetime.datetime(1, 1, 1)
        moment: datetime.datetime = parser.parse(
            value, default=start, dayfirst=day_first, tzinfos=lambda _, offset: offset or 0
        )
        return moment
    return None


def unclear(what: str, value: str) -> InputError:
    return InputError(
        f"{what} {value!r:.40} may have its day or its month first. Write dates as 2011-10-15."
    )


def _seconds(moment: datetime.datetime | None) -> float:
    return moment.replace(tzinfo=moment.tzinfo or datetime.UTC).timestamp() if moment else math.nan


class Times:
    """A column of numbers or dates, in which one such as 15/1/2011 decides how all are read."""

    def __init__(self, column: str) -> None:
        self._column, self._both = column, array("d")
        self._doubt: InputError | None = None

    def add(self, value: str, origin: str) -> None:
        if is_number(value):
            self._both.extend([as_number(value)] * 2)
            return
        what, moments = f"{origin}: the {self._column}", readings(value)
        if not any(moments):
            raise InputError(
                f"{what} {value!r:.40} has no certain order. "
                "Write times as numbers, or as 2011-10-15 08:26."
            )
        if moments[0] != moments[1] and not self._doubt:
            self._doubt = unclear(what, value)
        self._both.extend(map(_seconds, moments))

    def as_numbers(self) -> NDArray[np.float64]:
        both = np.frombuffer(self._both).reshape(-1, 2).T
        possible: list[NDArray[np.float64]] = [own for own in both if not np.isnan(own).any()]
        if self._doubt and len(possible) != 1:
            raise self._doubt
        return possible[0]
