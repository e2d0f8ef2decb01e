"""Dense linear algebra against NumPy's, at sizes that do not fill the kernels' tiles."""

import numpy as np
import pytest

from firth._kernels import dense


@pytest.mark.parametrize(
    ("rows", "inner", "columns"), [(1, 1, 1), (5, 7, 17), (3, 0, 2), (0, 2, 3)]
)
def test_a_product_equals_numpy_s(rows, inner, columns):
    random = np.random.RandomState(0)
    left, right = random.randn(rows, inner), random.randn(inner, columns)
    np.testing.assert_allclose(dense.product(left, right), left @ right, atol=1e-5)


@pytest.mark.parametrize("size", [1, 17, 130])
def test_eigenvectors_rebuild_their_matrix(size):
    tall = np.random.RandomState(0).randn(3 * size, size)
    gram = tall.T @ tall / len(tall)
    values, vectors = dense.eigenvectors(gram)
    np.testing.assert_allclose(values, np.linalg.eigvalsh(gram)[::-1], atol=1e-4)
    np.testing.assert_allclose(vectors * values @ vectors.T, gram, atol=1e-4)


@pytest.mark.parametrize("exponent", [0.75, -0.5, 0.3, -0.3])
def test_a_power_equals_numpy_s_and_0_stays_0(exponent):
    values = np.arange(20.0)
    np.testing.assert_allclose(dense.power(values, exponent), [0, *values[1:] ** exponent], 1e-5)


def test_the_logarithms_of_no_values_are_none():
    assert dense.log(np.zeros(0)).tolist() == []
