"""The losses of a run."""

from array import array
from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from firth.methods.trainer import LossSum


class History:
    def __init__(self, steps_per_epoch: int, tallies: Iterable[Iterable[float]] = ()) -> None:
        self._steps_per_epoch = steps_per_epoch
        self._numbers = array("d")
        self._epochs: list[LossSum] = []
        self._highest: defaultdict[int, float] = defaultdict(float)  # Of each epoch's steps.
        for tally in tallies:
            self.add(LossSum(*map(float, tally)))

    def __len__(self) -> int:
        return len(self._numbers) // 2

    def add(self, tally: LossSum) -> None:
        epoch = len(self) // self._steps_per_epoch
        self._highest[epoch] = max(self._highest[epoch], tally.mean)
        so_far = self._epochs.pop() if len(self) % self._steps_per_epoch else LossSum(0, 0)
        self._epochs.append(
            LossSum(so_far.loss + tally.loss, so_far.predictions + tally.predictions)
        )
        self._numbers.extend(tally)

    @property
    def tallies(self) -> NDArray[np.float64]:
        return np.array(self._numbers).reshape(-1, 2)

    @property
    def epoch_loss(self) -> float:
        """Of the latest epoch, so far."""
        return self._epochs[-1].mean

    @property
    def highest_loss_before(self) -> float:
        """Of a step in the last whole epoch, or 0 if there is none."""
        return self._highest[len(self) // self._steps_per_epoch - 1]

    @property
    def losses(self) -> NDArray[np.float64]:
        return np.array([tally.mean for tally in self._epochs])

    @property
    def loss_curve(self) -> NDArray[np.float64]:
        losses, predictions = self.tallies.T
        return np.array(losses[predictions > 0] / predictions[predictions > 0])
