"""The options of the jobs that give texts their vectors."""

from dataclasses import dataclass
from typing import Annotated

from firth._runtime.options import ResourceOptions
from firth.config.options import Option
from firth.text.options import ReadingOptions, SelectionOptions


@dataclass(frozen=True, kw_only=True)
class WeightOptions:
    HEADING = "Words"

    weights: Annotated[
        str,
        Option(
            "auto weighs words as the model learned to; none takes their plain mean.",
            choices=("auto", "none"),
        ),
    ] = "auto"


@dataclass(frozen=True, kw_only=True)
class TextOptions(ResourceOptions, WeightOptions, SelectionOptions, ReadingOptions):
    """Of the jobs that give documents vectors."""
