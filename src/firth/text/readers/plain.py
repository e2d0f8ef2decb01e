"""Plain text."""

import functools
import re
from collections.abc import Iterable, Iterator

from firth._io.archives import Member
from firth._io.decoding import as_text
from firth.text.documents import Document
from firth.text.request import Request

_CHUNK = 1 << 18
_BLANKS = " \t\f\v"
_EMPTY_LINE = re.compile(rf"\n[{_BLANKS}]*\n")


def read_text(file: Member, request: Request) -> Iterator[Document]:
    request.used.add("segment")
    is_wrapped = request.reading.segment == "paragraph"
    text = as_text(file.stream, request.reading.codec, None if is_wrapped else "")
    chunks = iter(functools.partial(text.read, _CHUNK), "")
    yield Document(file.origin, _unwrapped_chunks(chunks) if is_wrapped else chunks)


def unwrapped(text: str) -> str:
    """The text with each paragraph on one line."""
    if "\n" not in text and "\r" not in text:
        return text
    return _EMPTY_LINE.sub("\r", text.replace("\r\n", "\n").replace("\r", "\n")).replace("\n", " ")


def _unwrapped_chunks(chunks: Iterable[str]) -> Iterator[str]:
    line_is_empty = False
    for chunk in chunks:
        text = "\n" * line_is_empty + chunk
        line_is_empty = text.rstrip(_BLANKS).endswith("\n")
        yield unwrapped(text)
