"""The HTML that is left in scraped text: tags such as <br />, and entities such as &amp;."""

import html
import html.entities
import re

# These may fall inside a word. `s` is not among them, as </s> is a token in many corpora.
INLINE_TAGS = (
    "a abbr b big cite code del em font i ins mark small span strike strong tt u wbr".split()
)
_OTHER_TAGS = (
    "article blockquote body br caption center dd div dl dt figcaption figure h[1-6] head hr html "
    "iframe img li ol p pre section sub sup table tbody td th thead tr ul"
).split()
_ATTRIBUTES = r"""(?:\s+[\w:-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+))*\s*/?>"""
INLINE_TAG = rf"(?i)</?(?:{'|'.join(INLINE_TAGS)}){_ATTRIBUTES}"
OTHER_TAG = rf"(?i)</?(?:{'|'.join(_OTHER_TAGS)}){_ATTRIBUTES}"
_INLINE_TAG, _OTHER_TAG = re.compile(INLINE_TAG), re.compile(OTHER_TAG)
# Text that passed through two programs is often escaped twice.
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z][A-Za-z\d]{1,30});")


def without_markup(text: str) -> str:
    """Replace entities with their characters, and remove tags. Most tags end a word."""
    if "&" in text:
        text = _ENTITY.sub(_character, text)
    return _OTHER_TAG.sub(" ", _INLINE_TAG.sub("", text)) if "<" in text else text


def on_one_line(text: str) -> str:
    """Turn line ends and tabs into spaces, which is all that they are in markup."""
    return text.replace("\n", " ").replace("\r", " ").replace("\t", " ")


def _character(entity: re.Match[str]) -> str:
    """Decode an entity. One that HTML does not know stays as it is."""
    name = entity[1]
    if name.startswith("#") or f"{name};" in html.entities.html5:
        return html.unescape(f"&{name};")
    return f"&{name};"
