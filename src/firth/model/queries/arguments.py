"""The forms that the arguments of a query may take."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firth.errors import SettingsError
from firth.text.documents import Word

Words = Word | Iterable[Word]
Query = Word | NDArray[Any]  # A word, or a vector.
Queries = Query | Iterable[Query]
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
