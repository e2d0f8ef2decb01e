"""Printing results on standard output, as a table, JSON or CSV."""

import csv
import dataclasses
import io
import itertools
import json
import sys
import textwrap
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from firth._io.cells import as_cell, as_text
from firth._io.messages import note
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


def check_one_format(as_json: bool, as_csv: bool, methods: bool = False) -> None:
    """Refuse options that ask for two kinds of output at once."""
    if as_json and as_csv:
        raise SettingsError("choose --json or --csv, not both.")
    if methods and (as_json or as_csv):
        raise SettingsError(
            "--methods prints a paragraph, which --json and --csv have no room for. "
            "Ask for it in a run of its own."
        )


def print_records(records: Any, as_json: bool) -> None:
    """Print `Records` as JSON, or else as CSV."""
    if as_json:
        print_json_list(map(dataclasses.asdict, records))
    else:
        print_csv(records.rows())


def print_dicts(dicts: Sequence[Mapping[str, object]], as_json: bool) -> None:
    """Print flat dicts as JSON, or else as CSV."""
    if as_json:
        print_json(dicts)
    else:
        print_csv(dicts)


def _as_json(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=_encoding().lower() != "utf-8")


def print_json(value: object) -> None:
    write(_as_json(value))


def print_json_list(values: Iterable[object]) -> None:
    """Print what `print_json` would for a list, without holding all its values."""
    values = iter(values)
    previous = ""  # A batch is held back until it is known whether a comma must follow it.
    while batch := list(itertools.islice(values, _LINES_AT_ONCE)):
        write(f"{previous}," if previous else "[")
        previous = _as_json(batch).removeprefix("[\n").removesuffix("\n]")
    write(f"{previous}\n]" if previous else "[]")


def print_csv(records: Sequence[Mapping[str, object]]) -> None:
    print_long_csv(lambda: records)


def print_long_csv(records: Rows) -> None:
    """Print CSV, with a column for every key that any record has."""
    headings = list({key: None for record in records() for key in record})
    rows = ([record.get(key) for key in headings] for record in records())
    _write_lines(map(_csv_line, itertools.chain([headings], rows)))


def _csv_line(cells: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(map(as_cell, cells))
    return line.getvalue()


def print_table(rows: Iterable[Sequence[object]], align: str, widest: int = _WIDEST_COLUMN) -> None:
    """Print aligned columns. `align` has a `<` for left or a `>` for right, for each column."""
    rows = list(rows)
    print_long_table(lambda: rows, align, widest)


def print_long_table(rows: Rows, align: str, widest: int = _WIDEST_COLUMN) -> None:
    """Go through the rows twice: to measure the columns, and then to print them."""
    widths: list[int] = []
    for row in rows():
        # One very long word should not push every other row's numbers off the screen.
        lengths = [min(len(as_text(cell)), widest) for cell in row]
        widths = list(map(max, zip(widths or lengths, lengths, strict=True)))
    layout = "  ".join(f"{{:{side}{width}}}" for side, width in zip(align, widths, strict=False))
    _write_lines(layout.format(*map(as_text, row)).rstrip() for row in rows())


def interval(low: float | None, high: float | None) -> str:
    """Write a confidence interval, or nothing if there is none."""
    return "" if low is None else f"[{low:.3f}, {high:.3f}]"


def note_saved(output: Path, size: str, start: float, quiet: bool) -> None:
    """Say what was saved, and how long it took from `start`, a time of `time.monotonic`."""
    with suppress(BrokenPipeError):  # The work is done, so this is no failure.
        note(f"saved {output} ({size}) after {time.monotonic() - start:.1f} s", quiet)


def print_paragraph(text: str) -> None:
    write(textwrap.fill(as_text(text.replace("\n", " ")), 100, break_on_hyphens=False))
