"""The items that each item is most often bought, or seen, with."""

from typing import NamedTuple, Self

import numpy as np

from firth._io.folders import Arrays
from firth._runtime.arrays import Floats, Ids


class Partners(NamedTuple):
    """Each array has a row for each item, with its strongest partner first."""

    items: Ids  # The partners' rows in the model.
    strengths: Floats  # 0 marks an empty place.

    def fits(self, matrix: Floats) -> bool:
        """Whether these can belong to a model with these vectors."""
        shape = (len(matrix), self.items.shape[-1])
        if self.items.shape != shape or self.strengths.shape != shape:
            return False
        return bool(self.items.min() >= 0 and self.items.max() < len(matrix))

    def as_arrays(self) -> Arrays:
        return {"partners": self.items, "partner_strengths": self.strengths}

    @classmethod
    def from_arrays(cls, arrays: Arrays, limit: int | None) -> Self | None:
        """Read the partners among the first `limit` items, if the model has any."""
        if "partners" not in arrays:
            return None
        items = arrays["partners"][:limit]
        strengths = arrays["partner_strengths"][:limit]
        if limit is None:
            return cls(items, strengths)
        is_kept = items < limit
        return cls(np.where(is_kept, items, 0), np.where(is_kept, strengths, np.float32(0)))
