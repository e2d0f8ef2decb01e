"""What ALTO and PAGE share: a page has regions, and a region has lines."""

import itertools
import re
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

from firth.text.cleaning.hyphens import HYPHENS, WRAP, join_lines
from firth.text.documents import Document
from firth.text.readers.settings import ReaderSettings

Region = list[str]  # Its lines.

# The types of region that are no part of the text, as PAGE and SegmOnto call them.
PAGE_FURNITURE = frozenset(
    "header footer page-number catch-word signature-mark "
    "RunningTitleZone NumberingZone QuireMarksZone".split()
)
_EQUALS_AS_HYPHEN = re.compile(r"(?<=[^\W\d_])=\Z")  # Fraktur's hyphen is often typed so.
# Transcriptions of old print have these among Unicode's private characters, which are no letters.
# The codes are those of the Medieval Unicode Font Initiative and of the IMPACT project.
_PRIVATE_LETTERS = str.maketrans(
    dict(
        zip(
            "\ue42c\ue644\ue72b\ueada\ueba2\ueba5\ueba6\ueba7\ueec4\ueec5\ueedc\uf4f9\uf502",
            "ä ö ü st si sp ss ssi ck ct tz ll ch".split(),
            strict=True,
        )
    )
)


def in_reading_order(root: Element, ordered_ids: Iterable[str], id_name: str) -> Iterator[Element]:
    """Yield the elements under `root`. Those that the order lists come first, with their content.

    `id_name` is the attribute that holds an element's id.
    """
    by_id = {element.get(id_name): element for element in root.iter()}
    listed = dict.fromkeys(by_id[id_] for id_ in ordered_ids if id_ in by_id)

    def with_unlisted_content(element: Element) -> Iterator[Element]:
        yield element
        for child in element:
            if child not in listed:
                yield from with_unlisted_content(child)

    for element in listed:
        yield from with_unlisted_content(element)
    if root not in listed:
        yield from with_unlisted_content(root)


def scanned_document(origin: str, regions: Iterable[Region], settings: ReaderSettings) -> Document:
    """Make a document with a segment for each region, or for several if a sentence runs on."""
    stripped = ([_tidy(line) for line in lines if line.strip()] for lines in regions)
    filled = list(filter(None, stripped))
    if settings.reading.segment == "line":
        return Document(origin, ["\n".join(itertools.chain.from_iterable(filled))])
    pieces: list[str] = []
    for lines in filled:
        if pieces:
            runs_on = pieces[-1][-1] in HYPHENS or lines[0][0].islower()
            pieces.append(WRAP if runs_on else "\n")
        pieces.append(WRAP.join(_EQUALS_AS_HYPHEN.sub("-", line) for line in lines))
    text = "".join(pieces)
    if settings.pretokenized:
        return Document(origin, [text.replace(WRAP, " ")])
    return Document(origin, [join_lines(text, is_hyphenated=True)])


def _tidy(line: str) -> str:
    return " ".join(line.translate(_PRIVATE_LETTERS).split())
