"""Skip-gram and CBOW in plain NumPy. The tests hold both kernels to this, and this to autograd."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


class Example(NamedTuple):
    given: list[int]  # Skip-gram's centre, or CBOW's neighbours.
    target: int
    negatives: list[int]
    positions: Array | float = 1  # For the hybrid: a row of factors for each neighbour.


def gradients(
    inputs: Array, outputs: Array, examples: Iterable[Example], k: int
) -> tuple[float, Array, Array]:
    """The sum of L over a round's examples, and minus its gradient for each matrix."""
    loss, to_inputs, to_outputs = 0.0, np.zeros_like(inputs), np.zeros_like(outputs)
    for given, target, negatives, positions in examples:
        hidden, rows = np.mean(positions * inputs[given], axis=0), [target, *negatives]
        signs = np.append(1, -np.ones(len(negatives)))
        weights = np.append(1, np.full(len(negatives), k / len(negatives)))
        margins = signs * (outputs[rows] @ hidden)
        loss += weights @ np.logaddexp(0, -margins)
        slopes = weights * signs / (1 + np.exp(margins))
        np.add.at(to_inputs, given, positions * (slopes @ outputs[rows]) / len(given))
        np.add.at(to_outputs, rows, np.outer(slopes, hidden))
    return loss, to_inputs, to_outputs


def step(rows: Array, accumulators: Array, gradient: Array, rate: float, clipping: float) -> None:
    """AdaGrad, with one accumulator a row. No step is longer than rate / sqrt(clipping)."""
    lengths = np.sum(gradient**2, axis=1)
    accumulators += lengths
    rows += rate / np.sqrt(np.maximum(accumulators, clipping * lengths))[:, None] * gradient
