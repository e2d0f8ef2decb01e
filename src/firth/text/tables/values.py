"""Texts as Python holds them: in lists, arrays, records and data frames."""

import numbers
import os
from collections.abc import Iterable, Iterator, Mapping, Set
from typing import Any

from firth.errors import InputError
from firth.text.tables.columns import default_text_column, list_columns


def headings_of(source: Any) -> list[Any] | None:
    """For a data frame of pandas or Polars, an Arrow table, or a Hugging Face dataset."""
    headings = getattr(source, "column_names", None) or getattr(source, "columns", None)
    return None if headings is None or isinstance(source, Mapping) else list(headings)


def values_of(items: Iterable[Any]) -> Iterator[Any]:
    return (item.as_py() for item in items) if hasattr(items, "to_pylist") else iter(items)


def is_missing(value: Any) -> bool:
    is_nan = isinstance(value, numbers.Real) and value != value
    return value is None or is_nan or type(value).__name__ in ("NAType", "NaTType")


def key_parts(origin: str, key: Any) -> list[list[Any]]:
    """An event's item, as the one token of its row."""
    if isinstance(key, str):
        return [[key.strip()]] if key.strip() else []
    if not isinstance(key, numbers.Real) or key % 1:
        raise InputError(
            f"{origin} has {key!r:.40} for an item. An item is a text or a whole number."
        )
    return [[int(key)]]  # type: ignore[call-overload]


def segments_of(origin: str, item: Any) -> list[Any]:
    """A list of tokens, or a list of such lists, as the latter."""
    if isinstance(item, bytes | Mapping) or not isinstance(item, Iterable):
        raise InputError(f"{origin} is a {type(item).__name__}, not a text or a list of tokens.")
    if isinstance(item, Set):  # Its own order changes from run to run.
        return [sorted(item, key=repr)]
    tokens = item.tolist() if hasattr(item, "tolist") else list(item)
    is_nested = bool(tokens) and all(isinstance(token, list | tuple) for token in tokens)
    return tokens if is_nested else [tokens]


def texts_in(source: Any) -> Iterator[str | list[Any]]:
    """A text or a list of tokens for each item or row. A missing one is empty."""
    if (headings := headings_of(source)) is not None:
        source = _text_of(source, headings)
    elif getattr(source, "shape", ())[1:] == (1,):  # As scikit-learn hands over a column.
        source = [row[0] if isinstance(row[0], str) else row for row in source]
    if isinstance(source, bytes | Mapping | Set | os.PathLike) or not isinstance(source, Iterable):
        raise InputError(f"expected a list of texts, not a {type(source).__name__}.")
    for at, own in enumerate(values_of(source)):
        item = _text_of(own, list(own)) if isinstance(own, Mapping) else own
        if isinstance(item, str):
            yield item
        else:
            segments = [] if is_missing(item) else segments_of(f"item {at}", item)
            yield [token for segment in segments for token in segment]


def _text_of(table: Any, headings: list[Any]) -> Any:
    if (at := default_text_column(headings)) is None:
        raise InputError(
            f'give one column of the table, as in table["body"]. {list_columns(headings)}'
        )
    return table[headings[at]]
