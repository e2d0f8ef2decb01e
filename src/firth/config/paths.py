"""Paths that every system can open."""

import os
import sys
from pathlib import Path
from typing import Any

# Windows stops at 260 characters, unless a path has a prefix. Our own files' names need room.
_LONGEST_PLAIN = 170
_PREFIX = "\\\\?\\"


def usable_path(name: str | os.PathLike[str]) -> Path:
    """Return the path, with the prefix that Windows needs if it is long."""
    if sys.platform == "win32":
        absolute = os.path.abspath(name)
        if len(absolute) > _LONGEST_PLAIN and not absolute.startswith(_PREFIX):
            is_on_network = absolute.startswith("\\\\")
            return Path(_PREFIX + (f"UNC{absolute[1:]}" if is_on_network else absolute))
    return Path(name)


def parse_path(value: Any) -> Path:
    """Check the value of an option that names a file or a folder."""
    if not isinstance(value, str | os.PathLike) or not os.fspath(value):
        raise ValueError("a path")
    return usable_path(value)
