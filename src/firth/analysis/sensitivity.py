"""How large a change a comparison could have found, by the frequency of the word."""

from typing import NamedTuple

import numpy as np

from firth._runtime.arrays import Longs
from firth.analysis.control import Numbers

_FEWEST_USES = 1, 20, 100, 1000  # Where each range starts.
_FEWEST_WORDS = 20
_FEWEST_IN_REACH, _LEAST_SHARE = 100, 0.15
# A word that takes another's meaning keeps some of its company, and so falls short of unrelated.
_LARGEST_REAL_CHANGE = 0.85


class Findable(NamedTuple):
    fewest_uses: int  # On the side where the word is rarer.
    words: int
    distance: float  # The least that would be flagged, for the median word.


class Sensitivity(NamedTuple):
    ranges: list[Findable]
    unrelated: float  # The distance between two different words.
    words: int
    within_reach: int  # Those in which a wholly new meaning would show.

    @property
    def is_blind(self) -> bool:
        return self.within_reach < min(_FEWEST_IN_REACH, _LEAST_SHARE * self.words)

    def described(self) -> str:
        limit = _LARGEST_REAL_CHANGE * self.unrelated
        ranges = [
            (f"{own.distance:.2f}" if own.distance < limit else "none")
            + f" from {own.fewest_uses:,} uses"
            for own in self.ranges
        ]
        return (
            f"The least move that could have been found is {'; '.join(ranges)}. "
            f"Unrelated words are {self.unrelated:.2f} apart."
        )


def sensitivity(findable: Numbers, uses: Longs, unrelated: float) -> Sensitivity:
    ranges = np.searchsorted(_FEWEST_USES, uses, side="right")
    members = [ranges == own for own in np.unique(ranges)]
    found = [
        Findable(int(uses[own].min()), int(own.sum()), float(np.median(findable[own])))
        for own in members
        if own.sum() >= min(_FEWEST_WORDS, max(map(np.sum, members)))
    ]
    return Sensitivity(
        found, unrelated, len(uses), int(np.sum(findable < _LARGEST_REAL_CHANGE * unrelated))
    )
