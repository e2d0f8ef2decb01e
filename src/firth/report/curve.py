"""A loss curve, thinned for drawing."""

import numpy as np
from numpy.typing import NDArray

_MOST_POINTS = 400


def loss_points(losses: list[float]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Steps from 1 and their losses. In a long run, each point is the mean of several."""
    starts = np.arange(0, len(losses), -(-len(losses) // _MOST_POINTS))
    sizes = np.diff(starts, append=len(losses))
    return starts + (sizes + 1) / 2, np.add.reduceat(losses, starts) / sizes
