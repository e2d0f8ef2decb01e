"""`exclude=` and `among=`: which words a query may return."""

from collections.abc import Iterable

import numpy as np

from firth._io.messages import warn
from firth.model.data import ModelData
from firth.model.queries.arguments import Words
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
    listed = [keys] if isinstance(keys, str) or not isinstance(keys, Iterable) else list(keys)
    rows = [row for row in map(model.find, listed) if row is not None]
    if listed and not rows and isinstance(listed[0], str) != isinstance(model.words[0], str):
        warn(
            f"{argument} matches nothing: it has keys such as {listed[0]!r:.40}, and the model has "
            f"keys such as {model.words[0]!r:.40}. Give them in the model's type."
        )
    return rows
