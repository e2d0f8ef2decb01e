r"""Rich Text Format: the body, and then its footnotes and text boxes.

striprtf decodes the text. It would keep hidden and deleted text, and drop the notes and the boxes.
So one pass over the file's groups, which are between braces, first sorts those out.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from firth._io.archives import Member
from firth._io.decoding import UnreadableError
from firth.text.documents import Document
from firth.text.readers.plain import book
from firth.text.readers.settings import ReaderSettings
from firth.text.readers.support.whole_files import whole_bytes
from firth.text.readers.support.xml_stream import DEEPEST_ELEMENT

_SET_ASIDE = ("footnote", "shptxt")
# A field's code, a list's numbers, pictures, and a text box's copy for older programs.
_NOT_THE_TEXT = ("fldinst", "listtext", "pict", "objdata", "shprslt")
_RUNNING_HEADS = "header[flr]?|footer[flr]?"
_CONTROL_WORDS = "|".join(
    (*_SET_ASIDE, *_NOT_THE_TEXT, _RUNNING_HEADS, "v", "deleted", "plain", "bin")
)
_TOKEN = re.compile(
    rf"(?P<brace>[{{}}])|\\[\\{{}}]"
    rf"|\\(?P<word>{_CONTROL_WORDS})(?![a-zA-Z])(?P<number>\d{{0,10}}) ?"
)
# A raised number marks a note.
_RAISED_NUMBER = re.compile(r"(\\super(?:\s?\\[a-z]+-?\d*){0,30}\s)\s*\d[\d, ]*(?=[}\\])")
_LINE_END_IN_CHARACTER = re.compile(r"(\\'\w\w)[\r\n]+")  # A Japanese letter is two escapes.
_FONT = re.compile(r"(?<!\\)(?=\\f\d)")
# \* makes a group optional, but only at its start. Elsewhere it would hide the rest of the text.
_STRAY_STAR = re.compile(r"(\{\s*\\\*|\\\\)|\\\*")
_CELL_END = re.compile(r"(?<!\\)\\(?:nest)?cell(?![a-zA-Z])")


class _Group(NamedTuple):
    pieces: list[str] | None  # Where its content goes. With None, it is left out.
    is_hidden: bool = False
    is_deleted: bool = False

    @property
    def is_shown(self) -> bool:
        return self.pieces is not None and not self.is_hidden and not self.is_deleted


def read_rtf(file: Member, settings: ReaderSettings) -> Iterator[Document]:
    """Read an RTF file as one document."""
    from striprtf.striprtf import rtf_to_text

    rtf = whole_bytes(file).decode("latin-1").removeprefix("ï»¿").lstrip()
    if not rtf.startswith("{\\rtf"):
        raise UnreadableError(f"{file.origin} is not an RTF file.")
    shown = _respelled(_Sorter(file.origin).sorted_file(rtf))
    try:
        text = rtf_to_text(shown, settings.reading.encoding or "cp1252", errors="replace")
    except (LookupError, ValueError, TypeError, OverflowError) as error:
        raise UnreadableError(f"cannot read {file.origin} as RTF ({error}).") from None
    # RTF writes an emoji, or any other character past U+FFFF, in two halves.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "")
    if not text.strip():
        raise UnreadableError(f"{file.origin} has no text. If it is a scan, run OCR on it first.")
    yield Document(file.origin, book([text], settings))


def _respelled(rtf: str) -> str:
    """Rewrite what striprtf would misread."""
    rtf = re.sub("[\x80-\xff]", lambda byte: f"\\'{ord(byte[0]):02x}", rtf)
    rtf = _LINE_END_IN_CHARACTER.sub(r"\1", rtf)
    rtf = _FONT.sub("\n", rtf)  # It finds a font's character set anywhere on the font's line.
    rtf = _STRAY_STAR.sub(r"\1", rtf)
    rtf = _CELL_END.sub(r"\\par", rtf)
    return _RAISED_NUMBER.sub(r"\1 ", rtf)


class _Sorter:
    """Drops what a reader of the file would not see, and moves notes and boxes to its end."""

    def __init__(self, origin: str) -> None:
        self._origin = origin
        self._body: list[str] = []
        self._asides: list[list[str]] = []
        self._groups = [_Group(self._body)]  # The open ones, from the file's own.

    def sorted_file(self, rtf: str) -> str:
        position = 1
        while self._groups:
            token = _TOKEN.search(rtf, position)
            if not token:
                raise UnreadableError(f"{self._origin} is not a whole RTF file.")
            self._add_if_shown(rtf[position : token.start()])
            position = token.end()
            if token["brace"]:
                self._follow_brace(token["brace"])
            elif token["word"] == "bin":  # So many raw bytes follow, which may look like braces.
                position += int(token["number"] or 0)
            elif token["word"]:
                self._follow_word(token["word"], is_on=token["number"] != "0")
            else:
                self._add_if_shown(token[0])
        asides = "".join("\\par{" + "".join(aside) + "}" for aside in self._asides)
        return "{" + "".join(self._body) + asides + "}"

    def _add_if_shown(self, rtf: str) -> None:
        group = self._groups[-1]
        if group.pieces is not None and group.is_shown:
            group.pieces.append(rtf)

    def _follow_brace(self, brace: str) -> None:
        if brace == "{":
            self._groups.append(self._groups[-1])
        else:
            self._groups.pop()
        if len(self._groups) > DEEPEST_ELEMENT:
            raise UnreadableError(f"{self._origin}: groups are nested over {DEEPEST_ELEMENT} deep.")
        if self._groups and (pieces := self._groups[-1].pieces) is not None:
            pieces.append(brace)

    def _follow_word(self, word: str, is_on: bool) -> None:
        self._add_if_shown("{}")  # It keeps the control word before this from the text after it.
        group = self._groups[-1]
        if word == "v":
            group = group._replace(is_hidden=is_on)
        elif word == "deleted":
            group = group._replace(is_deleted=is_on)
        elif word == "plain":
            group = _Group(group.pieces)
        elif word in _SET_ASIDE and group.is_shown:
            self._asides.append([])
            group = _Group(self._asides[-1])
        else:
            group = _Group(None)
        self._groups[-1] = group
