"""Controlling the false discovery rate when many words are tested at once.

Of 5,000 words that have not changed, 250 have a p-value under 0.05. Benjamini and Hochberg's
procedure (1995) sets a stricter threshold, so that few of the reported findings are false.
"""

import numpy as np
from numpy.typing import NDArray

FALSE_DISCOVERY_RATE = 0.05


def benjamini_hochberg(p_values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Give each test its q-value: the lowest false discovery rate at which it is a finding."""
    # SciPy gives the same numbers, but scipy.stats takes half a second to import.
    tests = len(p_values)
    largest_first = np.argsort(-p_values, kind="stable")
    ranks = np.arange(tests, 0, -1)
    q_values = np.empty(tests)
    q_values[largest_first] = np.minimum.accumulate(p_values[largest_first] * tests / ranks)
    return q_values
