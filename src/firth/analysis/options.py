"""The options that several analyses share."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any

from firth.config.options import Option


@dataclass(frozen=True, kw_only=True)
class SliceOptions:
    HEADING = "Metadata"

    by: Annotated[
        str | None,
        Option(
            "Slice one corpus by a FIELD; in bins, as year/25; or at points, as year:1861,1900."
        ),
    ] = None


def _words(value: Any) -> list[str]:
    """Commas separate words in a text, but not in a list that Python gives."""
    items = value.split(",") if isinstance(value, str) else value
    words = [str(own).strip() for own in (items if isinstance(items, Iterable) else [items])]
    if not any(words):
        raise ValueError("one word or more, such as liberty,tax")
    return list(dict.fromkeys(filter(None, words)))


@dataclass(frozen=True, kw_only=True)
class QueryOptions:
    words: Annotated[
        str | Iterable[str | int] | None, Option("The words, as liberty,tax.", parse=_words)
    ] = None
