"""The first element of a file, which tells what kind of XML it is."""

import re
from typing import NamedTuple

# Any byte order mark, declaration, comments and document type, and then the first tag.
_ROOT = re.compile(
    rb"(?is)(?:[\s\xef\xbb\xbf\xfe\xff]|<\?.*?\?>|<!--.*?-->"
    rb"|<!DOCTYPE (?!html)[^\[>]*(?:\[.*?\]\s*)?>)*+"
    rb"<(?:!DOCTYPE )?(?:\w+:)?([\w.]+)([^<>]*)"
)


class RootElement(NamedTuple):
    """The tag that opens an XML or HTML file."""

    name: str  # In lower case, and without its prefix. It is empty if the file is not XML.
    attributes: str  # As they are written.


def root_element(head: bytes) -> RootElement:
    """Find the first tag in the first bytes of a file."""
    match = _ROOT.match(head.replace(b"\0", b""))  # Without its zeros, UTF-16 reads as ASCII.
    if not match:
        return RootElement("", "")
    return RootElement(match[1].decode().lower(), match[2].decode(errors="replace"))
