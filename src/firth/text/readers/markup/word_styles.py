"""Which styles of a Word file hide their text, and which raise it."""

import functools
import io
from dataclasses import dataclass, field

from firth._io.archives import Member
from firth.text.readers.support.xml_stream import XmlStream, local_name, pairs

_MOST_ANCESTORS = 64  # Of one style. A broken file may base a style on itself.


def word_attribute(attributes: list[str], name: str) -> str | None:
    """Return the value of an attribute, whatever prefix the file gives to Word's names."""
    for key, value in pairs(attributes):
        if local_name(key) == name:
            return value
    return None


def is_on(attributes: list[str]) -> bool:
    """Read a switch such as `<w:vanish/>`, which is on unless it says otherwise."""
    return word_attribute(attributes, "val") not in ("0", "false", "off")


@dataclass
class _Style:
    based_on: str | None = None
    switches: dict[str, bool] = field(default_factory=dict)  # Those that it does not inherit.


class WordStyles:
    """The styles in a file's `styles.xml`. They are parsed only if they may matter."""

    def __init__(self, origin: str, xml: bytes) -> None:
        self._origin = origin
        self._xml = xml
        as_ascii = xml.replace(b"\0", b"")  # It may be in UTF-16.
        self._may_hide = b"vanish" in as_ascii
        self._may_raise = b"superscript" in as_ascii

    @functools.cached_property
    def _parsed(self) -> "_StylesParser":
        parser = _StylesParser(Member(self._origin, "", io.BytesIO(self._xml)))
        parser.parse_all()
        return parser

    def hides(self, style: str | None) -> bool:
        """Tell whether a style hides its text. None is the default style of paragraphs."""
        if not self._may_hide:
            return False
        return _has_switch(self._parsed.styles, style or self._parsed.default_style, "hidden")

    def raises(self, style: str | None) -> bool:
        """Tell whether a style makes its text superscript."""
        return self._may_raise and _has_switch(self._parsed.styles, style, "superscript")


def _has_switch(styles: dict[str, _Style], name: str | None, switch: str) -> bool:
    """Look in a style, then in the one that it is based on, and so on."""
    for _ in range(_MOST_ANCESTORS):
        if name is None or name not in styles:
            break
        if switch in styles[name].switches:
            return styles[name].switches[switch]
        name = styles[name].based_on
    return False


class _StylesParser(XmlStream):
    def __init__(self, part: Member) -> None:
        super().__init__(part, None)
        self.styles: dict[str, _Style] = {}
        self.default_style: str | None = None
        self._style = _Style()
        self._open: list[str] = []

    def start(self, name: str, attributes: list[str]) -> None:
        name = local_name(name)
        self._open.append(name)
        self.check_depth(len(self._open))
        if name == "style":
            style_id = word_attribute(attributes, "styleId") or ""
            self._style = self.styles[style_id] = _Style()
            is_default = word_attribute(attributes, "default") in ("1", "true", "on")
            if is_default and word_attribute(attributes, "type") == "paragraph":
                self.default_style = style_id
        elif name == "basedOn":
            self._style.based_on = word_attribute(attributes, "val")
        elif name == "vanish" and self._open[-3:-1] == ["style", "rPr"]:
            self._style.switches["hidden"] = is_on(attributes)
        elif name == "vertAlign" and self._open[-3:-1] == ["style", "rPr"]:
            self._style.switches["superscript"] = word_attribute(attributes, "val") == "superscript"

    def end(self, _: str) -> None:
        self._open.pop()
        self.text.clear()
