"""Plain text."""

import itertools
from collections.abc import Iterable, Iterator

from firth._io.archives import Member
from firth._io.decoding import as_text
from firth.text.cleaning import blocks
from firth.text.cleaning.gutenberg import without_licence
from firth.text.cleaning.wrapping import FEWEST_LINES, Wrapping, unwrapped, wrapping_of
from firth.text.documents import Document
from firth.text.readers.format import Format
from firth.text.readers.settings import ReaderSettings
from firth.text.request import Request


def read_text(file: Member, request: Request) -> Iterator[Document]:
    text = as_text(file.stream, request.reading.codec, "")
    pieces = iter(lambda: text.read(blocks.BLOCK), "")
    yield Document(file.origin, prose(pieces, request, "files"))


def book(pieces: Iterable[str], request: ReaderSettings | Request) -> Iterator[str]:
    """Blocks of the author's own text."""
    text = blocks.in_blocks(pieces)
    return (
        text if request.pretokenized else blocks.in_blocks(without_licence(text), blocks.BLOCK // 2)
    )


def prose(pieces: Iterable[str], request: Request, kind: str) -> Iterator[str]:
    """A line for each segment. `kind` is what it counts as, if it has to be unwrapped."""
    text = book(pieces, request)
    first = next(text, "")
    text, wrapping = itertools.chain([first], text), None
    if request.reading.segment == "paragraph":
        wrapping = Wrapping("empty line")
    elif request.reading.segment == "auto" and not request.pretokenized:
        wrapping = wrapping_of(first)
        request.findings.unwrapped[kind] += wrapping is not None
    yield from unwrapped(text, wrapping, not request.pretokenized) if wrapping else text


def text_parts(text: str, request: Request) -> tuple[str, ...]:
    """For a text that is in memory, and is usually one short line."""
    line_ends = text.count("\n") or text.count("\r")
    if line_ends < (1 if request.reading.segment == "paragraph" else FEWEST_LINES):
        return (text,)
    pieces = (text[at : at + blocks.BLOCK] for at in range(0, len(text), blocks.BLOCK))
    return tuple(prose(pieces, request, "texts"))


def cell_parts(text: str, request: Request) -> tuple[str, ...]:
    """In a spreadsheet's cell, a lone line break is for the eye."""
    if request.reading.segment == "line" or ("\n" not in text and "\r" not in text):
        return (text,)
    return tuple(unwrapped(book([text], request), Wrapping("empty line"), not request.pretokenized))


TEXT = Format("text", read_text, options=("segment",))
