"""OpenDocument text, as LibreOffice saves it: the body, and then its notes and text boxes.

Deleted text is kept apart from the body, so leaving that list out accepts the tracked changes.
"""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from firth._io.archives import Member
from firth._io.decoding import UnreadableError
from firth.text.cleaning.markup import on_one_line
from firth.text.documents import Document
from firth.text.readers.markup.marks import WORD_END, resolve_word_ends
from firth.text.readers.plain import book
from firth.text.readers.settings import ReaderSettings
from firth.text.readers.support.packages import opened_open_document, part_of
from firth.text.readers.support.whole_files import xml_tree

_NOT_THE_TEXT = frozenset(
    "annotation binary-data desc forms hidden-text index-title-template master-styles math "
    "note-citation number ruby-text script tracked-changes".split()
)
_PARAGRAPHS = ("p", "h")
_SPACES = ("s", "tab", "line-break")
# These may start or end inside a word. Any other element ends one.
_INLINE = frozenset(
    "a alphabetical-index-mark alphabetical-index-mark-end alphabetical-index-mark-start "
    "annotation-end bookmark bookmark-end bookmark-start change change-end change-start meta "
    "reference-mark reference-mark-end reference-mark-start ruby ruby-base soft-page-break span "
    "toc-mark toc-mark-end toc-mark-start".split()
)
_SET_ASIDE = ("note", "frame", "custom-shape", "g")  # Notes, text boxes and drawings.


def read_odt(file: Member, settings: ReaderSettings) -> Iterator[Document]:
    """Read an OpenDocument text as one document."""
    with opened_open_document(file) as archive:
        names = [name for name in ["styles.xml"] if name in archive.namelist()]
        trees = []
        for name in [*names, "content.xml"]:
            part = part_of(file, archive, name)
            with part.stream:
                trees.append(xml_tree(part, None, _NOT_THE_TEXT))
    text = _Text(trees).of_body(trees[-1])
    if not text.strip():
        raise UnreadableError(f"{file.origin} has no text. If it is a scan, run OCR on it first.")
    yield Document(file.origin, book([text], settings))


class _Text:
    """Gathers the text that a reader of the document would see."""

    def __init__(self, parts: list[Element]) -> None:
        self._properties: dict[str | None, dict[str, str]] = {}  # Of each style's text.
        for part in parts:
            for style in part.iter("style"):
                inherited = self._properties.get(style.get("parent-style-name", ""), {})
                stated = style.find("text-properties")
                self._properties[style.get("name")] = inherited | (
                    {} if stated is None else stated.attrib
                )
        self._paragraphs: list[str] = []
        self._asides: list[Element] = []

    def of_body(self, content: Element) -> str:
        self._add_blocks(content)
        for aside in self._asides:  # The list grows if one holds another.
            self._add_blocks(aside)
        return resolve_word_ends("".join(f"{on_one_line(text)}\n" for text in self._paragraphs))

    def _add_blocks(self, element: Element) -> None:
        for child in element:
            if child.tag in _PARAGRAPHS:
                self._paragraphs.append(self._running_text(child))
            elif child.get("display") != "none":
                self._add_blocks(child)

    def _running_text(self, element: Element) -> str:
        properties = self._properties.get(element.get("style-name", ""), {})
        if properties.get("display") == "none":
            return ""
        pieces = [element.text or ""]
        for child in element:
            if child.tag in _SPACES:
                pieces.append(" ")
            elif child.tag in _INLINE:
                pieces.append(self._running_text(child))
            elif child.tag in _SET_ASIDE:
                self._asides.append(child)
                is_floating = child.get("anchor-type") in ("char", "paragraph", "page")
                pieces.append("" if is_floating else WORD_END)
            else:
                pieces += [WORD_END, self._running_text(child), WORD_END]
            pieces.append(child.tail or "")
        text = "".join(pieces)
        is_raised = properties.get("text-position", "").startswith(("super", *"123456789"))
        # A raised number marks a note. Raised letters, as in 2nd, are part of the word.
        is_note_mark = is_raised and text.strip() and not any(map(str.isalpha, text))
        return WORD_END if is_note_mark else text
