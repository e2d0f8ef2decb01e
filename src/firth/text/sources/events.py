"""A table of events, with a row for each item, as baskets or sequences."""

import itertools
import json
import zlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firth._io.lines import LineWriter, lines_in
from firth._io.messages import counted, warn
from firth._runtime.arrays import Longs
from firth._runtime.memory import Budget
from firth.errors import InputError
from firth.text.documents import Document
from firth.text.fields.cells import Fields
from firth.text.fields.field_types import FieldType, Kind
from firth.text.fields.numbers import has_lost_digits
from firth.text.fields.survey import Survey
from firth.text.readers.settings import ContentOptions
from firth.text.tables.layout import folded

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)  # Multiplying by it mixes a hash's bits.
_TIMES_SHARE_OF_MEMORY = 0.05


def group_events(
    name: str,
    rows: Iterable[Document],
    options: ContentOptions,
    budget: Budget,
    whole_types: Callable[[], Mapping[str, FieldType]],
) -> Iterator[Document]:
    """A document for each key of --group-by, in the order of the keys.

    `whole_types` gives, once the rows are read, the fields' types by all rows before any --where.
    """
    events = _Events(options, budget)
    for row in rows:
        events.add(row)
    if options.order_by:
        pairs = events.in_order_of_time(name, whole_types().get(folded(options.order_by)))
    else:
        pairs = events.shuffled()
    events.report(name, len(pairs))
    keys, items = list(events.groups), list(events.items)
    edges = np.searchsorted(pairs[:, 0], np.arange(len(keys) + 1))
    for group in sorted(range(len(keys)), key=keys.__getitem__):
        members = [items[item] for item in pairs[edges[group] : edges[group + 1], 1].tolist()]
        if members:
            origin = f"{name}, {options.group_by} {keys[group]}"
            yield Document(origin, [members], events.group_fields[group])


class _Events:
    """The rows of the table, each as a pair of numbers: that of its group, and that of its item."""

    def __init__(self, options: ContentOptions, budget: Budget) -> None:
        self._key_name, self._time_name = str(options.group_by), options.order_by
        self._key_field, self._time_field = folded(self._key_name), folded(self._time_name)
        self.groups: dict[str, int] = defaultdict(itertools.count().__next__)
        self.items: dict[Any, int] = defaultdict(itertools.count().__next__)
        self.group_fields: list[Fields] = []  # Those of each group's first row.
        self._pairs = array("q")
        # The times wait as text until all have been seen, and their type is known.
        self._times = LineWriter(budget.spool(_TIMES_SHARE_OF_MEMORY))
        self._time_survey = Survey(self._time_field)
        self._lacking = Counter[str]()

    def add(self, row: Document) -> None:
        key, time = row.fields.get(self._key_field), row.fields.get(self._time_field)
        segment = next(iter(row.parts), None)
        if not key:
            self._lacking[self._key_name] += 1
        elif self._time_name and not time:
            self._lacking[self._time_name] += 1
        elif not segment:
            self._lacking["item"] += 1
        else:
            group = self.groups[key]
            if group == len(self.group_fields):
                self.group_fields.append(row.fields)
                if has_lost_digits(key):
                    Survey(self._key_field, [key]).field_type().require_exact()
            self._pairs.extend((group, self.items[segment[0]]))
            if self._time_name and time:
                self._times.add(time)
                self._time_survey.add(time)

    def shuffled(self) -> Longs:
        """Each group's items once, in an order that owes nothing to the order of the rows."""
        pairs = np.frombuffer(self._pairs, np.int64).reshape(-1, 2)
        item_count = max(len(self.items), 1)
        groups, items = np.divmod(np.unique(pairs[:, 0] * item_count + pairs[:, 1]), item_count)
        mixed = _hashes(self.groups)[groups] ^ _hashes(self.items)[items] * _GOLDEN_RATIO
        order = np.lexsort((mixed * _GOLDEN_RATIO, groups))
        return np.asarray(np.stack([groups, items], axis=1)[order])

    def in_order_of_time(self, name: str, whole_type: FieldType | None) -> Longs:
        """Events at one time keep the order of their rows."""
        field = self._time_survey.field_type().narrowed_by(whole_type)
        field.require_order()
        pairs = np.frombuffer(self._pairs, np.int64).reshape(-1, 2)
        order, doubtful_cell = self._order(name, pairs[:, 0], field, reading=0)
        if doubtful_cell:
            other_order, _ = self._order(name, pairs[:, 0], field, reading=-1)
            if not np.array_equal(order, other_order):
                raise field.ambiguity(doubtful_cell)
        if len(order) < len(pairs):
            self._lacking[str(self._time_name)] += len(pairs) - len(order)
        return np.asarray(pairs[order])

    def _order(
        self, name: str, groups: Longs, field: FieldType, reading: int
    ) -> tuple[NDArray[np.intp], str | None]:
        """The rows that have a time, sorted; and a cell that has two readings, if any does."""
        floats, doubtful_cell, previous, key = array("d"), None, b"", (0.0, 0.0)
        for line in lines_in(self._times.finished()):
            if line != previous:  # The rows of one basket mostly share their time.
                previous, cell = line, json.loads(line)
                keys = field.sort_keys(cell)
                if not keys and not field.is_missing(cell):
                    raise _no_order(name, field, cell)
                if len(keys) > 1:
                    doubtful_cell = doubtful_cell or cell
                key = _as_two_floats(keys[reading]) if keys else (np.nan, np.nan)
            floats.extend(key)
        nearest, remainder = np.frombuffer(floats).reshape(-1, 2).T
        order = np.lexsort((remainder, nearest, groups))
        return order[~np.isnan(nearest[order])], doubtful_cell

    def report(self, name: str, event_count: int) -> None:
        faults = " and ".join(
            f"{counted(count, 'rows')} with no {what}" for what, count in self._lacking.items()
        )
        if faults and not event_count:
            raise InputError(f"{name} has no events: it has {faults}.")
        if faults:
            warn(f"left out of {name}: {faults}.")


def _hashes(keys: Iterable[Any]) -> NDArray[np.uint64]:
    return np.array([zlib.crc32(str(key).encode(errors="replace")) for key in keys], np.uint64)


def _as_two_floats(number: Decimal | int) -> tuple[float, float]:
    """The nearest float and what it misses, which together keep apart ids of 30 digits."""
    nearest = float(number)
    return nearest, float(number - Decimal(nearest))


def _no_order(name: str, field: FieldType, cell: str) -> InputError:
    among = "" if field.kind is Kind.TEXT else f" among the other {field.kind.value}"
    return InputError(
        f"in {name}, the {field.name} {cell!r:.40} has no certain order{among}. "
        "Write times as numbers, or as 2011-10-15 08:26."
    )
