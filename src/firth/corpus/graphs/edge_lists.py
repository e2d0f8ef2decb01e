"""Reading the rows of edge lists: each has two nodes, and may have a weight."""

import itertools
import math
import re
import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from firth._io.messages import note, some_of, warn
from firth.corpus.graphs.declarations import Kind, has_directed_type
from firth.corpus.graphs.edge_columns import (
    HOW_TO_CHOOSE,
    EdgeColumns,
    choose_columns,
    first_table_row,
    headings_over,
    is_heading_row,
    numbers_users_and_items,
    possible_weights,
)
from firth.corpus.graphs.edge_tables import EdgeTable
from firth.corpus.graphs.graph import Edges
from firth.errors import InputError
from firth.text.tables.layout import (
    MISSING_CELLS,
    SAMPLE,
    Row,
    as_number,
    is_number,
    usual_width,
    width_of,
)

_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2},\d{3}")


class EdgeReader:
    """It gathers the edges of one or more tables. A node's name is its cell, as it is written."""

    def __init__(self, column: str | int | None, quiet: bool) -> None:
        """`column` is the value of --column, such as "from,to"."""
        self._named = [] if column is None else [name.strip() for name in str(column).split(",")]
        self._quiet = quiet
        self._ids = defaultdict[str, int](itertools.count().__next__)
        self._sources = array("i")
        self._targets = array("i")
        self._weights = array("d")
        self._doubtful_edges: dict[str, int] = {}  # The first of each table without headings.
        self.kinds: set[Kind] = set()  # What the tables say of themselves.

    def read(self, table: EdgeTable) -> None:
        sample = list(itertools.islice(table.rows, SAMPLE))
        headings = table.headings
        if sample and headings is None and table.may_have_headings:
            headings, sample = self._without_top_rows(table, sample)
        if not sample:
            return
        cells = [row.cells for row in sample]
        columns = choose_columns(table.origin, headings, cells, self._named)
        width = (
            len(headings)
            if headings
            else usual_width([row for row in cells if width_of(row) > 1] or cells)
        )
        if not self._named:
            self._report_columns(table.origin, headings, cells, columns)
        self.kinds.add(Kind.DIRECTED if has_directed_type(headings or [], cells) else table.kind)
        prefixes = self._prefixes(table, headings, cells, columns)
        rows = itertools.chain(sample, table.rows)
        self._add_rows(table, rows, headings, columns, width, prefixes)

    def _prefixes(
        self,
        table: EdgeTable,
        headings: list[str] | None,
        rows: list[list[str]],
        columns: EdgeColumns,
    ) -> tuple[str, str]:
        """What goes before each source's and each target's name, so that user 1 is not item 1."""
        if headings and numbers_users_and_items(headings, rows, columns):
            source, target = (
                f"{headings[position].strip()}:" for position in (columns.source, columns.target)
            )
        elif table.kind is not Kind.BIPARTITE:
            return "", ""
        elif columns.source < columns.target:
            source, target = "left:", "right:"
        else:
            source, target = "right:", "left:"
        message = (
            f"{table.origin} has two kinds of node, with names such as {source}1 and {target}1"
        )
        note(message, self._quiet)
        return source, target

    def _without_top_rows(
        self, table: EdgeTable, sample: list[Row]
    ) -> tuple[list[str] | None, list[Row]]:
        """Return the headings if there are any, and the rows below them and below any titles."""
        first = first_table_row([row.cells for row in sample])
        top, *below = sample[first:]
        cells_below = [row.cells for row in below]
        if is_heading_row(top.cells, cells_below, self._named):
            return headings_over(top.cells, cells_below), below
        if first:
            note(f"{table.origin}: the lines above line {top.line} are titles", self._quiet)
        if below and not all(map(is_number, below[0].cells[:2])):
            self._doubtful_edges[f"{table.origin}, line {top.line}"] = len(self._sources)
        return None, [top, *below]

    def _report_columns(
        self, origin: str, headings: list[str] | None, rows: list[list[str]], columns: EdgeColumns
    ) -> None:
        def shown(position: int) -> str:
            return f'"{headings[position].strip()}"' if headings else f"column {position + 1}"

        weights = "no weights" if columns.weight is None else f"weights in {shown(columns.weight)}"
        nodes = f"{shown(columns.source)} to {shown(columns.target)}"
        note(f"{origin}: edges from {nodes}, with {weights}", self._quiet)
        unused = possible_weights(headings or [], rows, columns)
        if unused and columns.weight is None:
            warn(f'the numbers under "{unused[0]}" in {origin} are not used. {HOW_TO_CHOOSE}')

    def _add_rows(
        self,
        table: EdgeTable,
        rows: Iterable[Row],
        headings: list[str] | None,
        columns: EdgeColumns,
        width: int,
        prefixes: tuple[str, str],
    ) -> None:
        ids = self._ids
        source_prefix, target_prefix = prefixes
        source_column, target_column, weight_column = columns
        fewest_cells = max(source_column, target_column, weight_column or 0) + 1
        origin = f"{table.origin}, {table.row_word}"
        for line, cells in rows:
            if len(cells) < fewest_cells:
                cells += [""] * (fewest_cells - len(cells))
            elif len(cells) > width and width_of(cells) > width and (headings or not self._named):
                raise InputError(
                    f"{origin} {line} has {width_of(cells)} cells, and the table {width} columns. "
                    "Put quotation marks round a name that holds the separator, or give each "
                    "column a heading."
                )
            if cells == headings:  # Files that were joined end to end repeat them.
                continue
            source = cells[source_column].strip()
            target = cells[target_column].strip()
            if source and target:
                self._sources.append(ids[source_prefix + source])
                self._targets.append(ids[target_prefix + target])
                if weight_column is None:
                    self._weights.append(1)
                else:
                    self._weights.append(parse_weight(f"{origin} {line}", cells[weight_column]))
            elif source:
                ids[source_prefix + source]  # The look-up adds the node, which may have no edges.
            elif target:
                ids[target_prefix + target]

    def edges(self, name: str) -> Edges:
        """All that was read. `name` is what messages call it."""
        edges = Edges(
            list(self._ids),
            np.frombuffer(self._sources, np.int32),
            np.frombuffer(self._targets, np.int32),
            np.frombuffer(self._weights),
        )
        self._warn_of_headings_as_edges(edges)
        self._warn_of_odd_names(name)
        return edges

    def _warn_of_headings_as_edges(self, edges: Edges) -> None:
        """Headings that look like names give an edge between two nodes that have no other."""
        for origin, edge in self._doubtful_edges.items():
            ends = np.append(edges.sources[edge : edge + 1], edges.targets[edge : edge + 1])
            if np.isin(edges.sources, ends).sum() + np.isin(edges.targets, ends).sum() == 2:
                names = ",".join(edges.nodes[node] for node in ends.tolist())
                warn(
                    f"{origin}: {names} is read as an edge, but no other edge has these nodes. "
                    "If they are headings, change them to source and target."
                )

    def _warn_of_odd_names(self, name: str) -> None:
        if missing := sorted(MISSING_CELLS.intersection(self._ids)):
            warn(
                f"{some_of(missing)} is read as the name of a node in {name}. If it marks a "
                "missing value, leave those cells empty."
            )
        for node in self._ids:
            twin = unicodedata.normalize("NFC", node.removesuffix(".0"))
            if twin != node and twin in self._ids:
                warn(
                    f"{node!a} and {twin!a} are two nodes in {name}, as names are kept as they "
                    "are written. If they are one, write it in one way."
                )
                break


def parse_weight(origin: str, cell: str) -> float:
    """A weight is a number of 0 or more, with a decimal point or comma."""
    try:
        weight = as_number(cell)
    except ValueError:
        raise wrong_weight(origin, cell) from None
    if not 0 <= weight < math.inf:
        raise wrong_weight(origin, cell)
    if "," in cell and _THOUSANDS_OR_DECIMALS.fullmatch(cell.strip()):
        raise InputError(
            f"{origin}: the comma in the weight {cell} could mark thousands or decimals. Write "
            "the weights with a decimal point, and no other mark."
        )
    return weight


def wrong_weight(origin: str, cell: str) -> InputError:
    return InputError(
        f"{origin}: the weight is {cell.strip()!r:.40}, and must be a finite number of 0 or more. "
        "Correct it; or in a list of edges, leave out the weights, as in --column 1,2."
    )
