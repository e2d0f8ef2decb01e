"""A Matrix Market file as a list of edges, whose nodes keep the file's numbers, from 1."""

import io
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import scipy.sparse

from firth._io.archives import Member
from firth.corpus.graphs.declarations import Kind
from firth.errors import InputError

HEADINGS = ["row", "column", "value"]


def is_matrix_market(file: Member) -> bool:
    return file.head().startswith((b"%%MatrixMarket", b"%MatrixMarket"))


def read_matrix_market(file: Member) -> tuple[Kind, Iterator[tuple[Any, ...]]]:
    """Return the graph's kind, and a record for each of its edges and then for each lone node."""
    from scipy.io import mmread

    contents = io.BytesIO(file.stream.read())
    try:
        cells = scipy.sparse.coo_array(mmread(contents))
    except (ValueError, OverflowError) as error:
        raise InputError(
            f"{file.origin} is damaged, or is no Matrix Market file ({error}). The line below its "
            "comments must give the numbers of its rows, columns and entries."
        ) from None
    rows, columns = map(np.arange, cells.shape)
    if len(rows) != len(columns):
        lone_nodes = np.setdiff1d(rows, cells.row), np.setdiff1d(columns, cells.col)
        return Kind.BIPARTITE, _records(cells, *lone_nodes)
    unlinked = np.setdiff1d(rows, np.append(cells.row, cells.col))
    if (cells != cells.T).nnz:
        return Kind.DIRECTED, _records(cells, unlinked)
    return Kind.UNDIRECTED, _records(scipy.sparse.tril(cells), unlinked)


def _records(
    cells: Any, lone_sources: Iterable[int], lone_targets: Iterable[int] = ()
) -> Iterator[tuple[Any, ...]]:
    yield from zip(cells.row + 1, cells.col + 1, cells.data, strict=True)
    for node in lone_sources:
        yield node + 1, None
    for node in lone_targets:
        yield None, node + 1
