"""Lists of edges as tables of text cells: from files, data frames, arrays and lists of pairs."""

import itertools
import numbers
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import closing
from typing import IO, Any, NamedTuple

from firth._io.archives import Member, members_of
from firth._io.decoding import as_text, reading
from firth._io.parquet import open_parquet_table
from firth.corpus.graphs.declarations import Kind, kind_by_first_line
from firth.corpus.graphs.edge_columns import EXPECTED, is_node_heading
from firth.corpus.graphs.matrix_market import HEADINGS, is_matrix_market, read_matrix_market
from firth.errors import InputError, SettingsError
from firth.text.options import ReadingOptions
from firth.text.readers.office.workbooks import open_sheets
from firth.text.readers.registry import format_of
from firth.text.sources.files import STDIN, find_files, name_of
from firth.text.sources.paths import paths_in
from firth.text.tables.layout import (
    ONE_COLUMN,
    SAMPLE,
    Dialect,
    Row,
    bounded_lines,
    find_dialect,
    is_number,
    split_lines,
)
from firth.text.tables.values import headings_of, is_missing

_ROWS_AT_ONCE = 4096
_SEPARATORS = "\t;|,"  # A tie goes to the first, as a comma may be a decimal mark.
_SPACES: Dialect = {"delimiter": " ", "skipinitialspace": True}
# A mark and a space, as SNAP and KONECT write them. A name such as #python is a node.
_COMMENT = re.compile(r"[#%]+(\s|$)")
# The attributes that networkx's `write_edgelist` puts after an edge.
_ATTRIBUTES = re.compile(r"\{(?:.*'weight': (?:np\.\w+\()?([^,)}]+))?.*\}(?=\s*$)")
# A true Matrix Market file is told by its first line. Without that, its sizes would be an edge.
_OTHER_FORMATS = (".adjlist", ".dot", ".gexf", ".gml", ".graphml", ".mtx", ".net", ".npz")
_OTHER_STARTS = (b"*Vertices", b"*vertices")
_WIDEST_EDGE = 3  # Two nodes and a weight.


class EdgeTable(NamedTuple):
    """The rows of one list of edges, without the empty ones."""

    origin: str
    rows: Iterator[Row]
    headings: list[str] | None = None  # If they are known, and are not among the rows.
    row_word: str = "line"  # What messages call a row.
    may_have_headings: bool = True
    kind: Kind = Kind.UNSTATED


def tables_in(source: Any, options: ReadingOptions, quiet: bool) -> tuple[str, Iterable[EdgeTable]]:
    """Return a name for messages, and the tables. Each must be read before the next."""
    if paths := paths_in(source):
        files, _ = find_files(paths, bool(options.input_format), quiet)
        return name_of(paths), (table for file in files for table in _tables_at(file, options))
    name = "the list of edges"
    if (headings := headings_of(source)) is not None:
        records = zip(*(source[heading] for heading in headings), strict=True)
        rows = _as_rows(name, records)
        if list(headings) == list(range(len(headings))):  # pandas numbers unnamed columns.
            return name, [EdgeTable(name, rows, None, "row", may_have_headings=False)]
        return name, [EdgeTable(name, rows, list(map(str, headings)), "row")]
    if isinstance(source, Set) and hasattr(source, "data"):  # The `edges` of a networkx graph.
        source = source.data()
    shape: tuple[int, ...] = getattr(source, "shape", ())
    if len(shape) == 2 and shape[0] == shape[1] >= _WIDEST_EDGE:
        raise InputError(
            "a square array could be a matrix of weights, or a list of edges. Pass "
            "scipy.sparse.csr_array(array) for the first, or array.tolist() for the second."
        )
    if isinstance(source, Mapping) or not isinstance(source, Iterable):
        raise InputError(
            f"a {type(source).__name__} is not a graph. Give a file or a table of edges, a list of "
            "pairs, a sparse matrix of SciPy, or a graph of networkx."
        )
    return name, [EdgeTable(name, _as_rows(name, source), None, "row", may_have_headings=False)]


def _tables_at(path: Any, options: ReadingOptions) -> Iterator[EdgeTable]:
    if path == STDIN:
        with open(sys.stdin.fileno(), "rb", closefd=False) as stream:
            yield from _tables_of(Member("stdin", "", stream), options)
        return
    with closing(members_of(path)) as members:
        for member in members:
            yield from _tables_of(member, options)


def _tables_of(file: Member, options: ReadingOptions) -> Iterator[EdgeTable]:
    format_ = format_of(file, options.input_format)
    is_other_format = file.suffix in _OTHER_FORMATS and not options.input_format
    format_name = None if format_ is None or is_other_format else format_.name
    if is_matrix_market(file):
        kind, entries = read_matrix_market(file)
        yield EdgeTable(file.origin, _as_rows(file.origin, entries), HEADINGS, "entry", kind=kind)
    elif format_name == "excel":
        with open_sheets(file) as sheets:
            if len(sheets) > 1:
                sheets = _only_filled_sheet(file.origin, sheets)
            for origin, rows in sheets:
                yield EdgeTable(origin, (row for row in rows if not row.is_empty))
    elif format_name == "parquet":
        with open_parquet_table(file.stream, file.origin, _ROWS_AT_ONCE) as table:
            batches = table.batches(range(len(table.names)))
            records = (record for batch in batches for record in zip(*batch, strict=True))
            yield EdgeTable(file.origin, _as_rows(file.origin, records), table.names, "row")
    elif format_name in ("text", "csv", "tsv") and not file.head().startswith(_OTHER_STARTS):
        kind = kind_by_first_line(file.head())
        yield EdgeTable(file.origin, _rows_of_file(file, options.codec), kind=kind)
    else:
        raise SettingsError(
            f"{file.origin} is not a list of edges in plain text, CSV, Excel, Parquet or Matrix "
            "Market. Open it with networkx or SciPy, and pass the result to "
            "firth.train(..., graph=True)."
        )


def _only_filled_sheet(
    origin: str, sheets: list[tuple[str, Iterator[Row]]]
) -> list[tuple[str, Iterator[Row]]]:
    """Another sheet may list the nodes and their labels, which would pass for edges."""
    filled = []
    for name, rows in sheets:
        if first := next((row for row in rows if not row.is_empty), None):
            filled.append((name, itertools.chain([first], rows)))
    if len(filled) > 1:
        raise InputError(f"{origin} has several sheets. Save that of the edges by itself.")
    return list(filled)


def _rows_of_file(file: Member, codec: str) -> Iterator[Row]:
    with reading(file.origin, codec):
        yield from _rows_of_text(file.origin, as_text(file.stream, codec, ""))


def _rows_of_text(origin: str, text: IO[str]) -> Iterator[Row]:
    lines: Iterator[str] = _without_comments(bounded_lines(origin, text))
    start: list[str] = []
    sample: list[str] = []
    for line in lines:
        start.append(line)
        if line.strip():
            sample.append(line)
        if len(sample) == SAMPLE:
            break
    lines = itertools.chain(start, lines)
    if sample and all(_ATTRIBUTES.search(line) for line in sample):
        sample = list(map(_with_plain_weight, sample))
        lines = map(_with_plain_weight, lines)
    dialect = find_dialect(origin, sample, EXPECTED, _SEPARATORS)
    if dialect["delimiter"] == ONE_COLUMN or all(map(_is_spaced_numbers, sample)):
        dialect = _SPACES
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    elif dialect["delimiter"] != "\t":
        dialect["skipinitialspace"] = True
    return split_lines(origin, lines, dialect)


def _without_comments(lines: Iterator[str]) -> Iterator[str]:
    """A comment becomes a blank line, so the others keep their numbers.

    A comment above the edges that holds their headings is kept, without its mark.
    """
    for line in lines:
        if not _COMMENT.match(line):
            yield line
            if line.strip():
                break
        else:
            comment = line.lstrip("#% \t")
            words = re.split(r"[\s,;|]+", comment)
            yield comment if len(words) > 1 and all(map(is_node_heading, words[:2])) else "\n"
    for line in lines:
        yield "\n" if line[0] in "#%" and _COMMENT.match(line) else line


def _with_plain_weight(line: str) -> str:
    return _ATTRIBUTES.sub(lambda attributes: attributes[1] or "1", line)


def _is_spaced_numbers(line: str) -> bool:
    """Such lines may mix spaces with tabs, or have a decimal comma."""
    cells = line.split()
    return len(cells) > 1 and all(map(is_number, cells)) and "," not in cells[0] + cells[1]


def _as_rows(origin: str, records: Iterable[Any]) -> Iterator[Row]:
    for number, record in enumerate(records, 1):
        if isinstance(record, str | bytes | Mapping | Set) or not isinstance(record, Iterable):
            raise InputError(
                f"{origin}, row {number}: {record!r:.40} is not an edge. Give a pair of nodes, "
                "or a pair and a weight."
            )
        row = Row(number, list(map(_as_cell, record)))
        if not row.is_empty:
            yield row


def _as_cell(value: Any) -> str:
    if isinstance(value, str | int):
        return str(value)
    if hasattr(value, "as_py"):  # Arrow has scalars of its own.
        value = value.as_py()
    if isinstance(value, Mapping):  # An edge's attributes, as networkx lists them.
        value = value.get("weight", 1)
    if is_missing(value):
        return ""
    # One missing cell, or one column of weights, turns an array's whole numbers into floats.
    if isinstance(value, numbers.Real) and float(value).is_integer():
        return str(int(value))  # type: ignore[call-overload]
    return str(value)
