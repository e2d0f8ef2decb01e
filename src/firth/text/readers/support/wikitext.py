"""The prose in MediaWiki's markup."""

import re
from collections.abc import Iterator
from typing import Any

import mwparserfromhell
from mwparserfromhell import nodes

_NOT_PROSE = frozenset(
    "categorytree ce chem code gallery graph hiero imagemap includeonly inputbox mapframe math pre "
    "ref references score source syntaxhighlight table templatedata timeline".split()
)
_BREAKS = {"br": " ", "li": "\n", "dd": "\n", "dt": "\n", "hr": "\n", "div": "\n", "p": "\n"}
_PICTURE = re.compile(r"(?i)\.(?:gif|jpe?g|ogg|ogv|pdf|png|svg|tiff?|webm|webp)$")
_LANGUAGE = re.compile(r"[a-z]{2,3}(?:-[a-z-]+)?|simple")
_REFERENCE = re.compile(r"(?is)<!--[^<]*?-->|<ref\b[^<>]*/>|<ref\b[^<>]*>[^<]*</ref>")
_TABLE_EDGE = re.compile(r"(?m)^[ \t:]{0,20}(\{\||\|\}(?!\}))")
# Quotes for italics, behaviour switches, ISBNs, and the rows of a table that a template opened.
_LEFT_OVER = re.compile(r"(?m)'{2,}|__[A-Z]+__|\bISBN:? ?[\dXx -]{10,20}|^ ?[|!].*")


def prose_of(pages: list[str], unread: frozenset[str]) -> list[str | None]:
    """`unread` are the namespaces whose links are not text. None if a page cannot be parsed."""
    return [_prose(page, unread) for page in pages]


def _prose(page: str, unread: frozenset[str]) -> str | None:
    # References and tables would be dropped anyway, and take most of the parser's time.
    page = _without_tables(_REFERENCE.sub("", page))
    try:
        text = "".join(_texts(mwparserfromhell.parse(page, skip_style_tags=True), unread))
    except (mwparserfromhell.parser.ParserError, RecursionError):
        return None
    return _LEFT_OVER.sub("", text)


def _without_tables(page: str) -> str:
    kept, start, depth = [], 0, 0
    for edge in _TABLE_EDGE.finditer(page) if "{|" in page else ():
        if edge[1] == "{|":
            if not depth:
                kept.append(page[start : edge.start()])
                start = edge.start()
            depth += 1
        elif depth:
            depth -= 1
            start = start if depth else edge.end()
    return "".join([*kept, page[start:]])


def _texts(code: Any, unread: frozenset[str]) -> Iterator[str]:
    """Templates, comments and headings give none."""
    for node in code.nodes if code else ():
        if isinstance(node, nodes.Text):
            yield node.value
        elif isinstance(node, nodes.Wikilink):
            title = str(node.title).strip()
            space, colon, _ = title.lstrip(":").partition(":")
            is_aside = space.strip().lower() in unread or _PICTURE.search(title)
            if not colon or not (is_aside or (_LANGUAGE.fullmatch(space) and not node.text)):
                yield from _texts(node.text or node.title, unread)
        elif isinstance(node, nodes.Tag):
            name = str(node.tag).strip().lower()
            yield _BREAKS.get(name, "")
            if name not in _NOT_PROSE:
                yield from _texts(node.contents, unread)
        elif isinstance(node, nodes.ExternalLink):
            yield from _texts(node.title, unread)
        elif isinstance(node, nodes.HTMLEntity):
            yield node.normalize()
        elif isinstance(node, nodes.Template):
            yield " "
