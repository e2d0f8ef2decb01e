"""Dates and times as people and programs write them."""

import functools
import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal

# What a cell is with its month first, and with its day first. None where it cannot be.
TimeReadings = tuple[datetime | None, datetime | None]

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
LARGEST_YEAR = 9999
_LONGEST_TIME = 80  # Characters.
_DIGITS_IN_A_TIME = (4, 8, 12, 14)  # A year, or a date that is packed, perhaps with its time.
_FIRST_SHORT_YEAR = 1930  # As in Excel, 30 is 1930 and 29 is 2029.
# Hours east of UTC. The American ones are those of e-mail (RFC 5322).
_ZONES = {
    **{"UTC": 0, "UT": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2},
    **{"EET": 2, "EEST": 3, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13},
    **{"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
}
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_PACKED = re.compile(r"([12][0-9]{3})([01][0-9])([0-3][0-9])([0-9]{4}(?:[0-9]{2})?)?")  # 19180304
_YEAR_AND_MONTH = re.compile(r"([0-9]{4})(?:[-/]([01]?[0-9]))?")
_YEAR_FIRST = re.compile(r"([0-9]{4})([-/.]) ?([0-9]{1,2})\2 ?([0-9]{1,2})\.?((?:[ ,T].*)?)")
_YEAR_LAST = re.compile(
    r"(?:[A-Za-z]{3,9},? )?([0-9]{1,2})([-/.]) ?([0-9]{1,2})\2 ?([0-9]{4}|[0-9]{2})((?:[ ,T].*)?)"
)
_EXCEL_NAMED_MONTH = re.compile(rf"(?i)([0-9]{{1,2}}[- ]{_MONTH}[- ])([0-9]{{2}})((?: .*)?)")
_WEB_LOG = re.compile(rf"(?i)\[?([0-9]{{2}}/{_MONTH}/[0-9]{{4}}):([^]]*)]?")  # 15/Oct/2011:08:26:00
_NAMES_A_MONTH = re.compile(rf"(?i)(?<![a-z]){_MONTH}")
_FULL_YEAR = re.compile(r"(?<![0-9])(?:1[0-9]|20)[0-9]{2}(?![0-9])")
_ZONE_NAME = re.compile(r"(:[0-9.]+(?: ?[AaPp][Mm])?) (?![AP]M\b)([A-Z]{2,5})\b(?![-+])")
# JavaScript writes GMT+0100 (Central European Time), where the offset alone says all.
_BESIDE_OFFSET = re.compile(r"(?:GMT|UTC)(?=[-+][0-9])|(?<=[0-9]{2}) \([^()]*\)$")


@functools.lru_cache(4096)
def read_time(cell: str) -> TimeReadings:
    """The two readings differ only for such as 1/2/2011. A bare year stands for its first day."""
    if len(cell) > _LONGEST_TIME or (cell.isdigit() and len(cell) not in _DIGITS_IN_A_TIME):
        return None, None
    found = _YEAR_LAST.fullmatch(cell)
    if not found:
        time = _read_unambiguous(cell)
        return time, time
    first, mark, second, year, rest = found.groups()
    if mark == "." and len(year) == 2 and len(first + second) < 4:
        return None, None  # It is a version, such as 1.2.10.
    day_first = _with_clock(_full_year(year), second, first, rest)
    if mark == ".":  # Nobody who writes points puts the month first.
        return day_first, day_first
    return _with_clock(_full_year(year), first, second, rest), day_first


def _read_unambiguous(cell: str) -> datetime | None:
    if found := _YEAR_AND_MONTH.fullmatch(cell):
        return _with_clock(found[1], found[2] or "1", "1", "")
    if found := _YEAR_FIRST.fullmatch(cell):
        return _with_clock(found[1], found[3], found[4], found[5])
    if found := _PACKED.fullmatch(cell):
        return _with_clock(found[1], found[2], found[3], found[4] or "")
    if found := _WEB_LOG.fullmatch(cell):
        return _parse(f"{found[1]} {found[2]}")
    if found := _EXCEL_NAMED_MONTH.fullmatch(cell):
        return _parse(found[1] + _full_year(found[2]) + found[3])
    if _NAMES_A_MONTH.search(cell) and _FULL_YEAR.search(cell):
        return _parse(cell)
    return None


def _full_year(year: str) -> str:
    if len(year) > 2:
        return year
    return str(_FIRST_SHORT_YEAR + (int(year) - _FIRST_SHORT_YEAR) % 100)


def _with_clock(year: str, month: str, day: str, clock: str) -> datetime | None:
    try:
        date = datetime(int(year), int(month), int(day))
    except ValueError:
        return None
    clock = clock.lstrip(" ,T")
    if not clock:
        return date
    if clock[1:2] == ":":  # ISO 8601, which is by far the quickest to parse, wants 08:26.
        clock = "0" + clock
    return _parse(f"{date.date()} {clock}")


def _parse(text: str) -> datetime | None:
    """Nothing is taken from today's date or from this machine's time zone."""
    text, zone = _BESIDE_OFFSET.sub("", text), None
    if found := _ZONE_NAME.search(text):
        text = text[: found.end(1)] + text[found.end() :]
        zone = timezone(timedelta(hours=_ZONES.get(found[2], 0)), found[2])
    try:
        time: datetime = datetime.fromisoformat(text)
    except ValueError:
        from dateutil import parser

        try:
            time = parser.parse(text, default=datetime(1, 1, 1), tzinfos=_offset_only)
            time.utcoffset()  # It raises for an offset of a day or more.
        except (ValueError, ArithmeticError):
            return None
    return time.replace(tzinfo=time.tzinfo or zone) if time.year > 1 else None


def _offset_only(name: str | None, seconds: int | None) -> timezone | None:
    return None if seconds is None else timezone(timedelta(seconds=seconds))


def unknown_zone(time: datetime) -> str | None:
    """The name of its zone, if that does not tell the offset, as IST does not."""
    name = time.tzname()
    return name if name and name not in _ZONES and not name.startswith("UTC") else None


def microseconds_since_epoch(time: datetime) -> int:
    """A time without a zone counts as UTC."""
    return (time.replace(tzinfo=time.tzinfo or UTC) - EPOCH) // timedelta(microseconds=1)


def year_mentioned(cell: str) -> int | None:
    """The year of a date that no parser knows, such as "c. 1860" or "4 mars 1870"."""
    found = _FULL_YEAR.search(cell)
    return int(found[0]) if found else None


def unix_unit(number: Decimal) -> int | None:
    """If it is as large as a Unix time is, its ticks in a second: 1, 1,000, a million or 10**9."""
    digits = number.adjusted() + 1
    return 1000 ** ((digits - 9) // 3) if 9 <= digits <= 19 else None


def from_unix(number: Decimal, ticks_in_second: int) -> datetime | None:
    """None for a small number, such as a year or the -1 that stands for an unknown time."""
    with suppress(OverflowError):
        if number == 0 or abs(number) >= 10**5:
            return EPOCH + timedelta(microseconds=int(number * 10**6 / ticks_in_second))
    return None
