"""Train word vectors on your own text, then query, score, plot, compare and export them.

Start with `firth.train` or `firth.load`. Each returns a `firth.Model`.
"""

# The public names are listed once, in `__init__.pyi`, where editors and type checkers read them.
# This module reads the same list, and imports each name only when it is used, so that
# `import firth` loads nothing heavy.

import ast
import importlib
import os

from firth import errors  # noqa: F401  Programs name `firth.errors` after `import firth` alone.


def _modules_by_name() -> dict[str, str]:
    with open(os.path.join(__path__[0], "__init__.pyi"), encoding="utf-8") as stub:
        statements = ast.parse(stub.read()).body
    imports = [statement for statement in statements if isinstance(statement, ast.ImportFrom)]
    return {alias.name: str(line.module) for line in imports for alias in line.names}


_MODULES = _modules_by_name()
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'firth' has no attribute {name!r}")
    return getattr(importlib.import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return __all__
