"""Plain text, in a file, a string or a cell."""

import itertools
from collections.abc import Iterable, Iterator

from firth._io.archives import Member
from firth._io.decoding import as_text
from firth.text.cleaning import blocks
from firth.text.cleaning.gutenberg import without_licence
from firth.text.cleaning.wrapping import FEWEST_LINES, Wrapping, unwrapped, wrapping_of
from firth.text.documents import Document
from firth.text.readers.settings import ReaderSettings


def read_text(file: Member, settings: ReaderSettings) -> Iterator[Document]:
    text = as_text(file.stream, settings.reading.codec, "\n")  # Line ends stay as they are.
    pieces = iter(lambda: text.read(blocks.BLOCK), "")
    yield read_prose(file.origin, pieces, settings)


def book(pieces: Iterable[str], settings: ReaderSettings) -> Iterator[str]:
    """The author's own text, in blocks, without Project Gutenberg's header and licence."""
    text = blocks.in_blocks(pieces)
    if settings.pretokenized:
        return text
    return blocks.in_blocks(without_licence(text), blocks.BLOCK // 2)


def read_prose(origin: str, pieces: Iterable[str], settings: ReaderSettings) -> Document:
    """The text with a line for each segment. Its start tells whether it is wrapped."""
    rest = book(pieces, settings)
    start = next(rest, "")
    text = itertools.chain([start], rest)
    if settings.reading.segment == "paragraph":
        return Document(origin, unwrapped(text, Wrapping("empty line"), not settings.pretokenized))
    may_be_wrapped = settings.reading.segment == "auto" and not settings.pretokenized
    if may_be_wrapped and (wrapping := wrapping_of(start)):
        return Document(origin, unwrapped(text, wrapping, True), is_unwrapped=True)
    return Document(origin, text)


def read_string(origin: str, text: str, settings: ReaderSettings) -> Document:
    """A text that is in memory, and is usually one short line."""
    line_ends = text.count("\n") or text.count("\r")
    if line_ends < (1 if settings.reading.segment == "paragraph" else FEWEST_LINES):
        return Document(origin, (text,))
    pieces = (text[start : start + blocks.BLOCK] for start in range(0, len(text), blocks.BLOCK))
    document = read_prose(origin, pieces, settings)
    return document._replace(parts=tuple(document.parts))


def cell_parts(text: str, settings: ReaderSettings) -> tuple[str, ...]:
    """The text of a spreadsheet's cell, where a lone line break is only for the eye."""
    if settings.reading.segment == "line" or ("\n" not in text and "\r" not in text):
        return (text,)
    mends_words = not settings.pretokenized
    return tuple(unwrapped(book([text], settings), Wrapping("empty line"), mends_words))
