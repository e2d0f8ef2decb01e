"""The options of `evaluate` and `hit_rate`."""

from dataclasses import dataclass
from typing import Annotated

from firth._io.options import EncodingOptions
from firth._runtime.options import ResourceOptions
from firth.config.options import Option
from firth.text.options import ReadingOptions, SelectionOptions


@dataclass(frozen=True, kw_only=True)
class EvaluationOptions(EncodingOptions):
    """How a model is scored on analogies and rated pairs."""

    HEADING = "Scoring words"

    max_vocab: Annotated[
        int,
        Option(
            "Use only this many of the model's most frequent words. A question with another word "
            "is left out.",
            least=1,
        ),
    ] = 300_000
    case_sensitive: Annotated[bool, Option("Treat Paris and paris as different words.")] = False


@dataclass(frozen=True, kw_only=True)
class HoldoutOptions:
    """How a model is scored on held-out baskets."""

    HEADING = "Scoring baskets"

    topn: Annotated[int, Option("How many items to recommend for each basket.", least=1)] = 10
    given: Annotated[
        int | None,
        Option(
            "Recommend from only this many of a basket's items. By default, from all but the one "
            "that is held out.",
            least=1,
        ),
    ] = None
    seed: Annotated[int, Option("The seed for choosing the item that is held out.", least=0)] = 1


@dataclass(frozen=True, kw_only=True)
class HitRateOptions(ResourceOptions, HoldoutOptions, SelectionOptions, ReadingOptions):
    """All the options of `hit_rate`."""


@dataclass(frozen=True, kw_only=True)
class ScoringOptions(HitRateOptions, EvaluationOptions):
    """The options for every kind of test set."""
