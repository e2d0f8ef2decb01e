"""The options of a model's methods: those that give texts their vectors, and `export`."""

from dataclasses import dataclass
from typing import Annotated

from firth._runtime.options import ResourceOptions
from firth.config.options import Option
from firth.text.options import ReadingOptions, SelectionOptions


@dataclass(frozen=True, kw_only=True)
class WeightOptions:
    """How the vectors of a text's words are combined."""

    HEADING = "Words"

    weights: Annotated[
        str,
        Option(
            "How to combine a text's words. auto gives each word the weight that the model learned "
            "for it, and none takes their plain mean.",
            choices=("auto", "none"),
        ),
    ] = "auto"


@dataclass(frozen=True, kw_only=True)
class TextOptions(ResourceOptions, WeightOptions, SelectionOptions, ReadingOptions):
    """All the options of the jobs that give documents their vectors."""


@dataclass(frozen=True, kw_only=True)
class ExportOptions:
    """Which words are written for another tool."""

    max_vocab: Annotated[
        int | None, Option("Write only this many of the most frequent words.", least=1)
    ] = None
