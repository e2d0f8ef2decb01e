"""The forms that the arguments of a query may take."""

import math
from collections.abc import Collection, Iterable, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firth.errors import InputError, SettingsError
from firth.text.documents import Word

Words = Word | Iterable[Word]
Query = Word | NDArray[Any]  # A word, or a vector.
Queries = Query | Iterable[Query]
Weighted = tuple[Query, float]
Terms = Query | Weighted | Iterable[Query | Weighted] | Mapping[Any, float]  # Those of a sum.
Ranking = list[tuple[Any, float]]

NEIGHBOURS = 10


def check_topn(topn: int | None) -> None:
    """Refuse a `topn` that asks for no results. None asks for all of them."""
    if topn is not None and topn < 1:
        raise SettingsError(f"topn must be at least 1, not {topn}. For all the results, give None.")


def as_list(queries: Queries) -> list[Any]:
    """One word or vector, or several, as a list."""
    if isinstance(queries, str) or not isinstance(queries, Iterable):
        return [queries]
    listed = list(queries)
    is_one_vector = bool(listed) and isinstance(listed[0], float | np.floating)
    return [np.array(listed)] if is_one_vector else listed


def list_of_keys(keys: Words, argument: str) -> list[Any]:
    """One key or several, as a list. A table is refused, as listing it gives its headings."""
    if isinstance(keys, str) or not isinstance(keys, Iterable):
        return [keys]
    if hasattr(keys, "columns"):
        raise InputError(f"{argument} is a whole table. Give one of its columns.")
    return keys.tolist() if isinstance(keys, np.ndarray) and keys.ndim else list(keys)


def first_collection(keys: list[Any]) -> Any:
    """The first of these keys that is really a list, a pair or the like; or None."""
    # A catalogue has many keys but few types, and each check against `Collection` is slow.
    for kind in dict.fromkeys(map(type, keys)):
        if issubclass(kind, Collection) and not issubclass(kind, str):
            return next(key for key in keys if type(key) is kind)
    return None


def with_weights(terms: Terms | None) -> list[Weighted]:
    """Each word or vector of a sum with its weight, which is 1 unless another is given."""
    listed: list[Any]
    if terms is None:
        listed = []
    elif isinstance(terms, Mapping):
        listed = list(terms.items())
    elif _is_one_weighted_term(terms):
        listed = [terms]
    else:
        listed = as_list(terms)  # type: ignore[arg-type]
    return [_checked(term) if isinstance(term, tuple | list) else (term, 1.0) for term in listed]


def _is_one_weighted_term(terms: Terms) -> bool:
    """("tea", 2) and (17, 0.5) are. (17, 2) are two items, and (0.5, 0.5) is a vector."""
    if not isinstance(terms, tuple) or len(terms) != 2:
        return False
    key, weight = terms
    if isinstance(key, str):
        return isinstance(weight, Real)
    is_key = isinstance(key, Integral | np.ndarray)
    return is_key and isinstance(weight, float | np.floating)


def _checked(pair: tuple[Any, ...] | list[Any]) -> Weighted:
    if len(pair) != 2 or not isinstance(pair[1], Real) or not math.isfinite(pair[1]):
        raise InputError(
            f'a word and its weight must be a pair such as ("army", 0.5), not {pair!r:.60}.'
        )
    return pair[0], float(pair[1])
