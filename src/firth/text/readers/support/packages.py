"""What e-books and office files share: each is a zip archive of XML parts."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from firth._io.archives import Member, checked_zip, rewindable
from firth._io.decoding import UnreadableError
from firth.text.readers.support.xml_stream import XmlStream, local_name, pairs

_OFFICE_CONTAINER = b"\xd0\xcf\x11\xe0"  # How old and password-locked Office files start.
_ENCRYPTED_FLAG = 1
_BARE_AMPERSAND = re.compile(rb"&(?!\0|#?\w+;)")  # In UTF-16, a zero follows every one.


@contextmanager
def opened_package(file: Member, kind: str) -> Iterator[zipfile.ZipFile]:
    """Open the archive. Inside this block, a `KeyError` means that the file lacks a part."""
    if file.head().startswith(_OFFICE_CONTAINER):
        raise UnreadableError(f"{file.origin} is locked with a password, or is in an old format.")
    try:
        with rewindable(file.stream) as whole, checked_zip(file.origin, whole) as archive:
            if any(part.flag_bits & _ENCRYPTED_FLAG for part in archive.infolist()):
                raise UnreadableError(f"{file.origin} is locked with a password.")
            yield archive
    except (zipfile.BadZipFile, zlib.error, KeyError, NotImplementedError) as error:
        raise UnreadableError(f"{file.origin} is not a whole {kind} ({error.args[0]}).") from None


@contextmanager
def opened_open_document(file: Member) -> Iterator[zipfile.ZipFile]:
    """Open an .odt or .ods file as `opened_package` does."""
    with opened_package(file, "OpenDocument file") as archive:
        if b"encryption-data" in archive.read("META-INF/manifest.xml"):
            raise UnreadableError(f"{file.origin} is locked with a password.")
        yield archive


def part_of(file: Member, archive: zipfile.ZipFile, name: str) -> Member:
    """Open one file of the archive. The caller closes its stream."""
    return Member(f"{file.origin}/{name}", name, archive.open(name))


class Elements(XmlStream):
    """All elements of a small part. Each is a dict of its attributes, with its text as "text"."""

    def __init__(self, part: Member) -> None:
        super().__init__(part, None, knows_html_entities=True)
        self._by_name: dict[str, list[dict[str, str]]] = {}
        self._open: list[dict[str, str]] = []
        with part.stream:
            self.parse_all()

    def prepare(self, chunk: str | bytes) -> str | bytes:
        """Escape a bare &, which some makers of books leave in a title."""
        return _BARE_AMPERSAND.sub(b"&amp;", chunk) if isinstance(chunk, bytes) else chunk

    def start(self, name: str, attributes: list[str]) -> None:
        element = dict(pairs(attributes))
        self._by_name.setdefault(local_name(name), []).append(element)
        self._open.append(element)
        self.check_depth(len(self._open))
        self.text.clear()

    def end(self, _: str) -> None:
        self._open.pop()["text"] = "".join(self.text)
        self.text.clear()

    def named(self, name: str) -> list[dict[str, str]]:
        """List the elements that have this name."""
        return self._by_name.get(name, [])

    def first(self, name: str) -> dict[str, str]:
        """Return the first element that has this name, or raise `KeyError`."""
        return self._by_name[name][0]
