"""A remedy for vectors that are nearly parallel.

A gradient method learns the words' frequencies first. So after a short run one direction, which
follows frequency, holds most of the variance, and all cosines are high. It is then shrunk.
"""

import numpy as np

from firth._kernels import dense
from firth._runtime.arrays import Floats, Longs
from firth._runtime.threads import ThreadPool
from firth.methods.trainer import Vectors
from firth.model.search import unit

# With fewer words or dimensions, one direction may truly hold a large share.
_FEWEST_WORDS = 50
_FEWEST_DIMS = 10
_PAIRS = 1000
_SCATTERING_PRIME = 7919
_TOO_ALIKE = 0.15  # The mean squared cosine of random pairs. A trained model's is under 0.1.
# A few real clusters make vectors alike too, but their direction does not follow frequency.
_LEAST_CORRELATION = 0.4
_LEAST_COUNT_RATIO = 10  # Of the highest count to the lowest.
_MOST_SHARE = 0.15  # Of the variance, in one direction, afterwards.
_ROUNDS = 3  # Shrinking changes the rows' lengths unevenly, and so the shares.


def shrink_dominant_directions(vectors: Vectors, counts: Longs, pool: ThreadPool) -> None:
    """If frequency has made the vectors nearly parallel, mend them in place."""
    matrix = vectors.matrix
    words, dim = matrix.shape
    if words < max(_FEWEST_WORDS, dim // 2) or dim < _FEWEST_DIMS or not _are_parallel(matrix):
        return
    for round_number in range(_ROUNDS):
        gram = dense.gram(pool, lambda block: unit(matrix[block]), len(matrix))
        variances, directions = dense.eigenvectors(gram)
        if round_number == 0 and not _follows_frequency(matrix, directions[:, :1], counts):
            return
        shrinking = _shrinking_map(variances, directions)
        dense.transform(pool, matrix.__getitem__, shrinking, matrix)
        if vectors.subwords:
            ngram_rows = vectors.subwords.rows
            dense.transform(pool, ngram_rows.__getitem__, shrinking, ngram_rows)


def _are_parallel(matrix: Floats) -> bool:
    evenly_spaced = unit(matrix[np.arange(_PAIRS) * len(matrix) // _PAIRS])
    scattered = unit(matrix[np.arange(_PAIRS) * _SCATTERING_PRIME % len(matrix)])
    cosines = np.sum(evenly_spaced * scattered, axis=1)
    return bool(np.mean(np.square(cosines)) > _TOO_ALIKE)


def _follows_frequency(matrix: Floats, direction: dense.Doubles, counts: Longs) -> bool:
    """Whether the words' positions along the direction correlate with their log counts."""
    is_seen = counts > 0
    if counts.max() < _LEAST_COUNT_RATIO * counts[is_seen].min():
        return False
    positions = dense.product(unit(matrix), direction)[is_seen, 0]
    positions = positions - positions.mean()
    log_counts = dense.log(counts[is_seen])
    log_counts = log_counts - log_counts.mean()
    bound = _LEAST_CORRELATION**2 * np.sum(positions * positions) * np.sum(log_counts * log_counts)
    return bool(np.sum(positions * log_counts) ** 2 > bound)


def _shrinking_map(variances: dense.Doubles, directions: dense.Doubles) -> dense.Doubles:
    """The linear map that caps each direction's share of the variance, and keeps the total."""
    cap = variances[0]
    for _ in range(100):  # Shrinking one direction raises the shares of the others.
        cap = min(cap, _MOST_SHARE * np.minimum(variances, cap).sum())
    cap = max(cap, dense.NEGLIGIBLE * variances[0])
    cuts = np.where(variances > cap, 1 - np.sqrt(cap * dense.inverse(variances)), 0)
    shrinking = np.eye(len(cuts)) - dense.product(directions * cuts, directions.T)
    return np.asarray(shrinking * np.sqrt(variances.sum() / np.minimum(variances, cap).sum()))
