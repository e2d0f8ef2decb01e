"""Vectors as points in a plane."""

import numpy as np
from numpy.typing import NDArray

from firth._runtime.arrays import Floats
from firth._runtime.blas import one_thread
from firth.model.search import unit

Points = NDArray[np.float64]

PALETTE = ("#1f5fa8", "#b4461e", "#1d7a4c", "#7b3fa0", "#8a6500", "#0f7482", "#b02a62", "#4d5866")
_FEWEST_FOR_TSNE, _MOST_AT_LEISURE = 4, 1000
_WORDS_FOR_A_CLUSTER = 12


def pca(vectors: Floats) -> Points:
    centred = unit(vectors).astype(np.float64)
    centred -= centred.mean(axis=0)
    left, strengths, _ = np.linalg.svd(centred, full_matrices=False)
    points = np.zeros((len(vectors), 2))
    points[:, : len(strengths[:2])] = left[:, :2] * strengths[:2]
    return points


def tsne(vectors: Floats) -> Points:
    from sklearn.manifold import TSNE

    start = pca(vectors)
    if len(vectors) < _FEWEST_FOR_TSNE or not start.std() > 1e-6:
        return start
    perplexity = min(max(len(vectors) / 40, 8), 30, (len(vectors) - 1) / 3)
    hurry = {"max_iter": 600, "angle": 0.8} if len(vectors) > _MOST_AT_LEISURE else {}
    method = TSNE(
        perplexity=perplexity,
        metric="cosine",
        init=start * (1e-4 / start.std()),
        random_state=0,
        **hurry,
    )
    with one_thread():
        return np.asarray(method.fit_transform(vectors), np.float64)


def clusters(points: Points, most: int) -> NDArray[np.intp]:
    """Numbered from 0."""
    from scipy.cluster.hierarchy import fcluster, linkage

    count = min(len(points) // _WORDS_FOR_A_CLUSTER, most)
    if count < 2:
        return np.zeros(len(points), np.intp)
    return np.asarray(fcluster(linkage(points, "ward"), count, "maxclust") - 1, np.intp)


def colours(points: Points) -> list[int]:
    """A place in the palette for each point. Near points share one, to guide the eye."""
    return list(((clusters(points, 4 * len(PALETTE)) + 1) % len(PALETTE)).tolist())
