"""Documents from a parser that hands over its text a batch at a time."""

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from firth.text.documents import Annotated, Document, Part
from firth.text.fields.cells import Fields


class Batch(NamedTuple):
    document: int
    fields: Fields
    part: Part


def batched_documents(origin: str, batches: Iterable[Batch]) -> Iterator[Document]:
    for _, own in itertools.groupby(batches, key=lambda batch: batch.document):
        rest = itertools.dropwhile(_is_empty, own)
        if first := next(rest, None):
            parts = (batch.part for batch in itertools.chain([first], rest))
            yield Document(origin, parts, first.fields)


def _is_empty(batch: Batch) -> bool:
    part = batch.part
    return not (any(part.tokens) if isinstance(part, Annotated) else str(part).strip())
