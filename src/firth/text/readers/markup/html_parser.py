"""Parsing HTML as a browser does, however broken it is."""

import re
from collections import Counter
from typing import Any

from firth.errors import InputError
from firth.text.cleaning.markup import INLINE_TAGS
from firth.text.readers.markup.html_text import HtmlText
from firth.text.readers.markup.stylesheets import Stylesheet
from firth.text.readers.support.xml_stream import DEEPEST_ELEMENT

_DEEPEST_TAG = 8 * DEEPEST_ELEMENT  # Old pages leave many tags open.
_EMPTY_TAGS = b"area base br col embed hr img input link meta param source track wbr".split()
_CLOSED_BY_THE_NEXT = b"a dd dt li option td th tr".split()
_NEVER_NESTED = frozenset(_EMPTY_TAGS + _CLOSED_BY_THE_NEXT)
_CLOSED_BY_A_PARAGRAPH = frozenset(name.encode() for name in [*INLINE_TAGS, "p"])
_TAG = re.compile(rb"<(/?)([A-Za-z][\w:-]*+)[^<>]*+(?<!/)>")
# Its writer meant <object/> to be empty. A browser takes the rest of the page for its content.
_SELF_CLOSED = re.compile(
    rb"(?i)<([a-z][\w:-]*+)(?<!<br)([^<>]*+)(?<=/)>"  # A browser reads </br> as another <br>.
)
_SCRIPT_OR_COMMENT = re.compile(rb"(?is)<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1\s*>|\Z)")


def parse_html(origin: str, page: bytes, stylesheet: Stylesheet, is_utf8: bool) -> tuple[str, str]:
    """Return a page's text and title. Unless it `is_utf8`, its `<meta>` names the encoding."""
    from selectolax.lexbor import LexborHTMLParser

    page = _SELF_CLOSED.sub(rb"<\1\2></\1>", page)
    if _is_too_deep(page):
        page = _SCRIPT_OR_COMMENT.sub(b"", page)  # In a script, a<b&&c>d only looks like a tag.
        if _is_too_deep(page):
            raise InputError(f"{origin}: tags are nested over {_DEEPEST_TAG:,} deep.")
    tree = LexborHTMLParser(page, encoding=not is_utf8)
    title = tree.css_first("head > title")
    text = _text_of(tree.body, stylesheet) if tree.body else ""
    return text, title.text() if title else ""


def _text_of(body: Any, stylesheet: Stylesheet) -> str:
    text = HtmlText(stylesheet)
    ancestors: list[Any] = []
    node = body.first_child
    while node is not None or ancestors:
        if node is None:
            text.end()
            node = ancestors.pop().next
        elif node.is_text_node:
            text.add_text(node.text_content)
            node = node.next
        elif node.is_element_node and text.start(node.tag.removeprefix("epub:"), node.attributes):
            ancestors.append(node)
            node = node.first_child
        else:
            node = node.next
    return text.finish()


def _is_too_deep(page: bytes) -> bool:
    """Estimate the nesting beforehand, as parsing takes time with the square of the depth."""
    open_tags: list[bytes] = []
    open_counts: Counter[bytes] = Counter()
    for tag in _TAG.finditer(page):
        name = tag[2].lower()
        is_end_tag = tag[1]
        if is_end_tag:
            while open_counts[name]:
                closed = open_tags.pop()
                open_counts[closed] -= 1
                if closed == name:
                    break
        elif name not in _NEVER_NESTED:
            while name == b"p" and open_tags and open_tags[-1] in _CLOSED_BY_A_PARAGRAPH:
                open_counts[open_tags.pop()] -= 1
            open_tags.append(name)
            open_counts[name] += 1
            if len(open_tags) > _DEEPEST_TAG:
                return True
    return False
