"""Fast, repeatable word vectors: GloVe, skip-gram and CBOW."""

import importlib
from typing import TYPE_CHECKING

from firth.errors import FirthError
from firth.version import __version__

__all__ = [
    "FirthError",
    "Model",
    "__version__",
    "align",
    "axis",
    "compare",
    "count",
    "describe_methods",
    "encode",
    "evaluate",
    "hit_rate",
    "infer",
    "load",
    "passages",
    "plot",
    "plot_effects",
    "plot_paths",
    "regress",
    "search",
    "train",
    "vocab",
    "weat",
    "write_report",
]

if TYPE_CHECKING:
    from firth.analysis.change.alignment import align
    from firth.analysis.concepts.association import axis, weat
    from firth.analysis.concepts.inference import infer
    from firth.analysis.evaluate.evaluation import evaluate
    from firth.analysis.evaluate.hit_rate import hit_rate
    from firth.analysis.methods_text import describe_methods
    from firth.analysis.retrieval.search import search
    from firth.api import compare, count, encode, passages, regress, train, vocab
    from firth.model.loading import load
    from firth.model.model import Model
    from firth.report.page import write_report
    from firth.report.plots import plot, plot_effects, plot_paths
else:
    _HOMES = {
        "Model": "model.model",
        "align": "analysis.change.alignment",
        "axis": "analysis.concepts.association",
        "compare": "api",
        "count": "api",
        "describe_methods": "analysis.methods_text",
        "encode": "api",
        "evaluate": "analysis.evaluate.evaluation",
        "hit_rate": "analysis.evaluate.hit_rate",
        "infer": "analysis.concepts.inference",
        "load": "model.loading",
        "passages": "api",
        "plot": "report.plots",
        "plot_effects": "report.plots",
        "plot_paths": "report.plots",
        "regress": "api",
        "search": "analysis.retrieval.search",
        "train": "api",
        "vocab": "api",
        "weat": "analysis.concepts.association",
        "write_report": "report.page",
    }

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'firth' has no attribute {name!r}")
        return getattr(importlib.import_module(f"firth.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
