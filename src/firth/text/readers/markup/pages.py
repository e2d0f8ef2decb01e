"""Reading one HTML or XHTML page: its encoding, its style sheets, and which parser it needs."""

import codecs
import re
from collections.abc import Callable
from contextlib import suppress

from firth._io.archives import Member
from firth._io.decoding import marked_encoding, refuse_nul
from firth.config.sizes import shown_size
from firth.errors import InputError
from firth.text.readers.markup.html_parser import parse_html
from firth.text.readers.markup.stylesheets import Stylesheet
from firth.text.readers.markup.xhtml_parser import escape_cdata, parse_xhtml

LARGEST_PAGE = 100_000_000  # Bytes. Its tree takes about ten times that.
_XHTML_START = re.compile(rb"<\?xml\s|xmlns(?::\w+)?=.http://www\.w3\.org/1999/xhtml")
_START_SIZE = 2000  # Bytes.
_DECLARED_ENCODING = re.compile(rb"""\s*<\?xml[^<>]*?encoding\s*=\s*["']([\w.:-]+)""")
_STYLE = re.compile(rb"(?is)<style\b([^<>]*+)(?<!/)>(.*?)(?:</style|\Z)")
_LINK = re.compile(rb"(?i)<link\b([^<>]*+)>")
_MOST_LINKS = 32
_ADDRESS = re.compile(rb"""(?i)\bhref\s*=\s*["']([^"']*)""")
_NOT_ALWAYS_USED = re.compile(rb"""(?i)\balternate\b|\bmedia\s*=\s*+["']?+(?!(?:all|screen)["'])""")


def read_page(
    file: Member,
    encoding: str | None,
    is_xhtml: bool,
    linked_sheet: Callable[[str], Stylesheet] | None = None,
) -> tuple[str, str]:
    """Return a page's text, with a line for each paragraph, and its title.

    Args:
        file: The page.
        encoding: What --encoding says. With None, the page's declaration counts.
        is_xhtml: Whether it is known to be XHTML. If not, its start decides.
        linked_sheet: For a book's chapter, gives the style sheet that a `<link>` names.
    """
    page = file.stream.read(LARGEST_PAGE + 1)
    if len(page) > LARGEST_PAGE:
        raise InputError(
            f"{file.origin} is a page of over {shown_size(LARGEST_PAGE)}. Split it first."
        )
    encoding = marked_encoding(page) or encoding or _encoding_of(page)
    if encoding:
        page = page.decode(encoding).encode()
    if b"\0" in page:
        refuse_nul(page.decode(errors="replace"), file.origin)

    stylesheet = _stylesheet_of(page, linked_sheet)
    if is_xhtml or _XHTML_START.search(page, 0, _START_SIZE):
        if encoding or _is_utf8(page):
            return parse_xhtml(file.origin, page, stylesheet)
        page = escape_cdata(page)  # Only the HTML parser can find the encoding in a <meta>.
    text, title = parse_html(file.origin, page, stylesheet, is_utf8=bool(encoding))
    if "\ufffd" in text and "\ufffd".encode() not in page:
        page.decode()  # The parser hid bytes that it could not decode, and this reports them.
    return text, title


def _stylesheet_of(page: bytes, linked_sheet: Callable[[str], Stylesheet] | None) -> Stylesheet:
    """Join the style sheets that apply to a page on every screen."""
    stylesheet = Stylesheet()
    for attributes, sheet in _STYLE.findall(page):
        if not _NOT_ALWAYS_USED.search(attributes):
            stylesheet.add(Stylesheet(sheet.decode(errors="replace")))
    if linked_sheet:
        for attributes in _LINK.findall(page)[:_MOST_LINKS]:
            address = _ADDRESS.search(attributes)
            if address and b"stylesheet" in attributes and not _NOT_ALWAYS_USED.search(attributes):
                stylesheet.add(linked_sheet(address[1].decode(errors="replace")))
    return stylesheet


def _encoding_of(page: bytes) -> str | None:
    """Find an encoding other than UTF-8 in an XML declaration."""
    declared = _DECLARED_ENCODING.match(page, 0, _START_SIZE)
    if not declared or _is_utf8(page):  # A declaration often outlives a conversion to UTF-8.
        return None
    with suppress(LookupError):
        name = codecs.lookup(declared[1].decode()).name
        # Pages that say Latin-1 have the curly quotes of Windows, and browsers allow for that.
        for candidate in ["cp1252", name] if name == "iso8859-1" else [name]:
            with suppress(UnicodeError):
                page.decode(candidate)
                return candidate
    return None


def _is_utf8(page: bytes) -> bool:
    try:
        page.decode()
    except UnicodeError:
        return False
    return True
