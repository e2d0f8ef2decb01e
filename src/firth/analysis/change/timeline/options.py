"""The options of `timeline`."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Annotated

from firth.analysis.options import QueryOptions
from firth.config.options import Option, options_of
from firth.corpus.groups import GroupOptions


@dataclass(frozen=True, kw_only=True)
class TimelineOptions(GroupOptions):
    """What `timeline` takes, besides the options of reading and training."""

    HEADING = "Timeline"

    by: Annotated[
        str | None,
        Option(
            "The field with each document's date, or any number. Required.", placeholder="FIELD"
        ),
    ] = None
    words: Annotated[
        str | Iterable[str | int] | None,
        replace(
            options_of(QueryOptions)["words"],
            help="The words to date, such as liberty,tax. By default, all that have --min-uses.",
        ),
    ] = None
    min_uses: Annotated[
        int, Option("How many uses a word needs, if you name no words.", least=1)
    ] = 100
    passages: Annotated[
        int,
        Option("How many passages to quote from before a change, and after it.", least=0, most=20),
    ] = 2
