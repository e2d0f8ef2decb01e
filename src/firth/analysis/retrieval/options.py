"""The options of `passages`."""

from dataclasses import dataclass
from typing import Annotated

from firth.analysis.options import SliceOptions
from firth.config.options import Option

PASSAGE_WIDTH = 100


@dataclass(frozen=True, kw_only=True)
class PassageOptions(SliceOptions):
    HEADING = "Quoting"

    top: Annotated[
        int | None,
        Option("Passages for each word: all, or with --by the 5 most typical of a slice.", least=1),
    ] = None
    width: Annotated[int, Option("Characters on each side.", least=1, most=10_000)] = PASSAGE_WIDTH
