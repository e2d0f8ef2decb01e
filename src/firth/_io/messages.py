"""Notes on standard error."""

import sys


def note(text: str, quiet: bool) -> None:
    if not quiet and sys.stderr:
        print(f"{text}\n", end="", file=sys.stderr, flush=True)  # Whole, as threads may share it.
