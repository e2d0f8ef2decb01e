"""The eigenvectors of large matrices, and the methods that need them at a large --dim."""

import hashlib

import numpy as np
import pytest
from corpora import zipf_lines

import firth
from firth._kernels import dense
from firth._runtime.threads import ThreadPool
from firth.methods import eigen


def gram_of_rank(size, rank):
    factor = np.random.RandomState(0).randn(rank, size)
    return factor.T @ factor


@pytest.mark.parametrize(
    ("gram", "rank"),
    [
        (gram_of_rank(300, 400), 300),
        (gram_of_rank(70, 9), 9),
        (np.diag([2.0, 0, 5, 2, 2]), 4),
        (np.ones((17, 17)), 1),
        (np.zeros((3, 3)), 0),
        (np.array([[4.0]]), 1),
    ],
    ids=["full rank", "low rank", "equal values", "equal entries", "zeros", "one entry"],
)
def test_the_tridiagonal_route_equals_lapack(gram, rank, monkeypatch):
    monkeypatch.setattr(eigen, "LARGEST_FOR_JACOBI", 0)
    with ThreadPool(2) as pool:
        values, vectors = eigen.eigenvectors(gram, pool)
    tolerance = 1e-5 * np.abs(gram).sum(axis=1).max()
    assert np.count_nonzero(values) == rank
    np.testing.assert_allclose(values, np.linalg.eigvalsh(gram)[::-1], atol=tolerance)
    np.testing.assert_allclose(gram @ vectors, vectors * values, atol=tolerance)
    np.testing.assert_allclose(vectors.T @ vectors, np.diag(values > 0), atol=1e-5)


@pytest.fixture
def decomposed_sizes(monkeypatch):
    """The size of each matrix that either method is given. Their work grows as its cube."""
    sizes = {"jacobi": [], "tridiagonal": []}

    def record(module, function_name, method):
        function = getattr(module, function_name)

        def recorded(matrix):
            sizes[method].append(len(matrix))
            return function(matrix)

        monkeypatch.setattr(module, function_name, recorded)

    record(dense, "eigenvectors", "jacobi")
    record(eigen, "_tridiagonalise", "tridiagonal")
    return sizes


@pytest.mark.parametrize("method", ["hybrid", "skipgram"])
def test_a_wide_model_of_few_words_decomposes_no_wide_matrix(method, decomposed_sizes):
    model = firth.train(zipf_lines(300, 220), method=method, dim=1000, epochs=1, min_count=1)
    assert model.matrix.shape == (220, 1000)
    assert max(decomposed_sizes["jacobi"]) < 250
    assert decomposed_sizes["tridiagonal"] == []


@pytest.mark.parametrize(("method", "options"), [("hybrid", {"epochs": 1}), ("svd", {})])
def test_large_matrices_are_spared_jacobis_method(method, options, decomposed_sizes, monkeypatch):
    monkeypatch.setattr(eigen, "LARGEST_FOR_JACOBI", 20)
    firth.train(zipf_lines(), method=method, dim=16, **options)
    assert set(decomposed_sizes["tridiagonal"]) == {"hybrid": {44, 48}, "svd": {44}}[method]
    assert max(decomposed_sizes["jacobi"], default=0) <= 20


@pytest.mark.parametrize("words", [30, 400], ids=["fewer words than columns", "more"])
def test_every_route_gives_the_same_cosines(words, monkeypatch):
    lines, options = zipf_lines(600, words), {"dim": 16, "epochs": 2, "min_count": 1}
    by_jacobi = firth.train(lines, **options).matrix
    monkeypatch.setattr(eigen, "LARGEST_FOR_JACOBI", 45)  # Under the 48 columns of the blend.
    by_other = firth.train(lines, **options).matrix
    np.testing.assert_allclose(by_other @ by_other.T, by_jacobi @ by_jacobi.T, atol=2e-3)


@pytest.mark.parametrize("threads", [1, 3])
def test_a_large_matrix_gives_the_pinned_bytes(threads):
    factor = np.random.RandomState(0).randint(-9, 10, (1000, 908)).astype(float)
    with ThreadPool(threads) as pool:
        values, vectors = eigen.eigenvectors(factor.T @ factor, pool)  # Whole numbers: exact.
    assert (
        hashlib.sha256(values.tobytes() + vectors.tobytes()).hexdigest()[:16] == "53d3286c7ff995e0"
    )
