"""The options of `evaluate` and `hit_rate`."""

from dataclasses import dataclass
from typing import Annotated

from firth._io.options import EncodingOptions
from firth.config.options import Option


@dataclass(frozen=True, kw_only=True)
class EvaluationOptions(EncodingOptions):
    """How a model meets a test set."""

    HEADING = "Protocol"

    top: Annotated[int, Option("Use only the most frequent words.", least=1)] = 300_000
    case_sensitive: Annotated[bool, Option("Tell Paris from paris.")] = False


@dataclass(frozen=True, kw_only=True)
class HoldoutOptions:
    HEADING = "Protocol"

    topn: Annotated[int, Option("Items to recommend, for a hit rate.", least=1)] = 10
    given: Annotated[
        int | None, Option("Show the model only so many of a basket's items.", least=1)
    ] = None
    seed: Annotated[int, Option("It chooses the item that is held out.", least=0)] = 1
