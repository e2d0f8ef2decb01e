"""Parsing XHTML as XML, or as HTML where it breaks XML's rules."""

import html
import io
import re

from firth._io.archives import Member
from firth.errors import InputError
from firth.text.readers.markup.html_parser import parse_html
from firth.text.readers.markup.html_text import HtmlText
from firth.text.readers.markup.stylesheets import Stylesheet
from firth.text.readers.support.xml_stream import XmlStream, local_name

_CDATA = re.compile(rb"(?s)<!\[CDATA\[(.*?)(?:\]\]>|\Z)")


def parse_xhtml(origin: str, page: bytes, stylesheet: Stylesheet) -> tuple[str, str]:
    """Return the text and title of a page in UTF-8."""
    parser = _XhtmlParser(Member(origin, "", io.BytesIO(page)), stylesheet)
    try:
        parser.parse_all()
    except InputError:  # Many books have a bare & or an unclosed tag, which reading apps forgive.
        return parse_html(origin, escape_cdata(page), stylesheet, is_utf8=True)
    return parser.body.finish(), parser.title


def escape_cdata(page: bytes) -> bytes:
    """Rewrite CDATA sections as ordinary text, since HTML takes them for comments."""
    # Latin-1 leaves all other bytes as they are.
    return _CDATA.sub(lambda match: html.escape(match[1].decode("latin-1")).encode("latin-1"), page)


class _XhtmlParser(XmlStream):
    def __init__(self, file: Member, stylesheet: Stylesheet) -> None:
        super().__init__(file, "utf-8", knows_html_entities=True)
        # HtmlText takes attributes as a dict, which the parser makes faster than Python would.
        self._expat.ordered_attributes = False
        self._expat.StartElementHandler = self._start_element
        self.body = HtmlText(stylesheet)
        self.title = ""
        self._depth = 0
        self._skipped_depth = 0  # Of the outermost open element that is not text, or 0.
        self._skipped_name = ""

    def _start_element(self, name: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        self.check_depth(self._depth)
        if not self._skipped_depth:
            if self.text:
                self.body.add_text("".join(self.text))
            name = local_name(name).lower()
            if not self.body.start(name, attributes):
                self._skipped_depth = self._depth
                self._skipped_name = name
        self.text.clear()

    def end(self, name: str) -> None:
        if not self._skipped_depth:
            self.body.add_text("".join(self.text))
            self.body.end()
        elif self._skipped_depth == self._depth:
            self._skipped_depth = 0
        elif self._skipped_name == "head" and local_name(name).lower() == "title":
            self.title = self.title or "".join(self.text)
        self._depth -= 1
        self.text.clear()
