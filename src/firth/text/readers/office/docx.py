"""Word files: the body, then the author's footnotes and endnotes.

A paragraph (`<p>`) is made of runs (`<r>`), each a stretch of text (`<t>`) in one format. The
properties of each (`<pPr>`, `<rPr>`) come before its content. Tracked changes are accepted.
"""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass

from firth._io.archives import Member
from firth._io.decoding import UnreadableError
from firth.text.documents import Document
from firth.text.readers.markup.marks import WORD_END, resolve_word_ends
from firth.text.readers.markup.word_imports import imported_texts
from firth.text.readers.markup.word_styles import WordStyles, is_on, word_attribute
from firth.text.readers.plain import book
from firth.text.readers.settings import ReaderSettings
from firth.text.readers.support.packages import Elements, opened_package, part_of
from firth.text.readers.support.xml_stream import XmlStream, local_name

_BODY = re.compile(r"word/document\d*\.xml")  # Some versions of Word add a number.
_NOTES = ("word/footnotes.xml", "word/endnotes.xml")
_STYLES = re.compile(r"word/styles\d*\.xml")

_DELETIONS = frozenset(("del", "moveFrom"))
# A text box is saved again in a Fallback, and a tracked change keeps the earlier properties.
_NOT_THE_TEXT = _DELETIONS | {"Fallback", "rt", "oMath", "pPrChange", "rPrChange"}
# What the children of a run stand for. Any other child ends a word.
_IN_A_RUN = {"tab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"} | dict.fromkeys(
    "AlternateContent annotationRef commentReference delInstrText delText drawing fldChar "
    "instrText lastRenderedPageBreak rPr ruby softHyphen t".split(),
    "",
)
# What other elements stand for. A drawing ends a word only if it is `inline`, and does not float.
_ELSEWHERE = {"txbxContent": "\n", "tc": "\n", "inline": WORD_END}
_RUN_PROPERTIES = frozenset(("rStyle", "vanish", "vertAlign"))
# The other children of <rPr>, such as fonts and sizes, are passed over at once.
_MATTERS_IN_PROPERTIES = _RUN_PROPERTIES | _NOT_THE_TEXT | {"r", "p"}
_NOTE_OF_REFERENCE = {"footnoteReference": "footnote", "endnoteReference": "endnote"}
_LETTER_OR_BLANK = re.compile(r"[^\W\d_]|\A\s*\Z")

_Note = tuple[str, str | None]  # "footnote" or "endnote", and its id.


def read_docx(file: Member, settings: ReaderSettings) -> Iterator[Document]:
    """Read a Word file as one document."""
    texts: list[str] = []
    with opened_package(file, "Word file") as archive:
        names = archive.namelist()
        styles_name = min(filter(_STYLES.fullmatch, names), default=None)
        styles_xml = archive.read(styles_name) if styles_name else b""
        styles = WordStyles(f"{file.origin}/{styles_name}", styles_xml)
        body_name = min(filter(_BODY.fullmatch, names), default=None)
        body_name = body_name or _named_body(file, archive)
        shown_notes: dict[_Note, bool] = {}
        for name in [body_name, *(name for name in _NOTES if name in names)]:
            part = part_of(file, archive, name)
            parser = _PartParser(part, styles, shown_notes)
            with part.stream:
                texts += parser.texts()
            if parser.imported_ids:
                texts += imported_texts(file, archive, name, parser.imported_ids)
    if not any(map(str.strip, texts)):
        raise UnreadableError(f"{file.origin} has no text. If it is a scan, run OCR on it first.")
    yield Document(file.origin, book(texts, settings))


def _named_body(file: Member, archive: zipfile.ZipFile) -> str:
    """The body may have any name, which the package's relationships then give."""
    for link in Elements(part_of(file, archive, "_rels/.rels")).named("Relationship"):
        if link["Type"].endswith("/officeDocument") and "word" in link["Target"]:
            return link["Target"].lstrip("/")
    return "word/document.xml"


@dataclass(slots=True)
class _Paragraph:
    is_hidden: bool  # By its style. A run may say otherwise.
    joins_next: bool = False  # It is a drop capital, or its end was deleted.


@dataclass(slots=True)
class _Run:
    is_hidden: bool
    style: str | None = None
    is_superscript: bool | None = None  # With None, its style decides.


class _PartParser(XmlStream):
    """Gathers the text of the body or of the notes.

    The body's parser records in `shown_notes` whether each note's reference can be seen. The
    notes' parser leaves out those whose reference is hidden or deleted.
    """

    def __init__(self, part: Member, styles: WordStyles, shown_notes: dict[_Note, bool]) -> None:
        super().__init__(part, None)
        self.imported_ids: set[str | None] = set()  # Of the files that are imported whole.
        self._styles = styles
        self._shown_notes = shown_notes
        self._open = [""]  # The names of the open elements, after one for the root's parent.
        self._skipped_depth = 0  # Of the outermost open element that is not text, or 0.
        # Text boxes nest these. The first of each serves text that stands outside any.
        self._paragraphs = [_Paragraph(is_hidden=False)]
        self._runs = [_Run(is_hidden=False)]
        self._pieces: list[str] = []

    def texts(self) -> Iterator[str]:
        """Parse the part, and yield its text in stretches."""
        text = ""
        for _ in self.steps():
            text += "".join(self._pieces)
            self._pieces.clear()
            resolvable = text.rstrip(WORD_END)  # A last mark depends on what follows.
            yield resolve_word_ends(resolvable)
            text = WORD_END if resolvable != text else ""
        yield "\n"

    def start(self, name: str, attributes: list[str]) -> None:
        name = local_name(name)
        parent = self._open[-1]
        self._open.append(name)
        self.check_depth(len(self._open) - 1)
        if parent == "rPr" and name not in _MATTERS_IN_PROPERTIES:
            return
        self.text.clear()
        if name in _NOTE_OF_REFERENCE:
            self._record_reference(name, attributes)
        if self._skipped_depth:
            return
        if name in _NOT_THE_TEXT:
            self._skip(name, parent)
        elif name == "r":
            self._runs.append(_Run(self._paragraphs[-1].is_hidden))
        elif name == "p":
            self._paragraphs.append(_Paragraph(self._styles.hides(None)))
        elif name in _RUN_PROPERTIES and self._open[-3:-1] == ["r", "rPr"]:
            self._set_run_property(name, attributes)
        elif parent == "pPr":
            self._set_paragraph_property(name, attributes)
        elif not self._start_content(name, parent, attributes):
            self._skipped_depth = len(self._open)

    def end(self, _: str) -> None:
        name = self._open.pop()
        if self._skipped_depth:
            if len(self._open) < self._skipped_depth:
                self._skipped_depth = 0
        elif name == "t":
            text = "".join(self.text)
            # A raised number marks a note. Raised letters, as in 2nd, are part of the word.
            is_note_mark = self._is_superscript() and not _LETTER_OR_BLANK.search(text)
            self._pieces.append(WORD_END if is_note_mark else text)
        elif name == "r":
            self._runs.pop()
        elif name == "p":
            paragraph = self._paragraphs.pop()
            self._pieces.append("" if paragraph.joins_next else "\n")
        self.text.clear()

    def _is_superscript(self) -> bool:
        run = self._runs[-1]
        if run.is_superscript is None:
            return run.style is not None and self._styles.raises(run.style)
        return run.is_superscript

    def _start_content(self, name: str, parent: str, attributes: list[str]) -> bool:
        """Add what an element stands for, and tell whether its content is read."""
        if parent == "r":
            if self._runs[-1].is_hidden and name != "rPr":
                return False
            self._pieces.append(_IN_A_RUN.get(name, WORD_END))
        elif name in _ELSEWHERE:
            self._pieces.append(_ELSEWHERE[name])
        elif name == "altChunk":
            self.imported_ids.add(word_attribute(attributes, "id"))
        elif name in ("footnote", "endnote"):
            return self._shown_notes.get((name, word_attribute(attributes, "id")), True)
        return True

    def _record_reference(self, name: str, attributes: list[str]) -> None:
        note = (_NOTE_OF_REFERENCE[name], word_attribute(attributes, "id"))
        is_shown = not self._skipped_depth and not self._runs[-1].is_hidden
        self._shown_notes[note] = is_shown or self._shown_notes.get(note, False)

    def _skip(self, name: str, parent: str) -> None:
        self._skipped_depth = len(self._open)
        if name == "oMath":
            self._pieces.append(WORD_END)
        elif name in _DELETIONS and parent == "rPr" and self._open[-3] == "pPr":
            self._paragraphs[-1].joins_next = True  # The paragraph's end is deleted.

    def _set_run_property(self, name: str, attributes: list[str]) -> None:
        run = self._runs[-1]
        if name == "rStyle":
            run.style = word_attribute(attributes, "val")
            run.is_hidden |= self._styles.hides(run.style)
        elif name == "vanish":
            run.is_hidden = is_on(attributes)
        else:
            run.is_superscript = word_attribute(attributes, "val") == "superscript"

    def _set_paragraph_property(self, name: str, attributes: list[str]) -> None:
        paragraph = self._paragraphs[-1]
        if name == "pStyle":
            paragraph.is_hidden = self._styles.hides(word_attribute(attributes, "val"))
        elif name == "framePr" and word_attribute(attributes, "dropCap") in ("drop", "margin"):
            paragraph.joins_next = True
