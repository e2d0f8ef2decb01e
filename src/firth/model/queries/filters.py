"""`exclude=` and `among=`: which words a query may return."""

from typing import Any

import numpy as np

from firth._io.messages import warn
from firth.errors import InputError
from firth.model.data import ModelData
from firth.model.queries.arguments import Words, first_collection, list_of_keys
from firth.model.search import Indices


def allowed_rows(model: ModelData, exclude: Words | None, among: Words | None) -> Indices | None:
    """The rows that the filters allow, in ascending order; or None if there is no filter."""
    if exclude is None and among is None:
        return None
    is_allowed = np.full(len(model.words), among is None)
    if among is not None:
        is_allowed[_rows_of(model, among, "among")] = True
    if exclude is not None:
        is_allowed[_rows_of(model, exclude, "exclude")] = False
    return np.flatnonzero(is_allowed)


def _rows_of(model: ModelData, keys: Words, argument: str) -> list[int]:
    """Keys that the model lacks are passed over, as most catalogues and stop lists hold some."""
    listed = _keys_of_filter(keys, argument)
    rows = [row for row in map(model.find, listed) if row is not None]
    if rows or not listed:
        return rows
    if argument == "among" or isinstance(listed[0], str) != isinstance(model.words[0], str):
        warn(
            f"{argument} matches nothing: it has keys such as {listed[0]!r:.40}, and the model has "
            f"keys such as {model.words[0]!r:.40}."
        )
    return []


def _keys_of_filter(keys: Words, argument: str) -> list[Any]:
    """The keys that a filter names. It may be an earlier result, whose scores are dropped."""
    listed = list_of_keys(keys, argument)
    if listed and all(map(_is_result, listed)):
        return [key for key, _ in listed]
    if listed and (isinstance(listed[0], bool | np.bool_) or callable(listed[0])):
        raise InputError(f"{argument} takes words or items, not a mask or a function.")
    if first_collection(listed) is not None:
        raise InputError(
            f"{argument} takes one flat list of words or items, which applies to every query. "
            "For filters that differ, make a call for each query."
        )
    return listed


def _is_result(entry: Any) -> bool:
    return isinstance(entry, tuple | list) and len(entry) == 2 and isinstance(entry[1], float)
