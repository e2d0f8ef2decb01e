"""PDF files with a text layer, read by PDFium."""

import ctypes
import os
import re
import threading
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from firth._io.archives import Member, rewindable
from firth._io.decoding import UnreadableError
from firth._io.messages import counted, some_of, warn
from firth._runtime.extras import require_extra
from firth.text.cleaning import right_to_left
from firth.text.cleaning.running_heads import Page, without_running_heads
from firth.text.cleaning.wrapping import lines_of, unwrapped, wrapping_of
from firth.text.documents import Document
from firth.text.outputs import PLOT_CREATOR
from firth.text.readers.plain import book
from firth.text.readers.settings import ReaderSettings

_FEWEST_LETTERS = 80  # A scanned page may have been stamped with a number or a library's name.
# PDFium has joined the lines where it saw a hyphen, which may be the author's own.
_JOINED_AT_HYPHEN = str.maketrans({"\x02": "-\n", "\ufffe": "-\n", "\0": ""})
# PDFium starts a new line at raised letters.
_INSIDE_ORDINAL = re.compile(r"\r\n(?<=\d\r\n)(?=(?:st|nd|rd|th)\b)")
_WORD = re.compile(r"\w+")
_LINE = re.compile(r"[^\r\n]+")

# PDFium is not thread-safe, even for different files.
_PDFIUM_LOCK = threading.Lock()
if hasattr(os, "register_at_fork"):  # A child must not inherit the lock while it is held.
    os.register_at_fork(
        before=_PDFIUM_LOCK.acquire,
        after_in_parent=_PDFIUM_LOCK.release,
        after_in_child=_PDFIUM_LOCK.release,
    )


def read_pdf(file: Member, settings: ReaderSettings) -> Iterator[Document]:
    """Read a PDF file as one document, with a line for each paragraph."""
    pages = _read_pages(file)
    if pages is None:
        warn(f"left out {file.origin}, which holds a plot.")
        return
    page_texts = ("\n".join([*page, ""]) for page in without_running_heads(pages))
    blocks = list(book(page_texts, settings))
    wrapping = wrapping_of(blocks[0], is_typeset=True) if blocks else None
    if wrapping and settings.reading.segment != "line":
        blocks = list(unwrapped(blocks, wrapping, mends_words=not settings.pretokenized))
    yield Document(file.origin, blocks)


def _read_pages(file: Member) -> list[Page] | None:
    """Return the lines of each page, or None if the file is one of firth's plots."""
    require_extra("pdf", f"reading {file.origin}")
    import pypdfium2

    try:
        with (
            rewindable(file.stream) as whole,
            _PDFIUM_LOCK,
            closing(pypdfium2.PdfDocument(whole)) as document,
        ):
            if document.get_metadata_value("Creator") == PLOT_CREATOR:
                return None
            pages, scanned = _pages_and_scans(document)
    except pypdfium2.PdfiumError as error:
        fault = "locked with a password" if "password" in str(error) else "not a whole PDF file"
        raise UnreadableError(f"{file.origin} is {fault}.") from None
    if not any(pages) or len(scanned) == len(pages):
        raise UnreadableError(
            f"{file.origin} has no text layer. If it is a scan, run OCR on it first."
        )
    if scanned:
        which = f"{counted(len(scanned), 'pages')} ({some_of(scanned, 10)})"
        warn(f"{file.origin} has pictures and no text on {which}.")
    return pages


def _pages_and_scans(document: Any) -> tuple[list[Page], list[str]]:
    """Return the lines of each page, and the numbers of the pages that are only pictures."""
    pages, scanned = [], []
    for index in range(len(document)):
        with closing(document[index]) as page, closing(page.get_textpage()) as layer:
            text = _INSIDE_ORDINAL.sub("", _text_of(layer)).translate(_JOINED_AT_HYPHEN)
            pages.append([line for line in lines_of(text) if line])
            if _is_scan(page, text):
                scanned.append(str(index + 1))
    return pages, scanned


def _is_scan(page: Any, text: str) -> bool:
    """Tell whether a page has a picture and next to no text."""
    import pypdfium2.raw

    pictures = page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])
    return len(text.strip()) < _FEWEST_LETTERS and next(pictures, None) is not None


def _text_of(layer: Any) -> str:
    """Return the text of a page's text layer, with the words of each line in reading order."""
    text: str = layer.get_text_range()
    if not right_to_left.WORD.search(text):
        return text
    page_runs_right_to_left = right_to_left.runs_right_to_left(text)

    def reordered(line: re.Match[str]) -> str:
        if not right_to_left.WORD.search(line[0]):
            return line[0]
        as_drawn = right_to_left.mirrored(line[0]) if _starts_at_right(layer, line) else line[0]
        return right_to_left.in_reading_order(as_drawn, page_runs_right_to_left)

    return _LINE.sub(reordered, text)


def _starts_at_right(layer: Any, line: re.Match[str]) -> bool:
    """Tell whether PDFium gave a line's words from right to left.

    That depends on its version and on the file's settings, so it has to be measured. The text may
    be rotated, so the line is compared with the letters of a right-to-left word.
    """
    words = list(_WORD.finditer(line.string, *line.span()))
    if not words:
        return False
    sample = max(
        right_to_left.WORD.finditer(line.string, *line.span()), key=lambda word: len(word[0])
    )
    leftwards = _position(layer, sample.end() - 1) - _position(layer, sample.start())
    along_line = _position(layer, words[-1].start()) - _position(layer, words[0].start())
    return (leftwards * along_line.conjugate()).real > 0  # This is their dot product.


def _position(layer: Any, text_index: int) -> complex:
    """Find where a character of the text is drawn, as x + yj."""
    import pypdfium2.raw

    x, y = ctypes.c_double(), ctypes.c_double()
    character = pypdfium2.raw.FPDFText_GetCharIndexFromTextIndex(layer, text_index)
    pypdfium2.raw.FPDFText_GetCharOrigin(layer, character, x, y)
    return complex(x.value, y.value)
