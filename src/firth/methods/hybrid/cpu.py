"""The hybrid's trainer. It factorises the counts, trains CBOW, and then blends the two."""

from typing import Any, NamedTuple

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


class _Part(NamedTuple):
    """One of the parts that lie side by side in z."""

    weight: float
    vectors: Floats
    mean: Floats

    def read(self, rows: slice) -> Floats:
        """Return some rows, centred and scaled to the length `weight`."""
        return np.float32(self.weight) * unit(self.vectors[rows] - self.mean)


def _find_count_vectors(job: HybridJob) -> Floats:
    """Return c, which is each word's direction in the SVD plus its direction as a context."""
    if job.precomputed:
        return job.precomputed.arrays["count_vectors"].copy()
    constants = job.constants
    dim = min(job.options.dim, constants.most_count_dims)
    options = MethodOptions(window=constants.count_window, dim=dim, seed=constants.svd_seed)
    factors = Factorisation(Job(job.data, options, constants.svd, None, job.pool, job.budget))
    for _ in range(constants.svd.iterations):
        factors.iterate()
    contexts = constants.count_context_share * unit(factors.context_vectors())
    return np.asarray(unit(factors.vectors()) + contexts, np.float32)


class HybridTrainer(CpuWord2VecTrainer):
    """CBOW's trainer, whose result is blended with vectors from the co-occurrence counts."""

    def __init__(self, job: Job[Word2VecOptions, Any]) -> None:
        self._constants: HybridConstants = job.constants
        # This comes first, so that the counts' memory is free before CBOW's weights need it.
        self.count_vectors = _find_count_vectors(job) if self._constants.count_weight else None
        super().__init__(job)
        if self.count_vectors is not None and self._constants.start_length:
            self._start_from(self.count_vectors)

    def _start_from(self, count_vectors: Floats) -> None:
        """Add c to the starting vectors, in the dimensions that have no position weights."""
        constants = self._constants
        start = self._part(constants.start_length, count_vectors)
        width = min(self.inputs.dim - constants.signed_dims, count_vectors.shape[1])
        columns = slice(constants.signed_dims, constants.signed_dims + width)
        for rows in dense.blocks(self.word_count):
            vectors = start.read(rows)[:, :width]
            self.inputs.values[rows, columns] += vectors
            self.outputs.values[rows, columns] += constants.output_start_share * vectors

    def precomputed(self) -> Precomputed | None:
        if self.count_vectors is None:
            return None
        return Precomputed({"count_vectors": self.count_vectors}, self.count_vectors.nbytes)

    def result(self) -> Vectors:
        """Return the leading principal components of z, as `reference.vectors` does."""
        result = super().result()  # CBOW's. Its arrays are overwritten with the blend.
        if self.count_vectors is None:
            return result
        constants, pool = self._constants, self.job.pool
        parts = [self._part(1.0, result.matrix)]
        if self.job.options.vectors is None:
            differences = self.mix_directions(constants.output_share, -1)
            parts.append(self._part(constants.difference_weight, differences))
        parts.append(self._part(constants.count_weight, self.count_vectors))

        def read_z(rows: slice) -> Floats:  # All of z at once would double the memory.
            return np.hstack([part.read(rows) for part in parts])

        projection = whitening_projection(pool, read_z, self.job.data.counts, constants)
        dense.transform(pool, read_z, projection[:, : self.inputs.dim], result.matrix)
        if result.subwords:
            ngram_rows = result.subwords.rows
            to_results = self._map_from_inputs(result.matrix)
            dense.transform(pool, ngram_rows.__getitem__, to_results, ngram_rows)
        return result

    def _part(self, weight: float, vectors: Floats) -> _Part:
        return _Part(weight, vectors, self.mean_vector(vectors))

    def _map_from_inputs(self, results: Floats) -> Floats:
        """Fit a linear map from the input vectors to the results, by ridge regression.

        An unseen word needs it, as its n-grams give it only an input vector.
        """
        inputs, dim = self.mix_directions(1, 0), self.inputs.dim

        def read_both(rows: slice) -> Floats:
            return np.hstack([inputs[rows], results[rows]])

        gram = dense.gram(self.job.pool, read_both, self.word_count)
        return dense.least_squares(gram, dim, self._constants.ridge * np.trace(gram[:dim, :dim]))
