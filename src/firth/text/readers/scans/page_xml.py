"""PAGE XML, as Transkribus, eScriptorium and OCR-D write it.

A region, its lines and their words may each hold the same text, in a `<TextEquiv>`.
"""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from firth._io.archives import Member
from firth._io.decoding import UnreadableError
from firth.text.documents import Document
from firth.text.readers.scans.regions import (
    PAGE_FURNITURE,
    Region,
    in_reading_order,
    scanned_document,
)
from firth.text.readers.settings import ReaderSettings
from firth.text.readers.support.whole_files import xml_tree

_UNNEEDED = frozenset(("Metadata", "Coords", "Baseline", "Glyph", "TextStyle"))
_REGIONS = ("TextRegion", "TableCell")
_CUSTOM_TYPE = re.compile(r"structure\s*\{[^{}]*?\btype:\s*([\w-]+)")  # As Transkribus writes it.


def read_page_xml(file: Member, settings: ReaderSettings) -> Iterator[Document]:
    """Read a page as one document."""
    page = xml_tree(file, settings.reading.encoding, _UNNEEDED).find("Page")
    if page is None:
        raise UnreadableError(f"{file.origin} is not PAGE XML, as it has no <Page>.")
    yield scanned_document(file.origin, _regions(page), settings)


def _regions(page: Element) -> Iterator[Region]:
    order = [id_ for group in page.iterfind("ReadingOrder") for id_ in _ordered_ids(group)]
    drop_capital = ""
    for region in in_reading_order(page, order, "id"):
        if region.tag not in _REGIONS or _type_of(region) in PAGE_FURNITURE:
            continue
        lines = _lines(region)
        if _type_of(region) == "drop-capital":
            drop_capital += "".join(lines)
        elif lines:
            yield [drop_capital + lines[0], *lines[1:]]
            drop_capital = ""


def _ordered_ids(group: Element) -> Iterator[str]:
    for member in sorted(group, key=_index):
        if len(member):
            yield from _ordered_ids(member)
        else:
            yield member.get("regionRef", "")


def _index(element: Element) -> int:
    index = element.get("index", "")
    return int(index) if index.isdecimal() and len(index) < 10 else 0


def _type_of(region: Element) -> str:
    custom = _CUSTOM_TYPE.search(region.get("custom", ""))
    return custom[1] if custom else region.get("type", "")


def _lines(region: Element) -> Region:
    """Take the text from the lines, or else from their words, or else from the region."""
    lines = [
        _text(line) or " ".join(map(_text, line.iterfind("Word"))).strip()
        for line in region.iterfind("TextLine")
    ]
    if any(lines) or region.find("TextRegion") is not None:
        return list(filter(None, lines))
    return _text(region).splitlines()


def _text(element: Element) -> str:
    """Of several readings, the one with the lowest index is the main one."""
    reading = min(element.iterfind("TextEquiv"), key=_index, default=None)
    return "" if reading is None else reading.findtext("Unicode", "").strip()
