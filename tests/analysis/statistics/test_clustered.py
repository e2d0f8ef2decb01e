"""The estimate, interval and test that `regress` gives for one word and term."""

import numpy as np
import pytest

from firth.analysis.statistics.clustered import estimate


def test_three_documents_get_student_s_t_with_two_degrees_of_freedom():
    # The documents' scores are 1, 2 and 3, so the effect is the mean of 1*2, 1*3 and 2*3.
    scores = np.array([[1.0], [2.0], [3.0]])
    result = estimate(np.ones(3), scores, np.arange(3), np.random.RandomState(0))
    jackknife_variance, null_variance = 2 * np.var([6, 3, 2]), 2 * 2 / 6**2
    standard_error = np.sqrt(jackknife_variance - null_variance)
    assert result.effect == pytest.approx(11 / 3)
    assert (result.high - result.effect) / standard_error == pytest.approx(4.3027, abs=1e-4)
