"""Regular expressions that know Unicode's properties, such as scripts."""

import functools
from typing import Any


@functools.cache
def compiled(pattern: str) -> Any:
    """Compile a pattern with the package `regex`, once."""
    import regex  # Slow to import, and most queries never need it.

    return regex.compile(pattern)
