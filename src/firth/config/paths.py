"""Paths that every system can open."""

import os
import sys
from pathlib import Path
from typing import Any

# Windows stops at 260 characters, unless a path has a prefix. Our own files' names need room.
_LONGEST_PLAIN = 170
_PREFIX = "\\\\?\\"


def usable_path(name: str | os.PathLike[str]) -> Path:
    if sys.platform == "win32":
        whole = os.path.abspath(name)
        if len(whole) > _LONGEST_PLAIN and not whole.startswith(_PREFIX):
            return Path(_PREFIX + (f"UNC{whole[1:]}" if whole.startswith("\\\\") else whole))
    return Path(name)


def parse_path(value: Any) -> Path:
    if not isinstance(value, str | os.PathLike) or not os.fspath(value):
        raise ValueError("a path")
    return usable_path(value)
