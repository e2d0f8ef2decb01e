"""Smoothed positive PMI, and its truncated SVD by subspace iteration."""

from typing import Any

import numpy as np
import scipy.sparse

from firth._io.folders import Arrays
from firth._runtime.arrays import Floats
from firth._runtime.blas import one_thread
from firth._runtime.memory import Budget
from firth._runtime.threads import ThreadPool
from firth._simd.counter_rng import fill_uniform, key_for
from firth._simd.rows import Table
from firth._simd.sparse import links_of, sum_rows
from firth.config.settings import Training
from firth.cooccurrence.counts import Counts
from firth.errors import InputError
from firth.methods.trainer import LossSum, Pending, Trainer, Vectors

_SMOOTHING = 0.75  # The power of a context's count, which tempers PMI's taste for rare ones.
_SPARE_COLUMNS = 28
_ITERATIONS = 8
_STRENGTH = 0.5  # The power of its singular value by which each direction counts.
_BYTES_FOR_A_CELL = 36
_NEGLIGIBLE = 1e-9


def positive_pmi(counts: Any) -> Any:
    totals = np.asarray(counts.sum(axis=1)).ravel()
    contexts = totals**_SMOOTHING / np.sum(totals**_SMOOTHING)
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
    epochs, steps_per_epoch, untrained_loss = _ITERATIONS, 1, 1.0

    def __init__(
        self, counts: Counts, settings: Training, pool: ThreadPool, budget: Budget
    ) -> None:
        advice = "lower --window or --max-vocab"
        budget.require(counts.size * _BYTES_FOR_A_CELL, f"the SVD of {counts.size:,} cells", advice)
        matrix = positive_pmi(counts.matrix)
        if not matrix.nnz:
            raise InputError(f"no two words in {counts.name} meet more often than by chance.")
        self._pool, self._dim, self.work_per_epoch = pool, settings.dim, matrix.nnz
        self._energy = float(np.einsum("i,i", matrix.data, matrix.data, dtype=np.float64))
        self._links = links_of(matrix), links_of(matrix.T.tocsr())
        self._left, self._right = (
            Table(len(counts.words), self._dim + _SPARE_COLUMNS) for _ in "lr"
        )
        fill_uniform(self._left.values, key_for(settings.seed, "weights"), 1.0)
        self._strengths = np.ones(self._dim + _SPARE_COLUMNS)

    def step(self, epoch: int, step: int) -> Pending:
        forward, backward = self._links
        sum_rows(self._pool, backward, self._left, self._right, add=False)
        self._orthonormalise(self._right.values)
        sum_rows(self._pool, forward, self._right, self._left, add=False)
        self._strengths[:] = self._orthonormalise(self._left.values)
        explained = np.sum(self._strengths[: self._dim] ** 2)
        return lambda: LossSum(max(self._energy - explained, 0), self._energy)

    def _orthonormalise(self, columns: Floats) -> Any:
        """Strata them into their left singular vectors, and return the singular values."""
        with one_thread():
            wide = columns.astype(np.float64)
            squares, rotation = np.linalg.eigh(wide.T @ wide)
            squares, rotation = squares[::-1], rotation[:, ::-1]
            values = np.sqrt(np.where(squares > _NEGLIGIBLE * squares[0], squares, np.inf))
            columns[:] = wide @ (rotation / values)
        return np.nan_to_num(values, posinf=0)

    def state(self) -> Arrays:
        return {"weights": self._left.memory, "strengths": self._strengths}

    def vectors(self) -> Vectors:
        scales = (self._strengths[: self._dim] ** _STRENGTH).astype(np.float32)
        return Vectors(self._left.values[:, : self._dim] * scales)
