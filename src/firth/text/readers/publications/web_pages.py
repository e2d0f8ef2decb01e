"""Web pages, in HTML or XHTML.

`markup/html_text.py` says what each element does to the text.
"""

from collections.abc import Iterator

from firth._io.archives import Member
from firth.text.documents import Document
from firth.text.fields.cells import fields_of
from firth.text.readers.markup.pages import read_page
from firth.text.readers.plain import book
from firth.text.readers.settings import ReaderSettings


def read_html(file: Member, settings: ReaderSettings) -> Iterator[Document]:
    """Read a page as one document."""
    text, title = read_page(file, settings.reading.encoding, is_xhtml=file.suffix == ".xhtml")
    fields = fields_of([("title", " ".join(title.split()))])
    yield Document(file.origin, book([text], settings), fields)
