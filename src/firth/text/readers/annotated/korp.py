"""Språkbanken's Korp and Sparv XML, in which each token is an element."""

import re
from collections.abc import Iterator

from firth._io.archives import Member
from firth._io.decoding import UnreadableError
from firth.errors import InputError
from firth.text.documents import Annotated, Document
from firth.text.readers.settings import ReaderSettings
from firth.text.readers.support.batches import Batch, batched_documents
from firth.text.readers.support.lemmas import first_lemma
from firth.text.readers.support.scope import Scope
from firth.text.readers.support.xml_stream import XmlStream, attribute, pairs

SEGMENTS = frozenset(("sentence", "s", "paragraph", "p"))
_TOKENS = frozenset(("w", "token"))
_DOCUMENTS = frozenset(("text", "document"))
# For each bare tag, a pattern for the same tag with attributes.
_TOKEN_TAGS = {
    f"<{name}>".encode(): re.compile(rf'<{name}(?: [a-z_]++="[^"<\n]*+")++>'.encode())
    for name in _TOKENS
}


def read_korp(file: Member, settings: ReaderSettings) -> Iterator[Document]:
    """Read each `<text>` or `<document>` of a file as a document."""
    return batched_documents(file.origin, _KorpParser(file, settings).batches())


class _KorpParser(XmlStream):
    """Gathers tokens, and makes a batch of them after each chunk of the file and each document."""

    def __init__(self, file: Member, settings: ReaderSettings) -> None:
        super().__init__(file, settings.reading.encoding)
        self._wants_lemmas = settings.reading.token == "lemma"
        self._scope = Scope(settings, _DOCUMENTS, SEGMENTS)  # All open elements but the token.
        self._token_attributes: list[str] | None = None  # None outside a token.
        self._depth_in_token = 0  # How many elements are open inside the token.
        self._tokens: list[str | None] = []  # None ends a segment.
        self._ready: list[Batch] = []
        self._document = 0
        self._fields = self._scope.fields
        self._saw_token = False
        self._saw_lemma = False

    def batches(self) -> Iterator[Batch]:
        for _ in self.steps():
            self._finish_batch()
            yield from self._ready
            self._ready.clear()
        if not self._saw_token:
            raise UnreadableError(
                f"{self.origin} is not TEI, ALTO, PAGE or MediaWiki XML, and has no <w> or <token> "
                "elements as Korp XML has. If it holds text, save that as plain text."
            )
        if self._wants_lemmas and not self._saw_lemma:
            raise InputError(f"{self.origin} has no lemma or baseform. Use --token word.")

    def prepare(self, chunk: str | bytes) -> str | bytes:
        """Remove the tokens' attributes if none is needed, as parsing them takes longest."""
        if isinstance(chunk, bytes) and not self._wants_lemmas:
            for bare, tag in _TOKEN_TAGS.items():
                chunk = tag.sub(bare, chunk)
        return chunk

    def start(self, name: str, attributes: list[str]) -> None:
        if (
            name in _TOKENS and self._token_attributes is None
        ):  # Nearly always, so this is kept short.
            self.text.clear()
            self._token_attributes = attributes
            return
        fields = self._scope.fields_of_element(name, pairs(attributes))
        is_boundary = self._scope.is_boundary(name, fields)
        self._scope.enter(name, fields)
        if is_boundary:
            self._next_document()
        elif fields and not self._tokens:
            self._fields = self._scope.fields
        if self._token_attributes is not None:
            self._depth_in_token += 1
        self.check_depth(len(self._scope))

    def end(self, name: str) -> None:
        if self._token_attributes is not None and not self._depth_in_token:
            token = "".join(self.text).strip()
            if self._wants_lemmas:
                token = self._lemma(self._token_attributes, token)
            self._tokens.append(token)
            self._token_attributes = None
            return
        is_boundary = self._scope.leave(name)
        if self._depth_in_token:
            self._depth_in_token -= 1
        elif is_boundary:
            self._next_document()
        elif name in SEGMENTS:
            self._tokens.append(None)
            self.text.clear()

    def _lemma(self, attributes: list[str], word: str) -> str:
        lemmas = attribute(attributes, "lemma") or attribute(attributes, "baseform")
        self._saw_lemma |= lemmas is not None
        return first_lemma(lemmas or "", word)

    def _finish_batch(self) -> None:
        if self._tokens:
            self._saw_token = self._saw_token or any(self._tokens)
            self._ready.append(Batch(self._document, self._fields, Annotated(self._tokens)))
            self._tokens = []

    def _next_document(self) -> None:
        self._finish_batch()
        self._document += 1
        self._fields = self._scope.fields
