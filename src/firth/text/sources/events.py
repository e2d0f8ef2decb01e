"""A table of events, with a row for each item, as baskets or sequences."""

import itertools
import zlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from firth._io.messages import counted, warn
from firth.errors import InputError
from firth.text.documents import Document
from firth.text.fields.cells import Fields
from firth.text.fields.dates import Times
from firth.text.options import ReadingOptions
from firth.text.tables.layout import folded

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def _hashes(keys: Iterable[Any]) -> Any:
    return np.array([zlib.crc32(str(key).encode(errors="replace")) for key in keys], np.uint64)


def _tell_lacking(name: str, lacking: Counter[str], has_events: bool) -> None:
    faults = " and ".join(
        f"{counted(count, 'rows')} with no {what}" for what, count in lacking.items()
    )
    if not has_events:
        raise InputError(f"{name} has no events{f': it has {faults}' * bool(faults)}.")
    if faults:
        warn(f"left out of {name}: {faults}.")


def group_events(
    name: str, rows: Iterable[Document], options: ReadingOptions
) -> Iterator[Document]:
    """A basket has each item once, shuffled. So the order of the table's rows does not matter."""
    by, order = str(options.group_by), options.order_by
    groups: dict[str, int] = defaultdict(itertools.count().__next__)
    items: dict[Any, int] = defaultdict(itertools.count().__next__)
    fields, events, times, lacking = list[Fields](), array("q"), Times(str(order)), Counter[str]()
    by_field, order_field = folded(by), order and folded(order)
    for origin, parts, own, *_ in rows:
        key = own.get(by_field)
        time = own.get(order_field) if order_field else "0"
        item = list(parts)
        if not (key and time and item):
            lacking[by if not key else "item" if time else str(order)] += 1
            continue
        if groups[key] == len(fields):
            fields.append(own)
        events.extend((groups[key], items[item[0][0]]))
        if order:
            times.add(time, origin)
    _tell_lacking(name, lacking, bool(events))
    keys, spellings = list(groups), list(items)
    pairs = np.frombuffer(events, np.int64).reshape(-1, 2)
    if order:
        within = times.as_numbers()
    else:
        pairs = np.stack(
            np.divmod(np.unique(pairs[:, 0] * len(items) + pairs[:, 1]), len(items)), axis=1
        )
        within = (_hashes(keys)[pairs[:, 0]] ^ _hashes(spellings)[pairs[:, 1]] * _GOLDEN) * _GOLDEN
    pairs = pairs[np.lexsort((within, pairs[:, 0]))]
    edges = np.searchsorted(pairs[:, 0], np.arange(len(keys) + 1))
    for at in sorted(range(len(keys)), key=keys.__getitem__):
        members = list(map(spellings.__getitem__, pairs[edges[at] : edges[at + 1], 1].tolist()))
        yield Document(f"{name}, {by} {keys[at]}", [members], fields[at])
