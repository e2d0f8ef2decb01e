"""Numbers as spreadsheets and programs write them. They are read exactly, never as floats."""

import functools
import re
from decimal import Decimal

# What a cell is worth with a decimal point, and with a decimal comma. None where it cannot be.
NumberReadings = tuple[Decimal | None, Decimal | None]

_SPACES = " \u00a0\u202f'\u2019"  # These only ever separate thousands.


def _number_pattern(decimal_mark: str, thousands_mark: str) -> re.Pattern[str]:
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}(?:[{thousands_mark}{_SPACES}][0-9]{{3}})+"
    # Programs write 1e+05 or 1.0E5. A bare 1e5 is far more often a code.
    exponent = r"[eE][-+][0-9]{1,3}"
    fraction = rf"[{decimal_mark}][0-9]+(?:[eE][0-9]{{1,3}}$)?"
    return re.compile(rf"[-+]?(?:(?:{whole})(?:{fraction})?|{fraction})(?:{exponent})?")


_WITH_POINT, _WITH_COMMA = _number_pattern(".", ","), _number_pattern(",", ".")
_FROM_POINT = str.maketrans("", "", "," + _SPACES)
_FROM_COMMA = str.maketrans(",", ".", "." + _SPACES)
# As Python, pandas and Excel write a duration or a time of day: 2 days 08:26:00, or 8:26.
_DURATION = re.compile(
    r"(?:(-?[0-9]{1,9}) days?,? \+?)?([0-9]{1,9}):([0-5][0-9])(?::([0-5][0-9](?:\.[0-9]+)?))?"
    r"(?: ?([AaPp])[Mm])?"
)
_CURRENCY = re.compile(r"(?:^|(?<=^-))[$€£¥]\s?|\s?[$€£¥]$")
_SCIENTIFIC = re.compile(r"[-+]?[1-9][.,]([0-9]{5,})[eE]\+?([1-9][0-9])")


@functools.lru_cache(4096)
def read_number(cell: str) -> NumberReadings:
    """The two readings differ only for such as 1,200. A duration counts as its seconds."""
    if cell.isdigit() and cell.isascii():
        number = Decimal(cell)
        return number, number
    if duration := _DURATION.fullmatch(cell):
        days, hours, minutes, seconds = (Decimal(part or 0) for part in duration.groups()[:4])
        if half_of_day := duration[5]:
            hours = hours % 12 + (12 if half_of_day in "Pp" else 0)
        total = ((days * 24 + hours) * 60 + minutes) * 60 + seconds
        return total, total
    cell = _CURRENCY.sub("", cell.replace("\u2212", "-"))
    return (
        Decimal(cell.translate(_FROM_POINT)) if _WITH_POINT.fullmatch(cell) else None,
        Decimal(cell.translate(_FROM_COMMA)) if _WITH_COMMA.fullmatch(cell) else None,
    )


def has_lost_digits(cell: str) -> bool:
    """Whether it is a long number that passed through a float, as Excel's 1.23457E+18 has."""
    found = _SCIENTIFIC.fullmatch(cell)
    return found is not None and int(found[2]) > max(len(found[1]), 10)
