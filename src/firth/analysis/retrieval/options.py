"""The options of `passages`."""

from dataclasses import dataclass
from typing import Annotated

from firth.analysis.options import SliceOptions
from firth.config.options import Option

PASSAGE_WIDTH = 100


@dataclass(frozen=True, kw_only=True)
class PassageOptions(SliceOptions):
    """How many passages are quoted, and how long they are."""

    HEADING = "Quoting"

    top: Annotated[
        int | None,
        Option(
            "How many passages to list for each word. By default all of them, or with --by the 5 "
            "most typical of each slice.",
            least=1,
        ),
    ] = None
    width: Annotated[
        int, Option("How many characters to quote on each side of the word.", least=1, most=10_000)
    ] = PASSAGE_WIDTH
