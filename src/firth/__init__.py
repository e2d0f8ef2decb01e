"""Fast, repeatable word vectors: GloVe, skip-gram and CBOW."""

import importlib
from typing import TYPE_CHECKING

from firth.errors import FirthError
from firth.version import __version__

__all__ = ["FirthError", "Model", "__version__", "count", "evaluate", "load", "train", "vocab"]

if TYPE_CHECKING:
    from firth.analysis.evaluation import evaluate
    from firth.api import count, train, vocab
    from firth.model.model import Model
    from firth.model.storage import load
else:
    _HOMES = {
        "Model": "model.model",
        "count": "api",
        "evaluate": "analysis.evaluation",
        "load": "model.storage",
        "train": "api",
        "vocab": "api",
    }

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'firth' has no attribute {name!r}")
        return getattr(importlib.import_module(f"firth.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
