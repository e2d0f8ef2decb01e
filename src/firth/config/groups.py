"""The options that belong to no method, in the groups that the stages take."""

import codecs
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

from firth.config.options import BY_METHOD, Given, Option, group_of, recorded
from firth.config.paths import usable_path
from firth.config.sizes import parse_size

INPUT_FORMATS = tuple(
    "text csv tsv excel jsonl parquet korp vrt conllu tei html epub docx pdf mediawiki "
    "wikiextractor".split()
)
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
PASSAGE_WIDTH = 100
_UTF_8 = "utf-8"
_CONDITION = re.compile(r"[^=<>!]*[^=<>!\s]\s*=(?!=)\s*\S.*")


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


def _listed(value: Any) -> str:
    is_several = isinstance(value, Iterable) and not isinstance(value, str)
    return ",".join(map(str, value)) if is_several else str(value)


def _conditions(value: Any) -> list[str]:
    if isinstance(value, Mapping):
        value = [f"{name}={_listed(own)}" for name, own in value.items()]
    conditions = list(value) if isinstance(value, list | tuple) else [value]
    if not all(isinstance(own, str) and _CONDITION.fullmatch(own) for own in conditions):
        raise ValueError("such as year=1860, party=a,b or year=1860..1870")
    return conditions


def _labels(value: Any) -> list[str]:
    is_list = isinstance(value, list | tuple)
    labels = [str(own).strip() for own in (value if is_list else str(value).split(","))]
    if len(set(labels) - {""}) < max(len(labels), 2):
        raise ValueError("two or more different names, such as early,late")
    return labels


def _words(value: Any) -> list[str]:
    """Commas separate words in a text, but not in a list that Python gives."""
    items = value.split(",") if isinstance(value, str) else value
    words = [str(own).strip() for own in (items if isinstance(items, Iterable) else [items])]
    if not any(words):
        raise ValueError("one word or more, such as liberty,tax")
    return list(dict.fromkeys(filter(None, words)))


def _fields(value: Any) -> list[str]:
    """A comma before a digit belongs to year:1861,1900."""
    fields = [own.strip() for own in re.split(r",(?!\s*-?\d)", _listed(value))]
    if not all(fields):
        raise ValueError("fields such as party,year")
    return fields


def _as_it_is(value: Any) -> Any:
    return value


def parse_path(value: Any) -> Path:
    if not isinstance(value, str | os.PathLike) or not os.fspath(value):
        raise ValueError("a path")
    return usable_path(value)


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


@dataclass(frozen=True, kw_only=True)
class Selecting:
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
    selecting: Selecting

    @classmethod
    def of(cls, given: Given) -> Self:
        return cls(*(group_of(group, given) for group in cls.__annotations__.values()))

    def recorded(self) -> dict[str, Any]:
        """Without the metadata's path, as a model is passed on."""
        where = {"where": self.selecting.where} if self.selecting.where else {}
        return recorded(self.reading, self.tokenizing, self.limits) | where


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
class Dividing:
    HEADING = "Metadata"

    by: Annotated[
        str | None,
        Option(
            "Slice one corpus by a FIELD; in bins, as year/25; or at points, as year:1861,1900."
        ),
    ] = None


@dataclass(frozen=True, kw_only=True)
class Comparing(Dividing):
    HEADING = "Comparing"

    labels: Annotated[
        str | Sequence[str] | None, Option("Names for the sides, as early,late.", parse=_labels)
    ] = None
    deals: Annotated[int, Option("Random splits that make the control.", least=1, most=100)] = 4
    passages: Annotated[
        int, Option("Quotations on the page, for each word and side.", least=0, most=20)
    ] = 0


@dataclass(frozen=True, kw_only=True)
class Asking:
    words: Annotated[
        str | Iterable[str | int] | None, Option("The words, as liberty,tax.", parse=_words)
    ] = None


@dataclass(frozen=True, kw_only=True)
class Quoting(Dividing):
    HEADING = "Quoting"

    top: Annotated[
        int | None,
        Option("Passages for each word: all, or with --by the 5 most typical of a slice.", least=1),
    ] = None
    width: Annotated[int, Option("Characters on each side.", least=1, most=10_000)] = PASSAGE_WIDTH


@dataclass(frozen=True, kw_only=True)
class Regressing:
    HEADING = "Regression"

    by: Annotated[
        str | Sequence[str] | None,
        Option("The fields to test: categories, numbers, or bins as year:1900.", parse=_fields),
    ] = None
    adjust: Annotated[
        str | Sequence[str] | None, Option("The fields to hold constant.", parse=_fields)
    ] = None
    model: Annotated[
        Any, Option("Vectors to use. By default, it trains its own.", parse=_as_it_is)
    ] = None
    passages: Annotated[int, Option("For each group, those that weigh most.", least=0, most=20)] = 2


@dataclass(frozen=True, kw_only=True)
class Weighing:
    HEADING = "Words"

    weights: Annotated[
        str,
        Option(
            "auto weighs words as the model learned to; none takes their plain mean.",
            choices=("auto", "none"),
        ),
    ] = "auto"


@dataclass(frozen=True, kw_only=True)
class TextOptions(Resources, Weighing, Selecting, Reading):
    """Of the jobs that give documents vectors."""


@dataclass(frozen=True, kw_only=True)
class HoldingOut:
    HEADING = "Protocol"

    topn: Annotated[int, Option("Items to recommend, for a hit rate.", least=1)] = 10
    given: Annotated[
        int | None, Option("Show the model only so many of a basket's items.", least=1)
    ] = None
    seed: Annotated[int, Option("It chooses the item that is held out.", least=0)] = 1
