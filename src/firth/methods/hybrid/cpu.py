"""CBOW's trainer, whose result is joined with a factorisation that is made beforehand."""

from typing import Any

import numpy as np

from firth._kernels import dense
from firth._runtime.arrays import Floats
from firth.methods.declarations import MethodOptions
from firth.methods.hybrid.spec import HybridConstants
from firth.methods.job import Job
from firth.methods.svd.cpu import Factorisation
from firth.methods.trainer import Precomputed, Vectors
from firth.methods.word2vec.components import whitening_projection
from firth.methods.word2vec.cpu import CpuWord2VecTrainer
from firth.methods.word2vec.spec import Word2VecOptions
from firth.model.search import unit

HybridJob = Job[Word2VecOptions, HybridConstants]


def _count_vectors(job: HybridJob) -> Floats:
    if job.precomputed:
        return job.precomputed.arrays["count_vectors"].copy()
    own = job.constants
    dim = min(job.options.dim, own.most_count_dims)
    options = MethodOptions(window=own.count_window, dim=dim, seed=own.svd_seed)
    factors = Factorisation(Job(job.data, options, own.svd, None, job.pool, job.budget))
    for _ in range(own.svd.iterations):
        factors.iterate()
    contexts = own.count_context_share * unit(factors.context_vectors())
    return np.asarray(unit(factors.vectors()) + contexts, np.float32)


class HybridTrainer(CpuWord2VecTrainer):
    def __init__(self, job: Job[Word2VecOptions, Any]) -> None:
        self._own: HybridConstants = job.constants
        # First, so that the counts are gone before the weights come.
        self.count_vectors = _count_vectors(job) if self._own.count_weight else None
        super().__init__(job)

    def precomputed(self) -> Precomputed | None:
        vectors = self.count_vectors
        return None if vectors is None else Precomputed({"count_vectors": vectors}, vectors.nbytes)

    def result(self) -> Vectors:
        learnt, own, pool = super().result(), self._own, self.job.pool
        if self.count_vectors is None:
            return learnt
        parts = [(1.0, learnt.matrix)]
        if self.job.options.vectors is None:
            parts.append((own.difference_weight, self.combined(own.output_share, -1)))
        parts.append((own.count_weight, self.count_vectors))
        centred = [(np.float32(weight), part, self._mean(part)) for weight, part in parts]

        def joined(rows: slice) -> Floats:  # By the block, as whole copies would double the memory.
            return np.hstack([weight * unit(part[rows] - mean) for weight, part, mean in centred])

        leading = whitening_projection(pool, joined, self.job.data.counts, own)[
            :, : self.inputs.dim
        ]
        matrix = dense.transform(pool, joined, leading, learnt.matrix)
        if learnt.subwords:
            rows = learnt.subwords.rows
            dense.transform(pool, rows.__getitem__, self._from_inputs(matrix), rows)
        return learnt

    def _from_inputs(self, matrix: Floats) -> Floats:
        """An unseen word has only an input vector. This map best leads from those to results."""
        inputs, dim = self.combined(1, 0), self.inputs.dim
        gram = dense.gram(
            self.job.pool, lambda own: np.hstack([inputs[own], matrix[own]]), self.words
        )
        return dense.least_squares(gram, dim, self._own.ridge * np.trace(gram[:dim, :dim]))
