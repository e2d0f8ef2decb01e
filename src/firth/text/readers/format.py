"""What a file format is to firth, and what its reader is told."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from firth._io.archives import Member
from firth.text.documents import Document
from firth.text.readers.settings import ReaderSettings

TABLE_OPTIONS = ("column", "segment", "group_by")


@dataclass(frozen=True)
class Format:
    """One kind of file. Each is declared beside its reader, and listed in `registry.py`."""

    name: str  # What --input-format calls it.
    read: Callable[[Member, ReaderSettings], Iterator[Document]]
    suffixes: tuple[str, ...] = ()  # A file with one of these has this format.
    root_elements: tuple[str, ...] = ()  # So has other XML with one of these, in lower case.
    has_start: Callable[[bytes], bool] | None = None  # So has any other file that starts thus.
    options: tuple[str, ...] = ()  # Which of "token" and `TABLE_OPTIONS` its reader obeys.
