"""XML as a stream of events, within limits. Nothing outside the file is ever read."""

import html.entities
from collections.abc import Iterator
from typing import NoReturn
from xml.parsers import expat

from firth._io.archives import Member
from firth._io.decoding import as_text
from firth.errors import FirthError, InputError

DEEPEST_ELEMENT = 256
LONGEST_MARKUP = 1 << 24  # Bytes of one tag, or of the text that is held for one element.
_LONGEST_ENTITY = 100
_CHUNK = 1 << 18


def local_name(name: str) -> str:
    return name.rpartition(":")[2]


def pairs(attributes: list[str]) -> Iterator[tuple[str, str]]:
    """They come as a name, its value, the next name, and so on."""
    return zip(attributes[::2], attributes[1::2], strict=True)


def attribute(attributes: list[str], name: str) -> str | None:
    names = attributes[::2]
    return attributes[2 * names.index(name) + 1] if name in names else None


class XmlStream:
    """A reader overrides `start` and `end`, and empties `text`, where characters gather."""

    def __init__(self, file: Member, encoding: str | None) -> None:
        self.origin, self.text = file.origin, list[str]()
        # Without --encoding, the file's own declaration counts.
        self._stream = as_text(file.stream, encoding) if encoding else file.stream
        self._expat = parser = expat.ParserCreate()
        parser.buffer_text = parser.ordered_attributes = True
        parser.StartElementHandler, parser.EndElementHandler = self.start, self.end
        parser.CharacterDataHandler = self.text.append
        parser.EntityDeclHandler, parser.SkippedEntityHandler = self._declare, self._undeclared

    def start(self, name: str, attributes: list[str]) -> None: ...

    def end(self, name: str) -> None: ...

    def prepared(self, chunk: str | bytes) -> str | bytes:
        return chunk

    def steps(self) -> Iterator[None]:
        """Parse a little more at each."""
        fed = 0
        while True:
            chunk = self.prepared(self._stream.read(_CHUNK))
            self._parse(chunk if fed else chunk.lstrip() or chunk)
            fed += len(chunk)
            if max(fed - self._expat.CurrentByteIndex, sum(map(len, self.text))) > LONGEST_MARKUP:
                self.refuse(f"a tag or text is longer than {LONGEST_MARKUP:,} bytes")
            yield
            if not chunk:
                return

    def _parse(self, chunk: str | bytes) -> None:
        try:
            self._expat.Parse(chunk, not chunk)
        except expat.ExpatError as error:
            reason = expat.ErrorString(error.code)
            is_encoding = "invalid token" in reason or "encoding" in reason
            hint = " If it is not in UTF-8, pass --encoding." * is_encoding
            raise InputError(
                f"{self.origin}, line {error.lineno}: broken XML ({reason}).{hint}"
            ) from None
        except FirthError:
            raise
        except (LookupError, ValueError):
            self.refuse("its declared encoding cannot be used; pass --encoding")

    def check_depth(self, depth: int) -> None:
        if depth > DEEPEST_ELEMENT:
            self.refuse(f"elements are nested over {DEEPEST_ELEMENT} deep")

    def _declare(self, name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        """Editions name their special letters so. An entity of entities can fill all memory."""
        if is_parameter or value is None or "&" in value or len(value) > _LONGEST_ENTITY:
            self.refuse(f"the entity {name[:40]} is not a short text, and no others are read")

    def _undeclared(self, name: str, _: object) -> None:
        """It would be in a DTD, and those of editions repeat HTML's."""
        if f"{name};" not in html.entities.html5:
            self.refuse(f"the entity {name[:40]} is declared in another file, which is not read")
        self.text.append(html.entities.html5[f"{name};"])

    def refuse(self, fault: str) -> NoReturn:
        raise InputError(f"{self.origin}, line {self._expat.CurrentLineNumber}: {fault}.")
