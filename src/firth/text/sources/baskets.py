"""`--baskets`: lines of text as baskets of whole items, which never meet the tokenizer."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from firth._io.decoding import refuse_nul
from firth.errors import InputError
from firth.text.documents import Annotated, Document, Part, Word
from firth.text.tables.basket_layout import find_item_separator, split_items
from firth.text.tables.layout import LONGEST_LINE
from firth.text.tables.printed_lists import printed_baskets

_LINES_TO_DECIDE_BY = 1000
_LINE_END = re.compile(r"[\r\n]+")


class _Entry(NamedTuple):
    number: int  # That of its document.
    document: Document
    basket: Part | None  # None marks the start of the document, which may have no basket.


def split_baskets(
    name: str, documents: Iterable[Document], prefers_spaces: bool
) -> Iterator[Document]:
    """The separator is chosen once, from the first lines of the whole corpus."""
    entries = _entries(documents)
    start = list(itertools.islice(entries, _LINES_TO_DECIDE_BY))
    lines = [entry.basket for entry in start if isinstance(entry.basket, str)]
    separator = find_item_separator(name, lines, prefers_spaces=prefers_spaces)
    for _, group in itertools.groupby(itertools.chain(start, entries), lambda entry: entry.number):
        yield _as_document(group, separator)


def _as_document(entries: Iterator[_Entry], separator: str | None) -> Document:
    return next(entries).document._replace(parts=_baskets(entries, separator))


def _entries(documents: Iterable[Document]) -> Iterator[_Entry]:
    """All the lines in one stream, so that the first ones can be held while files close."""
    for number, document in enumerate(documents):
        yield _Entry(number, document, None)
        unfinished = ""
        for part in document.parts:
            if not isinstance(part, str):
                yield _Entry(number, document, part)
                continue
            *lines, unfinished = _LINE_END.split(unfinished + part)
            if len(unfinished) > LONGEST_LINE:
                raise InputError(
                    f"{document.origin} has a line of over {LONGEST_LINE:,} characters."
                )
            yield from (_Entry(number, document, line) for line in lines)
        if unfinished:
            yield _Entry(number, document, unfinished)


def _baskets(entries: Iterable[_Entry], separator: str | None) -> Iterator[Part]:
    for entry in entries:
        if isinstance(entry.basket, str):
            refuse_nul(entry.basket, entry.document.origin)
            if (printed := printed_baskets(entry.basket)) is not None:
                yield from map(_trimmed, printed)
            elif items := split_items(entry.basket, separator):
                yield items
        elif isinstance(entry.basket, Annotated):
            yield entry.basket
        elif entry.basket is not None:
            yield _trimmed(entry.basket)


def _trimmed(items: Sequence[Word]) -> list[Word]:
    trimmed = (item.strip() if isinstance(item, str) else item for item in items)
    return [item for item in trimmed if not isinstance(item, str) or item]
