"""Files that a Word file imports whole (`<w:altChunk>`), as exports from web apps do."""

import email
import io
import posixpath
import zipfile
from collections.abc import Iterator

from firth._io.archives import Member
from firth._io.messages import warn
from firth.text.readers.markup.pages import LARGEST_PAGE, read_page
from firth.text.readers.support.packages import Elements, part_of


def imported_texts(
    file: Member, archive: zipfile.ZipFile, part_name: str, ids: set[str | None]
) -> Iterator[str]:
    """Yield the text of the web pages that a part imports, and warn of any other import."""
    folder, name = posixpath.split(part_name)
    relationships = Elements(part_of(file, archive, f"{folder}/_rels/{name}.rels"))
    paths = (
        posixpath.normpath(posixpath.join(folder, relationship["Target"])).lstrip("/")
        for relationship in relationships.named("Relationship")
        if relationship["Id"] in ids
    )
    for path in dict.fromkeys(paths):
        imported = part_of(file, archive, path)
        with imported.stream:
            if imported.suffix in (".htm", ".html", ".xhtml"):
                yield read_page(imported, None, is_xhtml=False)[0]
            elif imported.suffix in (".mht", ".mhtml"):
                yield from _web_archive_texts(imported)
            else:
                warn(f"left out {imported.origin}. To read it, save the file again in Word.")


def _web_archive_texts(web_archive: Member) -> Iterator[str]:
    """Read the pages of an MHTML file, which is laid out as a mail with attachments."""
    for attachment in email.message_from_bytes(web_archive.stream.read(LARGEST_PAGE)).walk():
        page = attachment.get_payload(decode=True)
        if attachment.get_content_type() == "text/html" and isinstance(page, bytes):
            yield read_page(web_archive._replace(stream=io.BytesIO(page)), None, is_xhtml=False)[0]
