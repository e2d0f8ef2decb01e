"""What every reader gives to the encoder."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

Word = str | int
Source = str | os.PathLike[str] | Iterable[Any]


class Lemma(str):
    """It remembers the word as it stands in the text, for quoting."""

    __slots__ = ("form",)
    form: str


class Annotated(NamedTuple):
    """Tokens of an annotated corpus: never split again, but normalised. None ends a segment."""

    tokens: Sequence[str | None]


# Running text, in which a line is a segment and which may stop anywhere, even inside a word;
# or one segment of tokens, which are taken as they are; or annotated tokens.
Part = str | Annotated | Sequence[Word]


class Document(NamedTuple):
    origin: str  # Names it in an error.
    parts: Iterable[Part]
    fields: Mapping[str, str] = {}  # Readers fill them only if the request keeps them.


class Address(os.PathLike[str]):
    """A path, pattern or URL as it was typed, which is never to be taken for a text."""

    def __init__(self, typed: str) -> None:
        self._typed = typed

    def __fspath__(self) -> str:
        return self._typed

    __str__ = __fspath__
