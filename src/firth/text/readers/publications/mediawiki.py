"""MediaWiki dumps, and what WikiExtractor makes of them."""

import html
import itertools
import re
from collections.abc import Iterator

from firth._io.archives import Member
from firth._io.decoding import as_text
from firth._io.messages import warn
from firth._runtime.extras import require_extra
from firth._runtime.machine import cores
from firth._runtime.processes import can_start_processes, map_in_processes
from firth.text.documents import Document
from firth.text.fields.cells import fields_of
from firth.text.readers.settings import ReaderSettings
from firth.text.readers.support.batches import Batch, batched_documents
from firth.text.readers.support.xml_stream import XmlStream, attribute
from firth.text.tables.layout import bounded_lines

_UNREAD_NAMESPACES = ("-2", "6", "14")  # Media, files and categories, which each wiki names itself.
# By their parents. Other elements have such children too, as the <content> of an extra slot.
_PAGE_PARTS = {"page": ("title", "ns", "id", "redirect"), "revision": ("timestamp", "text")}
_BATCH_SIZE = 1 << 19  # Characters for a worker.
_BATCHES_ALONE = 2  # A small dump is read before the workers would have started.
_DOC_ATTRIBUTE = re.compile(r'\s(id|title)="(.*?)"(?=\s\w+="|>)')
_LONGEST_DOC_TAG = 2000

Page = dict[str, str]  # The texts of the `_PAGE_PARTS` that it has.


def read_mediawiki(file: Member, settings: ReaderSettings) -> Iterator[Document]:
    """Read each article of a dump as a document."""
    dump = _DumpParser(file, settings.reading.encoding)
    workers = (settings.threads or cores()) if can_start_processes() else 1
    for pages, texts in _batches_with_prose(dump, workers):
        for page, text in zip(pages, texts, strict=True):
            origin = f"{file.origin}, page {page.get('title')}"
            if text is None:
                warn(f"left out {origin}, whose markup is nested too deep.")
                continue
            fields = {
                "title": page.get("title"),
                "id": page.get("id"),
                "date": page.get("timestamp"),
            }
            yield Document(origin, [text], fields_of(fields.items()))


def _batches_with_prose(
    dump: "_DumpParser", workers: int
) -> Iterator[tuple[list[Page], list[str | None]]]:
    """Yield batches of pages with the prose of each, in the dump's order."""
    require_extra("wiki", "reading a MediaWiki dump")
    tasks = ((pages, dump.unread_namespaces) for pages in dump.batches())
    alone = itertools.islice(tasks, None if workers == 1 else _BATCHES_ALONE)
    yield from itertools.starmap(_with_prose, alone)
    yield from map_in_processes(_with_prose, tasks, workers)


def _with_prose(
    pages: list[Page], unread_namespaces: frozenset[str]
) -> tuple[list[Page], list[str | None]]:
    """Return the pages without their wikitext, and the prose of each."""
    from firth.text.readers.markup.wikitext import prose_of

    return pages, prose_of([page.pop("text") for page in pages], unread_namespaces)


class _DumpParser(XmlStream):
    """Gathers a dump's articles, and the names that its wiki gives to the namespaces."""

    def __init__(self, file: Member, encoding: str | None) -> None:
        super().__init__(file, encoding)
        self.unread_namespaces = frozenset(("media", "file", "image", "category"))
        self._all_namespaces: set[str] = set()
        self._namespace_key = ""  # Of the open <namespace>.
        self._open: list[str] = []
        self._page: Page = {}
        self._articles: list[Page] = []

    def batches(self) -> Iterator[list[Page]]:
        for _ in self.steps():
            if sum(len(page["text"]) for page in self._articles) > _BATCH_SIZE:
                yield self._articles
                self._articles = []
        yield self._articles

    def start(self, name: str, attributes: list[str]) -> None:
        self._open.append(name)
        self.check_depth(len(self._open))
        self.text.clear()
        if name == "namespace":
            self._namespace_key = attribute(attributes, "key") or ""

    def end(self, name: str) -> None:
        self._open.pop()
        if self._open and name in _PAGE_PARTS.get(self._open[-1], ()):
            self._page[name] = "".join(self.text)  # Of several revisions, the last stays.
        elif name == "namespace":
            namespace = "".join(self.text).lower()
            self._all_namespaces.add(namespace)
            if self._namespace_key in _UNREAD_NAMESPACES:
                self.unread_namespaces |= {namespace}
        elif name == "page":
            if self._is_in_main_namespace(self._page) and _has_prose(self._page):
                self._articles.append(self._page)
            self._page = {}
        self.text.clear()

    def _is_in_main_namespace(self, page: Page) -> bool:
        if "ns" in page:
            return page["ns"].strip() == "0"
        prefix, colon, _ = page.get("title", "").lower().partition(":")  # Old dumps have no <ns>.
        return not (colon and prefix in self._all_namespaces)


def _has_prose(page: Page) -> bool:
    """Tell that a page is neither empty nor a redirect. Old dumps have no `<redirect>`."""
    text = page.get("text", "")
    return bool(text) and "redirect" not in page and text[:9].lower() != "#redirect"


def read_wikiextractor(file: Member, settings: ReaderSettings) -> Iterator[Document]:
    """Read each `<doc>` of WikiExtractor's output, which only looks like XML, as a document."""
    return batched_documents(file.origin, _extracted_lines(file, settings))


def _extracted_lines(file: Member, settings: ReaderSettings) -> Iterator[Batch]:
    document = 0
    fields: dict[str, str] = {}
    title = None  # Until the document's first line, which repeats it.
    for line in bounded_lines(file.origin, as_text(file.stream, settings.reading.codec)):
        if line.startswith("<doc "):
            attributes = _DOC_ATTRIBUTE.findall(line[:_LONGEST_DOC_TAG])
            fields = fields_of((name, html.unescape(value)) for name, value in attributes)
            document += 1
            title = fields.get("title")
        elif not line.isspace() and not line.startswith("</doc>"):
            if not title or html.unescape(line.strip()) != title:
                yield Batch(document, fields, line)
            title = None
