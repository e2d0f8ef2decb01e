"""A graph in memory: for each node, its neighbours in sorted order."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse

from firth._runtime.arrays import Doubles, Ids


class Edges(NamedTuple):
    """A graph as it was given. Its edges may repeat, and come in any order."""

    nodes: Sequence[str]
    sources: Ids  # Positions in `nodes`.
    targets: Ids
    weights: Doubles  # Finite, and not negative.


class Graph(NamedTuple):
    """Its nodes are sorted by name, so the order in which the edges were given does not matter."""

    nodes: list[str]
    matrix: Any  # In CSR form. Row i has the weights of the edges that leave node i.
    is_directed: bool

    @property
    def edge_count(self) -> int:
        if self.is_directed:
            return int(self.matrix.nnz)
        loops = np.count_nonzero(self.matrix.diagonal())
        return int(self.matrix.nnz + loops) // 2

    def has_neighbours(self) -> Any:
        """For each node, whether an edge joins it to another, in either direction."""
        leaving = np.diff(self.matrix.indptr)
        arriving = np.bincount(self.matrix.indices, minlength=len(self.nodes))
        has_loop = self.matrix.diagonal() > 0
        return leaving + arriving > 2 * has_loop


def build_graph(edges: Edges, is_directed: bool) -> Graph:
    """Repeated edges add their weights, and an edge of weight 0 is no edge."""
    size = len(edges.nodes)
    by_name = sorted(range(size), key=edges.nodes.__getitem__)
    new_ids = np.empty(size, np.int32)
    new_ids[by_name] = np.arange(size)
    sources = new_ids[edges.sources]
    targets = new_ids[edges.targets]
    # Only their ratios matter, and weights of at most 1 cannot add up to infinity.
    weights = edges.weights / (edges.weights.max(initial=0) or 1)
    if not is_directed:
        weights[sources == targets] /= 2  # A loop is its own mirror image, and is added twice.
    matrix = scipy.sparse.csr_array((weights, (sources, targets)), shape=(size, size))
    del sources, targets, weights
    if not is_directed:
        matrix = matrix + matrix.T
    matrix.eliminate_zeros()
    matrix.sort_indices()
    return Graph([edges.nodes[index] for index in by_name], matrix, is_directed)
