"""The losses of a run."""

from array import array
from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from firth.methods.trainer import LossSum


class History:
    """The tally of each step so far: its summed loss, and its number of predictions."""

    def __init__(self, steps_per_epoch: int, tallies: Iterable[Iterable[float]] = ()) -> None:
        self._steps_per_epoch = steps_per_epoch
        self._flat_tallies = array("d")  # Two numbers for each step.
        self._epochs: list[LossSum] = []
        self._highest_in_epoch: defaultdict[int, float] = defaultdict(float)
        for tally in tallies:
            self.add(LossSum(*map(float, tally)))

    def __len__(self) -> int:
        return len(self._flat_tallies) // 2

    def add(self, tally: LossSum) -> None:
        epoch, step = divmod(len(self), self._steps_per_epoch)
        self._highest_in_epoch[epoch] = max(self._highest_in_epoch[epoch], tally.mean)
        if step == 0:
            self._epochs.append(LossSum(0, 0))
        so_far = self._epochs[-1]
        self._epochs[-1] = LossSum(so_far.loss + tally.loss, so_far.predictions + tally.predictions)
        self._flat_tallies.extend(tally)

    @property
    def tallies(self) -> NDArray[np.float64]:
        """A row for each step, as the constructor takes them."""
        return np.array(self._flat_tallies).reshape(-1, 2)

    @property
    def epoch_loss(self) -> float:
        """The mean loss of the latest epoch, so far."""
        return self._epochs[-1].mean

    @property
    def highest_loss_before(self) -> float:
        """The highest loss of a step in the last whole epoch, or 0 if there is none."""
        return self._highest_in_epoch[len(self) // self._steps_per_epoch - 1]

    @property
    def losses(self) -> NDArray[np.float64]:
        """The mean loss of each epoch."""
        return np.array([tally.mean for tally in self._epochs])

    @property
    def loss_curve(self) -> NDArray[np.float64]:
        """The mean loss of each step that made a prediction."""
        losses, predictions = self.tallies.T
        return np.array(losses[predictions > 0] / predictions[predictions > 0])
