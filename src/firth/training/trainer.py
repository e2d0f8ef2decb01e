"""What the training loop asks of a method on a device."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray


class Tally(NamedTuple):
    loss: float  # Summed over the predictions.
    predictions: float

    @property
    def mean(self) -> float:
        return self.loss / self.predictions if self.predictions else 0.0


class Trainer(Protocol):
    steps_per_epoch: int
    work_per_epoch: int
    unit: str  # Of work.
    untrained_loss: float

    def step(self, epoch: int, step: int) -> Tally: ...

    def vectors(self) -> NDArray[np.float32]: ...
