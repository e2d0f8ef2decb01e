"""EPUB e-books."""

import posixpath
import zipfile
from collections.abc import Iterator
from urllib.parse import unquote

from firth._io.archives import Member
from firth.text.documents import Document
from firth.text.fields.cells import fields_of
from firth.text.readers.format import Format
from firth.text.readers.plain import book
from firth.text.readers.settings import ReaderSettings
from firth.text.readers.support.packages import Elements, UnreadableError, opened_package, part_of
from firth.text.readers.web_pages import page_text

_FIELDS = {"title": "title", "creator": "author", "date": "date", "language": "language"}
_ENCRYPTION = "META-INF/encryption.xml"


def read_epub(file: Member, settings: ReaderSettings) -> Iterator[Document]:
    with opened_package(file, "EPUB book") as archive:
        container = Elements(part_of(file, archive, "META-INF/container.xml"))
        path = [*container.named("rootfile"), {}][0]["full-path"]
        package = Elements(part_of(file, archive, path))
        chapters = _chapters(package, posixpath.dirname(path))
        _refuse_locked(file, archive, chapters)
        pages = []
        for name in chapters:
            with archive.open(name) as stream:
                pages.append(page_text(f"{file.origin}/{name}", stream, None)[0])
    if not any(map(str.strip, pages)):
        raise UnreadableError(f"{file.origin} has no text. If it is a scan, run OCR on it first.")
    known = (
        (field, own["text"]) for name, field in _FIELDS.items() for own in package.named(name)[:1]
    )
    yield Document(file.origin, book(pages, settings), fields_of(known))


def _chapters(package: Elements, folder: str) -> list[str]:
    """In the order of the spine, each once, and without the table of contents."""
    items = {item["id"]: item for item in package.named("item")}
    spine = (items[own["idref"]] for own in package.named("itemref"))
    names = (
        posixpath.normpath(posixpath.join(folder, unquote(item["href"].partition("#")[0])))
        for item in spine
        if "html" in item.get("media-type", "html")
        and "nav" not in item.get("properties", "").split()
    )
    return list(dict.fromkeys(names))


def _refuse_locked(file: Member, archive: zipfile.ZipFile, chapters: list[str]) -> None:
    """An open book may have encrypted fonts."""
    if _ENCRYPTION in archive.namelist():
        references = Elements(part_of(file, archive, _ENCRYPTION)).named("CipherReference")
        if not references or {unquote(own["URI"]) for own in references}.intersection(chapters):
            raise UnreadableError(f"{file.origin} is locked with DRM, so its text is encrypted.")


EPUB = Format("epub", read_epub, suffixes=(".epub",))
