"""The result of a trainer's last epoch."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from firth._io.folders import Arrays
from firth.corpus.subwords import Subwords
from firth.methods.trainer import Vectors


class Fit(NamedTuple):
    """Trained vectors and their losses, before they are made a `Model`."""

    vectors: Vectors
    losses: NDArray[np.float64]  # Of each epoch.
    loss_curve: NDArray[np.float64]  # Of each step.

    def as_arrays(self) -> Arrays:
        matrix, subwords, contexts = self.vectors
        arrays: dict[str, Any] = {
            "matrix": matrix,
            "losses": self.losses,
            "loss_curve": self.loss_curve,
        }
        if contexts is not None:
            arrays["contexts"] = contexts
        if subwords:
            arrays |= subwords.as_arrays()
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        vectors = Vectors(arrays["matrix"], Subwords.from_arrays(arrays), arrays.get("contexts"))
        return cls(vectors, arrays["losses"], arrays["loss_curve"])
