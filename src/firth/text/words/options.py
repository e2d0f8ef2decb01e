"""The options that say what a word is."""

from dataclasses import dataclass
from typing import Annotated

from firth.config.options import Option


@dataclass(frozen=True, kw_only=True)
class TokenizerOptions:
    """How documents are cut into words."""

    HEADING = "Words"

    pretokenized: Annotated[
        bool,
        Option("The text is split into words already: cut it at white space, and change nothing."),
    ] = False
    keep_case: Annotated[bool, Option("Do not lower-case the words.")] = False
    social: Annotated[bool, Option("Keep emoji, #hashtags and @names as words.")] = False
    phrases: Annotated[
        bool, Option("Join words that often go together into one, such as new_york.")
    ] = False
