"""The items that each item is most often bought, or seen, with."""

from typing import NamedTuple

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

    @staticmethod
    def from_arrays(arrays: Arrays, limit: int | None) -> "Partners | None":
        """Read the partners or the followers among the first `limit` items, if there are any."""
        kind: type[Partners]
        if "followers" in arrays:
            kind, items, strengths = Followers, arrays["followers"], arrays["follower_strengths"]
        elif "partners" in arrays:
            kind, items, strengths = Partners, arrays["partners"], arrays["partner_strengths"]
        else:
            return None
        if limit is None:
            return kind(items, strengths)
        items, strengths = items[:limit], strengths[:limit]
        is_kept = items < limit
        return kind(np.where(is_kept, items, 0), np.where(is_kept, strengths, np.float32(0)))


class Followers(Partners):
    """The partners in a model of sequences: for each item, those that come soon after it."""

    def as_arrays(self) -> Arrays:
        return {"followers": self.items, "follower_strengths": self.strengths}
