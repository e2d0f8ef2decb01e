"""Which elements CSS hides, as far as that can be told without laying out the page."""

import re
from collections.abc import Iterator

_HIDING = re.compile(
    r"(?i)(?<![\w-])(?:display\s*:\s*none|(?:content-)?visibility\s*:\s*(?:hidden|collapse)"
    r"|mso-hide\s*:\s*all)"
)
_SHOWING = re.compile(r"(?i)(?<![\w-])(?:display\s*:\s*+(?!none)|visibility\s*:\s*visible)")
_COMMENT = re.compile(r"(?s)/\*.*?(?:\*/|\Z)|<!--|-->|<!\[CDATA\[|\]\]>")
_BRACE = re.compile(r"([{}])")
_SIMPLE_SELECTOR = re.compile(r"\w*[.#][\w-]+")  # Such as .note, p.note or #note.
_CLASS_OR_ID = re.compile(r"[.#][\w-]+")


def hides(declarations: str) -> bool:
    """Tell whether declarations such as `color: red; display: none` hide their element."""
    return bool(_HIDING.search(declarations))


class Stylesheet:
    """The classes and ids that a style sheet hides.

    Only simple selectors outside any `@media` count. If some rule may show an element again, as
    with tabs and menus, the element is read.
    """

    def __init__(self, css: str = "") -> None:
        self.hiding_selectors: set[str] = set()
        self._maybe_shown: set[str] = set()
        for selectors, declarations, is_conditional in _rules(css):
            if not hides(declarations):
                if _SHOWING.search(declarations):
                    self._maybe_shown.update(_CLASS_OR_ID.findall(selectors))
            elif not is_conditional:
                listed = map(str.strip, selectors.split(","))
                self.hiding_selectors.update(filter(_SIMPLE_SELECTOR.fullmatch, listed))

    def add(self, other: "Stylesheet") -> None:
        """Take over the rules of another sheet of the same page."""
        self.hiding_selectors |= other.hiding_selectors
        self._maybe_shown |= other._maybe_shown

    def hides_element(self, name: str, classes: str, id_: str, style: str) -> bool:
        """Tell whether an element is hidden, from its name and the values of three attributes."""
        selectors = [f"#{id_}", *(f".{class_}" for class_ in classes.split())]
        if self._maybe_shown.intersection(selectors) or _SHOWING.search(style):
            return False
        with_name = [name + selector for selector in selectors]
        return not self.hiding_selectors.isdisjoint(selectors + with_name)


def _rules(sheet: str) -> Iterator[tuple[str, str, bool]]:
    """Yield each rule's selectors and declarations, and whether it is inside another rule."""
    pieces = _BRACE.split(_COMMENT.sub("", sheet))
    open_selectors = []
    for text, brace in zip(pieces[::2], pieces[1::2], strict=False):
        if brace == "{":
            open_selectors.append(text.rpartition(";")[2])  # An @import may come before them.
        elif open_selectors:
            selectors = open_selectors.pop()
            yield selectors, text, bool(open_selectors)
