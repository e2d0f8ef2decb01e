"""Documents: what every reader gives to the encoder."""

import numbers
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from firth.errors import InputError

Word = str | int
Source = str | os.PathLike[str] | Iterable[Any]  # What a user may pass as a corpus.


class Lemma(str):
    """A word's dictionary form, which remembers the form in the text so that it can be quoted."""

    __slots__ = ("form",)
    form: str


class Annotated(NamedTuple):
    """Tokens of an annotated corpus: never split again, but normalised. None ends a segment."""

    tokens: Sequence[str | None]


# A document comes in parts, each of which is one of these:
# - running text, in which a line is a segment, and which may stop anywhere, even inside a word;
# - annotated tokens;
# - one segment of tokens, which are taken as they are.
Part = str | Annotated | Sequence[Word]


class Document(NamedTuple):
    """A file, a row or an article. Its parts must be used up before the next one is asked for."""

    origin: str  # Names it in a message.
    parts: Iterable[Part]
    fields: Mapping[str, str] = {}  # From `fields_of`, if the job keeps fields.
    is_unwrapped: bool = False  # Its lines were judged to be wrapped prose, and were joined.
    row: Mapping[str, str | None] = {}  # A table's other cells as they stand, for a job that asks.


class Address(os.PathLike[str]):
    """A path, pattern or URL as it was typed, which is never to be taken for a text."""

    def __init__(self, typed: str) -> None:
        self._typed = typed

    def __fspath__(self) -> str:
        return self._typed

    __str__ = __fspath__


class Texts:
    """Texts, token lists or records that are never to be taken for the names of files."""

    def __init__(self, texts: Iterable[Any]) -> None:
        self.texts = texts

    def __iter__(self) -> Iterator[Any]:
        return iter(self.texts)


def check_tokens(tokens: Sequence[Any], origin: str) -> None:
    """Refuse a list that holds anything but strings and integers."""
    if not all(issubclass(kind, str | numbers.Integral) for kind in set(map(type, tokens))):
        odd = next(token for token in tokens if not isinstance(token, str | numbers.Integral))
        raise InputError(f"{origin} holds {odd!r:.40}. A token is a string or an integer.")


def parse_id(typed: str) -> Word:
    """For a model of integer ids: digits as their integer, and any other text as it is."""
    return int(typed) if typed.removeprefix("-").isdecimal() else typed
