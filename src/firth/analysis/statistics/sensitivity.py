"""How large a change a comparison could have found, by the frequency of the word."""

from typing import NamedTuple

import numpy as np

from firth._runtime.arrays import Longs
from firth.analysis.statistics.control import Numbers

_FEWEST_USES = 1, 20, 100, 1000  # Where each range starts.
_FEWEST_WORDS = 20
_FEWEST_IN_REACH, _LEAST_SHARE = 100, 0.15
# A word that takes another's meaning keeps some of its company, and so falls short of unrelated.
_LARGEST_REAL_CHANGE = 0.85


class Findable(NamedTuple):
    fewest_uses: int  # On the side where the word is rarer.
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
        found = [own for own in self.ranges if own.distance < _LARGEST_REAL_CHANGE * self.unrelated]
        scale = f"Unrelated words are {self.unrelated:.2f} apart."
        if not found:
            return f"Only in a few of the commonest words could a change have been found. {scale}"
        first, *others = found
        rest = "".join(f", {own.distance:.2f} from {own.fewest_uses:,}" for own in others)
        rarer = "; in rarer words, none" * (first is not self.ranges[0])
        return (
            f"A move of {first.distance:.2f} could have been found in a word with "
            f"{first.fewest_uses:,} uses on each side{rest}{rarer}. {scale}"
        )


def sensitivity(findable: Numbers, uses: Longs, unrelated: float) -> Sensitivity:
    ranges = np.searchsorted(_FEWEST_USES, uses, side="right") - 1
    sizes = np.bincount(ranges)
    found = [
        Findable(max(_FEWEST_USES[at], int(uses.min())), float(np.median(findable[ranges == at])))
        for at in np.flatnonzero(sizes >= min(_FEWEST_WORDS, sizes.max()))
    ]
    return Sensitivity(
        found, unrelated, len(uses), int(np.sum(findable < _LARGEST_REAL_CHANGE * unrelated))
    )
