"""Which row of a list of edges has its headings, and which columns its nodes and weights."""

import re
from typing import NamedTuple

from firth.errors import InputError, SettingsError
from firth.text.tables.columns import find_column, list_columns
from firth.text.tables.layout import (
    MISSING_CELLS,
    Expected,
    as_number,
    folded,
    is_number,
    usual_width,
    width_of,
)

_NODE = r"(?:[ _.-]?(?:node|vertex))?(?:[ _.-]?(?:id|name))?"
_SOURCE = re.compile(rf"(?:source|src|from|start|origin|sender){_NODE}|(?:node|id|v)[ _]?1")
_TARGET = re.compile(
    rf"(?:target|dst|dest|destination|to|end|receiver|recipient){_NODE}|(?:node|id|v)[ _]?2"
)
_USER = re.compile(rf"(?:user|customer|author){_NODE}")
_ITEM = re.compile(rf"(?:item|product|movie|book|song|artist|paper){_NODE}")
_WEIGHT = re.compile(r"(?:edge[ _]?)?weights?|w|count|strength|freq|frequency|value")
_NO_WEIGHT = re.compile(r".*(?:time|date|year|label|type|class|kind|id)\w*|ts|t|unixts")
_ROW_NUMBER = re.compile(r"|unnamed: 0|index|#")
_RELATION = re.compile(r"relation(?:ship)?|rel|predicate|interaction")
_USUAL_HEADING = re.compile(
    r".*[ _]id|\w*(?:node|vertex)|user|item|parent|child|head|tail|follower|predicate|relation"
)
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4}(?!\.)")
_TIMES_FROM = 10**7  # Seconds since 1970 are larger, and so are dates such as 20240131.
_FEWEST_TO_SHOW_AN_ORDER = 20
_NOT_FINITE = frozenset(map(str.lower, [*MISSING_CELLS, "inf", "-inf"]))
_YEARS = range(1000, 2200)
_MOST_COLUMNS_WITHOUT_HEADINGS = 4  # Two nodes, a weight and a time.
HOW_TO_CHOOSE = "Name the columns, as in --column 1,2 or, with weights, --column 1,2,3."


class EdgeColumns(NamedTuple):
    """Positions in a row, from 0."""

    source: int
    target: int
    weight: int | None = None


def is_node_heading(cell: str) -> bool:
    return bool(_SOURCE.fullmatch(folded(cell)) or _TARGET.fullmatch(folded(cell)))


EXPECTED = Expected(is_node_heading)


def first_table_row(rows: list[list[str]]) -> int:
    """The index of the first row that is no title: of the headings, or else of the first edge."""
    width = usual_width([row for row in rows if width_of(row) > 1] or rows)
    for index, row in enumerate(rows):
        starts_with_number = is_number(row[0]) and width_of(row) > 1
        if width_of(row) == width or starts_with_number or sum(map(is_node_heading, row)) > 1:
            return index
        is_prose = " " in row[0].strip() or width_of(row) == 1 or _has_numeric_nodes(rows)
        if not is_prose:
            return index
    return 0


def is_heading_row(row: list[str], below: list[list[str]], named: list[str]) -> bool:
    """Whether the first row holds headings. `named` are the columns of --column."""
    cells = [cell.strip() for cell in row[: width_of(row)]]
    if any(folded(name) in map(folded, cells) for name in named if not name.isdecimal()):
        return True
    # pandas and R leave the row numbers without a heading.
    if len(cells) > 2 and not cells[0] and _column(below, 0):
        return True
    if any(map(is_number, cells)):
        return False
    below = [other for other in below if other != row]
    names_below = {cell.strip() for other in below for cell in other}
    if names_below.intersection(filter(None, cells)):
        return False
    if any(is_node_heading(cell) or _USUAL_HEADING.fullmatch(folded(cell)) for cell in cells):
        return True
    columns = [_column(below, position) for position in range(len(cells))]
    return any(
        _are_numbers(column) or (_are_dates(column) and not _DATE.match(cell))
        for cell, column in zip(cells, columns, strict=True)
    )


def headings_over(row: list[str], below: list[list[str]]) -> list[str]:
    """The row as headings. R's `write.table` numbers the rows, and gives those no heading."""
    headings = row[: width_of(row)]
    is_numbered = all(
        len(cells) == len(headings) + 1 and cells[0] == str(number)
        for number, cells in enumerate(below, 1)
    )
    return ["", *headings] if is_numbered else headings


def choose_columns(
    origin: str, headings: list[str] | None, rows: list[list[str]], named: list[str]
) -> EdgeColumns:
    """`rows` are a sample of the edges, and `named` are the columns of --column."""
    width = len(headings) if headings else max(map(width_of, rows))
    if named:
        positions = [find_column(origin, headings or [""] * width, name) for name in named]
        if len(positions) not in (2, 3) or len(set(positions)) < len(positions):
            raise SettingsError(f"an edge has two nodes, and may have a weight. {HOW_TO_CHOOSE}")
        return EdgeColumns(*positions)
    filled = [position for position in range(width) if _column(rows, position)]
    if len(filled) < 2:
        raise InputError(f"{origin} has one column, and an edge needs two: a node in each.")
    if headings:
        return _columns_by_headings(origin, headings, rows, filled)
    return _columns_by_cells(origin, rows, filled)


def possible_weights(headings: list[str], rows: list[list[str]], used: EdgeColumns) -> list[str]:
    """The headings of the unused columns whose numbers might have been meant as weights."""
    return [
        heading
        for position, heading in enumerate(headings)
        if position > max(used.source, used.target)
        and _are_numbers(_column(rows, position))
        and not _NO_WEIGHT.fullmatch(folded(heading))
    ]


def numbers_users_and_items(headings: list[str], rows: list[list[str]], used: EdgeColumns) -> bool:
    """Whether the nodes are of two kinds, each of which has its own numbers."""
    return bool(
        _USER.fullmatch(folded(headings[used.source]))
        and _ITEM.fullmatch(folded(headings[used.target]))
        and _are_numbers(_column(rows, used.source) + _column(rows, used.target))
    )


def _columns_by_headings(
    origin: str, headings: list[str], rows: list[list[str]], filled: list[int]
) -> EdgeColumns:
    def find(pattern: re.Pattern[str]) -> list[int]:
        return [index for index, name in enumerate(headings) if pattern.fullmatch(folded(name))]

    first_cells = _column(rows, 0)
    if len(headings) > 2 and first_cells and headings[1 : len(first_cells) + 1] == first_cells:
        raise InputError(
            f"{origin} has a row and a column for each node. Give a row for each edge, or pass "
            "the matrix to firth.train as a sparse matrix of SciPy."
        )
    sources, targets = find(_SOURCE), find(_TARGET)
    nodes = [*sources, *targets]
    if len(sources) != 1 or len(targets) != 1:
        candidates = [index for index in filled if index not in find(_ROW_NUMBER)]
        if len(candidates) > 2 and candidates[1] in find(_RELATION):
            del candidates[1]
        nodes = filled if len(filled) == 2 else candidates[:2]
        are_no_nodes = [
            index in find(_WEIGHT) or _are_dates(_column(rows, index)) for index in nodes
        ]
        may_start_with_ids = len(candidates) > 2 and folded(headings[0]) in ("id", "edge_id")
        if len(nodes) < 2 or may_start_with_ids or any(are_no_nodes):
            raise InputError(
                f"cannot tell which columns of {origin} hold the nodes. {HOW_TO_CHOOSE} "
                f"{list_columns(headings)}"
            )
    weights = [index for index in find(_WEIGHT) if index not in nodes]
    if len(weights) > 1:
        raise InputError(
            f"several columns of {origin} could hold the weights. {HOW_TO_CHOOSE} "
            f"{list_columns(headings)}"
        )
    return EdgeColumns(*nodes, *weights)


def _columns_by_cells(origin: str, rows: list[list[str]], filled: list[int]) -> EdgeColumns:
    """Without headings, a third column of numbers holds weights, unless they are times."""
    widths = {width_of(row) for row in rows} - {1}
    if len(widths) > 2 or len(filled) > _MOST_COLUMNS_WITHOUT_HEADINGS:
        raise InputError(
            f"{origin} has rows of up to {max(widths):,} cells, so it is no plain list of edges. "
            "If a row lists all of a node's neighbours, open it with networkx.read_adjlist, and "
            f"pass the result to firth.train. Or else: {HOW_TO_CHOOSE}"
        )
    source, target, *others = filled
    if _are_dates(_column(rows, source)) or _are_dates(_column(rows, target)):
        raise InputError(f"{origin} has dates where its nodes should be. {HOW_TO_CHOOSE}")
    third = _column(rows, others[0]) if others else []
    third = [cell for cell in third if cell.lower() not in _NOT_FINITE]
    if 2 * sum(map(is_number, third)) <= len(third):
        first = set(_column(rows, source))
        # In triples such as "Ann likes Bo", only the third column shares names with the first.
        if first.intersection(third) and first.isdisjoint(_column(rows, target)):
            return EdgeColumns(source, others[0])
        return EdgeColumns(source, target)
    numbers = [as_number(cell) for cell in third if is_number(cell)]
    if min(numbers) >= _TIMES_FROM:
        return EdgeColumns(source, target)
    if _may_be_times(numbers):
        raise InputError(
            f"the third column of {origin} could hold times, years or weights. {HOW_TO_CHOOSE}"
        )
    return EdgeColumns(source, target, others[0])


def _may_be_times(numbers: list[float]) -> bool:
    """Years may be, and so may whole numbers that rise from row to row or reach far."""
    if not all(number.is_integer() for number in numbers):
        return False
    are_rising = numbers == sorted(numbers) and len(set(numbers)) >= _FEWEST_TO_SHOW_AN_ORDER
    are_years = all(int(number) in _YEARS for number in numbers)
    return are_rising or are_years or max(numbers) >= _TIMES_FROM


def _column(rows: list[list[str]], position: int) -> list[str]:
    """A column's filled cells."""
    cells = (row[position].strip() for row in rows if position < len(row))
    return [cell for cell in cells if cell]


def _are_numbers(cells: list[str]) -> bool:
    return bool(cells) and all(map(is_number, cells))


def _are_dates(cells: list[str]) -> bool:
    return bool(cells) and all(map(_DATE.match, cells))


def _has_numeric_nodes(rows: list[list[str]]) -> bool:
    return 2 * sum(is_number(row[0]) for row in rows) > len(rows)
