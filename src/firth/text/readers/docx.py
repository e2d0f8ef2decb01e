"""Word files: the body, then the author's footnotes and endnotes."""

import re
import zipfile
from collections.abc import Iterator

from firth._io.archives import Member
from firth.text.documents import Document
from firth.text.readers.format import Format
from firth.text.readers.plain import book
from firth.text.readers.settings import ReaderSettings
from firth.text.readers.support.packages import UnreadableError, opened_package, part_of
from firth.text.readers.support.xml_stream import XmlStream, local_name

_BODY = re.compile(r"word/document\d*\.xml")
_NOTES = ("word/footnotes.xml", "word/endnotes.xml")
# A text box is saved twice, and so is text that was moved while changes were tracked.
_NOT_THE_TEXT = frozenset(("Fallback", "moveFrom", "del", "rt", "oMath", "pPr"))
_MARKS = {"p": "\n", "tab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-", "txbxContent": "\n"}


def read_docx(file: Member, settings: ReaderSettings) -> Iterator[Document]:
    pieces: list[str] = []
    with opened_package(file, "Word file") as archive:
        for name in _parts(archive):
            part = part_of(file, archive, name)
            with part.stream:
                pieces += _Paragraphs(part).pieces()
    if not any(map(str.strip, pieces)):
        raise UnreadableError(f"{file.origin} has no text. If it is a scan, run OCR on it first.")
    yield Document(file.origin, book(pieces, settings))


def _parts(archive: zipfile.ZipFile) -> list[str]:
    """The body's name varies."""
    names = archive.namelist()
    bodies = sorted(filter(_BODY.fullmatch, names)) or ["word/document.xml"]
    return [bodies[0], *(name for name in _NOTES if name in names)]


class _Paragraphs(XmlStream):
    def __init__(self, part: Member) -> None:
        super().__init__(part, None)
        self._depth = self._skipped_from = 0
        self._pieces: list[str] = []

    def pieces(self) -> Iterator[str]:
        for _ in self.steps():
            yield "".join(self._pieces)
            self._pieces.clear()

    def start(self, name: str, _: list[str]) -> None:
        self._depth += 1
        self.check_depth(self._depth)
        self.text.clear()
        if not self._skipped_from and local_name(name) in _NOT_THE_TEXT:
            self._skipped_from = self._depth
        elif not self._skipped_from and name.endswith("txbxContent"):
            self._pieces.append("\n")

    def end(self, name: str) -> None:
        if not self._skipped_from:
            name = local_name(name)
            self._pieces.append("".join(self.text) if name == "t" else _MARKS.get(name, ""))
        self._skipped_from *= self._depth != self._skipped_from
        self._depth -= 1
        self.text.clear()


DOCX = Format("docx", read_docx, suffixes=(".docx",))
