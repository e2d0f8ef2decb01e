"""The interface between the training loop and a method on one device."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from firth._io.folders import Arrays, Chunks
from firth.corpus.subwords import Subwords


class LossSum(NamedTuple):
    """The total loss of some predictions, and their number."""

    loss: float
    predictions: float

    @property
    def mean(self) -> float:
        return self.loss / self.predictions if self.predictions else 0.0


Pending = Callable[[], LossSum]  # Calling it waits for a step to end, and returns its loss.


class Vectors(NamedTuple):
    """What a trainer has learned."""

    matrix: NDArray[np.float32]
    subwords: Subwords | None = None
    contexts: NDArray[np.float32] | None = None  # The output vectors, with --keep-contexts.


class Precomputed(NamedTuple):
    """What a trainer computes before its first step. A checkpoint saves it for a resumed run."""

    arrays: Arrays
    size: int  # The bytes of the arrays and the stream together.
    stream: Chunks | None = None  # For what may be too large to hold in memory.


class Trainer(ABC):
    """A model in training. The loop calls `step` for each step of each epoch, and then `vectors`.

    A step is a short part of an epoch. Between steps, the loop can report, save or stop.

    Attributes:
        work_per_epoch: How much an epoch does, for the progress bar.
        unit: What that work is counted in, such as "tokens".
        untrained_loss: The mean loss before any training. A run far above it has diverged.
        saves_each_epoch: Whether a checkpoint is due after every epoch, however short.
    """

    epochs: int
    steps_per_epoch: int
    work_per_epoch: int
    unit: str
    untrained_loss: float
    saves_each_epoch = False

    @abstractmethod
    def step(self, epoch: int, step: int) -> Pending:
        """Start a step, or queue it behind the last. No other method is called until it ends."""

    @abstractmethod
    def arrays(self) -> Arrays:
        """Return every array that steps change. They are in this process's memory, not copies."""

    @abstractmethod
    def result(self) -> Vectors:
        """Compute the word vectors from `arrays`, as they are now."""

    def precomputed(self) -> Precomputed | None:
        """Return what a resumed run should be given as `Job.precomputed`, if anything."""
        return None

    def download(self) -> None:  # noqa: B027
        """Bring `arrays` up to date, if the steps run on another device or machine."""

    def upload(self) -> None:  # noqa: B027
        """Send `arrays` to the device or machine on which the steps run."""

    def state(self) -> Arrays:
        """Return the arrays that a checkpoint must save."""
        self.download()
        return self.arrays()

    def restore(self, saved: Arrays) -> None:
        """Go back to a state that was saved."""
        for name, array in self.arrays().items():
            array[...] = saved[name]
        self.upload()

    def vectors(self) -> Vectors:
        """Return the word vectors after the steps so far."""
        self.download()
        return self.result()
