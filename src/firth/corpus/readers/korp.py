"""Språkbanken's Korp and Sparv XML, as a stream."""

from collections.abc import Iterator
from typing import NoReturn
from xml.parsers import expat

from firth.corpus.document import Document
from firth.corpus.readers.request import Batch, Request, annotated_documents, first_lemma
from firth.errors import InputError
from firth.text import as_text
from firth.unpacking import Member

DEEPEST_ELEMENT = 256
LONGEST_MARKUP = 1 << 24  # Bytes of one tag, or of one token's text.
_CHUNK = 1 << 18
_TOKENS = frozenset(("w", "token"))
_SEGMENTS = frozenset(("sentence", "s", "paragraph", "p"))
_DOCUMENTS = frozenset(("text", "document"))


def read_korp(file: Member, request: Request) -> Iterator[Document]:
    request.used.update(("token", "by"))
    return annotated_documents(file.origin, _Parser(file, request).batches())


class _Parser:
    def __init__(self, file: Member, request: Request) -> None:
        self._file, self._by, self._encoding = (
            file,
            request.by,
            request.settings.given.get("encoding"),
        )
        self._wants_lemmas = request.settings.token == "lemma"
        self._labels: list[str | None] = [None]  # One for each open element.
        self._attributes: dict[str, str] = {}
        self._text: list[str] = []
        self._tokens: list[str | None] = []
        self._ready: list[Batch] = []
        self._document = 0
        self._saw_token = self._saw_lemma = False

        self._expat = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text.append
        parser.EntityDeclHandler = parser.SkippedEntityHandler = self._refuse_entity

    def batches(self) -> Iterator[Batch]:
        # Without --encoding, the file's own declaration counts.
        stream = as_text(self._file.stream, self._encoding) if self._encoding else self._file.stream
        fed = 0
        while True:
            chunk = stream.read(_CHUNK)
            self._parse(chunk)
            fed += len(chunk)
            pending = max(fed - self._expat.CurrentByteIndex, sum(map(len, self._text)))
            if pending > LONGEST_MARKUP:
                self._refuse(f"a tag or text is longer than {LONGEST_MARKUP:,} bytes")
            self._hand_over(self._labels[-1])
            yield from self._ready
            self._ready.clear()
            if not chunk:
                break
        if not self._saw_token:
            raise InputError(
                f"{self._file.origin} has no <w> or <token> elements, so it is not Korp XML. "
                "Save its text as plain text."
            )
        if self._wants_lemmas and not self._saw_lemma:
            raise InputError(f"{self._file.origin} has no lemma or baseform. Use --token word.")

    def _parse(self, chunk: str | bytes) -> None:
        try:
            self._expat.Parse(chunk, not chunk)
        except expat.ExpatError as error:
            reason = expat.ErrorString(error.code)
            hint = " If it is not in UTF-8, pass --encoding." * ("invalid token" in reason)
            raise InputError(
                f"{self._file.origin}, line {error.lineno}: broken XML ({reason}).{hint}"
            ) from None
        except InputError:
            raise
        except (LookupError, ValueError):
            self._refuse("its declared encoding cannot be used; pass --encoding")

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        labels = self._labels
        label = labels[-1]
        if name in _TOKENS:
            self._text.clear()
            self._attributes = attributes
        else:
            own = attributes.get(self._by) if self._by else None
            if name in _DOCUMENTS or own not in (None, label):
                self._end_document(label)
            label = own or label
        labels.append(label)
        if len(labels) > DEEPEST_ELEMENT + 1:
            self._refuse(f"elements are nested over {DEEPEST_ELEMENT} deep")

    def _end(self, name: str) -> None:
        label = self._labels.pop()
        if name in _TOKENS:
            token = "".join(self._text).strip()
            if self._wants_lemmas:
                lemmas = self._attributes.get("lemma") or self._attributes.get("baseform")
                if lemmas is not None:
                    token, self._saw_lemma = first_lemma(lemmas, token), True
            self._tokens.append(token)
            self._saw_token = True
        elif name in _DOCUMENTS or label != self._labels[-1]:
            self._end_document(label)
        elif name in _SEGMENTS:
            self._tokens.append(None)
            self._text.clear()

    def _hand_over(self, label: str | None) -> None:
        if self._tokens:
            self._ready.append((self._document, label, self._tokens))
            self._tokens = []

    def _end_document(self, label: str | None) -> None:
        self._hand_over(label)
        self._document += 1

    def _refuse_entity(self, name: str, *_: object) -> None:
        self._refuse(f"the entity {name[:40]} is not one of XML's own, and no others are read")

    def _refuse(self, fault: str) -> NoReturn:
        raise InputError(f"{self._file.origin}, line {self._expat.CurrentLineNumber}: {fault}.")
