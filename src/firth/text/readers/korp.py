"""Språkbanken's Korp and Sparv XML, as a stream."""

import re
from collections.abc import Iterator

from firth._io.archives import Member
from firth.errors import InputError
from firth.text.documents import Annotated, Document
from firth.text.readers.format import Format
from firth.text.readers.settings import ReaderSettings
from firth.text.readers.support.batches import Batch, batched_documents
from firth.text.readers.support.lemmas import first_lemma
from firth.text.readers.support.scope import Scope
from firth.text.readers.support.xml_stream import XmlStream, attribute, pairs

SEGMENTS = frozenset(("sentence", "s", "paragraph", "p"))
_TOKENS = frozenset(("w", "token"))
_DOCUMENTS = frozenset(("text", "document"))
_TOKEN_TAGS = {
    f"<{name}>".encode(): re.compile(rf'<{name}(?: [a-z_]++="[^"<\n]*+")++>'.encode())
    for name in _TOKENS
}


def read_korp(file: Member, settings: ReaderSettings) -> Iterator[Document]:
    return batched_documents(file.origin, _Korp(file, settings).batches())


class _Korp(XmlStream):
    def __init__(self, file: Member, settings: ReaderSettings) -> None:
        super().__init__(file, settings.reading.encoding)
        self._wants_lemmas = settings.reading.token == "lemma"
        self._scope = Scope(settings, _DOCUMENTS, SEGMENTS)  # All open elements but the token.
        self._open_token: list[str] | None = None  # Its attributes.
        self._inside_token = 0  # Elements that are open within it.
        self._tokens: list[str | None] = []
        self._ready: list[Batch] = []
        self._document, self._fields = 0, self._scope.fields
        self._saw_token = self._saw_lemma = False

    def batches(self) -> Iterator[Batch]:
        for _ in self.steps():
            self._hand_over()
            yield from self._ready
            self._ready.clear()
        if not self._saw_token:
            raise InputError(
                f"{self.origin} is not TEI or MediaWiki XML, and has no <w> or <token> elements as "
                "Korp XML has. Save its text as plain text."
            )
        if self._wants_lemmas and not self._saw_lemma:
            raise InputError(f"{self.origin} has no lemma or baseform. Use --token word.")

    def prepare(self, chunk: str | bytes) -> str | bytes:
        """Without the tokens' attributes where none is read, as parsing them takes longest."""
        if isinstance(chunk, bytes) and not self._wants_lemmas:
            for bare, tag in _TOKEN_TAGS.items():
                chunk = tag.sub(bare, chunk)
        return chunk

    def start(self, name: str, attributes: list[str]) -> None:
        if name in _TOKENS and self._open_token is None:  # Nearly always, so this is kept short.
            self.text.clear()
            self._open_token = attributes
            return
        own = self._scope.own_fields(name, pairs(attributes))
        is_boundary = self._scope.is_boundary(name, own)
        self._scope.enter(name, own)
        if is_boundary:
            self._next_document()
        elif own and not self._tokens:
            self._fields = self._scope.fields
        self._inside_token += self._open_token is not None
        self.check_depth(len(self._scope))

    def end(self, name: str) -> None:
        if self._open_token is not None and not self._inside_token:
            token = "".join(self.text).strip()
            self._tokens.append(
                self._lemma(self._open_token, token) if self._wants_lemmas else token
            )
            self._open_token = None
            return
        is_boundary = self._scope.leave(name)
        if self._inside_token:
            self._inside_token -= 1
        elif is_boundary:
            self._next_document()
        elif name in SEGMENTS:
            self._tokens.append(None)
            self.text.clear()

    def _lemma(self, attributes: list[str], word: str) -> str:
        lemmas = attribute(attributes, "lemma") or attribute(attributes, "baseform")
        self._saw_lemma |= lemmas is not None
        return first_lemma(lemmas or "", word)

    def _hand_over(self) -> None:
        if self._tokens:
            self._saw_token = self._saw_token or any(self._tokens)
            self._ready.append(Batch(self._document, self._fields, Annotated(self._tokens)))
            self._tokens = []

    def _next_document(self) -> None:
        self._hand_over()
        self._document, self._fields = self._document + 1, self._scope.fields


KORP = Format("korp", read_korp, options=("token",))
