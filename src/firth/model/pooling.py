"""A model's record of the pooling of word forms: its rules, and which word borrowed from which."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np

from firth._io.folders import Arrays
from firth._runtime.arrays import Floats, Ids, Longs

_PREFIX = "form_"
_ARRAYS = ("borrowers", "lenders", "shares")


class Rule(NamedTuple):
    """A regular change of ending, such as that from city to cities."""

    endings: tuple[str, str]  # Such as ("y", "ies"). The first may be empty.
    example: tuple[str, str]
    pairs: int  # How many pairs of words it joined.

    def __str__(self) -> str:
        first, second = self.endings
        change = f"-{first} to -{second}" if first else f"-{second}"
        return f"{change} ({', '.join(self.example)})"


class Pooling(NamedTuple):
    """What was pooled. Each array has an entry for each time that a word borrowed from a form."""

    rules: tuple[Rule, ...]  # Those that joined the most pairs come first.
    borrowers: Ids  # Rows of the model.
    lenders: Ids
    shares: Floats  # Of the borrower's pooled vector.

    def lent_to(self, row: int) -> list[tuple[int, float]]:
        """Return the rows that lent to this one, each with its share, the largest first."""
        loans = np.flatnonzero(self.borrowers == row)
        loans = loans[np.argsort(-self.shares[loans], kind="stable")]
        return list(zip(self.lenders[loans].tolist(), self.shares[loans].tolist(), strict=True))

    def moved_to(self, new_rows: Longs) -> Self:
        """Return the record for a model in which the word of row r has the row `new_rows[r]`."""
        rows = new_rows.astype(np.int32)
        return self._replace(borrowers=rows[self.borrowers], lenders=rows[self.lenders])

    def fits(self, matrix: Floats) -> bool:
        """Whether this can belong to a model with these vectors."""
        if not self.borrowers.shape == self.lenders.shape == self.shares.shape:
            return False
        rows = np.append(self.borrowers, self.lenders)
        return bool(rows.min(initial=0) >= 0 and rows.max(initial=0) < len(matrix))

    def as_arrays(self) -> Arrays:
        return {_PREFIX + name: getattr(self, name) for name in _ARRAYS}

    def as_config(self) -> dict[str, Any]:
        return {f"{_PREFIX}rules": [rule._asdict() for rule in self.rules]}

    @classmethod
    def from_folder(
        cls, config: Mapping[str, Any], arrays: Arrays, limit: int | None
    ) -> Self | None:
        """Read what passed among the first `limit` words, if the model's forms were pooled."""
        if f"{_PREFIX}rules" not in config:
            return None
        rules = tuple(
            Rule(tuple(rule["endings"]), tuple(rule["example"]), rule["pairs"])
            for rule in config[f"{_PREFIX}rules"]
        )
        borrowers, lenders, shares = (arrays[_PREFIX + name] for name in _ARRAYS)
        if limit is None:
            return cls(rules, borrowers, lenders, shares)
        is_kept = (borrowers < limit) & (lenders < limit)
        return cls(rules, borrowers[is_kept], lenders[is_kept], shares[is_kept])
