"""`reference` for a large, sparse matrix, by subspace iteration."""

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

_LEAST_ENERGY = 1e-10  # For each cell. Rounding leaves about this where the PMI is 0.

SvdJob = Job[MethodOptions, SvdConstants]


class Factorisation:
    def __init__(self, job: SvdJob) -> None:
        self._pool, self._dim, self._constants = job.pool, job.options.dim, job.constants
        words = len(job.data.words)
        self._columns = min(self._dim, words) + job.constants.spare_columns
        what = f"the SVD of {words:,} words x {self._dim}"
        job.budget.require(2 * words * row_bytes(self._columns), what, "lower --dim or --max-vocab")
        self.left, self._right = (Table(words, self._columns) for _ in "lr")
        fill_uniform(self.left.values, key_for(job.options.seed, "weights"), 1.0)
        self._right.values[:] = 0  # So that the budget sees its pages.
        self.singular_values = np.ones(self._columns)
        self._rotation = np.eye(self._columns)  # From `_right` to the right singular vectors.
        self.matrix = PositivePmi(
            job.cells(), job.constants.context_smoothing, job.pool, job.budget
        )

    def iterate(self) -> LossSum:
        """The loss is the share of the matrix that is left unexplained."""
        energy = self.matrix.multiply(self.left, self._right, transposed=True)
        self._orthonormalise(self._right.values)
        self.matrix.multiply(self._right, self.left)
        self.singular_values[:], self._rotation = self._orthonormalise(self.left.values)
        explained = float(np.sum(np.square(self.singular_values[: self._dim])))
        return LossSum(max(energy - explained, 0), energy)

    def _orthonormalise(self, columns: Floats) -> tuple[dense.Doubles, dense.Doubles]:
        """Turn them into their left singular vectors. Returns the values, and the right ones."""
        gram = dense.gram(self._pool, columns.__getitem__, len(columns))
        squares, rotation = eigen.eigenvectors(gram, self._pool)
        values = np.sqrt(squares)
        dense.transform(self._pool, columns.__getitem__, rotation * dense.inverse(values), columns)
        return values, rotation

    def vectors(self) -> Floats:
        return self._scaled(self.left.values)

    def context_vectors(self) -> Floats:
        right = self._right.values
        return self._scaled(
            dense.transform(self._pool, right.__getitem__, self._rotation, np.empty_like(right))
        )

    def _scaled(self, columns: Floats) -> Floats:
        scales = dense.power(self.singular_values, self._constants.singular_value_power)
        vectors, own = np.zeros((len(columns), self._dim), np.float32), slice(self._dim)
        vectors[:, : self._columns] = columns[:, own] * scales[own].astype(np.float32)
        return vectors


class SvdTrainer(Trainer):
    """An epoch is one iteration."""

    unit = "cells"
    steps_per_epoch, untrained_loss = 1, 1.0

    def __init__(self, job: SvdJob) -> None:
        self._name, self._factors = job.data.name, Factorisation(job)
        self.epochs, self.work_per_epoch = job.constants.iterations, self._factors.matrix.size

    def step(self, epoch: int, step: int) -> Pending:
        loss = self._factors.iterate()
        if loss.predictions < _LEAST_ENERGY * max(self.work_per_epoch, 1):
            raise InputError(f"no two words in {self._name} meet more often than by chance.")
        return lambda: loss

    def arrays(self) -> Arrays:
        return {
            "weights": self._factors.left.memory,
            "singular_values": self._factors.singular_values,
        }

    def result(self) -> Vectors:
        return Vectors(self._factors.vectors())
