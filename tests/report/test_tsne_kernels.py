"""The layout of maps, against t-SNE's formulas in NumPy."""

import numpy as np
import pytest

from firth.report.drawing import projection, tsne


@pytest.mark.parametrize("count", [5, 16, 37])
def test_the_gradient_is_the_formula_s(count):
    random = np.random.RandomState(count)
    affinities = tsne.affinities_of(random.randn(count, 8).astype(np.float32), 3)
    points = 3 * random.randn(2, count).astype(np.float32)

    joint = np.zeros((count, count))
    np.put_along_axis(joint, affinities.neighbours, affinities.strengths, axis=1)
    joint += joint.T
    differences = points[:, :, None] - points[:, None, :]
    weights = 1 / (1 + (differences**2).sum(axis=0)) - np.eye(count)
    expected = ((4 * joint - weights / weights.sum()) * weights * differences).sum(axis=2)
    assert joint.sum() == pytest.approx(1)
    np.testing.assert_allclose(tsne.gradient(points, affinities, 4), expected, atol=1e-6)


def test_each_point_s_affinities_have_the_perplexity():
    vectors = np.random.RandomState(0).randn(100, 8).astype(np.float32)
    shares = 2 * len(vectors) * tsne.affinities_of(vectors, 10).strengths
    np.testing.assert_allclose(np.exp(-(shares * np.log(shares)).sum(axis=1)), 10, rtol=1e-3)


def test_clusters_come_apart_even_with_equal_and_zero_vectors():
    random = np.random.RandomState(0)
    cluster_of_row = np.arange(300) % 10
    vectors = (random.randn(300, 20) + 2 * random.randn(10, 20)[cluster_of_row]).astype(np.float32)
    vectors[::10] = vectors[0]
    vectors[1::10] = 0
    points = projection.tsne(vectors)
    distances = np.linalg.norm(points[:, None] - points, axis=2) + np.diag([np.inf] * 300)
    assert np.mean(cluster_of_row[distances.argmin(axis=1)] == cluster_of_row) > 0.95
