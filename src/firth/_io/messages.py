"""Notes and warnings, on standard error."""

import sys
import warnings
from collections.abc import Collection

from firth.errors import FirthWarning


def note(text: str, quiet: bool) -> None:
    if not quiet and sys.stderr:
        print(f"{text}\n", end="", file=sys.stderr, flush=True)  # Whole, as threads may share it.


def warn(message: str) -> None:
    warnings.warn(message, FirthWarning, stacklevel=2)


_MOST_NAMED = 50


def counted(number: int, things: str) -> str:
    return f"{number:,} {things.removesuffix('s') if number == 1 else things}"


def some_of(names: Collection[str], most: int = _MOST_NAMED) -> str:
    more = f" and {len(names) - most:,} more" * (len(names) > most)
    return ", ".join(list(names)[:most]) + more
