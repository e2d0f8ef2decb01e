"""Notes on standard error."""

import sys


def note(text: str, quiet: bool) -> None:
    if not quiet and sys.stderr:
        print(text, file=sys.stderr, flush=True)
