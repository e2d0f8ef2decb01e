"""The text that an HTML page shows. Any element that is not listed here ends a word."""

import re
from collections.abc import Mapping

from firth.text.cleaning.markup import on_one_line
from firth.text.cleaning.wrapping import unwrapped, wrapping_of
from firth.text.readers.markup.marks import (
    PARAGRAPH_END,
    WORD_END,
    resolve_word_ends,
    set_off_superscript,
)
from firth.text.readers.markup.stylesheets import Stylesheet, hides

Attributes = Mapping[str, str | None]

# These start and end a paragraph.
_BLOCKS = frozenset(
    "address article aside blockquote caption center dd details div dl dt fieldset figcaption "
    "figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main ol p pre section summary table "
    "td th tr ul".split()
)
# These may start or end inside a word.
_INLINE = frozenset(
    "a abbr acronym b bdi bdo big cite code data del dfn em font i ins kbd mark nobr rb rp rt rtc "
    "ruby s samp script small span strike strong style sub sup time tt u var wbr".split()
)
# What these hold is not the author's text: it is code, a control, a gloss or a stand-in.
_NOT_THE_TEXT = frozenset(
    "audio button canvas case datalist del dialog head iframe math nav noembed noframes noscript "
    "object rp rt rtc script select style svg template textarea title video".split()
)
_LINE_END = "\x04"
_MARKS = dict.fromkeys(_BLOCKS, PARAGRAPH_END) | dict.fromkeys(_INLINE, "")
_EMPTY_LINES = re.compile(rf"{_LINE_END}(?:[ \xa0]*{_LINE_END})+")

# Values that mark navigation, page numbers, or Project Gutenberg's header and licence.
_NOT_THE_TEXT_BY_ATTRIBUTE = {
    "class": frozenset(
        "pagenum pageno pagenumber page-number x-ebookmaker-pageno pg-boilerplate".split()
    ),
    "id": frozenset(("pg-header", "pg-footer")),
    "role": frozenset(("navigation", "doc-pagebreak", "doc-noteref")),
    "epub:type": frozenset(("pagebreak", "noteref")),
}
_BOX_STYLE = re.compile(r"(?i)(?<![\w-])display\s*:\s*(?:block|flex|grid|list-item|table)")


class HtmlText:
    """Gathers a page's text from its elements, whichever parser finds them.

    Call `start` for each element. If it returns True, pass the element's content to `add_text`
    and `start`, and then call `end`.
    """

    def __init__(self, stylesheet: Stylesheet) -> None:
        self._stylesheet = stylesheet
        self._pieces: list[str] = []
        self.add_text = self._pieces.append
        # Each open element's name and closing mark, and how many pieces came before its content.
        self._open: list[tuple[str, str, int]] = []

    def start(self, name: str, attributes: Attributes) -> bool:
        """Start an element, and tell whether its content is read."""
        mark = _MARKS.get(name, WORD_END)
        if name == "br":
            self.add_text(_LINE_END)
            mark = ""
        elif name in _NOT_THE_TEXT or (attributes and self._is_hidden(name, attributes)):
            if mark or _is_note_reference(attributes):
                self.add_text(WORD_END)
            return False
        elif not mark and "style" in attributes and _is_box(attributes["style"] or ""):
            mark = WORD_END
        self.add_text(mark)
        self._open.append((name, mark, len(self._pieces)))
        return True

    def end(self) -> None:
        """End the innermost element whose content is read."""
        name, mark, first_piece = self._open.pop()
        if name in ("sup", "pre"):
            content = "".join(self._pieces[first_piece:])
            rewrite = set_off_superscript if name == "sup" else _preformatted
            self._pieces[first_piece:] = [rewrite(content)]
        self.add_text(mark)

    def finish(self) -> str:
        """Return the text, with a line for each paragraph."""
        text = resolve_word_ends(on_one_line("".join(self._pieces)))
        text = _EMPTY_LINES.sub("\n", text).replace(_LINE_END, " ")
        return text.replace(PARAGRAPH_END, "\n") + "\n"

    def _is_hidden(self, name: str, attributes: Attributes) -> bool:
        if name in ("html", "body"):  # A page that is hidden whole is shown by its script.
            return False
        if self._stylesheet.hiding_selectors:
            values = (attributes.get(key) or "" for key in ("class", "id", "style"))
            if self._stylesheet.hides_element(name, *values):
                return True
        return _is_marked_as_no_text(attributes)


def _is_marked_as_no_text(attributes: Attributes) -> bool:
    for key, value in attributes.items():
        if key == "hidden" or (key == "style" and value and hides(value)):
            return True
        markers = _NOT_THE_TEXT_BY_ATTRIBUTE.get(key)
        if markers and value and not markers.isdisjoint(value.lower().split()):
            return True
    return False


def _is_note_reference(attributes: Attributes) -> bool:
    return "noteref" in f"{attributes.get('role')} {attributes.get('epub:type')}"


def _is_box(style: str) -> bool:
    """Tell whether a style sets an inline element apart. A floating one is a drop capital."""
    return bool(_BOX_STYLE.search(style)) and "float" not in style


def _preformatted(text: str) -> str:
    """Treat the content of `<pre>` as a text file, whose lines count unless it is wrapped."""
    text = resolve_word_ends(text).replace(_LINE_END, "\n")
    if wrapping := wrapping_of(text):
        text = "".join(unwrapped([text], wrapping, mends_words=True))
    return text.replace("\n", PARAGRAPH_END)
