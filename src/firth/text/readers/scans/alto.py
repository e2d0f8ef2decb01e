"""ALTO, in which libraries keep the text of scanned newspapers and books.

A `<TextBlock>` has `<TextLine>`s, and each of those has a `<String>` for each word.
"""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from firth._io.archives import Member
from firth._io.decoding import UnreadableError
from firth.text.cleaning.hyphens import HYPHENS
from firth.text.documents import Document
from firth.text.readers.scans.regions import (
    PAGE_FURNITURE,
    Region,
    in_reading_order,
    scanned_document,
)
from firth.text.readers.settings import ReaderSettings
from firth.text.readers.support.whole_files import xml_tree

# The top margin has the running head and the page's number.
_UNNEEDED = frozenset(("Description", "Styles", "SP", "Shape", "Glyph", "TopMargin"))
_SOFT_HYPHEN = "\xad"


def read_alto(file: Member, settings: ReaderSettings) -> Iterator[Document]:
    """Read a file, which is mostly one page, as one document."""
    root = xml_tree(file, settings.reading.encoding, _UNNEEDED)
    if root.find("Layout") is None:
        raise UnreadableError(f"{file.origin} is not ALTO, as it has no <Layout>.")
    yield scanned_document(file.origin, _regions(root), settings)


def _regions(root: Element) -> Iterator[Region]:
    furniture = {
        tag.get("ID")
        for tag in root.iterfind("Tags/*")
        if tag.get("LABEL", "").partition(":")[0] in PAGE_FURNITURE
    }
    order = [reference.get("REF", "") for reference in root.iter("ElementRef")]
    for block in in_reading_order(root, order, "ID"):
        if block.tag == "TextBlock" and furniture.isdisjoint(block.get("TAGREFS", "").split()):
            yield [_line_text(line) for line in block.iterfind("TextLine")]


def _line_text(line: Element) -> str:
    """A broken word is given whole with its first half, or else ends in a soft hyphen."""
    words: list[str] = []
    is_whole = False  # The file itself has mended the last word.
    for element in line:
        half, whole = element.get("SUBS_TYPE"), element.get("SUBS_CONTENT")
        if element.tag == "HYP" and words and not is_whole:
            words[-1] = _broken(words[-1])
        elif element.tag == "String" and not (half == "HypPart2" and whole):
            word = element.get("CONTENT", "")
            is_whole = half == "HypPart1" and bool(whole)
            if half == "HypPart1":
                word = whole or _broken(word)
            words.append(word)
    return " ".join(words)


def _broken(first_half: str) -> str:
    return first_half.rstrip(HYPHENS) + _SOFT_HYPHEN
