"""The chances of a walk's next step, in a few lines of NumPy. Tests hold the kernel to them."""

import numpy as np

from firth._runtime.arrays import Doubles


def step_chances(
    weights: Doubles, previous: int | None, current: int, p: float, q: float
) -> Doubles:
    """Return each node's chance of being next. `weights` is the graph's dense matrix."""
    bias = np.ones(len(weights))
    if previous is not None:
        bias[weights[previous] == 0] = 1 / q
        bias[previous] = 1 / p
    chances: Doubles = weights[current] * bias
    return chances / float(chances.sum())
