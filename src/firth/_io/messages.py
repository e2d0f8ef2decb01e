"""Notes and warnings, on standard error."""

import sys
import warnings
from collections.abc import Collection

from firth.errors import FirthWarning

_MOST_NAMED = 50


def note(text: str, quiet: bool) -> None:
    """Tell the user what is going on, unless `quiet`."""
    if not quiet and sys.stderr:
        print(f"{text}\n", end="", file=sys.stderr, flush=True)  # Whole, as threads may share it.


def warn(message: str) -> None:
    warnings.warn(message, FirthWarning, stacklevel=2)


def counted(number: int, things: str) -> str:
    """A number with a plural noun, made singular if need be: "1,200 words", "1 word"."""
    return f"{number:,} {things.removesuffix('s') if number == 1 else things}"


def some_of(names: Collection[str], most: int = _MOST_NAMED) -> str:
    """A list of names for a message, which is cut short after `most`."""
    listed = ", ".join(list(names)[:most])
    return f"{listed} and {len(names) - most:,} more" if len(names) > most else listed
