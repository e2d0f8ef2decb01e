"""What a file format is to firth."""

import pkgutil
from collections.abc import Iterator
from dataclasses import dataclass

from firth._io.archives import Member
from firth.text.documents import Document
from firth.text.readers.settings import ReaderSettings

TABLE_OPTIONS = ("column", "segment", "group_by")


@dataclass(frozen=True)
class Format:
    """One kind of file, as `registry.py` lists it."""

    name: str  # What --input-format calls it.
    reader: str  # As "module:function". Only a job that meets the format imports it.
    suffixes: tuple[str, ...] = ()  # A file with one of these has this format.
    root_elements: tuple[str, ...] = ()  # So has other XML with one of these, in lower case.
    start: bytes | None = None  # So has any other file whose start matches this expression.
    options: tuple[str, ...] = ()  # Which of "token" and `TABLE_OPTIONS` its reader obeys.

    def read(self, file: Member, settings: ReaderSettings) -> Iterator[Document]:
        """Read the documents of a file."""
        reader = pkgutil.resolve_name(f"firth.text.readers.{self.reader}")
        documents: Iterator[Document] = reader(file, settings)
        return documents
