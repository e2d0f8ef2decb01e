"""Results on stdout."""

import csv
import dataclasses
import io
import json
import sys
import textwrap
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from firth._io.cells import as_cell, as_text
from firth.errors import OutputError, SettingsError


def _encoding() -> str:
    if sys.stdout is None:
        raise OutputError("standard output is closed, so the result cannot be shown.")
    return sys.stdout.encoding


def write(text: str) -> None:
    encoding = _encoding()
    try:
        print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)
    except OSError:
        with suppress(OSError):  # Or Python would try again as it exits.
            sys.stdout.close()
        raise


def print_json(value: object) -> None:
    is_unicode = _encoding().lower() == "utf-8"
    write(json.dumps(value, indent=2, ensure_ascii=not is_unicode))


def print_table(rows: Iterable[Sequence[object]], align: str, widest: int = 48) -> None:
    """`align` has a `<` or a `>` for each column."""
    cells = [[as_text(cell) for cell in row] for row in rows]
    # One very long word should not push every other row's numbers off the screen.
    widths = [min(max(map(len, column)), widest) for column in zip(*cells, strict=True)]
    layout = "  ".join(f"{{:{side}{width}}}" for side, width in zip(align, widths, strict=False))
    write("\n".join(layout.format(*row).rstrip() for row in cells))


def interval(low: float | None, high: float | None) -> str:
    return "" if low is None else f"[{low:.3f}, {high:.3f}]"


def printed_as_data(records: Any, as_json: bool, as_csv: bool) -> bool:
    """Print `Records`, if either was asked for."""
    if as_json:
        print_json([dataclasses.asdict(own) for own in records])
    elif as_csv:
        print_csv(records.rows())
    return as_json or as_csv


def one_format(as_json: bool, as_csv: bool) -> None:
    if as_json and as_csv:
        raise SettingsError("choose --json or --csv, not both.")


def print_paragraph(text: str) -> None:
    write(textwrap.fill(as_text(text.replace("\n", " ")), 100, break_on_hyphens=False))


def print_csv(records: Sequence[dict[str, object]]) -> None:
    text = io.StringIO()
    rows = [*records[:1], *(own.values() for own in records)]
    csv.writer(text, lineterminator="\n").writerows(map(as_cell, own) for own in rows)
    write(text.getvalue().removesuffix("\n"))
