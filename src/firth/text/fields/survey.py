"""Deciding a field's type from all of its values."""

import enum
from collections import Counter
from collections.abc import Iterable

from firth.text.fields.field_types import PLACEHOLDERS, FieldType, Kind, Notation, is_name_of_time
from firth.text.fields.numbers import has_lost_digits, read_number
from firth.text.fields.times import read_time, unix_unit, unknown_zone

_REMEMBERED_CELLS = 1 << 12


class _Trait(enum.IntEnum):
    """What one cell shows of its field."""

    VALUE = enum.auto()  # It is no placeholder for a missing value.
    NUMBER = enum.auto()
    BARE_WHOLE_NUMBER = enum.auto()  # 950
    CLOCK = enum.auto()  # 8:26 or 8:26:00
    CLOCK_WITHOUT_SECONDS = enum.auto()
    ONLY_DECIMAL_POINT = enum.auto()  # 12.5 or 1,234,567
    ONLY_DECIMAL_COMMA = enum.auto()  # 12,5 or 1.234.567
    DOUBTFUL_POINT = enum.auto()  # 1.234
    DOUBTFUL_COMMA = enum.auto()  # 1,234
    DOUBTFUL_COMMA_AND_ZERO = enum.auto()  # 1,200
    TIME = enum.auto()
    PACKED_DATE = enum.auto()  # 20111015
    ONLY_MONTH_FIRST = enum.auto()  # 12/25/2011
    ONLY_DAY_FIRST = enum.auto()  # 25/12/2011


class Survey:
    """Gathers the evidence on one field, a cell at a time and in constant memory."""

    def __init__(self, name: str, cells: Iterable[str] = ()) -> None:
        self._name = name
        self._counts = Counter[_Trait]()  # How many cells have each trait.
        self._unix_units = Counter[int]()  # How many are as large as a Unix time in each unit.
        self._examined: dict[str, tuple[list[_Trait], int | None]] = {}
        self._padded_widths: set[int] = set()  # Of the whole numbers with a zero in front.
        self._shortest_whole = 0
        self._rounded_cell: str | None = None
        self._zones: set[str | None] = set()  # The unknown ones; None stands for all others.
        for cell in cells:
            self.add(cell)

    def add(self, cell: str) -> None:
        if cell not in self._examined:
            if len(self._examined) == _REMEMBERED_CELLS:
                self._examined.clear()
            self._examined[cell] = self._examine(cell)
        traits, unit = self._examined[cell]
        for trait in traits:
            self._counts[trait] += 1
        if unit:
            self._unix_units[unit] += 1

    def _examine(self, cell: str) -> tuple[list[_Trait], int | None]:
        """The cell's traits, and the unit of Unix time that its size suggests."""
        if cell.casefold() in PLACEHOLDERS:
            return [], None
        traits = [_Trait.VALUE, *self._time_traits(cell)]
        with_point, with_comma = read_number(cell)
        number = with_comma if with_point is None else with_point
        if number is None:
            return traits, None
        return [*traits, _Trait.NUMBER, *self._number_traits(cell)], unix_unit(number)

    def _number_traits(self, cell: str) -> list[_Trait]:
        if cell.isdigit():
            self._shortest_whole = min(self._shortest_whole or len(cell), len(cell))
            if len(cell) > 1 and cell.startswith("0"):
                self._padded_widths.add(len(cell))
            return [_Trait.BARE_WHOLE_NUMBER]
        if ":" in cell:
            return (
                [_Trait.CLOCK]
                if cell.count(":") == 2
                else [_Trait.CLOCK, _Trait.CLOCK_WITHOUT_SECONDS]
            )
        if has_lost_digits(cell):
            self._rounded_cell = cell
        with_point, with_comma = read_number(cell)
        if with_comma is None:
            return [_Trait.ONLY_DECIMAL_POINT]
        if with_point is None:
            return [_Trait.ONLY_DECIMAL_COMMA]
        if with_point == with_comma:
            return []
        if "," not in cell:
            return [_Trait.DOUBTFUL_POINT]
        return [_Trait.DOUBTFUL_COMMA_AND_ZERO if cell.endswith("0") else _Trait.DOUBTFUL_COMMA]

    def _time_traits(self, cell: str) -> list[_Trait]:
        month_first, day_first = read_time(cell)
        if not (time := month_first or day_first):
            return []
        self._zones.add(unknown_zone(time))
        if cell.isdigit() and len(cell) > len("2011"):
            return [_Trait.TIME, _Trait.PACKED_DATE]
        if not day_first:
            return [_Trait.TIME, _Trait.ONLY_MONTH_FIRST]
        if not month_first:
            return [_Trait.TIME, _Trait.ONLY_DAY_FIRST]
        return [_Trait.TIME]

    def field_type(self) -> FieldType:
        unit = self._usual_unix_unit()
        unknown_zones = sorted(filter(None, self._zones)) if len(self._zones) > 1 else []
        return FieldType(
            self._name,
            self._kind(unit),
            decimal_mark=self._decimal_mark(),
            date_order=self._notation(_Trait.ONLY_MONTH_FIRST, _Trait.ONLY_DAY_FIRST),
            unix_unit=unit,
            rounded_cell=self._rounded_cell,
            unknown_zone=unknown_zones[0] if unknown_zones else None,
            has_clocks=self._is_usual(_Trait.CLOCK),
            has_mixed_clocks=0
            < self._counts[_Trait.CLOCK_WITHOUT_SECONDS]
            < self._counts[_Trait.CLOCK],
        )

    def _is_usual(self, trait: _Trait) -> bool:
        """Whether most values have it. So one odd value never changes how the others are read."""
        return 2 * self._counts[trait] > self._counts[_Trait.VALUE]

    def _usual_unix_unit(self) -> int | None:
        if not self._unix_units or self._is_usual(_Trait.PACKED_DATE):
            return None
        [(unit, count)] = self._unix_units.most_common(1)
        return unit if 2 * count > self._counts[_Trait.VALUE] else None

    def _kind(self, unit: int | None) -> Kind:
        if self._is_usual(_Trait.TIME) and self._counts[_Trait.TIME] > self._counts[_Trait.NUMBER]:
            return Kind.TIME
        if is_name_of_time(self._name) and (unit or self._is_usual(_Trait.PACKED_DATE)):
            return Kind.TIME
        # 007 beside 012 is a number that is padded to a width. Beside 7, it is another code.
        are_codes = any(width > self._shortest_whole for width in self._padded_widths)
        return Kind.NUMBER if self._is_usual(_Trait.NUMBER) and not are_codes else Kind.TEXT

    def _notation(self, only_american: _Trait, only_european: _Trait) -> Notation:
        if self._counts[only_american] and not self._counts[only_european]:
            return Notation.AMERICAN
        if self._counts[only_european] and not self._counts[only_american]:
            return Notation.EUROPEAN
        return Notation.EITHER

    def _decimal_mark(self) -> Notation:
        seen = set(self._counts)
        if seen & {_Trait.ONLY_DECIMAL_POINT, _Trait.ONLY_DECIMAL_COMMA}:
            return self._notation(_Trait.ONLY_DECIMAL_POINT, _Trait.ONLY_DECIMAL_COMMA)
        # A program that writes 999 with no decimals would not write 1.2 as 1,200.
        if seen >= {_Trait.BARE_WHOLE_NUMBER, _Trait.DOUBTFUL_COMMA_AND_ZERO}:
            return Notation.AMERICAN
        if seen & {_Trait.DOUBTFUL_COMMA, _Trait.DOUBTFUL_COMMA_AND_ZERO}:
            return Notation.EITHER
        if seen >= {_Trait.BARE_WHOLE_NUMBER, _Trait.DOUBTFUL_POINT}:
            return Notation.EITHER
        return Notation.LIKELY_AMERICAN  # Three decimals in every value are common, as in 1.250.
