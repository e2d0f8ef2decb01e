"""Printing results on standard output, as a table, JSON or CSV."""

import csv
import dataclasses
import io
import itertools
import json
import sys
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from firth._io.cells import as_cell, as_text
from firth.errors import OutputError, SettingsError

_LINES_AT_ONCE = 1000
_WIDEST_COLUMN = 48

# Gives a long result's rows anew at each call, so that they need never be held all at once.
Rows = Callable[[], Iterable[Any]]


def _encoding() -> str:
    if sys.stdout is None:
        raise OutputError("standard output is closed, so the result cannot be shown.")
    return sys.stdout.encoding


def write(text: str) -> None:
    """Print a line or several. A character that the terminal lacks is shown as an escape."""
    encoding = _encoding()
    try:
        print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)
    except OSError:
        with suppress(OSError):  # Or Python would try again as it exits.
            sys.stdout.close()
        raise


def _write_lines(lines: Iterable[str]) -> None:
    lines = iter(lines)
    while batch := list(itertools.islice(lines, _LINES_AT_ONCE)):
        write("\n".join(batch))


def one_format(as_json: bool, as_csv: bool, methods: bool = False) -> None:
    """Refuse options that ask for two kinds of output at once."""
    if as_json and as_csv:
        raise SettingsError("choose --json or --csv, not both.")
    if methods and (as_json or as_csv):
        raise SettingsError(
            "--methods prints a paragraph, which --json and --csv have no room for. "
            "Ask for it in a run of its own."
        )


def printed_as_data(records: Any, as_json: bool, as_csv: bool) -> bool:
    """Print `Records` as JSON or CSV, if either was asked for. Returns whether it was."""
    if as_json:
        print_json_list(map(dataclasses.asdict, records))
    elif as_csv:
        print_csv(records.rows())
    return as_json or as_csv


def _as_json(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=_encoding().lower() != "utf-8")


def print_json(value: object) -> None:
    write(_as_json(value))


def print_json_list(values: Iterable[object]) -> None:
    """What `print_json` prints for a list, a batch of values at a time."""
    values, previous = iter(values), ""
    while batch := list(itertools.islice(values, _LINES_AT_ONCE)):
        write(f"{previous}," if previous else "[")
        previous = _as_json(batch).removeprefix("[\n").removesuffix("\n]")
    write(f"{previous}\n]" if previous else "[]")


def print_csv(records: Sequence[Mapping[str, object]]) -> None:
    print_long_csv(lambda: records)


def print_long_csv(records: Rows) -> None:
    """The headings are all the keys of all the records."""
    headings = list({key: None for record in records() for key in record})
    rows = ([record.get(key) for key in headings] for record in records())
    _write_lines(map(_csv_line, itertools.chain([headings], rows)))


def _csv_line(cells: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(map(as_cell, cells))
    return line.getvalue()


def print_table(rows: Iterable[Sequence[object]], align: str, widest: int = _WIDEST_COLUMN) -> None:
    """`align` has a `<` or a `>` for each column."""
    rows = list(rows)
    print_long_table(lambda: rows, align, widest)


def print_long_table(rows: Rows, align: str, widest: int = _WIDEST_COLUMN) -> None:
    widths: list[int] = []
    for row in rows():
        # One very long word should not push every other row's numbers off the screen.
        lengths = [min(len(as_text(cell)), widest) for cell in row]
        widths = list(map(max, zip(widths or lengths, lengths, strict=True)))
    layout = "  ".join(f"{{:{side}{width}}}" for side, width in zip(align, widths, strict=False))
    _write_lines(layout.format(*map(as_text, row)).rstrip() for row in rows())


def interval(low: float | None, high: float | None) -> str:
    return "" if low is None else f"[{low:.3f}, {high:.3f}]"


def print_paragraph(text: str) -> None:
    write(textwrap.fill(as_text(text.replace("\n", " ")), 100, break_on_hyphens=False))
