"""Notes and warnings, on standard error."""

import sys
import warnings

from firth.errors import FirthWarning


def note(text: str, quiet: bool) -> None:
    if not quiet and sys.stderr:
        print(f"{text}\n", end="", file=sys.stderr, flush=True)  # Whole, as threads may share it.


def warn(message: str) -> None:
    warnings.warn(message, FirthWarning, stacklevel=2)
