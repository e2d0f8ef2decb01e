"""The leading singular vectors of the positive PMI matrix M, by subspace iteration.

M is too large to decompose directly, but it is sparse, so multiplying by it is cheap. Starting from
random columns U, each iteration computes

    V = M^T U, with its columns made orthonormal
    U S R^T = M V, by the SVD of that thin matrix

Then U S (V R)^T approximates M, and U comes closer to the leading singular vectors each time. The
SVD of a thin matrix comes from the eigenvectors of its small Gram matrix.
"""

import numpy as np

from firth._io.folders import Arrays
from firth._kernels import dense
from firth._kernels.counter_rng import fill_uniform, key_for
from firth._kernels.rows import Table, row_bytes
from firth._runtime.arrays import Floats
from firth.errors import InputError
from firth.methods import eigen
from firth.methods.declarations import MethodOptions
from firth.methods.job import Job
from firth.methods.svd.pmi import PositivePmi
from firth.methods.svd.spec import SvdConstants
from firth.methods.trainer import LossSum, Pending, Trainer, Vectors

_SQUARED_ROUNDING_ERROR = 1e-10  # What rounding leaves in a cell whose PMI is truly 0.

SvdJob = Job[MethodOptions, SvdConstants]


class Factorisation:
    """The matrix M of a corpus, and the current estimate of its truncated SVD.

    Attributes:
        matrix: M.
        left: U, with a row for each word. It has some columns to spare beyond `dim`.
        singular_values: The diagonal of S.
    """

    def __init__(self, job: SvdJob) -> None:
        self._pool = job.pool
        self._dim = job.options.dim
        self._constants = job.constants
        words = len(job.data.words)
        self._columns = min(self._dim, words) + job.constants.spare_columns
        job.budget.require(
            2.5 * words * row_bytes(self._columns),  # U, V, and a copy of either in 16 bits.
            f"the SVD of {words:,} words x {self._dim}",
            "lower --dim or --max-vocab",
        )
        self.left = Table(words, self._columns)
        fill_uniform(self.left.values, key_for(job.options.seed, "weights"), 1.0)
        self._right = Table(words, self._columns)  # V
        self._right.values[:] = 0  # Writing to its pages makes the memory budget count them.
        self._rotation = np.eye(self._columns)  # R
        self.singular_values = np.ones(self._columns)
        self.matrix = PositivePmi(
            job.cells(), job.constants.context_smoothing, job.pool, job.budget
        )

    def iterate(self) -> LossSum:
        """Do one iteration. Its mean loss is the unexplained share of M's sum of squares."""
        sum_of_squares = self.matrix.multiply(self.left, self._right, transposed=True)
        self._orthonormalise(self._right.values)
        self.matrix.multiply(self._right, self.left)
        self.singular_values[:], self._rotation = self._orthonormalise(self.left.values)
        explained = float(np.sum(np.square(self.singular_values[: self._dim])))
        return LossSum(max(sum_of_squares - explained, 0), sum_of_squares)

    def _orthonormalise(self, thin: Floats) -> tuple[dense.Doubles, dense.Doubles]:
        """Replace a thin matrix by its left singular vectors.

        Returns its singular values, and its right singular vectors.
        """
        gram = dense.gram(self._pool, thin.__getitem__, len(thin))
        eigenvalues, right_vectors = eigen.eigenvectors(gram, self._pool)
        singular_values = np.sqrt(eigenvalues)
        to_left_vectors = right_vectors * dense.inverse(singular_values)
        dense.transform(self._pool, thin.__getitem__, to_left_vectors, thin)
        return singular_values, right_vectors

    def vectors(self) -> Floats:
        """Return the word vectors, U S^p."""
        return self._scale_and_truncate(self.left.values)

    def context_vectors(self) -> Floats:
        """Return the context vectors, V R S^p."""
        right = self._right.values
        rotated = dense.transform(
            self._pool, right.__getitem__, self._rotation, np.empty_like(right)
        )
        return self._scale_and_truncate(rotated)

    def _scale_and_truncate(self, singular_vectors: Floats) -> Floats:
        """Multiply by S^p, and keep `dim` columns. Those beyond the matrix's rank hold zeros."""
        scales = dense.power(self.singular_values, self._constants.singular_value_power)
        kept = min(self._dim, self._columns)
        vectors = np.zeros((len(singular_vectors), self._dim), np.float32)
        vectors[:, :kept] = singular_vectors[:, :kept] * scales[:kept].astype(np.float32)
        return vectors


class SvdTrainer(Trainer):
    """Presents a factorisation to the training loop, with one iteration as an epoch."""

    unit = "cells"
    steps_per_epoch = 1
    untrained_loss = 1.0

    def __init__(self, job: SvdJob) -> None:
        self._corpus_name = job.data.name
        self._factors = Factorisation(job)
        self.epochs = job.constants.iterations
        self.work_per_epoch = self._factors.matrix.cell_count

    def step(self, epoch: int, step: int) -> Pending:
        loss = self._factors.iterate()
        sum_of_squares = loss.predictions
        if sum_of_squares < _SQUARED_ROUNDING_ERROR * max(self.work_per_epoch, 1):
            raise InputError(f"no two words in {self._corpus_name} meet more often than by chance.")
        return lambda: loss

    def arrays(self) -> Arrays:
        return {
            "weights": self._factors.left.memory,
            "singular_values": self._factors.singular_values,
        }

    def result(self) -> Vectors:
        return Vectors(self._factors.vectors())
