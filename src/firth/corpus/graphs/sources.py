"""From whatever a user passes as a graph to a `Graph`."""

from collections import Counter
from typing import Any

import numpy as np
import scipy.sparse

from firth._io.messages import counted, note
from firth.corpus.graphs.declarations import Kind
from firth.corpus.graphs.edge_lists import EdgeReader, parse_weight, wrong_weight
from firth.corpus.graphs.edge_tables import tables_in
from firth.corpus.graphs.graph import Edges, Graph, build_graph
from firth.errors import InputError, SettingsError
from firth.text.options import ReadingOptions


def read_graph(
    source: Any, reading: ReadingOptions, directed: bool | None, quiet: bool
) -> tuple[str, Graph]:
    """Return a name for messages, and the graph. `directed` is None if the user has not said."""
    is_matrix = scipy.sparse.issparse(source)
    if reading.column is not None and (is_matrix or is_networkx(source)):
        raise SettingsError("--column applies to lists of edges, not to a matrix or to networkx.")
    if is_matrix:
        name = "the matrix"
        edges = _edges_of_matrix(source, directed, quiet)
    elif is_networkx(source):
        name = "the graph"
        if directed is None:
            directed = source.is_directed()
        if directed and not source.is_directed():
            source = source.to_directed(as_view=True)
        edges = _edges_of_networkx(source)
    else:
        name, tables = tables_in(source, reading, quiet)
        reader = EdgeReader(reading.column, quiet)
        for table in tables:
            reader.read(table)
        edges = reader.edges(name)
        _check_direction(name, reader.kinds, directed, quiet)
        del reader
    graph = build_graph(edges, bool(directed))
    if not graph.has_neighbours().any():
        raise InputError(f"{name} has no edges, or only loops and edges of weight 0.")
    kind = "directed edges" if directed else "undirected edges"
    note(f"{counted(len(graph.nodes), 'nodes')}, {counted(graph.edge_count, kind)}", quiet)
    return name, graph


def is_networkx(source: Any) -> bool:
    """Told by its methods, so that networkx need not be installed."""
    return all(hasattr(source, name) for name in ("is_directed", "is_multigraph", "edges"))


def _check_direction(name: str, kinds: set[Kind], directed: bool | None, quiet: bool) -> None:
    """Compare what the user asked for with what the files say of themselves."""
    if directed and kinds == {Kind.UNDIRECTED}:
        raise SettingsError(f"{name} says that its edges have no direction. Leave out --directed.")
    if directed is None and Kind.DIRECTED in kinds:
        note(f"{name} says that its edges are directed; --directed would follow that", quiet)


def _edges_of_matrix(matrix: Any, directed: bool | None, quiet: bool) -> Edges:
    """The cell (i, j) is the weight of the edge from node "i" to node "j"."""
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.dtype.kind == "c":
        raise InputError(
            f"a graph's matrix is square and real, and this one has the shape {matrix.shape} and "
            f"holds {matrix.dtype}. For two kinds of node, pass "
            "scipy.sparse.bmat([[None, matrix], [matrix.T, None]])."
        )
    cells = scipy.sparse.coo_array(matrix, dtype=np.float64)
    is_wrong = ~np.isfinite(cells.data) | (cells.data < 0)
    if is_wrong.any():
        cell = is_wrong.argmax()
        origin = f"the matrix, cell ({cells.row[cell]}, {cells.col[cell]})"
        raise wrong_weight(origin, str(cells.data[cell]))
    if not directed:
        if (cells != cells.T).nnz == 0:  # It has each edge twice, but each loop once.
            cells = scipy.sparse.triu(cells)
        elif directed is None:
            note("the matrix is not symmetric; directed=True would keep its directions", quiet)
    return Edges(list(map(str, range(matrix.shape[0]))), cells.row, cells.col, cells.data)


def _edges_of_networkx(graph: Any) -> Edges:
    """An edge's weight is its attribute "weight", or else 1."""
    positions = {node: position for position, node in enumerate(graph)}
    names = list(map(str, positions))
    if len(set(names)) < len(names):
        ((name, _),) = Counter(names).most_common(1)
        raise InputError(f"two nodes of the graph are both written {name!r}. Rename one.")
    count = graph.number_of_edges()
    edges = Edges(names, np.empty(count, np.int32), np.empty(count, np.int32), np.empty(count))
    for index, (source, target, weight) in enumerate(graph.edges(data="weight", default=1)):
        edges.sources[index] = positions[source]
        edges.targets[index] = positions[target]
        edges.weights[index] = parse_weight(f"the edge from {source} to {target}", str(weight))
    return edges
