"""Projecting vectors onto a plane, and grouping the points there."""

import numpy as np
from numpy.typing import NDArray

from firth._runtime.arrays import Floats
from firth.model.search import unit

Points = NDArray[np.float64]

_FEWEST_FOR_TSNE = 4
_WORDS_FOR_A_CLUSTER = 12


def pca(vectors: Floats) -> Points:
    """Project the vectors' directions on their first two principal components."""
    centred = unit(vectors).astype(np.float64)
    centred -= centred.mean(axis=0)
    left, singular_values, _ = np.linalg.svd(centred, full_matrices=False)
    components = min(len(singular_values), 2)
    points = np.zeros((len(vectors), 2))
    points[:, :components] = left[:, :components] * singular_values[:components]
    return points


def tsne(vectors: Floats) -> Points:
    """Lay the vectors out by t-SNE. The same vectors always give the same points."""
    from firth.report.drawing.tsne import lay_out  # It loads the compiler.

    start = pca(vectors)
    if len(vectors) < _FEWEST_FOR_TSNE or not start.std() > 1e-6:
        return start
    perplexity = min(max(len(vectors) / 40, 8), 30, (len(vectors) - 1) / 3)
    return lay_out(vectors, start, perplexity)


def clusters(points: Points, most: int) -> NDArray[np.intp]:
    """Group near points by Ward's method, and give the number of each one's cluster, from 0."""
    from scipy.cluster.hierarchy import fcluster, linkage

    count = min(len(points) // _WORDS_FOR_A_CLUSTER, most)
    if count < 2:
        return np.zeros(len(points), np.intp)
    return np.asarray(fcluster(linkage(points, "ward"), count, "maxclust") - 1, np.intp)
