"""HTML."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import IO, Any

from firth._io.archives import Member
from firth._io.decoding import refuse_nul
from firth.config.sizes import shown_size
from firth.errors import InputError
from firth.text.cleaning.markup import INLINE_TAGS, on_one_line
from firth.text.cleaning.wrapping import unwrapped, wrapping_of
from firth.text.documents import Document
from firth.text.fields.cells import Fields, fields_of
from firth.text.readers.format import Format
from firth.text.readers.plain import book
from firth.text.readers.settings import ReaderSettings
from firth.text.readers.support.xml_stream import DEEPEST_ELEMENT

LARGEST_PAGE = 100_000_000  # Bytes. Its tree takes about ten times that.
_NOT_THE_TEXT = (
    "head, script, style, template, noscript, nav, svg, math, iframe, object, select, textarea, "
    "button, rt, rp, [hidden], [role=navigation], [role=doc-pagebreak], [role=doc-noteref], "
    r"[epub\:type~=pagebreak], [epub\:type~=noteref], .pagenum, .pageno, .pagenumber, "
    ".page-number, .x-ebookmaker-pageno, .pg-boilerplate, #pg-header, #pg-footer"
)
_BLOCKS = (
    "address, article, aside, blockquote, caption, center, dd, details, div, dl, dt, fieldset, "
    "figcaption, figure, footer, form, h1, h2, h3, h4, h5, h6, header, hr, legend, li, main, ol, "
    "p, pre, section, summary, table, td, th, tr, ul"
)
_PARAGRAPH_END, _LINE_END = "\x03", "\x04"
_LINE_ENDS = re.compile(rf"{_LINE_END}(?:[ \xa0]*{_LINE_END})+")
# In XHTML these are empty. An HTML parser would take the rest of the page for their content.
_SELF_CLOSED = re.compile(rb"<(a|div|iframe|p|script|span|style|textarea|title)\b([^<>]*)/>")
_TAG = re.compile(rb"<(/?)([A-Za-z][\w:-]*+)[^<>]*+(?<!/)>")
# Empty elements, and those that the next of their kind closes.
_NEVER_NESTED = frozenset(
    b"a area base br col dd dt embed hr img input li link meta option param source td th tr track "
    b"wbr".split()
)
_INLINE = frozenset(map(str.encode, [*INLINE_TAGS, "p"]))
_DEEPEST_TAG = 8 * DEEPEST_ELEMENT  # Old pages leave many tags open.


def read_html(file: Member, settings: ReaderSettings) -> Iterator[Document]:
    text, fields = page_text(file.origin, file.stream, settings.reading.encoding)
    yield Document(file.origin, book([text], settings), fields)


def page_text(origin: str, stream: IO[bytes], encoding: str | None) -> tuple[str, Fields]:
    """A line for each block. Without an encoding, the page's own declaration counts."""
    from selectolax.lexbor import LexborHTMLParser

    page = stream.read(LARGEST_PAGE + 1)
    if len(page) > LARGEST_PAGE:
        raise InputError(f"{origin} is a page of over {shown_size(LARGEST_PAGE)}. Split it first.")
    if encoding:
        page = page.decode(encoding).encode()
    _check_depth(origin, page.replace(b"\0", b""))
    tree = LexborHTMLParser(_SELF_CLOSED.sub(rb"<\1\2></\1>", page), encoding=not encoding)
    title = tree.css_first("head > title")
    fields = fields_of([("title", " ".join(title.text().split()))] if title else [])
    text = _body_text(tree)
    if not page.startswith((b"\xff\xfe", b"\xfe\xff")):
        refuse_nul("\0" * (b"\0" in page), origin)
        if "\ufffd" in text and "\ufffd".encode() not in page:
            page.decode()  # The parser hides what is wrong with the bytes.
    return text, fields


def _body_text(tree: Any) -> str:
    for node in reversed(tree.css(_NOT_THE_TEXT)):
        if node.tag not in ("html", "body"):
            node.remove(recursive=False)
    for node in tree.css("br"):
        node.insert_before(_LINE_END)
    for node in tree.css("img, sup"):
        node.insert_before(" " * (node.tag == "img" or not node.text().isalpha()))
    for node in tree.css(_BLOCKS):
        node.insert_before(_PARAGRAPH_END)
        node.insert_after(_PARAGRAPH_END)
    for node in reversed(tree.css("pre")):
        text = node.text().replace(_LINE_END, "\n")
        wrapping = wrapping_of(text)
        text = "".join(unwrapped([text], wrapping, True)) if wrapping else text
        node.insert_before(text.replace("\n", _PARAGRAPH_END))
        node.remove(recursive=False)
    text = on_one_line(tree.body.text(separator="")) if tree.body else ""
    return _LINE_ENDS.sub("\n", text).replace(_LINE_END, " ").replace(_PARAGRAPH_END, "\n") + "\n"


def _check_depth(origin: str, page: bytes) -> None:
    """Before parsing, which takes time with the square of the depth."""
    open_: list[bytes] = []
    counts: Counter[bytes] = Counter()
    for tag in _TAG.finditer(page):
        name = tag[2].lower()
        if tag[1]:
            while counts[name] and (last := open_.pop()):
                counts[last] -= 1
                if last == name:
                    break
        elif name not in _NEVER_NESTED:
            while name == b"p" and open_ and open_[-1] in _INLINE:
                counts[open_.pop()] -= 1
            open_.append(name)
            counts[name] += 1
            if len(open_) > _DEEPEST_TAG:
                raise InputError(f"{origin}: tags are nested over {_DEEPEST_TAG:,} deep.")


HTML = Format("html", read_html, suffixes=(".html", ".htm", ".xhtml"), root_elements=("html",))
