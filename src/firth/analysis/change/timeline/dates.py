"""The dates of a corpus's documents, which may be numbers or times, with ties and gaps."""

from collections.abc import Callable, Collection
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import TYPE_CHECKING

import numpy as np

from firth._io.messages import some_of, warn
from firth.analysis.bins import certain_numbers, read_field
from firth.errors import InputError, SettingsError
from firth.text.fields.field_types import FieldType, Kind
from firth.text.fields.times import EPOCH, LARGEST_YEAR, microseconds_since_epoch

if TYPE_CHECKING:
    from firth.corpus.corpus import Corpus

When = int | float | str  # A number in the field's units, or an ISO date.

_FEWEST_DAYS = 30  # With fewer, the time of day counts too.
_GAP_IN_USUAL_STEPS = 5
_GAP_AS_SHARE_OF_SPAN = 0.05
_GAPS_NAMED = 5

# Each cell's date as a whole number of ticks, and how to write a number of ticks.
_Ticks = tuple[dict[str, int], Callable[[int], When]]


class Dates:
    """The distinct dates of a corpus, and the rank among them of each document's.

    A date is held as a whole number of *ticks*: the finest unit that the field shows, such as a
    year or a day.
    """

    def __init__(self, corpus: "Corpus", by: str) -> None:
        slicing, cells, field = read_field(corpus, by)
        self.field = slicing.field
        if slicing.has_bins:
            raise SettingsError(f"a timeline needs no bins. Write --by {self.field}.")
        distinct = set(cells) - {""}
        ticks, self._write = _read_ticks(distinct, field)
        self._ticks = sorted(set(ticks.values()))
        if not ticks and len(distinct) > 1:
            raise InputError(
                f"{self.field} holds no numbers or dates ({some_of(sorted(distinct), 3)}), so its "
                "documents have no order in time. To compare groups, use regress."
            )
        if len(self._ticks) < 2:
            raise InputError(
                f"{self.field} has {'one value' if distinct else 'no value'} in {corpus.name}, so "
                "there is no before and after. Choose a field whose values differ."
            )
        rank_of_tick = {tick: rank for rank, tick in enumerate(self._ticks)}
        self.ranks = np.array(
            [rank_of_tick[ticks[cell]] if cell in ticks else -1 for cell in cells]
        )
        if undated := int(np.sum(self.ranks < 0)):
            unread = sorted(distinct - ticks.keys())
            examples = f" that is a number or date ({some_of(unread, 5)})" if unread else ""
            warn(f"{undated:,} documents have no {self.field}{examples}, and are left out.")

        steps = np.diff(np.array([tick - self._ticks[0] for tick in self._ticks], float))
        widest_step = max(
            _GAP_IN_USUAL_STEPS * float(np.quantile(steps, 0.5, method="lower")),
            _GAP_AS_SHARE_OF_SPAN * steps.sum(),
        )
        self._ranks_after_gaps: list[int] = (np.flatnonzero(steps > widest_step) + 1).tolist()

    def __len__(self) -> int:
        return len(self._ticks)

    def at(self, rank: int) -> When:
        """Write the date that has this rank."""
        return self._write(self._ticks[rank])

    def earliest(self, rank: int) -> When:
        """Write the earliest time of a change that first shows at the date with this rank."""
        return self._write(self._ticks[rank - 1] + 1)

    def describe_gaps(self, first: int, last: int) -> str:
        """Name the long gaps that end at the dates from one rank to another, or return ""."""
        gaps = [
            f"between {self.at(rank - 1)} and {self.at(rank)}"
            for rank in self._ranks_after_gaps
            if first <= rank <= last
        ]
        if not gaps:
            return ""
        return (
            f"No document has a {self.field} {some_of(gaps, _GAPS_NAMED)}, so a change there "
            "cannot be dated more closely."
        )

    def describe_gaps_in_interval(self, first: int, last: int) -> str:
        """Name the one gap in a word's interval, or count several, which the summary has named."""
        gaps = sum(first <= rank <= last for rank in self._ranks_after_gaps)
        if gaps > 1:
            return f"Its interval spans {gaps} gaps in the dates."
        return self.describe_gaps(first, last)


def as_number(when: When) -> float:
    """Give a date a place on an axis. An ISO date becomes its year, with a fraction."""
    if not isinstance(when, str):
        return float(when)
    time = datetime.fromisoformat(when)
    days_in_year = date(time.year, 12, 31).timetuple().tm_yday
    return time.year + (time - datetime(time.year, 1, 1)) / timedelta(days=days_in_year)


def _read_ticks(cells: Collection[str], field: FieldType) -> _Ticks:
    field.require_order()
    times = {cell: field.times(cell) for cell in cells} if field.kind is Kind.TIME else {}
    times = {cell: readings for cell, readings in times.items() if readings}
    if all(cell.isdecimal() and int(cell) <= LARGEST_YEAR for cell in times):
        return _ticks_of_numbers(certain_numbers(cells, field, times_as_years=True))
    for cell in sorted(times):
        if len(times[cell]) > 1:
            raise field.ambiguity(cell)
    return _ticks_of_times({cell: readings[0] for cell, readings in times.items()})


def _ticks_of_numbers(numbers: dict[str, Decimal]) -> _Ticks:
    exponents = [int(number.normalize().as_tuple().exponent) for number in numbers.values()]
    decimals = -min([0, *exponents])
    ticks = {cell: int(number.scaleb(decimals)) for cell, number in numbers.items()}
    return ticks, lambda tick: tick / 10**decimals if decimals else tick


def _ticks_of_times(times: dict[str, datetime]) -> _Ticks:
    days = {cell: time.toordinal() for cell, time in times.items()}
    seconds = {cell: microseconds_since_epoch(time) // 10**6 for cell, time in times.items()}
    day_count = len(set(days.values()))
    if day_count >= _FEWEST_DAYS or day_count == len(set(seconds.values())):
        return days, lambda day: date.fromordinal(day).isoformat()
    epoch = EPOCH.replace(tzinfo=None)
    return seconds, lambda second: (epoch + timedelta(seconds=second)).isoformat()
