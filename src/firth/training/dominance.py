"""A run that stops early leaves its vectors nearly parallel: it learns frequency first."""

import numpy as np

from firth._kernels import dense
from firth._runtime.arrays import Floats, Longs
from firth._runtime.threads import ThreadPool
from firth.methods.trainer import Vectors
from firth.model.search import unit

_FEWEST_WORDS, _FEWEST_DIMS = 50, 10  # With fewer, a large share may be the truth.
_PAIRS = 1000
# The mean squared cosine of random pairs. A trained model's is under 0.1.
_TOO_ALIKE = 0.15
# A few real clusters make vectors alike too, but their direction does not follow frequency.
_FOLLOWS_FREQUENCY, _LEAST_RANGE = 0.4, 10  # A correlation; the highest count over the lowest.
_MOST_SHARE = 0.15  # Of the variance, in one direction, afterwards.
_ROUNDS = 3  # Shrinking changes the rows' lengths unevenly, and so the shares.


def _are_parallel(matrix: Floats) -> bool:
    rows = np.arange(_PAIRS) * len(matrix) // _PAIRS
    first, second = (unit(matrix[own]) for own in (rows, np.arange(_PAIRS) * 7919 % len(matrix)))
    return bool(np.mean(np.square(np.sum(first * second, axis=1))) > _TOO_ALIKE)


def _follows_frequency(matrix: Floats, direction: dense.Doubles, counts: Longs) -> bool:
    places, seen = dense.product(unit(matrix), direction)[:, 0], counts > 0
    first, second = (own - own.mean() for own in (places[seen], dense.log(counts[seen])))
    bound = _FOLLOWS_FREQUENCY**2 * np.sum(first * first) * np.sum(second * second)
    is_uneven = counts.max() >= _LEAST_RANGE * counts[seen].min()
    return bool(is_uneven and np.sum(first * second) ** 2 > bound)


def evened(vectors: Vectors, counts: Longs, pool: ThreadPool) -> Vectors:
    """If they are, the directions that dominate are shrunk, in place."""
    matrix = vectors.matrix
    words, dim = matrix.shape
    if words < max(_FEWEST_WORDS, dim // 2) or dim < _FEWEST_DIMS or not _are_parallel(matrix):
        return vectors
    for round_ in range(_ROUNDS):
        gram = dense.gram(pool, lambda rows: unit(matrix[rows]), len(matrix))
        variances, directions = dense.eigenvectors(gram)
        if round_ == 0 and not _follows_frequency(matrix, directions[:, :1], counts):
            break
        shrinking = _shrinking(variances, directions)
        for rows in (matrix, *([vectors.subwords.rows] if vectors.subwords else [])):
            dense.transform(pool, rows.__getitem__, shrinking, rows)
    return vectors


def _shrinking(variances: dense.Doubles, directions: dense.Doubles) -> dense.Doubles:
    """It keeps the total variance."""
    most = variances[0]
    for _ in range(100):  # Shrinking one raises the share of the others.
        most = min(most, _MOST_SHARE * np.minimum(variances, most).sum())
    most = max(most, dense.NEGLIGIBLE * variances[0])
    cuts = np.where(variances > most, 1 - np.sqrt(most * dense.inverse(variances)), 0)
    shrinking = np.eye(len(cuts)) - dense.product(directions * cuts, directions.T)
    return np.asarray(shrinking * np.sqrt(variances.sum() / np.minimum(variances, most).sum()))
