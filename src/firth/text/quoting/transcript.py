"""Documents as a reader would quote them, and a copy of them for reading again."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from firth._io.lines import LineWriter
from firth._io.spool import Spool
from firth.text.cleaning.markup import without_markup
from firth.text.documents import Annotated, Document, Part
from firth.text.fields.cells import Fields
from firth.text.spooling import heads_and_parts
from firth.text.words.segmenter import needs_segmenting, segmented
from firth.text.words.tokenizer import Tokenizer

WORD_GAP = "\x1f"  # Separates the words of a script without spaces, and is not shown.


class Tokens(NamedTuple):
    """Text that came as tokens. The end of a segment shows as "\\n". Punctuation has no word."""

    shown: list[str]
    words: list[str | None]
    are_as_given: bool  # As those of a token list are; annotated tokens are normalised.


class Quotable(NamedTuple):
    """A document whose text is as the tokenizer meets it: with no markup, and segmented."""

    origin: str
    fields: Fields
    parts: Iterable[str | Tokens]


def _quotable(part: Part, origin: str, tokenizer: Tokenizer) -> str | Tokens:
    """It prepares a part as the encoder does."""
    if isinstance(part, Annotated):
        shown = ["\n" if token is None else getattr(token, "form", token) for token in part.tokens]
        words = [tokenizer.normalize_annotated(token) if token else None for token in part.tokens]
        return Tokens(shown, words, are_as_given=False)
    if not isinstance(part, str):
        return Tokens([*map(str, part), "\n"], [*map(str, part), None], are_as_given=True)
    if not tokenizer.reads_untidy_text:
        return part
    text = without_markup(part)
    return segmented(text, origin, WORD_GAP, tokenizer.social) if needs_segmenting(text) else text


def quotable(documents: Iterable[Document], tokenizer: Tokenizer) -> Iterator[Quotable]:
    for origin, parts, fields, *_ in documents:
        yield Quotable(origin, fields, (_quotable(part, origin, tokenizer) for part in parts))


class Transcript:
    """A copy of a corpus's text.

    A source may be readable only once, and what to quote is known only after training.
    """

    def __init__(self, spool: Spool, tokenizer: Tokenizer) -> None:
        self._writer, self._tokenizer = LineWriter(spool), tokenizer

    def recording(self, documents: Iterable[Document]) -> Iterator[Document]:
        for document in documents:
            self._writer.add({"origin": document.origin, "fields": dict(document.fields)})
            yield document._replace(parts=self._recorded(document))

    def _recorded(self, document: Document) -> Iterator[Part]:
        for part in document.parts:
            self._writer.add(_quotable(part, document.origin, self._tokenizer))
            yield part

    def __iter__(self) -> Iterator[Quotable]:
        for head, parts in heads_and_parts(self._writer.finished()):
            quotable_parts = (part if isinstance(part, str) else Tokens(*part) for part in parts)
            yield Quotable(head["origin"], head["fields"], quotable_parts)
