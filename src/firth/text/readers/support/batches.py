"""Documents from a parser that hands over its text a batch at a time."""

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from firth.text.documents import Annotated, Document, Part
from firth.text.fields.cells import Fields


class Batch(NamedTuple):
    """A stretch of one document."""

    document: int  # The same number for all batches of a document.
    fields: Fields
    part: Part


def batched_documents(origin: str, batches: Iterable[Batch]) -> Iterator[Document]:
    """Join batches into documents, each with the fields of its first batch that has text."""
    for _, of_document in itertools.groupby(batches, key=lambda batch: batch.document):
        remaining = itertools.dropwhile(_is_empty, of_document)
        if first := next(remaining, None):
            parts = (batch.part for batch in itertools.chain([first], remaining))
            yield Document(origin, parts, first.fields)


def _is_empty(batch: Batch) -> bool:
    if isinstance(batch.part, Annotated):
        return not any(batch.part.tokens)
    return not str(batch.part).strip()
