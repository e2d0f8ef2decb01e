"""What `--by` asks for: FIELD, FIELD/25 or FIELD:1861,1900."""

import bisect
import math
import re
from collections.abc import Collection
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from firth._io.messages import counted, some_of, warn
from firth._runtime.arrays import Longs
from firth.errors import InputError, SettingsError
from firth.text.fields.cells import number_in
from firth.text.sources.selection import no_such_field
from firth.text.tables.layout import as_number, folded, is_number

if TYPE_CHECKING:
    from firth.corpus.corpus import Corpus

MOST_SLICES = 50
_NUMBER = r"\s*-?\d{1,18}(?:\.\d{1,18})?\s*"
_BINNED = re.compile(rf"(.+?)(?:/({_NUMBER})|:({_NUMBER}(?:,{_NUMBER})*))")


class Slicing(NamedTuple):
    field: str
    width: float | None = None
    starts: tuple[float, ...] = ()

    @classmethod
    def of(cls, by: str) -> Self:
        if not (binned := _BINNED.fullmatch(by)):
            return cls(folded(by))
        if binned[3]:
            return cls(
                folded(binned[1]), starts=tuple(sorted(set(map(float, binned[3].split(",")))))
            )
        if float(binned[2]) <= 0:
            raise SettingsError(f"--by {by}: the width of a bin must be more than 0.")
        return cls(folded(binned[1]), width=float(binned[2]))

    def slices(self, values: Collection[str]) -> dict[str, str]:
        """The name of each value's slice, in the slices' order. A value may have none."""
        numbers = {own: n for own in values if (n := number_in(self.field, own)) is not None}
        if self.width is None and not self.starts:
            are_dates = len(numbers) == len(values) > MOST_SLICES
            if are_dates and not any(
                is_number(own) and as_number(own) == numbers[own] for own in values
            ):
                return self._replace(width=1).slices(values)
            return _by_value(values, numbers)
        if not numbers:
            raise InputError(
                f"{self.field} holds no numbers or dates, so it cannot be put in bins."
            )
        bins: dict[float, list[str]] = {}
        for value in sorted(numbers, key=numbers.__getitem__):
            bins.setdefault(self._bin(numbers[value]), []).append(value)
        least, most = min(numbers.values()), max(numbers.values())
        if empty := [start for start in self.starts if not least < start <= most]:
            raise InputError(
                f"{self.field} runs from {_span(least, most, ' to ')}, so a new slice cannot "
                f"start at {_span(empty[0], empty[0])}."
            )
        return {
            value: _span(numbers[own[0]], numbers[own[-1]])
            for own in bins.values()
            for value in own
        }

    def _bin(self, number: float) -> float:
        if self.width is None:
            return bisect.bisect_right(self.starts, number)
        return math.floor(round(number / self.width, 9)) if math.isfinite(number) else number


def _by_value(values: Collection[str], numbers: dict[str, float]) -> dict[str, str]:
    """Values that differ only in letter case are one."""
    are_numbers = all(map(is_number, values))
    ordered = sorted(
        values, key=lambda own: (numbers[own] if are_numbers else 0, _natural(own), own)
    )
    names: dict[str, str] = {}
    return {value: names.setdefault(folded(value), value) for value in ordered}


def _span(first: float, last: float, between: str = "-") -> str:
    return f"{first:.15g}" if first == last else f"{first:.15g}{between}{last:.15g}"


def _natural(value: str) -> list[tuple[int, str]]:
    """So that 9 comes before 10."""
    return [
        (len(part.lstrip("0")) * part.isdecimal(), part.lstrip("0"))
        for part in re.split(r"(\d+)", value)
    ]


def values_of(corpus: "Corpus", by: str) -> tuple[Slicing, list[str]]:
    """Each document's value of the field, which is empty if it has none."""
    plain, binned = Slicing(folded(by)), Slicing.of(by)
    fields, values = set[str](), []
    for own in corpus.fields():
        fields.update(own)
        values.append((own.get(plain.field, ""), own.get(binned.field, "")))
    slicing = plain if plain.field in fields else binned  # A field may have such a name as 2020/21.
    if slicing.field not in fields:
        raise no_such_field(slicing.field, corpus.name, fields)
    return slicing, [own[slicing is binned] for own in values]


def sliced(corpus: "Corpus", by: str, option: str = "--by") -> tuple[list[str], Longs]:
    """The slices' names, and the number of each document's slice, or -1."""
    slicing, values = values_of(corpus, by)
    slices = slicing.slices(set(values) - {""})
    numbers = {name: at for at, name in enumerate(dict.fromkeys(slices.values()))}
    if not 2 <= len(numbers) <= MOST_SLICES:
        raise InputError(
            f"{by} has {counted(len(numbers), 'different values')} in {corpus.name}, and {option} "
            f"needs 2 to {MOST_SLICES}. Choose a field of groups, or bins such as year/25."
        )
    labels = np.array([numbers[slices[own]] if own in slices else -1 for own in values])
    if unlabelled := int(np.sum(labels < 0)):
        unusable = sorted(set(values) - slices.keys() - {""})
        examples = f" that is a number or date ({some_of(unusable, 5)})" * bool(unusable)
        warn(f"{unlabelled:,} documents have no {slicing.field}{examples}, and are left out.")
    return list(numbers), labels
