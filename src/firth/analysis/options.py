"""The options that several analyses share."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any

from firth.config.options import Option


@dataclass(frozen=True, kw_only=True)
class SliceOptions:
    """How one corpus is cut into slices."""

    HEADING = "Metadata"

    by: Annotated[
        str | None,
        Option(
            "Cut the corpus into slices by a field: at each value (party), into bins of one width "
            "(year/25), or at given points (year:1861,1900).",
            placeholder="FIELD",
        ),
    ] = None


def _parse_words(value: Any) -> list[str]:
    """Split a text at its commas. The words of a list are taken whole."""
    if isinstance(value, str):
        value = value.split(",")
    elif not isinstance(value, Iterable):
        value = [value]
    words = [str(word).strip() for word in value]
    if not any(words):
        raise ValueError("one word or more, such as liberty,tax")
    return list(dict.fromkeys(filter(None, words)))


@dataclass(frozen=True, kw_only=True)
class QueryOptions:
    """The words that an analysis is about."""

    words: Annotated[
        str | Iterable[str | int] | None,
        Option("The words to look at, such as liberty,tax.", parse=_parse_words),
    ] = None
