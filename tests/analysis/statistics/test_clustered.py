"""The estimate, interval and test that `regress` gives for one word and term."""

import itertools

import numpy as np
import pytest

from firth.analysis.statistics.clustered import ClusteredFit


def residuals(values, basis):
    return values - basis @ (basis.T @ values)


def fitted(x, y, covariates, groups, random):
    basis, _ = np.linalg.qr(np.column_stack([np.ones(len(x)), covariates]))
    return ClusteredFit(residuals(x, basis), residuals(y, basis), basis, groups, random), basis


def test_the_effect_and_the_p_value_are_those_of_the_plain_formulas():
    random = np.random.RandomState(0)
    groups = random.permutation(np.repeat(np.arange(8), 4))
    x, y = (groups < 4) + 0.3 * random.randn(32), random.randn(32, 3)
    fit, basis = fitted(x, y, random.randn(32, 2), groups, random)
    x, y = residuals(x, basis), residuals(y, basis)
    members = [groups == group for group in range(8)]

    coefficient = x @ y / (x @ x)
    errors = y - np.outer(x, coefficient)
    hat = basis @ basis.T + np.outer(x, x) / (x @ x)
    variance = 0
    for rows in members:
        values, vectors = np.linalg.eigh(np.eye(4) - hat[rows][:, rows])
        variance += np.sum((x[rows] @ vectors / values**0.5 @ vectors.T @ errors[rows]) ** 2)
    assert fit.effect() == pytest.approx(coefficient @ coefficient - variance / (x @ x) ** 2)

    def statistic(signs):
        flipped = residuals(np.array(signs)[groups, None] * y, basis)
        scores = np.array([x[rows] @ flipped[rows] for rows in members])
        return np.sum(scores.sum(axis=0) ** 2) / np.sum(scores**2)

    null = np.array([statistic(signs) for signs in itertools.product([1, -1], repeat=8)])
    p_values = [fit.p_value(random, 500) for _ in range(40)]
    assert np.mean(p_values) == pytest.approx(np.mean(null >= null[0] - 1e-9), abs=0.015)


@pytest.mark.parametrize(
    ("distance", "fewest_rejections", "most_rejections"), [(0, 0.01, 0.09), (1, 0.8, 1)]
)
def test_with_few_groups_and_many_terms_the_effect_is_unbiased_and_its_interval_covers(
    distance, fewest_rejections, most_rejections
):
    random = np.random.RandomState(0)
    results = []
    for _ in range(200):
        groups = np.repeat(np.arange(24), random.randint(1, 8, 24))
        x = (random.permutation(24) < 10)[groups].astype(float)
        y = 0.3 * random.randn(24, 20)[groups] + 0.3 * random.randn(len(groups), 20)
        y[:, 0] += distance * x
        fit, _ = fitted(x, y, random.randn(24, 5)[groups], groups, random)
        results.append((fit.effect(), fit.margin(), fit.p_value(random, 500)))
    effects, margins, p_values = np.transpose(results)
    assert effects.mean() == pytest.approx(distance**2, abs=0.07)
    assert np.mean(abs(effects - distance**2) <= margins) > 0.92
    assert margins.mean() < 4 * effects.std()
    assert fewest_rejections < np.mean(p_values < 0.05) <= most_rejections
