"""The options that belong to no method, in the groups that the stages take."""

import codecs
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

from firth.config.options import BY_METHOD, Given, Option, group_of, recorded
from firth.config.sizes import parse_size

INPUT_FORMATS = ("text", "csv", "tsv", "excel", "jsonl", "parquet", "korp", "vrt", "conllu")
EXPORT_FORMATS = (
    "word2vec",
    "word2vec-binary",
    "glove",
    "fasttext",
    "parquet",
    "projector",
    "model2vec",
)
WHOLE_SEGMENT = "all"
WIDEST_WINDOW = 1000
_UTF_8 = "utf-8"


def _encoding(name: Any) -> str:
    try:
        "".encode(name).decode(name)
    except (LookupError, ValueError, TypeError):
        raise ValueError("a name such as latin-1 or utf-16") from None
    return codecs.lookup(name).name


def _window(value: Any) -> int | str:
    text = str(value).lower()
    if text == WHOLE_SEGMENT:
        return text
    if not text.isdecimal() or not 1 <= int(text) <= WIDEST_WINDOW:
        raise ValueError(f"a whole number from 1 to {WIDEST_WINDOW:,}, or {WHOLE_SEGMENT}")
    return int(text)


def parse_path(value: Any) -> Path:
    if not isinstance(value, str | os.PathLike) or not os.fspath(value):
        raise ValueError("a path")
    return Path(value)


@dataclass(frozen=True, kw_only=True)
class Decoding:
    HEADING = "Reading"

    encoding: Annotated[
        str | None, Option("The files' encoding.", parse=_encoding, implied=_UTF_8)
    ] = None

    @property
    def codec(self) -> str:
        """For a file that cannot declare its own, as XML can."""
        return self.encoding or _UTF_8


@dataclass(frozen=True, kw_only=True)
class Reading(Decoding):
    """From files to documents."""

    input_format: Annotated[
        str | None, Option("By default, a file's name tells.", choices=INPUT_FORMATS)
    ] = None
    column: Annotated[
        str | int | None, Option("The column to read, by name or by number from 1.", parse=str)
    ] = None
    token: Annotated[
        str, Option("What to read of an annotated token.", choices=("word", "lemma"))
    ] = "word"
    segment: Annotated[
        str | None,
        Option(
            "What a window never crosses: by default a line, or in a spreadsheet a paragraph. "
            "Choose paragraph for wrapped prose.",
            choices=("line", "paragraph"),
        ),
    ] = None


@dataclass(frozen=True, kw_only=True)
class Tokenizing:
    """From documents to words."""

    HEADING = "Words"

    pretokenized: Annotated[
        bool, Option("Split on ASCII white space, and change nothing else.")
    ] = False
    keep_case: Annotated[bool, Option("Do not lower-case the words.")] = False
    phrases: Annotated[bool, Option("Join collocations, such as new_york.")] = False


@dataclass(frozen=True, kw_only=True)
class Limits:
    """From words to a vocabulary."""

    HEADING = "Words"

    max_tokens: Annotated[
        int | None, Option("Read only this many tokens.", least=1, most=10**15)
    ] = None
    min_count: Annotated[
        int, Option("Leave out words that occur less often.", least=1, most=10**15)
    ] = 5
    max_vocab: Annotated[int | None, Option("Keep only the most frequent words.", least=1)] = None


class CorpusSettings(NamedTuple):
    """All that shapes an encoded corpus."""

    reading: Reading
    tokenizing: Tokenizing
    limits: Limits

    @classmethod
    def of(cls, given: Given) -> Self:
        return cls(group_of(Reading, given), group_of(Tokenizing, given), group_of(Limits, given))

    def recorded(self) -> dict[str, Any]:
        return recorded(*self)


@dataclass(frozen=True, kw_only=True)
class Context:
    HEADING = "Training"

    window: Annotated[
        int | str,
        Option(
            "How many words on each side are a word's context; or all, for the whole sequence.",
            parse=_window,
        ),
    ] = BY_METHOD


@dataclass(frozen=True, kw_only=True)
class Resources:
    """These never change a result."""

    HEADING = "Running"

    threads: Annotated[
        int | None,
        Option("By default, one for each core. The result is the same.", least=1, most=1024),
    ] = None
    memory: Annotated[
        int | str | None,
        Option(
            "The most memory to use, such as 2GB. By default, 60% of what there is.",
            parse=parse_size,
        ),
    ] = None
    quiet: Annotated[bool, Option("Show no progress.")] = False


@dataclass(frozen=True, kw_only=True)
class Destination:
    HEADING = "Running"

    output: Annotated[
        str | os.PathLike[str] | None, Option("The folder to save the result in.", parse=parse_path)
    ] = None
    overwrite: Annotated[bool, Option("Replace the output if it exists.")] = False

    @property
    def folder(self) -> Path | None:
        return None if self.output is None else Path(self.output)


@dataclass(frozen=True, kw_only=True)
class Distributing:
    HEADING = "Running"

    cluster: Annotated[str | None, Option("A Ray cluster's address, or local.")] = None
    workers: Annotated[
        int | None,
        Option("By default, one for each node, or 2 on a local cluster.", least=1, most=512),
    ] = None


@dataclass(frozen=True, kw_only=True)
class Scoring(Decoding):
    """How a model meets a test set."""

    HEADING = "Protocol"

    top: Annotated[int, Option("Use only the most frequent words.", least=1)] = 300_000
    case_sensitive: Annotated[bool, Option("Tell Paris from paris.")] = False


@dataclass(frozen=True, kw_only=True)
class Comparing:
    HEADING = "Comparing"

    by: Annotated[str | None, Option("Slice one corpus by this column or attribute.")] = None
    deals: Annotated[int, Option("Random splits that make the control.", least=1, most=100)] = 4
