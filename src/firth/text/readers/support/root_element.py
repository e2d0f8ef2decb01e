"""The first element of a file, which tells what kind of XML it is."""

import re

# Any byte order mark, declaration, comments and document type, and then the first tag.
_ROOT = re.compile(
    rb"(?is)(?:[\s\xef\xbb\xbf\xfe\xff]|<\?.*?\?>|<!--.*?-->"
    rb"|<!DOCTYPE (?!html)[^\[>]*(?:\[.*?\]\s*)?>)*+"
    rb"<(?:!DOCTYPE )?(?:\w+:)?([\w.]+)"
)


def root_element(head: bytes) -> str:
    """Name a file's first tag, if it has one, in lower case and without its prefix."""
    match = _ROOT.match(head.replace(b"\0", b""))  # Without its zeros, UTF-16 reads as ASCII.
    return match[1].decode().lower() if match else ""
