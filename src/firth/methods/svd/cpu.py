"""`reference` for a large, sparse matrix, by subspace iteration."""

from typing import Any

import numpy as np
import scipy.sparse

from firth._io.folders import Arrays
from firth._runtime.arrays import Floats
from firth._runtime.blas import one_thread
from firth._simd.counter_rng import fill_uniform, key_for
from firth._simd.rows import Table
from firth._simd.sparse import links_of, sum_rows
from firth.errors import InputError
from firth.methods.declarations import Embedding
from firth.methods.job import Job
from firth.methods.svd.spec import SvdConstants
from firth.methods.trainer import LossSum, Pending, Trainer, Vectors

_BYTES_FOR_A_CELL = 36

SvdJob = Job[Embedding, SvdConstants]


def positive_pmi(counts: Any, smoothing: float) -> Any:
    totals = np.asarray(counts.sum(axis=1)).ravel()
    contexts = totals**smoothing / np.sum(totals**smoothing)
    values = counts.data.astype(np.float32)
    values /= np.repeat(totals.astype(np.float32), np.diff(counts.indptr))
    values /= contexts.astype(np.float32)[counts.indices]
    np.log(np.maximum(values, 1, out=values), out=values)
    matrix = scipy.sparse.csr_matrix(
        (values, counts.indices.copy(), counts.indptr.copy()), counts.shape
    )
    matrix.eliminate_zeros()
    return matrix


class SvdTrainer(Trainer):
    """An epoch is one iteration. The loss is the share of the matrix that is left unexplained."""

    unit = "cells"
    steps_per_epoch, untrained_loss = 1, 1.0

    def __init__(self, job: SvdJob) -> None:
        counts, options, constants, budget = job.counts(), job.options, job.constants, job.budget
        self._constants, self.epochs = constants, constants.iterations
        advice = "lower --window or --max-vocab"
        budget.require(counts.size * _BYTES_FOR_A_CELL, f"the SVD of {counts.size:,} cells", advice)
        matrix = positive_pmi(counts.matrix, constants.context_smoothing)
        if not matrix.nnz:
            raise InputError(f"no two words in {counts.name} meet more often than by chance.")
        self._pool, self._dim, self.work_per_epoch = job.pool, options.dim, matrix.nnz
        self._energy = float(np.einsum("i,i", matrix.data, matrix.data, dtype=np.float64))
        self._links = links_of(matrix), links_of(matrix.T.tocsr())
        self._left, self._right = (
            Table(len(counts.words), self._dim + constants.spare_columns) for _ in "lr"
        )
        fill_uniform(self._left.values, key_for(options.seed, "weights"), 1.0)
        self._singular_values = np.ones(self._dim + constants.spare_columns)

    def step(self, epoch: int, step: int) -> Pending:
        forward, backward = self._links
        sum_rows(self._pool, backward, self._left, self._right, add=False)
        self._orthonormalise(self._right.values)
        sum_rows(self._pool, forward, self._right, self._left, add=False)
        self._singular_values[:] = self._orthonormalise(self._left.values)
        explained = np.sum(self._singular_values[: self._dim] ** 2)
        return lambda: LossSum(max(self._energy - explained, 0), self._energy)

    def _orthonormalise(self, columns: Floats) -> Any:
        """Turn them into their left singular vectors, and return the singular values."""
        with one_thread():
            wide = columns.astype(np.float64)
            eigenvalues, rotation = np.linalg.eigh(wide.T @ wide)
            eigenvalues, rotation = eigenvalues[::-1], rotation[:, ::-1]
            values = np.sqrt(
                np.where(
                    eigenvalues > self._constants.negligible * eigenvalues[0], eigenvalues, np.inf
                )
            )
            columns[:] = wide @ (rotation / values)
        return np.nan_to_num(values, posinf=0)

    def arrays(self) -> Arrays:
        return {"weights": self._left.memory, "singular_values": self._singular_values}

    def result(self) -> Vectors:
        scales = (
            self._singular_values[: self._dim] ** self._constants.singular_value_power
        ).astype(np.float32)
        return Vectors(self._left.values[:, : self._dim] * scales)
