"""The prose in MediaWiki's markup."""

import re
from collections.abc import Iterator
from typing import Any

import mwparserfromhell
from mwparserfromhell import nodes

from firth.text.readers.markup.marks import WORD_END, resolve_word_ends, set_off_superscript
from firth.text.readers.markup.stylesheets import hides

_NOT_PROSE = frozenset(
    "categorytree ce chem code gallery graph hiero imagemap includeonly inputbox mapframe math pre "
    "ref references rp rt score source syntaxhighlight table templatedata timeline".split()
)
# What a tag stands for. Any other ends a word.
_TAG_MARKS = (
    {"br": " "}
    | dict.fromkeys("dd div dt hr li p".split(), "\n")
    | dict.fromkeys(
        "abbr b bdi big cite del em font i includeonly ins mark noinclude nowiki onlyinclude rb rp "
        "rt ruby s small span strike strong sub sup tt u var wbr".split(),
        "",
    )
)
_PICTURE = re.compile(r"(?i)\.(?:gif|jpe?g|ogg|ogv|pdf|png|svg|tiff?|webm|webp)$")
_LANGUAGE = re.compile(r"[a-z]{2,3}(?:-[a-z-]+)?|simple")
_COMMENT = re.compile(r"(?s)<!--[^<]*?-->")
_REFERENCE = re.compile(r"(?is)<ref\b[^<>]*/>|<ref\b[^<>]*>[^<]*</ref>")
_TABLE_EDGE = re.compile(rf"(?m)^[ \t:{WORD_END}]{{0,20}}(\{{\||\|\}}(?!\}}))")
# Quotes for italics, behaviour switches, ISBNs, and the rows of a table that a template opened.
_LEFT_OVER = re.compile(r"(?m)'{2,}|__[A-Z]+__|\bISBN:? ?[\dXx -]{10,20}|^ ?[|!].*")
# A wiki with several scripts gives a word's spellings as -{flags|zh-cn:one; zh-tw:other}-.
_VARIANTS = re.compile(r"-\{(?:([A-Za-z; -]*+)\|)?([^{}]*+)\}-")
_FIRST_VARIANT = re.compile(
    r"\s*+(?:([^;=]*+)=>\s*+)?(?:zh|[a-z]{2,3}-[A-Za-z-]{2,12})\s*+:([^;]*)"
)
_UNSEEN_FLAGS = frozenset("HTND-")  # These set a rule or the title, and show no prose.


def prose_of(pages: list[str], unread_namespaces: frozenset[str]) -> list[str | None]:
    """Return each page's prose, or None for a page that cannot be parsed.

    Args:
        pages: The wikitext of each.
        unread_namespaces: Those whose links are not text, such as "category", in lower case.
    """
    return [_prose(page, unread_namespaces) for page in pages]


def _prose(page: str, unread_namespaces: frozenset[str]) -> str | None:
    # References and tables would be dropped anyway, and take most of the parser's time.
    page = _without_tables(_REFERENCE.sub(WORD_END, _COMMENT.sub("", page)))
    try:
        code = mwparserfromhell.parse(page, skip_style_tags=True)
        text = "".join(_texts(code, unread_namespaces))
    except (mwparserfromhell.parser.ParserError, RecursionError):
        return None
    return _LEFT_OVER.sub("", resolve_word_ends(_VARIANTS.sub(_one_spelling, text)))


def _one_spelling(variants: re.Match[str]) -> str:
    flags = {flag.strip() for flag in (variants[1] or "").split(";")}
    if flags & _UNSEEN_FLAGS:
        return ""
    first = _FIRST_VARIANT.match(variants[2])
    if not first or "R" in flags:  # The text is only kept from being converted.
        return variants[2]
    return (first[1] or first[2]).strip()


def _without_tables(page: str) -> str:
    """Remove each table, from its {| to its |}. One that is never closed stays."""
    if "{|" not in page:
        return page
    kept = []
    rest_start = 0
    depth = 0
    for edge in _TABLE_EDGE.finditer(page):
        if edge[1] == "{|":
            if depth == 0:
                kept.append(page[rest_start : edge.start()])
                rest_start = edge.start()
            depth += 1
        elif depth > 0:
            depth -= 1
            if depth == 0:
                rest_start = edge.end()
    return "".join([*kept, page[rest_start:]])


def _texts(code: Any, unread_namespaces: frozenset[str]) -> Iterator[str]:
    """Yield the text of parsed wikitext. Templates, comments and headings give none."""
    if not code:
        return
    for node in code.nodes:
        if isinstance(node, nodes.Text):
            yield node.value
        elif isinstance(node, nodes.Wikilink):
            if _is_prose_link(node, unread_namespaces):
                yield from _texts(node.text or node.title, unread_namespaces)
            else:
                yield WORD_END
        elif isinstance(node, nodes.Tag):
            yield _tag_text(node, unread_namespaces)
        elif isinstance(node, nodes.ExternalLink):
            yield WORD_END
            yield from _texts(node.title, unread_namespaces)
            yield WORD_END
        elif isinstance(node, nodes.HTMLEntity):
            yield node.normalize()
        elif isinstance(node, nodes.Template):
            yield " "


def _is_prose_link(link: Any, unread_namespaces: frozenset[str]) -> bool:
    """Tell a link in a sentence from a picture, a category or the page in another language."""
    title = str(link.title).strip()
    namespace, colon, _ = title.lstrip(":").partition(":")
    if not colon:
        return True
    if namespace.strip().lower() in unread_namespaces or _PICTURE.search(title):
        return False
    return bool(link.text) or not _LANGUAGE.fullmatch(namespace)


def _tag_text(tag: Any, unread_namespaces: frozenset[str]) -> str:
    name = str(tag.tag).strip().lower()
    mark = _TAG_MARKS.get(name, WORD_END)
    if not tag.contents or name in _NOT_PROSE or any(map(hides, map(str, tag.attributes))):
        return mark
    text = "".join(_texts(tag.contents, unread_namespaces))
    return mark + (set_off_superscript(text) if name == "sup" else text) + mark
