"""XML as a stream of events, within limits. Nothing outside the file is ever read."""

import functools
import html.entities
from collections.abc import Iterator
from typing import NoReturn
from xml.parsers import expat

from firth._io.archives import Member
from firth._io.decoding import as_text, marked_encoding
from firth.errors import FirthError, InputError

DEEPEST_ELEMENT = 256
LONGEST_MARKUP = 1 << 24  # Bytes of one tag, or of the text that is held for one element.
_LONGEST_ENTITY = 100
_CHUNK = 1 << 18


@functools.lru_cache(1024)  # It is called for every element.
def local_name(name: str) -> str:
    """Return an element's or attribute's name without its prefix."""
    return name.rpartition(":")[2]


def pairs(attributes: list[str]) -> Iterator[tuple[str, str]]:
    """Pair up attributes, which the parser gives as a name, its value, the next name, and so on."""
    return zip(attributes[::2], attributes[1::2], strict=True)


def attribute(attributes: list[str], name: str) -> str | None:
    """Return the value of an attribute, or None if the element lacks it."""
    if name not in attributes:  # Usually so, and this test copies nothing.
        return None
    names = attributes[::2]
    return attributes[2 * names.index(name) + 1] if name in names else None


class XmlStream:
    """The base of every XML parser here.

    A subclass overrides `start` and `end`, which are called for each element. The characters
    between tags gather in `text`, which the subclass must empty.

    Args:
        file: The XML.
        encoding: What --encoding says. With None, the file's declaration counts.
        knows_html_entities: Whether such as `&nbsp;` are read in a file that names no DTD.
    """

    def __init__(
        self, file: Member, encoding: str | None, knows_html_entities: bool = False
    ) -> None:
        self.origin = file.origin
        self.text: list[str] = []
        # A byte order mark outranks the declaration, which some makers leave at UTF-8.
        if (marked := marked_encoding(file.head())) != "utf-8-sig":  # The parser drops that mark.
            encoding = marked or encoding
        self._stream = as_text(file.stream, encoding) if encoding else file.stream
        self._outside_entities: dict[str | None, str] = {}  # Their names, by their files.
        self._expat = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.ordered_attributes = True
        parser.UseForeignDTD(knows_html_entities)  # It is only presumed, and never read.
        parser.StartElementHandler = self.start
        parser.EndElementHandler = self.end
        parser.CharacterDataHandler = self.text.append
        parser.EntityDeclHandler = self._check_entity
        parser.SkippedEntityHandler = self._expand_undeclared_entity
        parser.ExternalEntityRefHandler = self._refuse_outside_entity

    def start(self, name: str, attributes: list[str]) -> None:
        """Handle the start of an element."""

    def end(self, name: str) -> None:
        """Handle the end of an element."""

    def needs_text(self) -> bool:
        """Tell whether the text at this point matters. If not, an unknown entity is no fault."""
        return True

    def prepare(self, chunk: str | bytes) -> str | bytes:
        """Change a chunk of the file before it is parsed."""
        return chunk

    def steps(self) -> Iterator[None]:
        """Parse the file, and pause after each chunk so that the caller can take the results."""
        fed = 0
        while True:
            chunk = self.prepare(self._stream.read(_CHUNK))
            # White space before the declaration is against the rules, but common.
            self._parse(chunk if fed else chunk.lstrip() or chunk)
            fed += len(chunk)
            unfinished_tag = fed - self._expat.CurrentByteIndex
            if max(unfinished_tag, sum(map(len, self.text))) > LONGEST_MARKUP:
                self.refuse(f"a tag or text is longer than {LONGEST_MARKUP:,} bytes")
            yield
            if not chunk:
                return

    def parse_all(self) -> None:
        """Parse the whole file without a pause."""
        for _ in self.steps():
            pass

    def check_depth(self, depth: int) -> None:
        """Refuse a file whose elements are nested too deep."""
        if depth > DEEPEST_ELEMENT:
            self.refuse(f"elements are nested over {DEEPEST_ELEMENT} deep")

    def refuse(self, fault: str) -> NoReturn:
        """Raise an error that names the file and the current line."""
        raise InputError(f"{self.origin}, line {self._expat.CurrentLineNumber}: {fault}.")

    def _parse(self, chunk: str | bytes) -> None:
        try:
            self._expat.Parse(chunk, not chunk)
        except expat.ExpatError as error:
            reason = expat.ErrorString(error.code)
            message = f"{self.origin}, line {error.lineno}: broken XML ({reason})."
            if "invalid token" in reason or "encoding" in reason:
                message += " If it is not in UTF-8, pass --encoding."
            raise InputError(message) from None
        except FirthError:
            raise
        except (LookupError, ValueError):
            self.refuse("its declared encoding cannot be used; pass --encoding")

    def _check_entity(
        self,
        name: str,
        is_parameter: bool,
        value: str | None,
        _base: str | None,
        outside_file: str | None,
        *_: object,
    ) -> None:
        """Allow short entities, by which editions name their special letters."""
        if is_parameter:  # It belongs to the DTD, and the parser never expands it.
            return
        if value is None:  # Often a picture. It is a fault only if the text uses it.
            self._outside_entities[outside_file] = name
        elif "&" in value or len(value) > _LONGEST_ENTITY:  # Entities of entities can fill memory.
            self.refuse(f"the entity {name[:40]} is not a short text, and no others are read")

    def _expand_undeclared_entity(self, name: str, is_parameter: bool) -> None:
        """Look up an entity of the unread DTD among HTML's, which such DTDs mostly repeat."""
        if is_parameter:
            return
        if f"{name};" in html.entities.html5:
            self.text.append(html.entities.html5[f"{name};"])
        elif self.needs_text():
            self.refuse(f"the entity {name[:40]} is declared in another file, which is not read")

    def _refuse_outside_entity(
        self, _context: str, _base: str | None, outside_file: str | None, _public_id: str | None
    ) -> NoReturn:
        name = self._outside_entities.get(outside_file, "")
        self.refuse(f"the entity {name[:40]} stands for another file, which is not read")
