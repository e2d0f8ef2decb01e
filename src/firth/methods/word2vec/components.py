"""Principal components of word vectors, partly whitened so that the weaker ones count too."""

import numpy as np

from firth._kernels import dense
from firth._runtime.arrays import Floats, Longs
from firth._runtime.threads import ThreadPool
from firth.methods import eigen
from firth.methods.word2vec.spec import Word2VecConstants


def whitening_projection(
    pool: ThreadPool, read_rows: dense.Block, counts: Longs, constants: Word2VecConstants
) -> dense.Doubles:
    """Return the square matrix that maps vectors to their principal components, strongest first.

    `read_rows` gives the vectors of a slice of the words. Each word is weighted by a power of its
    count, and each component is scaled by a power of its variance.
    """
    weights = dense.power(counts, constants.row_weight_power).astype(np.float32)

    def weighted_rows(rows: slice) -> Floats:
        return read_rows(rows) * weights[rows, None]

    words, columns = len(counts), read_rows(slice(1)).shape[1]
    if words < columns and columns > eigen.LARGEST_FOR_JACOBI:
        variances, components = _components_of_few_rows(weighted_rows(slice(words)), pool)
    else:
        variances, components = eigen.eigenvectors(dense.gram(pool, weighted_rows, words), pool)
    shares_of_largest = variances * dense.inverse(variances[:1])
    return components * dense.power(shares_of_largest, constants.variance_power)


def _components_of_few_rows(
    matrix: Floats, pool: ThreadPool
) -> tuple[dense.Doubles, dense.Doubles]:
    """Return the eigenvalues and eigenvectors of X^T X, by way of the smaller matrix X X^T.

    The two have the same eigenvalues, apart from zeros. An eigenvector u of the smaller, with the
    eigenvalue e, gives the eigenvector X^T u / sqrt(e) of the larger.
    """
    rows, columns = matrix.shape
    values, vectors = eigen.eigenvectors(dense.gram(pool, matrix.T.__getitem__, columns), pool)
    variances, components = np.zeros(columns), np.zeros((columns, columns))
    variances[:rows] = values
    components[:, :rows] = dense.product(matrix.T, vectors * dense.inverse(np.sqrt(values)))
    return variances, components
