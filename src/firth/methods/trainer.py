"""What the training loop asks of a method on a device."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from firth._io.folders import Arrays, Chunks
from firth.corpus.subwords import Subwords


class LossSum(NamedTuple):
    loss: float  # Summed over the predictions.
    predictions: float

    @property
    def mean(self) -> float:
        return self.loss / self.predictions if self.predictions else 0.0


Pending = Callable[[], LossSum]  # Waits for a step to end.


class Vectors(NamedTuple):
    matrix: NDArray[np.float32]
    subwords: Subwords | None = None
    contexts: NDArray[np.float32] | None = None


class Precomputed(NamedTuple):
    """What a trainer works out before its first step, and a resumed run need not."""

    arrays: Arrays
    size: int  # In bytes, of all of it.
    stream: Chunks | None = None


class Trainer(ABC):
    epochs: int
    steps_per_epoch: int
    work_per_epoch: int
    unit: str  # Of work.
    untrained_loss: float
    saves_each_epoch = False

    @abstractmethod
    def step(self, epoch: int, step: int) -> Pending:
        """Start a step, or queue it behind the last. The other calls come only between steps."""

    @abstractmethod
    def arrays(self) -> Arrays:
        """Everything that steps change, as the trainer's own arrays in this process's memory."""

    @abstractmethod
    def result(self) -> Vectors:
        """From those arrays."""

    def precomputed(self) -> Precomputed | None:
        """It comes back as `Job.precomputed`."""
        return None

    def download(self) -> None:  # noqa: B027
        """Bring those arrays up to date, if the steps run on another device or machine."""

    def upload(self) -> None:  # noqa: B027
        """The reverse."""

    def state(self) -> Arrays:
        self.download()
        return self.arrays()

    def restore(self, saved: Arrays) -> None:
        for name, array in self.arrays().items():
            array[...] = saved[name]
        self.upload()

    def vectors(self) -> Vectors:
        self.download()
        return self.result()
