"""What a published list of edges says of its own graph, in its first line or in a column."""

import re
from enum import Enum, auto

from firth.text.tables.layout import folded


class Kind(Enum):
    UNSTATED = auto()
    DIRECTED = auto()
    UNDIRECTED = auto()
    BIPARTITE = auto()  # Each of the two columns numbers its own nodes.


# KONECT's first lines start with a per cent sign, and SNAP's with a hash.
_FIRST_LINES = {
    Kind.DIRECTED: re.compile(rb"% asym\s|# Directed graph"),
    Kind.UNDIRECTED: re.compile(rb"% sym\s|# Undirected graph"),
    Kind.BIPARTITE: re.compile(rb"% bip\s"),
}


def kind_by_first_line(head: bytes) -> Kind:
    """`head` is the start of a file."""
    for kind, first_line in _FIRST_LINES.items():
        if first_line.match(head):
            return kind
    return Kind.UNSTATED


def has_directed_type(headings: list[str], rows: list[list[str]]) -> bool:
    """Gephi gives each edge's direction under the heading Type."""
    cells = (pair for row in rows for pair in zip(headings, row, strict=False))
    return any(folded(heading) == "type" and cell == "Directed" for heading, cell in cells)
