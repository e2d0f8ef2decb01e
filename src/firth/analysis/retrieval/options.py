"""The options of `passages`, of `search`, and of an index."""

from dataclasses import dataclass
from typing import Annotated

from firth.analysis.options import SliceOptions
from firth.config.options import Option
from firth.model.options import TextOptions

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


@dataclass(frozen=True, kw_only=True)
class KeywordOptions:
    """How the words of documents and queries become keywords."""

    HEADING = "Words"

    language: Annotated[
        str,
        Option(
            "The language whose endings are cut off keywords, such as swedish or arabic. auto "
            "tells it from the corpus's common words, and none keeps every word whole.",
        ),
    ] = "auto"


@dataclass(frozen=True, kw_only=True)
class IndexOptions(KeywordOptions, TextOptions):
    """All the options that shape an index."""


@dataclass(frozen=True, kw_only=True)
class RankingOptions:
    """What decides the order of the documents that are found."""

    HEADING = "Ranking"

    rank_by: Annotated[
        str,
        Option(
            "Whether to rank by keywords (BM25), by the cosines of vectors, or by both.",
            choices=("both", "keywords", "vectors"),
        ),
    ] = "both"
