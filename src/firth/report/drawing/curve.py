"""A loss curve, thinned for drawing."""

import math

import numpy as np
from numpy.typing import NDArray

_MOST_POINTS = 400


def loss_points(losses: list[float]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Give the steps, from 1, and their losses. In a long run, a point is the mean of several."""
    steps_in_point = math.ceil(len(losses) / _MOST_POINTS)
    starts = np.arange(0, len(losses), steps_in_point)
    sizes = np.diff(starts, append=len(losses))
    middle_steps = starts + (sizes + 1) / 2
    return middle_steps, np.add.reduceat(losses, starts) / sizes
