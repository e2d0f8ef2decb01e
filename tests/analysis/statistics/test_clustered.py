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


@pytest.mark.parametrize(
    ("distance", "fewest_rejections", "most_rejections"), [(0, 0.02, 0.09), (0.5, 0.8, 1)]
)
def test_the_effect_is_unbiased_and_its_interval_covers(
    distance, fewest_rejections, most_rejections
):
    random = np.random.RandomState(0)
    results = []
    for _ in range(300):
        documents = np.repeat(np.arange(60), random.randint(1, 8, 60))
        x = (random.rand(60) < 0.4)[documents].astype(float)
        noise_of_documents = 0.3 * random.randn(60, 20)[documents]
        y = noise_of_documents + 0.3 * random.randn(len(documents), 20)
        y[:, 0] += distance * x
        results.append(estimate(x - x.mean(), y - y.mean(axis=0), documents, random))
    effects, lows, highs, p_values = np.transpose(results)
    true_effect = distance**2
    assert effects.mean() == pytest.approx(true_effect, abs=0.025)
    assert 0.9 < np.mean((lows <= true_effect) & (true_effect <= highs)) < 0.995
    assert fewest_rejections < np.mean(p_values < 0.05) <= most_rejections
