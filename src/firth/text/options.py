"""The options that say how a corpus is read, and which of its documents are kept."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from firth.config.options import Given, Option
from firth.config.paths import parse_path
from firth.text.readers.registry import FORMATS
from firth.text.readers.settings import ContentOptions

_CONDITION = re.compile(r"[^=<>!]*[^=<>!\s]\s*!?=(?!=)\s*\S.*")


@dataclass(frozen=True, kw_only=True)
class ReadingOptions(ContentOptions):
    """The options that turn files into documents."""

    input_format: Annotated[
        str | None,
        Option(
            "The files' format. By default, it is guessed from each file's name and first bytes.",
            choices=FORMATS,
        ),
    ] = None


def is_grouped(settings: Given) -> bool:
    """Whether a corpus is of items, and not of text."""
    return bool(settings.get("group_by") or settings.get("baskets"))


def _as_typed(choices: Any) -> str:
    """In a Python list, a value's comma is part of it."""
    if isinstance(choices, str) or not isinstance(choices, Iterable):
        return str(choices)
    values = map(str, choices)
    return ",".join(
        '"' + value.replace('"', '""') + '"' if "," in value else value for value in values
    )


def _parse_conditions(value: Any) -> list[str]:
    if isinstance(value, Mapping):
        value = [f"{name}={_as_typed(choices)}" for name, choices in value.items()]
    conditions = list(value) if isinstance(value, list | tuple) else [value]
    if not all(isinstance(typed, str) and _CONDITION.fullmatch(typed) for typed in conditions):
        raise ValueError("such as year=1860, party=a,b, year=1860..1870 or lang!=de")
    return conditions


@dataclass(frozen=True, kw_only=True)
class SelectionOptions:
    """The options that give documents their fields, and choose documents by those."""

    HEADING = "Metadata"

    names: Annotated[
        str | None,
        Option(
            'Take fields from each file\'s name, by a pattern such as "{year:d}_{author}.txt".',
            placeholder="PATTERN",
        ),
    ] = None
    metadata: Annotated[
        str | os.PathLike[str] | None,
        Option(
            "Take fields from this table, which has a row for each file and a column of their "
            "names.",
            parse=parse_path,
            placeholder="FILE",
        ),
    ] = None
    where: Annotated[
        str | Sequence[str] | Mapping[str, Any] | None,
        Option(
            "Keep only the documents that meet a condition, such as year=1860, party=a,b, "
            "year=1860..1870 or lang!=de. You may give several.",
            placeholder="CONDITION",
            parse=_parse_conditions,
            is_repeated=True,
        ),
    ] = None
