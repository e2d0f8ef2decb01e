"""The options of `evaluate` and `hit_rate`."""

from dataclasses import dataclass
from typing import Annotated

from firth._io.options import EncodingOptions
from firth.config.options import Option


@dataclass(frozen=True, kw_only=True)
class EvaluationOptions(EncodingOptions):
    """How a model is scored on analogies and rated pairs."""

    HEADING = "Protocol"

    top: Annotated[int, Option("Use only this many of the most frequent words.", least=1)] = 300_000
    case_sensitive: Annotated[bool, Option("Treat Paris and paris as different words.")] = False


@dataclass(frozen=True, kw_only=True)
class HoldoutOptions:
    """How a model is scored on held-out baskets."""

    HEADING = "Protocol"

    topn: Annotated[int, Option("How many items to recommend for each basket.", least=1)] = 10
    given: Annotated[
        int | None, Option("Show the model only this many of a basket's items.", least=1)
    ] = None
    seed: Annotated[int, Option("The seed for choosing the item that is held out.", least=0)] = 1
