"""The sizes behind a model's statistics, by which an update weighs them against new ones."""

from typing import NamedTuple, Self

import numpy as np

from firth._io.folders import Arrays
from firth._runtime.arrays import Floats


class Tallies(NamedTuple):
    """No query reads these. They turn weights and strengths back into counts that can be added."""

    texts: int  # How many texts the `TextWeights` were learned from.
    # For each item of the `Partners`, the sum of 1/size over the baskets that hold it. For
    # `Followers`, it is the number of the item's uses.
    item_totals: Floats | None = None

    def fits(self, matrix: Floats) -> bool:
        """Whether these can belong to a model with these vectors."""
        has_all_items = self.item_totals is None or self.item_totals.shape == (len(matrix),)
        return self.texts >= 0 and has_all_items

    def as_arrays(self) -> Arrays:
        texts = {"tallied_texts": np.array([self.texts], np.int64)}
        if self.item_totals is None:
            return texts
        return {**texts, "tallied_items": self.item_totals}

    @classmethod
    def from_arrays(cls, arrays: Arrays, limit: int | None) -> Self | None:
        """Read those of the first `limit` words, if the model has any."""
        if "tallied_texts" not in arrays:
            return None
        item_totals = arrays["tallied_items"][:limit] if "tallied_items" in arrays else None
        return cls(int(arrays["tallied_texts"].item()), item_totals)
