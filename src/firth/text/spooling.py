"""Documents put aside to be read again, in memory or on disk as the budget allows."""

import json
from collections.abc import Iterator
from typing import Any

from firth._io.lines import LineWriter, lines_in
from firth._io.spool import Spool
from firth.text.documents import Annotated, Document, Lemma, Part, check_tokens


class DocumentSpool:
    """Gives back the documents that were added, in their order."""

    def __init__(self, spool: Spool) -> None:
        self._writer = LineWriter(spool)

    def add(self, document: Document) -> None:
        self._writer.add(
            document._replace(
                parts=(), fields=dict(document.fields), row=dict(document.row)
            )._asdict()
        )
        for part in document.parts:
            self._writer.add(_to_json(part, document.origin))

    def __iter__(self) -> Iterator[Document]:
        for head, parts in heads_and_parts(self._writer.finished()):
            yield Document(**head)._replace(parts=map(_from_json, parts))


def heads_and_parts(spool: Spool) -> Iterator[tuple[dict[str, Any], Iterator[Any]]]:
    """Of JSON lines in which each object is a document's head, and the other values its parts."""
    lines = map(json.loads, lines_in(spool))
    head = next(lines, None)

    def parts() -> Iterator[Any]:
        nonlocal head
        head = None
        for line in lines:
            if isinstance(line, dict):
                head = line
                return
            yield line

    while head is not None:
        unread = parts()
        yield head, unread
        for _ in unread:  # The caller may have skipped the document.
            pass


def _to_json(part: Part, origin: str) -> Any:
    if isinstance(part, str):
        return part
    if isinstance(part, Annotated):
        tokens = [
            [token, token.form] if isinstance(token, Lemma) else token for token in part.tokens
        ]
        return ["annotated", tokens]
    check_tokens(part, origin)
    return ["tokens", [token if isinstance(token, str) else int(token) for token in part]]


def _from_json(stored: Any) -> Part:
    if isinstance(stored, str):
        return stored
    kind, tokens = stored
    if kind == "tokens":
        return list(tokens)
    return Annotated([_as_lemma(*token) if isinstance(token, list) else token for token in tokens])


def _as_lemma(spelling: str, form: str) -> Lemma:
    lemma = Lemma(spelling)
    lemma.form = form
    return lemma
