"""EPUB e-books: zip archives of XHTML chapters, with a package file that lists them."""

import functools
import posixpath
import re
import zipfile
from collections.abc import Iterator
from urllib.parse import unquote

from firth._io.archives import Member
from firth._io.decoding import UnreadableError
from firth.text.documents import Document
from firth.text.fields.cells import fields_of
from firth.text.readers.markup.pages import read_page
from firth.text.readers.markup.stylesheets import Stylesheet
from firth.text.readers.plain import book
from firth.text.readers.settings import ReaderSettings
from firth.text.readers.support.packages import Elements, opened_package, part_of

_FIELD_OF_ELEMENT = {"title": "title", "creator": "author", "language": "language"}
_CONTAINER = "META-INF/container.xml"
_ENCRYPTION = "META-INF/encryption.xml"
_LARGEST_STYLESHEET = 1 << 20  # Bytes. The rest of a larger one is ignored.
_ISO_YEAR = re.compile(r"[1-9]\d{3}")  # Calibre writes the year 0101 for an unknown date.


def read_epub(file: Member, settings: ReaderSettings) -> Iterator[Document]:
    """Read a book as one document."""
    with opened_package(file, "EPUB book") as archive:
        container = Elements(part_of(file, archive, _CONTAINER))
        package_path = container.first("rootfile")["full-path"]
        package = Elements(part_of(file, archive, package_path))
        paths = _chapter_paths(package, posixpath.dirname(package_path))
        _refuse_locked(file, archive, paths)
        chapters = list(_chapter_texts(file, archive, paths))
    if not any(map(str.strip, chapters)):
        raise UnreadableError(f"{file.origin} has no text. If it is a scan, run OCR on it first.")
    yield Document(file.origin, book(chapters, settings), fields_of(_metadata(package).items()))


def _chapter_paths(package: Elements, folder: str) -> list[str]:
    """List the chapters in the order of the spine, each once, without the table of contents."""
    manifest = {entry.get("id"): entry for entry in package.named("item")}
    paths = []
    for reference in package.named("itemref"):
        entry = manifest[reference["idref"]]
        is_page = "html" in entry.get("media-type", "html")
        if is_page and "nav" not in entry.get("properties", "").split():
            paths.append(_resolve(folder, entry["href"]))
    return list(dict.fromkeys(paths))


def _resolve(folder: str, address: str) -> str:
    """Turn a relative address into a path in the archive."""
    return posixpath.normpath(posixpath.join(folder, unquote(address.partition("#")[0])))


def _chapter_texts(file: Member, archive: zipfile.ZipFile, paths: list[str]) -> Iterator[str]:
    @functools.cache
    def read_stylesheet(path: str) -> Stylesheet:
        try:
            with archive.open(path) as stream:
                return Stylesheet(stream.read(_LARGEST_STYLESHEET).decode(errors="replace"))
        except KeyError:  # It is missing, or on the web.
            return Stylesheet()

    def follow_link(folder: str, address: str) -> Stylesheet:
        return read_stylesheet(_resolve(folder, address))

    for path in paths:
        chapter = part_of(file, archive, path)
        linked_sheet = functools.partial(follow_link, posixpath.dirname(path))
        with chapter.stream:
            text, _ = read_page(chapter, None, is_xhtml=True, linked_sheet=linked_sheet)
        yield text


def _metadata(package: Elements) -> dict[str, str]:
    """Find the book's fields. Of several dates, the earliest is the work's."""
    metadata = {
        field: elements[0]["text"]
        for name, field in _FIELD_OF_ELEMENT.items()
        if (elements := package.named(name))
    }
    dates = [element["text"].strip() for element in package.named("date")]
    if dates:
        metadata["date"] = min(filter(_ISO_YEAR.match, dates), default=dates[0])
    return metadata


def _refuse_locked(file: Member, archive: zipfile.ZipFile, chapter_paths: list[str]) -> None:
    """Refuse a book whose chapters are encrypted. One without DRM may still encrypt its fonts."""
    if _ENCRYPTION not in archive.namelist():
        return
    references = Elements(part_of(file, archive, _ENCRYPTION)).named("CipherReference")
    encrypted_paths = {unquote(reference["URI"]) for reference in references}
    if not encrypted_paths or encrypted_paths.intersection(chapter_paths):
        raise UnreadableError(f"{file.origin} is locked with DRM, so its text is encrypted.")
