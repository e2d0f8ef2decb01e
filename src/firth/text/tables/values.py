"""Texts as Python holds them: in lists, arrays, records and data frames."""

import json
import numbers
import os
from collections.abc import Iterable, Iterator, Mapping, Set
from typing import Any

from firth.errors import InputError
from firth.text.tables.columns import default_text_column, list_columns

DEEPEST_VALUE = 256


def headings_of(source: Any) -> list[Any] | None:
    """Those of a data frame of pandas or Polars, an Arrow table, or a Hugging Face dataset."""
    headings = getattr(source, "column_names", None) or getattr(source, "columns", None)
    return None if headings is None or isinstance(source, Mapping) else list(headings)


def values_of(items: Iterable[Any]) -> Iterator[Any]:
    """The items as Python values. An Arrow array gives its own scalars otherwise."""
    return (item.as_py() for item in items) if hasattr(items, "to_pylist") else iter(items)


def is_missing(value: Any) -> bool:
    """Whether it is None, NaN, or pandas' NA or NaT."""
    is_nan = isinstance(value, numbers.Real) and value != value
    return value is None or is_nan or type(value).__name__ in ("NAType", "NaTType")


def flatten(record: Mapping[Any, Any], depth: int = 0) -> Mapping[Any, Any]:
    """The record with the key a.b for what is under b under a."""
    if dict not in map(type, record.values()) or depth == DEEPEST_VALUE:
        return record
    flat: dict[Any, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat |= {f"{key}.{name}": inner for name, inner in flatten(value, depth + 1).items()}
        else:
            flat[key] = value
    return flat


def as_written(value: Any) -> str | None:
    """A cell's value as text, with nothing trimmed or left out. A list becomes JSON."""
    if is_missing(value):
        return None
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def is_tagged(item: Any) -> bool:
    """Whether it is gensim's `TaggedDocument`, whose `words` are the text."""
    return isinstance(item, tuple) and hasattr(item, "words") and hasattr(item, "tags")


def item_segments(origin: str, item: Any) -> list[list[Any]]:
    """An event's item, as the one token of its row."""
    if isinstance(item, str):
        return [[item.strip()]] if item.strip() else []
    if not isinstance(item, numbers.Real) or item % 1:
        raise InputError(
            f"{origin} has {item!r:.40} for an item. An item is a text or a whole number."
        )
    return [[int(item)]]  # type: ignore[call-overload]


def token_segments(origin: str, item: Any) -> list[Any]:
    """A list of tokens, or a list of such lists, as the latter."""
    if isinstance(item, bytes | Mapping) or not isinstance(item, Iterable):
        raise InputError(f"{origin} is a {type(item).__name__}, not a text or a list of tokens.")
    if isinstance(item, Set):  # Its own order changes from run to run.
        return [sorted(item, key=repr)]
    tokens = item.tolist() if hasattr(item, "tolist") else list(item)
    is_nested = bool(tokens) and all(isinstance(token, list | tuple) for token in tokens)
    return tokens if is_nested else [tokens]


def texts_in(source: Any) -> Iterator[str | list[Any]]:
    """A text or a list of tokens for each item or row. A missing one is an empty list."""
    if (headings := headings_of(source)) is not None:
        source = _text_column(source, headings)
    elif getattr(source, "shape", ())[1:] == (1,):  # As scikit-learn hands over a column.
        source = [row[0] if isinstance(row[0], str) else row for row in source]
    if isinstance(source, bytes | Mapping | Set | os.PathLike) or not isinstance(source, Iterable):
        raise InputError(f"expected a list of texts, not a {type(source).__name__}.")
    for index, item in enumerate(values_of(source)):
        if isinstance(item, Mapping):
            item = _text_column(item, list(item))
        elif is_tagged(item):
            item = item.words
        if isinstance(item, str):
            yield item
        elif is_missing(item):
            yield []
        else:
            yield [token for segment in token_segments(f"item {index}", item) for token in segment]


def _text_column(table: Any, headings: list[Any]) -> Any:
    if (position := default_text_column(headings)) is None:
        raise InputError(
            f'give one column of the table, as in table["body"]. {list_columns(headings)}'
        )
    return table[headings[position]]
