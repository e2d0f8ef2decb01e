"""One round of skip-gram or CBOW in plain NumPy.

The tests check the CPU's and the GPU's kernels against this, and this against PyTorch's autograd.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


class Example(NamedTuple):
    """One prediction of a target word, which must be told from some negatives."""

    given: list[int]  # Skip-gram's one centre word, or all of CBOW's neighbours.
    target: int
    negatives: list[int]
    position_weights: Array | float = 1  # For the hybrid: a row of factors for each neighbour.


def gradients(
    inputs: Array, outputs: Array, examples: Iterable[Example], k: int
) -> tuple[float, Array, Array]:
    """Return the sum of the loss L over the examples, and minus its gradient for each matrix."""
    loss = 0.0
    input_gradients, output_gradients = np.zeros_like(inputs), np.zeros_like(outputs)
    for given, target, negatives, position_weights in examples:
        hidden = np.mean(position_weights * inputs[given], axis=0)
        scored = [target, *negatives]
        signs = np.append(1, -np.ones(len(negatives)))
        # However many negatives were drawn, together they weigh as much as k.
        weights = np.append(1, np.full(len(negatives), k / len(negatives)))
        margins = signs * (outputs[scored] @ hidden)
        loss += weights @ np.logaddexp(0, -margins)
        errors = weights * signs / (1 + np.exp(margins))  # The label minus sigmoid(score).
        hidden_gradient = errors @ outputs[scored]
        np.add.at(input_gradients, given, position_weights * hidden_gradient / len(given))
        np.add.at(output_gradients, scored, np.outer(errors, hidden))
    return loss, input_gradients, output_gradients


def step(rows: Array, accumulators: Array, gradient: Array, rate: float, clipping: float) -> None:
    """Take an AdaGrad step in place, with one accumulator for each row.

    No row moves further than rate / sqrt(clipping).
    """
    squared_lengths = np.sum(gradient**2, axis=1)
    accumulators += squared_lengths
    step_sizes = rate / np.sqrt(np.maximum(accumulators, clipping * squared_lengths))
    rows += step_sizes[:, None] * gradient
