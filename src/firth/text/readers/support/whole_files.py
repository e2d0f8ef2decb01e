"""Formats that are read whole, before any of their text is passed on.

So a fault anywhere in such a file leaves all of it out of a folder's corpus.
"""

from xml.etree.ElementTree import Element, TreeBuilder

from firth._io.archives import Member
from firth._io.decoding import UnreadableError
from firth.config.sizes import shown_size
from firth.errors import InputError
from firth.text.readers.support.xml_stream import XmlStream, local_name, pairs

LARGEST_FILE = 256_000_000  # Bytes.
MOST_ELEMENTS = 2_000_000  # Each takes up to a kilobyte of memory.


def whole_bytes(file: Member) -> bytes:
    """Read all of a file."""
    content = file.stream.read(LARGEST_FILE + 1)
    if len(content) > LARGEST_FILE:
        raise UnreadableError(f"{file.origin} is over {shown_size(LARGEST_FILE)}. Split it first.")
    return content


def xml_tree(file: Member, encoding: str | None, unneeded: frozenset[str]) -> Element:
    """Parse a file, and return its root. No name in the tree has a prefix.

    The elements whose names are `unneeded` are left out, with their content.
    """
    parser = _TreeParser(file, encoding, unneeded)
    try:
        parser.parse_all()
    except InputError as error:
        raise UnreadableError(str(error)) from None
    return parser.builder.close()


class _TreeParser(XmlStream):
    def __init__(self, file: Member, encoding: str | None, unneeded: frozenset[str]) -> None:
        super().__init__(file, encoding)
        self.builder = TreeBuilder()
        self._unneeded = unneeded
        self._elements = 0
        self._depth = 0
        self._skipped_depth = 0  # Of the outermost open element that is left out, or 0.

    def start(self, name: str, attributes: list[str]) -> None:
        self._pass_on_text()
        self._depth += 1
        self.check_depth(self._depth)
        if self._skipped_depth:
            return
        name = local_name(name)
        if name in self._unneeded and self._depth > 1:
            self._skipped_depth = self._depth
            return
        self._elements += 1
        if self._elements > MOST_ELEMENTS:
            self.refuse(f"it has over {MOST_ELEMENTS:,} elements; split it first")
        self.builder.start(name, {local_name(key): value for key, value in pairs(attributes)})

    def end(self, name: str) -> None:
        self._pass_on_text()
        if not self._skipped_depth:
            self.builder.end(local_name(name))
        elif self._depth == self._skipped_depth:
            self._skipped_depth = 0
        self._depth -= 1

    def _pass_on_text(self) -> None:
        if self.text and not self._skipped_depth:
            self.builder.data("".join(self.text))
        self.text.clear()
