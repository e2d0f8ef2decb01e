"""MediaWiki dumps, and what WikiExtractor makes of them."""

import collections
import html
import itertools
import re
import signal
from collections.abc import Iterator
from typing import Any

from firth._io.archives import Member
from firth._io.decoding import as_text
from firth._io.messages import warn
from firth._runtime.extras import require_extra
from firth._runtime.machine import cores
from firth.text.documents import Document
from firth.text.fields.cells import fields_of
from firth.text.readers.format import Format
from firth.text.readers.settings import ReaderSettings
from firth.text.readers.support.batches import Batch, batched_documents
from firth.text.readers.support.root_element import root_element
from firth.text.readers.support.xml_stream import XmlStream, attribute
from firth.text.tables.layout import bounded_lines

_UNREAD_NAMESPACES = ("-2", "6", "14")  # Media, files and categories, which each wiki names itself.
# By their parents. Other elements have such children too, as the <content> of an extra slot.
_PAGE_PARTS = {"page": ("title", "ns", "id", "redirect"), "revision": ("timestamp", "text")}
_BATCH = 1 << 19  # Characters for a worker.
_BATCHES_ALONE = 2  # A small dump is read before the workers would have started.
_LEAVE_CTRL_C_TO_PARENT = signal.SIGINT, signal.SIG_IGN
_DOC_ATTRIBUTE = re.compile(r'\s(id|title)="(.*?)"(?=\s\w+="|>)')

Page = dict[str, str]


def read_mediawiki(file: Member, settings: ReaderSettings) -> Iterator[Document]:
    dump = _Dump(file, settings.reading.encoding)
    for pages, texts in _parsed(dump, settings.threads or cores()):
        for page, text in zip(pages, texts, strict=True):
            origin = f"{file.origin}, page {page.get('title')}"
            if text is None:
                warn(f"left out {origin}, whose markup is nested too deep.")
                continue
            known = {
                "title": page.get("title"),
                "id": page.get("id"),
                "date": page.get("timestamp"),
            }
            yield Document(origin, [text], fields_of(known.items()))


def _parsed(dump: "_Dump", workers: int) -> Iterator[tuple[list[Page], list[str | None]]]:
    """In processes, as the parser holds Python's lock. Few batches wait, so memory is bounded."""
    import loky

    require_extra("wiki", "reading a MediaWiki dump")
    from firth.text.readers.markup.wikitext import prose_of

    batches = dump.batches()
    for pages in itertools.islice(batches, None if workers == 1 else _BATCHES_ALONE):
        yield pages, prose_of([page.pop("text") for page in pages], dump.unread)
    waiting: collections.deque[tuple[list[Page], Any]] = collections.deque()
    pool = None
    try:
        for pages in batches:
            pool = pool or loky.ProcessPoolExecutor(
                workers, initializer=signal.signal, initargs=_LEAVE_CTRL_C_TO_PARENT
            )
            waiting.append(
                (pages, pool.submit(prose_of, [own.pop("text") for own in pages], dump.unread))
            )
            if len(waiting) > 2 * workers:
                done, texts = waiting.popleft()
                yield done, texts.result()
        for done, texts in waiting:
            yield done, texts.result()
    finally:
        if pool:
            pool.shutdown(kill_workers=True)


class _Dump(XmlStream):
    def __init__(self, file: Member, encoding: str | None) -> None:
        super().__init__(file, encoding)
        self.unread = frozenset(("media", "file", "image", "category"))
        self._prefixes: set[str] = set()
        self._open: list[str] = []
        self._namespace = ""
        self._page: Page = {}
        self._pages: list[Page] = []

    def batches(self) -> Iterator[list[Page]]:
        for _ in self.steps():
            if sum(len(page["text"]) for page in self._pages) > _BATCH:
                pages, self._pages = self._pages, []
                yield pages
        yield self._pages

    def start(self, name: str, attributes: list[str]) -> None:
        self._open.append(name)
        self.check_depth(len(self._open))
        self.text.clear()
        if name == "namespace":
            self._namespace = attribute(attributes, "key") or ""

    def end(self, name: str) -> None:
        self._open.pop()
        if self._open and name in _PAGE_PARTS.get(self._open[-1], ()):
            self._page[name] = "".join(self.text)  # The last revision stays.
        elif name == "namespace":
            prefix = "".join(self.text).lower()
            self._prefixes.add(prefix)
            self.unread |= {prefix} if self._namespace in _UNREAD_NAMESPACES else set()
        elif name == "page":
            self._pages += [self._page] * self._is_article(self._page)
            self._page = {}
        self.text.clear()

    def _is_article(self, page: Page) -> bool:
        """Old dumps have no <ns>, and no <redirect>."""
        prefix, colon, _ = page.get("title", "").lower().partition(":")
        is_main = (
            page["ns"].strip() == "0" if "ns" in page else not (colon and prefix in self._prefixes)
        )
        text = page.get("text", "")
        return is_main and bool(text) and "redirect" not in page and text[:9].lower() != "#redirect"


def read_wikiextractor(file: Member, settings: ReaderSettings) -> Iterator[Document]:
    return batched_documents(file.origin, _extracted(file, settings))


def _extracted(file: Member, settings: ReaderSettings) -> Iterator[Batch]:
    document, fields, title = 0, {}, None
    for line in bounded_lines(file.origin, as_text(file.stream, settings.reading.codec)):
        if line.startswith("<doc "):
            fields = fields_of(
                (name, html.unescape(own)) for name, own in _DOC_ATTRIBUTE.findall(line[:2000])
            )
            document, title = document + 1, fields.get("title")
        elif not line.isspace() and not line.startswith("</doc>"):
            if not title or html.unescape(line.strip()) != title:  # The first line repeats it.
                yield Batch(document, fields, line)
            title = None


def _starts_as_extracted(head: bytes) -> bool:
    root = root_element(head)
    return root.name == "doc" and " title=" in root.attributes and " url=" in root.attributes


MEDIAWIKI = Format("mediawiki", read_mediawiki, root_elements=("mediawiki",))
WIKIEXTRACTOR = Format("wikiextractor", read_wikiextractor, has_start=_starts_as_extracted)
