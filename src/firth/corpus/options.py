"""The options that shape an encoded corpus, and the window that is slid over it."""

from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple, Self

from firth.config.options import BY_METHOD, Given, Option, group_of, recorded
from firth.text.options import ReadingOptions, SelectionOptions
from firth.text.words.options import TokenizerOptions
from firth.text.words.tokenizer import Tokenizer

WHOLE_SEGMENT = "all"
WIDEST_WINDOW = 1000


@dataclass(frozen=True, kw_only=True)
class VocabularyOptions:
    """The options that choose a vocabulary from the words of a corpus."""

    HEADING = "Words"

    max_tokens: Annotated[
        int | None,
        Option("Read only this many tokens, from the start of the corpus.", least=1, most=10**15),
    ] = None
    min_count: Annotated[
        int, Option("Leave out words that occur fewer times than this.", least=0, most=10**15)
    ] = 5
    max_vocab: Annotated[
        int | None, Option("Keep only this many of the most frequent words.", least=1)
    ] = None

    def __post_init__(self) -> None:
        # gensim's users pass 0 to keep all words. A word of no uses must never be kept.
        object.__setattr__(self, "min_count", max(self.min_count, 1))


@dataclass(frozen=True, kw_only=True)
class GraphOptions:
    """The options that turn a graph into random walks."""

    HEADING = "Graphs"

    graph: Annotated[
        bool,
        Option(
            "Read a list of edges, and learn a vector for each node from random walks. Where the "
            "columns are not plain, name them, as in --column from,to or --column from,to,weight."
        ),
    ] = False
    directed: Annotated[
        bool | None, Option("Follow each edge only from its first node to its second.")
    ] = None
    p: Annotated[
        float,
        Option(
            "node2vec's return parameter. Above 1, a walk seldom steps straight back.",
            least=1e-6,
            most=1e6,
        ),
    ] = 1.0
    q: Annotated[
        float,
        Option(
            "node2vec's in-out parameter. Below 1, a walk roams; above 1, it stays near.",
            least=1e-6,
            most=1e6,
        ),
    ] = 1.0
    walks: Annotated[int, Option("How many walks start at each node.", least=1, most=10**6)] = 10
    walk_length: Annotated[int, Option("How many nodes a walk has.", least=2, most=10**6)] = 80


class CorpusSettings(NamedTuple):
    """All that shapes an encoded corpus."""

    reading: ReadingOptions
    tokenizing: TokenizerOptions
    limits: VocabularyOptions
    selecting: SelectionOptions
    # In an update, the earlier model's rules and phrases. They replace those of `tokenizing`.
    inherited_tokenizer: Tokenizer | None = None

    @classmethod
    def of(cls, given: Given, inherited_tokenizer: Tokenizer | None = None) -> Self:
        return cls(
            group_of(ReadingOptions, given),
            group_of(TokenizerOptions, given),
            group_of(VocabularyOptions, given),
            group_of(SelectionOptions, given),
            inherited_tokenizer,
        )

    def recorded(self) -> dict[str, Any]:
        """The values that a folder records. The metadata's path is private, and is left out."""
        where = {"where": self.selecting.where} if self.selecting.where else {}
        return recorded(self.reading, self.tokenizing, self.limits) | where


def _parse_window(value: Any) -> int | str:
    text = str(value).lower()
    if text == WHOLE_SEGMENT:
        return text
    if not text.isdecimal() or not 1 <= int(text) <= WIDEST_WINDOW:
        raise ValueError(f"a whole number from 1 to {WIDEST_WINDOW:,}, or {WHOLE_SEGMENT}")
    return int(text)


@dataclass(frozen=True, kw_only=True)
class WindowOptions:
    """How far a word's context reaches."""

    HEADING = "Training"

    window: Annotated[
        int | str,
        Option(
            "How many words on each side of a word are its context. With all, the whole line or "
            "basket is.",
            parse=_parse_window,
            placeholder="N",
        ),
    ] = BY_METHOD
