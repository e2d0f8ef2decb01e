"""Språkbanken's Korp and Sparv XML, as a stream."""

from collections.abc import Iterator
from typing import NoReturn
from xml.parsers import expat

from firth._io.archives import Member
from firth._io.decoding import as_text
from firth.errors import InputError
from firth.text.documents import Document
from firth.text.request import Batch, Request, annotated_documents, first_lemma

DEEPEST_ELEMENT = 256
LONGEST_MARKUP = 1 << 24  # Bytes of one tag, or of one token's text.
_CHUNK = 1 << 18
_TOKENS = frozenset(("w", "token"))
_SEGMENTS = frozenset(("sentence", "s", "paragraph", "p"))
_DOCUMENTS = frozenset(("text", "document"))


def read_korp(file: Member, request: Request) -> Iterator[Document]:
    request.used.update(("token", "by"))
    return annotated_documents(file.origin, _Parser(file, request).batches())


def _attribute(attributes: list[str], name: str) -> str | None:
    """They come as a name, its value, the next name, and so on."""
    names = attributes[::2]
    return attributes[2 * names.index(name) + 1] if name in names else None


class _Parser:
    def __init__(self, file: Member, request: Request) -> None:
        self._file, self._by = file, request.by
        self._encoding = request.reading.encoding
        self._wants_lemmas = request.reading.token == "lemma"
        self._labels: list[str | None] = [None]  # One for each open element but the token.
        self._open_token: list[str] | None = None  # Its attributes.
        self._inside_token = 0  # Elements that are open within it.
        self._text: list[str] = []
        self._tokens: list[str | None] = []
        self._ready: list[Batch] = []
        self._document = 0
        self._saw_token = self._saw_lemma = False

        self._expat = parser = expat.ParserCreate()
        parser.buffer_text = parser.ordered_attributes = True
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

    def _start(self, name: str, attributes: list[str]) -> None:
        if name in _TOKENS and self._open_token is None:  # Nearly always, so this is kept short.
            self._text.clear()
            self._open_token = attributes
            return
        label = self._labels[-1]
        own = _attribute(attributes, self._by) if self._by else None
        if name in _DOCUMENTS or own not in (None, label):
            self._end_document(label)
        self._labels.append(own or label)
        self._inside_token += self._open_token is not None
        if len(self._labels) > DEEPEST_ELEMENT + 1:
            self._refuse(f"elements are nested over {DEEPEST_ELEMENT} deep")

    def _end(self, name: str) -> None:
        if self._open_token is not None and not self._inside_token:
            token = "".join(self._text).strip()
            self._tokens.append(
                self._lemma(self._open_token, token) if self._wants_lemmas else token
            )
            self._open_token = None
            return
        label = self._labels.pop()
        if self._inside_token:
            self._inside_token -= 1
        elif name in _DOCUMENTS or label != self._labels[-1]:
            self._end_document(label)
        elif name in _SEGMENTS:
            self._tokens.append(None)
            self._text.clear()

    def _lemma(self, attributes: list[str], word: str) -> str:
        lemmas = _attribute(attributes, "lemma") or _attribute(attributes, "baseform")
        self._saw_lemma |= lemmas is not None
        return first_lemma(lemmas or "", word)

    def _hand_over(self, label: str | None) -> None:
        if self._tokens:
            self._saw_token = self._saw_token or any(self._tokens)
            self._ready.append((self._document, label, self._tokens))
            self._tokens = []

    def _end_document(self, label: str | None) -> None:
        self._hand_over(label)
        self._document += 1

    def _refuse_entity(self, name: str, *_: object) -> None:
        self._refuse(f"the entity {name[:40]} is not one of XML's own, and no others are read")

    def _refuse(self, fault: str) -> NoReturn:
        raise InputError(f"{self._file.origin}, line {self._expat.CurrentLineNumber}: {fault}.")
