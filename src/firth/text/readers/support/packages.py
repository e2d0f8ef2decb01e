"""What e-books and Word files share: each is a zip archive of XML parts."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

from firth._io.archives import Member, checked_zip, rewindable
from firth.errors import InputError
from firth.text.readers.support.xml_stream import XmlStream, local_name, pairs

_OFFICE_CONTAINER = b"\xd0\xcf\x11\xe0"


class UnreadableError(InputError):
    """A file is scanned, locked or broken. A folder's other files can still be read."""


@contextmanager
def opened_package(file: Member, kind: str) -> Iterator[zipfile.ZipFile]:
    if file.head().startswith(_OFFICE_CONTAINER):
        raise UnreadableError(f"{file.origin} is locked with a password, or is in an old format.")
    try:
        with rewindable(file.stream) as whole, checked_zip(file.origin, whole) as archive:
            if any(part.flag_bits & 1 for part in archive.infolist()):
                raise UnreadableError(f"{file.origin} is locked with a password.")
            yield archive
    except (zipfile.BadZipFile, KeyError, NotImplementedError) as error:
        raise UnreadableError(f"{file.origin} is not a whole {kind} ({error.args[0]}).") from None


def part_of(file: Member, archive: zipfile.ZipFile, name: str) -> Member:
    return Member(f"{file.origin}/{name}", name, archive.open(name))


class Elements(XmlStream):
    """A small part's elements: their names and attributes, with their text under "text"."""

    def __init__(self, part: Member) -> None:
        super().__init__(part, None)
        self._all: list[tuple[str, dict[str, str]]] = []
        self._open: list[dict[str, str]] = []
        with part.stream:
            for _ in self.steps():
                pass

    def start(self, name: str, attributes: list[str]) -> None:
        self._open.append(dict(pairs(attributes)))
        self._all.append((local_name(name), self._open[-1]))
        self.check_depth(len(self._open))
        self.text.clear()

    def end(self, _: str) -> None:
        self._open.pop()["text"] = "".join(self.text)
        self.text.clear()

    def named(self, name: str) -> list[dict[str, str]]:
        return [attributes for own, attributes in self._all if own == name]
