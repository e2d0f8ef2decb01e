"""PDF files with a text layer."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from firth._io.archives import Member, rewindable
from firth._io.messages import counted, some_of, warn
from firth._runtime.extras import require_extra
from firth.text.cleaning.wrapping import lines_of, unwrapped, wrapping_of
from firth.text.documents import Document
from firth.text.outputs import PLOT_CREATOR
from firth.text.readers.format import Format
from firth.text.readers.plain import book
from firth.text.readers.settings import ReaderSettings
from firth.text.readers.support.packages import UnreadableError

_MARGIN_LINES = 2  # At the top and at the foot of a page.
_FEWEST_REPEATS = 3
_FEWEST_LETTERS = 80  # A scanned page may have been stamped with a number or a library's name.
_NUMBER = re.compile(r"\d+|\b(?=[ivxl])(?:xl|l?x{0,3})(?:ix|iv|v?i{0,3})\b(?<=[ivxl])")
_PAGE_NUMBER = re.compile(r"\W*(?:page |p\. ?)?#(?: ?(?:of|/) ?#)?\W*")
# PDFium has joined the lines where it saw a hyphen, which may be the author's own.
_JOINED_AT_HYPHEN = str.maketrans({"\x02": "-\n", "\ufffe": "-\n", "\0": ""})


def read_pdf(file: Member, settings: ReaderSettings) -> Iterator[Document]:
    if (pages := _pages(file)) is None:
        warn(f"left out {file.origin}, which holds a plot.")
        return
    blocks = list(book(("\n".join([*page, ""]) for page in _without_margins(pages)), settings))
    wrapping = wrapping_of("".join(blocks[:1]), is_typeset=True)
    if wrapping and settings.reading.segment != "line":
        blocks = list(unwrapped(blocks, wrapping, not settings.pretokenized))
    yield Document(file.origin, blocks)


def _pages(file: Member) -> list[list[str]] | None:
    """The lines of each."""
    require_extra("pdf", f"reading {file.origin}")
    import pypdfium2

    try:
        with rewindable(file.stream) as whole, closing(pypdfium2.PdfDocument(whole)) as document:
            is_plot = document.get_metadata_value("Creator") == PLOT_CREATOR
            return None if is_plot else _read(file, document)
    except pypdfium2.PdfiumError as error:
        fault = "locked with a password" if "password" in str(error) else "not a whole PDF file"
        raise UnreadableError(f"{file.origin} is {fault}.") from None


def _read(file: Member, document: Any) -> list[list[str]]:
    import pypdfium2.raw

    pages, scanned = [], []
    for number in range(len(document)):
        with closing(document[number]) as page, closing(page.get_textpage()) as layer:
            text = layer.get_text_range().translate(_JOINED_AT_HYPHEN)
            pages.append(list(filter(None, lines_of(text))))
            pictures = page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])
            if len(text.strip()) < _FEWEST_LETTERS and next(pictures, None):
                scanned.append(str(number + 1))
    if not any(pages) or len(scanned) == len(pages):
        raise UnreadableError(
            f"{file.origin} has no text layer. It is a scan: run OCR on it first."
        )
    if scanned:
        which = f"{counted(len(scanned), 'pages')} ({some_of(scanned, 10)})"
        warn(f"{file.origin} has pictures and no text on {which}.")
    return pages


def _without_margins(pages: list[list[str]]) -> Iterator[list[str]]:
    """Running heads and page numbers recur at the edges of pages, and seldom in the middle."""

    def shape(line: str) -> str:
        return _NUMBER.sub("#", " ".join(line.lower().split()))

    edges = Counter(
        own
        for page in pages
        for own in set(map(shape, page[:_MARGIN_LINES] + page[-_MARGIN_LINES:]))
    )
    middles = Counter(line for page in pages for line in page[_MARGIN_LINES:-_MARGIN_LINES])
    fewest = max(min(_FEWEST_REPEATS, len(pages)), 2)

    def is_margin(line: str) -> bool:
        recurs = edges[shape(line)] >= max(fewest, middles[line] + 1)
        return recurs or bool(_PAGE_NUMBER.fullmatch(shape(line)))

    for page in pages:
        for end in (0, -1):
            for _ in range(_MARGIN_LINES):
                if page and is_margin(page[end]):
                    del page[end]
        yield page


def _starts_as_pdf(head: bytes) -> bool:
    return head.startswith(b"%PDF-")


PDF = Format("pdf", read_pdf, suffixes=(".pdf",), has_start=_starts_as_pdf, options=("segment",))
