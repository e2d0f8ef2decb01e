"""A document's fields, as text. `field_types.py` decides what the text stands for."""

import datetime
import numbers
import uuid
from collections.abc import Iterable, Mapping
from typing import Any

from firth.text.tables.layout import MISSING_CELLS, folded
from firth.text.tables.values import is_missing

Fields = Mapping[str, str]  # The names are folded to lower case, and no value is empty.
AskedValues = frozenset[tuple[str, str]]  # The names and values that --where has, both folded.

LONGEST_VALUE = 1000  # Characters. A longer value is a text, and not a field.
_LARGEST_EXACT_FLOAT = 2**53
_SCALARS = (numbers.Number, datetime.date, datetime.time, datetime.timedelta, uuid.UUID)


def fields_of(pairs: Iterable[tuple[Any, Any]]) -> dict[str, str]:
    """Fields from names and Python values. Missing, nested and long values are left out."""
    cells = ((name, _as_cell(value)) for name, value in pairs)
    return {folded(name): cell for name, cell in cells if 0 < len(cell) <= LONGEST_VALUE}


def fields_of_text_cells(pairs: Iterable[tuple[str, str]], asked: AskedValues) -> dict[str, str]:
    """For a format that has only text, where NA is a missing value.

    To a user who asks for region=NA, it is a place.
    """
    return fields_of(
        (name, cell)
        for name, cell in pairs
        if cell.strip() not in MISSING_CELLS or (folded(name), folded(cell)) in asked
    )


def _as_cell(value: Any) -> str:
    if not isinstance(value, str):
        if is_missing(value) or not isinstance(value, _SCALARS):
            return ""
        # pandas turns whole numbers into floats where a column has gaps.
        if isinstance(value, float) and value.is_integer() and abs(value) <= _LARGEST_EXACT_FLOAT:
            value = int(value)
    cell = str(value).strip()
    is_midnight = cell.endswith(" 00:00:00") and "day" not in cell  # Not "2 days 00:00:00".
    return cell.removesuffix(" 00:00:00") if is_midnight else cell
