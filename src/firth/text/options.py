"""The options that say how a corpus is read, and which of its documents are kept."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from firth._io.options import EncodingOptions
from firth.config.options import Given, Option, comma_separated
from firth.config.paths import parse_path

INPUT_FORMATS = tuple(
    "text csv tsv excel jsonl parquet korp vrt conllu tei html epub docx pdf mediawiki "
    "wikiextractor".split()
)

_CONDITION = re.compile(r"[^=<>!]*[^=<>!\s]\s*=(?!=)\s*\S.*")


@dataclass(frozen=True, kw_only=True)
class ReadingOptions(EncodingOptions):
    """From files to documents."""

    input_format: Annotated[
        str | None, Option("By default, a file's name or its start tells.", choices=INPUT_FORMATS)
    ] = None
    column: Annotated[
        str | int | None, Option("The column to read, by name or by number from 1.", parse=str)
    ] = None
    token: Annotated[
        str, Option("What to read of an annotated token.", choices=("word", "lemma"))
    ] = "word"
    segment: Annotated[
        str,
        Option(
            "What a window never crosses. auto takes paragraphs where a file's prose is wrapped.",
            choices=("auto", "line", "paragraph"),
        ),
    ] = "auto"
    group_by: Annotated[
        str | None,
        Option("Read a table of events: this column joins rows into baskets.", parse=str),
    ] = None
    order_by: Annotated[
        str | None,
        Option("This column of times or numbers makes each group a sequence.", parse=str),
    ] = None
    baskets: Annotated[bool | None, Option("Each line or list is a basket of items.")] = None


def is_grouped(settings: Given) -> bool:
    """Whether a corpus is of items, and not of text."""
    return bool(settings.get("group_by") or settings.get("baskets"))


def _conditions(value: Any) -> list[str]:
    if isinstance(value, Mapping):
        value = [f"{name}={comma_separated(own)}" for name, own in value.items()]
    conditions = list(value) if isinstance(value, list | tuple) else [value]
    if not all(isinstance(own, str) and _CONDITION.fullmatch(own) for own in conditions):
        raise ValueError("such as year=1860, party=a,b or year=1860..1870")
    return conditions


@dataclass(frozen=True, kw_only=True)
class SelectionOptions:
    """What is known of each document, and which documents are read."""

    HEADING = "Metadata"

    names: Annotated[
        str | None, Option('Fields from each file\'s name, such as "{year:d}_{author}.txt".')
    ] = None
    metadata: Annotated[
        str | os.PathLike[str] | None,
        Option("A table with a row for each file, and a column of their names.", parse=parse_path),
    ] = None
    where: Annotated[
        str | Sequence[str] | Mapping[str, Any] | None,
        Option(
            "Keep the documents with FIELD=VALUE, FIELD=A,B or FIELD=A..B. It may be repeated.",
            parse=_conditions,
            is_repeated=True,
        ),
    ] = None
