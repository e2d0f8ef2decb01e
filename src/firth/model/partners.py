"""The items that each item is most often bought, or seen, with."""

from typing import NamedTuple, Self

import numpy as np

from firth._io.folders import Arrays
from firth._runtime.arrays import Floats, Ids


class Partners(NamedTuple):
    items: Ids  # A row for each item.
    strengths: Floats

    def fits(self, matrix: Floats) -> bool:
        is_shaped = self.items.shape == self.strengths.shape == (len(matrix), self.items.shape[-1])
        return is_shaped and 0 <= self.items.min() <= self.items.max() < len(matrix)

    def as_arrays(self) -> Arrays:
        return {"partners": self.items, "partner_strengths": self.strengths}

    @classmethod
    def from_arrays(cls, arrays: Arrays, limit: int | None) -> Self | None:
        if "partners" not in arrays:
            return None
        items, strengths = arrays["partners"][:limit], arrays["partner_strengths"][:limit]
        if limit is None:
            return cls(items, strengths)
        return cls(np.where(items < limit, items, 0), strengths * (items < limit))
