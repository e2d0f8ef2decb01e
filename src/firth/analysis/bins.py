"""Slicing a corpus as `--by` asks: by FIELD, in bins as FIELD/25, or at FIELD:1861,1900."""

import bisect
import itertools
import math
import re
from collections.abc import Collection
from datetime import date, timedelta
from decimal import Decimal
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from firth._io.messages import counted, some_of, warn
from firth._runtime.arrays import Longs
from firth.errors import InputError, SettingsError
from firth.text.fields.field_types import FieldType, Kind
from firth.text.fields.survey import Survey
from firth.text.fields.times import LARGEST_YEAR, read_time
from firth.text.sources.selection import no_such_field
from firth.text.tables.layout import folded

if TYPE_CHECKING:
    from firth.corpus.corpus import Corpus

MOST_SLICES = 50
_LARGEST_STUB = 0.2  # Of the median length of the other bins.
_WIDEST_BIN_OF_YEARS = 1000
_SPAN = re.compile(r"(-?[\d.]+)(?:-(-?[\d.]+))?")
_NUMBER = r"\s*-?\d{1,18}(?:\.\d{1,18})?\s*"
_BINNED = re.compile(rf"(.+?)(?:/({_NUMBER})|:({_NUMBER}(?:,{_NUMBER})*))")
_DATE = r"\s*\d{4}-\d\d?(?:-\d\d?)?\s*"
_CUT_AT_DATES = re.compile(rf"(.+?):({_DATE}(?:,{_DATE})*)")


class Slicing(NamedTuple):
    """A field, and how its values are put in bins, if they are."""

    field: str
    width: Decimal | None = None
    starts: tuple[Decimal, ...] = ()  # Where each bin but the first starts.
    start_dates: tuple[date, ...] = ()  # The same, for bins that start on given days.

    @classmethod
    def of(cls, by: str) -> Self:
        if dated := _CUT_AT_DATES.fullmatch(by):
            times = [read_time(typed.strip())[0] for typed in dated[2].split(",")]
            if not all(times):
                raise SettingsError(f"--by {by}: write each date as 2011-10-15.")
            days = {time.date() for time in times if time}
            return cls(folded(dated[1]), start_dates=tuple(sorted(days)))
        if not (binned := _BINNED.fullmatch(by)):
            return cls(folded(by))
        field, width, starts = folded(binned[1]), binned[2], binned[3]
        if starts:
            return cls(field, starts=tuple(sorted(set(map(Decimal, starts.split(","))))))
        if Decimal(width) <= 0:
            raise SettingsError(f"--by {by}: the width of a bin must be more than 0.")
        return cls(field, width=Decimal(width))

    @property
    def has_bins(self) -> bool:
        return self.width is not None or bool(self.starts or self.start_dates)

    def slices(self, cells: Collection[str], field: FieldType) -> dict[str, str]:
        """The name of each distinct cell's slice, in the slices' order. A cell may have none."""
        cells = sorted(cell for cell in cells if not field.is_missing(cell))
        if self.start_dates:
            return self._slices_between_dates(cells, field)
        if self.has_bins:
            return self._slices_in_bins(cells, field)
        if field.kind is Kind.TIME and len(cells) > MOST_SLICES:
            return self._replace(width=Decimal(1))._slices_in_bins(cells, field)
        return _slices_by_value(cells, field)

    def _slices_in_bins(self, cells: Collection[str], field: FieldType) -> dict[str, str]:
        # A time counts as its year, unless the bins are plainly in seconds or packed dates.
        are_years = (self.width or 0) <= _WIDEST_BIN_OF_YEARS and all(
            abs(start) <= LARGEST_YEAR for start in self.starts
        )
        numbers = certain_numbers(cells, field, are_years)
        if not numbers:
            raise InputError(
                f"{self.field} holds no numbers or dates, so it cannot be put in bins."
            )
        least, most = min(numbers.values()), max(numbers.values())
        for start in self.starts:
            if not least < start <= most:
                raise InputError(
                    f"{self.field} runs from {_span(least, most, ' to ')}, so a new slice cannot "
                    f"start at {_span(start, start)}."
                )
        bins: dict[int, list[str]] = {}
        for cell in sorted(numbers, key=numbers.__getitem__):
            bins.setdefault(self._bin_of(numbers[cell]), []).append(cell)
        return {
            cell: _span(numbers[members[0]], numbers[members[-1]])
            for members in bins.values()
            for cell in members
        }

    def _slices_between_dates(self, cells: Collection[str], field: FieldType) -> dict[str, str]:
        days: dict[str, date] = {}
        for cell in cells:
            readings = [time.date() for time in field.times(cell)]
            if len({bisect.bisect_right(self.start_dates, day) for day in readings}) > 1:
                raise field.ambiguity(cell)
            if readings:
                days[cell] = readings[0]
        if not days:
            raise InputError(f"{self.field} holds no dates, so it cannot be cut at a date.")
        first, last = min(days.values()), max(days.values())
        for start in self.start_dates:
            if not first < start <= last:
                raise InputError(
                    f"{self.field} runs from {first} to {last}, so a new slice cannot "
                    f"start at {start}."
                )
        names = [f"before {self.start_dates[0]}"]
        for start, next_start in itertools.pairwise(self.start_dates):
            names.append(f"{start} to {next_start - timedelta(days=1)}")
        names.append(f"from {self.start_dates[-1]}")
        in_order = sorted(days, key=days.__getitem__)
        return {cell: names[bisect.bisect_right(self.start_dates, days[cell])] for cell in in_order}

    def _bin_of(self, number: Decimal) -> int:
        if self.width is None:
            return bisect.bisect_right(self.starts, number)
        return math.floor(number / self.width)


def certain_numbers(
    cells: Collection[str], field: FieldType, times_as_years: bool
) -> dict[str, Decimal]:
    """The number of each cell that has one. A cell with two readings is refused."""
    numbers = {}
    for cell in cells:
        readings = field.numbers_or_years(cell) if times_as_years else field.numbers(cell)
        if len(readings) > 1:
            raise field.ambiguity(cell)
        if readings:
            numbers[cell] = readings[0]
    return numbers


def _slices_by_value(cells: Collection[str], field: FieldType) -> dict[str, str]:
    """Cells that spell one value, as Whig and whig or 4 and 4.0 do, share a slice."""
    keys = {}
    if field.kind is not Kind.TEXT:
        field.require_order()
        keys = {cell: readings for cell in cells if (readings := field.sort_keys(cell))}
    ordered = sorted(keys, key=lambda cell: keys[cell][0])
    if ordered != sorted(keys, key=lambda cell: keys[cell][-1]):
        raise field.ambiguity(next(cell for cell in ordered if len(keys[cell]) > 1))
    ordered += sorted((cell for cell in cells if cell not in keys), key=_natural_key)
    names: dict[object, str] = {}
    return {cell: names.setdefault(keys.get(cell) or folded(cell), cell) for cell in ordered}


def _span(first: Decimal, last: Decimal, between: str = "-") -> str:
    ends = dict.fromkeys(f"{number.normalize():f}" for number in (first, last))
    return between.join(ends)


def _natural_key(cell: str) -> list[tuple[int, str]]:
    """Sorts text so that chapter 9 comes before chapter 10."""
    parts = [part.lstrip("0") for part in re.split(r"(\d+)", cell)]
    return [(len(part) if part.isdecimal() else 0, part) for part in parts]


class FieldValues(NamedTuple):
    """One field of all the documents of a corpus."""

    slicing: Slicing
    cells: list[str]  # Empty for a document that lacks the field.
    type: FieldType


def read_field(corpus: "Corpus", by: str) -> FieldValues:
    """The field that `by` names. Its own name may look like one with bins, as 2020/21 does."""
    plain, binned = Slicing(folded(by)), Slicing.of(by)
    names = set[str]()
    cells: dict[str, list[str]] = {plain.field: [], binned.field: []}
    for fields in corpus.fields():
        names.update(fields)
        for name, column in cells.items():
            column.append(fields.get(name, ""))
    slicing = plain if plain.field in names else binned
    if slicing.field not in names:
        if (name := re.split("[:/]", slicing.field)[0]) in names:
            raise SettingsError(f"{by}: write bins as {name}/25, {name}:1900 or {name}:2011-10-15.")
        raise no_such_field(slicing.field, corpus.name, names)
    field = Survey(slicing.field, filter(None, cells[slicing.field])).field_type()
    field = field.narrowed_by(corpus.types_before_selection.get(slicing.field))
    present = ["" if field.is_missing(cell) else cell for cell in cells[slicing.field]]
    return FieldValues(slicing, present, field)


def sliced(corpus: "Corpus", by: str, option: str = "--by") -> tuple[list[str], Longs]:
    """The slices' names, and the number of each document's slice, or -1 if it has none."""
    slicing, cells, field = read_field(corpus, by)
    slices = slicing.slices(set(cells) - {""}, field)
    numbers = {name: number for number, name in enumerate(dict.fromkeys(slices.values()))}
    if len(numbers) == 1 and field.kind is Kind.TIME and len(slices) > 1:
        raise InputError(
            f"all the times of {slicing.field} fall in one slice, {next(iter(numbers))}. Cut them "
            f"at a day, as in {option} {slicing.field}:2011-10-15."
        )
    lacking = cells.count("")
    if len(numbers) < 2 and lacking:
        raise InputError(
            f"{by} has {counted(len(numbers), 'different values')} in {corpus.name}, and {option} "
            f"needs 2 to {MOST_SLICES}. In {lacking:,} of the {len(cells):,} documents, "
            f"{slicing.field} is empty or marked as missing, as by NA."
        )
    if not 2 <= len(numbers) <= MOST_SLICES:
        raise InputError(
            f"{by} has {counted(len(numbers), 'different values')} in {corpus.name}, and {option} "
            f"needs 2 to {MOST_SLICES}. Choose a field of groups, or bins such as year/25."
        )
    labels = np.array([numbers[slices[cell]] if cell in slices else -1 for cell in cells])
    if unlabelled := int(np.sum(labels < 0)):
        unusable = sorted(set(cells) - slices.keys() - {""})
        examples = f" that is a number or date ({some_of(unusable, 5)})" if unusable else ""
        warn(f"{unlabelled:,} documents have no {slicing.field}{examples}, and are left out.")
    return list(numbers), labels


class Periods(NamedTuple):
    """The slices that an analysis compares."""

    names: list[str]
    labels: Longs  # The number of each document's slice, or -1 if it has none.
    notes: list[str]  # Sentences on the bins that were joined, and on gaps between them.


def periods(corpus: "Corpus", by: str, option: str = "--by") -> Periods:
    """Slice the corpus as `sliced` does, and join each stub of a bin to a neighbour.

    Bins of one width start at its multiples, so the first and the last may hold very little. Slices
    that the user named, or cut at points of their choice, are left as they are.
    """
    names, labels = sliced(corpus, by, option)
    slicing = read_field(corpus, by).slicing
    if slicing.width is None:
        return Periods(names, labels, [])

    has_slice = labels >= 0
    lengths = np.bincount(labels[has_slice], np.diff(corpus.documents[has_slice]).ravel())
    spans = [_ends_of(name) for name in names]
    joined = _join_stubs(lengths, spans, slicing.width)
    new_spans = [(spans[bins[0]][0], spans[bins[-1]][1]) for bins in joined]
    new_names = [_span(*ends) for ends in new_spans]
    notes = [
        f"The bins {' and '.join(names[index] for index in bins)} were joined as {name}, because "
        f"{names[min(bins, key=lengths.__getitem__)]} has little text."
        for bins, name in zip(joined, new_names, strict=True)
        if len(bins) > 1
    ]
    gaps = [
        f"between {_span(end, end)} and {_span(start, start)}"
        for (_, end), (start, _) in itertools.pairwise(spans)
        if _empty_bins(end, start, slicing.width)
    ]
    if gaps:
        notes.append(
            f"No document has a {slicing.field} {some_of(gaps, 5)}, so a change there cannot be "
            "dated more closely."
        )
    new_label = np.repeat(np.arange(len(joined)), [len(bins) for bins in joined])
    return Periods(new_names, np.where(has_slice, new_label[labels], -1), notes)


def _ends_of(name: str) -> tuple[Decimal, Decimal]:
    """Read the least and the greatest value of a bin from the name that `_span` gave it."""
    ends = _SPAN.fullmatch(name)
    assert ends
    return Decimal(ends[1]), Decimal(ends[2] or ends[1])


def _empty_bins(end: Decimal, start: Decimal, width: Decimal) -> int:
    return math.floor(start / width) - math.floor(end / width) - 1


def _join_stubs(
    lengths: np.ndarray, spans: list[tuple[Decimal, Decimal]], width: Decimal
) -> list[list[int]]:
    """List the bins of each slice. The shortest stub is joined first, and two slices remain."""
    joined = [[index] for index in range(len(lengths))]
    while len(joined) > 2:
        totals = [lengths[bins].sum() for bins in joined]
        stub = int(np.argmin(totals))
        if totals[stub] >= _LARGEST_STUB * np.median(np.delete(totals, stub)):
            break
        # It joins the neighbour that is nearer, or else the one that is shorter.
        choices = []
        for left in range(max(stub - 1, 0), min(stub + 1, len(joined) - 1)):
            end, start = spans[joined[left][-1]][1], spans[joined[left + 1][0]][0]
            choices.append((_empty_bins(end, start, width), totals[left] + totals[left + 1], left))
        *_, left = min(choices)
        joined[left : left + 2] = [joined[left] + joined[left + 1]]
    return joined
