"""How large a change a comparison could have found, by the frequency of the word.

A word that is not significant may be unchanged, or merely too rare to tell. This says which.
"""

from typing import NamedTuple

import numpy as np

from firth._runtime.arrays import Doubles, Longs

_RANGE_STARTS = 1, 20, 100, 1000  # Words are grouped by their uses, in ranges that start here.
_FEWEST_WORDS_IN_RANGE = 20
_FEWEST_WITHIN_REACH = 100
_LEAST_SHARE_WITHIN_REACH = 0.15
# A word that takes on another's meaning keeps some of its old contexts. So it moves by at most
# this share of the distance between unrelated words.
_LARGEST_REAL_CHANGE = 0.85


class FrequencyRange(NamedTuple):
    """The words whose uses, on the side where they are rarer, fall in one range."""

    fewest_uses: int
    distance: float  # How far the median word of the range must move to be significant.


class Sensitivity(NamedTuple):
    """The smallest changes that a comparison could have found."""

    ranges: list[FrequencyRange]  # From rare words to frequent ones.
    unrelated: float  # The median distance between two different words.
    words: int
    within_reach: int  # The number of words in which a wholly new meaning would be significant.

    @property
    def is_blind(self) -> bool:
        """Whether even a wholly new meaning would go unnoticed in nearly every word."""
        return self.within_reach < min(_FEWEST_WITHIN_REACH, _LEAST_SHARE_WITHIN_REACH * self.words)

    def describe(self) -> str:
        """Say in plain words how far a word must move to be significant."""
        largest_change = _LARGEST_REAL_CHANGE * self.unrelated
        reachable = [words for words in self.ranges if words.distance < largest_change]
        if not reachable:
            return "A change could have been found only in a few of the most frequent words."

        rarest, *more_frequent = reachable
        text = (
            f"To be found, a word used {rarest.fewest_uses:,} times on each side must move by "
            f"{rarest.distance:.2f}"
        )
        for words in more_frequent:
            text += f", one used {words.fewest_uses:,} times by {words.distance:.2f}"
        text += f", on a scale where unrelated words are {self.unrelated:.2f} apart."
        if rarest is not self.ranges[0]:
            text += " In rarer words, even a new meaning would seldom show."
        return text


def sensitivity(detectable: Doubles, uses: Longs, unrelated: float) -> Sensitivity:
    """Summarise each word's least detectable distance by ranges of its uses."""
    range_of_word = np.searchsorted(_RANGE_STARTS, uses, side="right") - 1
    sizes = np.bincount(range_of_word)
    ranges = []
    for index in np.flatnonzero(sizes >= min(_FEWEST_WORDS_IN_RANGE, sizes.max())):
        fewest_uses = max(_RANGE_STARTS[index], int(uses.min()))
        distance = float(np.median(detectable[range_of_word == index]))
        ranges.append(FrequencyRange(fewest_uses, distance))
    within_reach = int(np.sum(detectable < _LARGEST_REAL_CHANGE * unrelated))
    return Sensitivity(ranges, unrelated, len(uses), within_reach)
