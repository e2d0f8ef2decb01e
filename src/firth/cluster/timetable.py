"""When the replicas exchange each word's vectors: often for a frequent word, seldom for a rare one.

Under AdaGrad, the sum of a word's step sizes grows as the root of its count. So a word is exchanged
in proportion to that root, and most words only once or twice in an epoch. The last step of an epoch
exchanges every word.
"""

import bisect
import math

import numpy as np
from numpy.typing import NDArray

from firth._runtime.arrays import Longs

# These two are for two replicas. More replicas stray further apart, so both grow as the root of
# their number.
_MEAN_EXCHANGES = 3.5  # Of a word in an epoch. The traffic is in proportion to this.
_FEWEST_STEPS = 32  # In an epoch. The most frequent words are exchanged after every step.

_MOST_ROUNDS_IN_STEP = 4096
_FEWEST_EXCHANGES = 100_000  # Of all words in an epoch. A small vocabulary can afford more.


def steps_in_epoch(rounds: int, replicas: int) -> int:
    """Return how many steps an epoch has, if each replica trains this many rounds in it."""
    steps = max(_FEWEST_STEPS * math.sqrt(replicas / 2), rounds / _MOST_ROUNDS_IN_STEP)
    return min(rounds, math.ceil(steps))


class Timetable:
    """The words that are exchanged after each step of an epoch.

    Attributes:
        steps: The number of steps in an epoch.
        periods: For each word, the steps from one exchange to the next. Words of one period take
            turns, so that the traffic is even.
    """

    def __init__(self, kept_counts: NDArray[np.float64], steps: int, replicas: int) -> None:
        """Plan an epoch, given each word's expected count after subsampling."""
        self.steps = steps
        roots = np.sqrt(np.maximum(kept_counts, 1))
        mean_exchanges = _MEAN_EXCHANGES * math.sqrt(replicas / 2)
        most_exchanges = max(mean_exchanges * len(roots), _FEWEST_EXCHANGES)

        def periods_for(scale: int) -> Longs:
            return np.clip(np.rint(scale / roots), 1, steps).astype(np.int64)

        def is_affordable(scale: int) -> bool:
            periods = periods_for(scale)
            before_last_step = (steps - 1) / periods[periods < steps]
            return bool(len(periods) + before_last_step.sum() <= most_exchanges)

        scales = range(int(steps * roots.max()) + 1)
        self.periods = periods_for(bisect.bisect_left(scales, True, key=is_affordable))

    def words_due(self, step: int) -> Longs:
        words = np.arange(len(self.periods))
        if step == self.steps - 1:
            return words
        has_turn = (step + words) % self.periods == 0
        return np.flatnonzero(has_turn & (self.periods < self.steps))

    def steps_apart(self, step: int, words: Longs) -> Longs:
        """Return for how many steps, this one included, these words have not been exchanged."""
        periods = self.periods[words]
        since_turn = np.minimum((step - 1 + words) % periods + 1, step + 1)
        return np.where(periods < self.steps, since_turn, step + 1)
