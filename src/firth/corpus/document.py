"""What every reader gives to the encoder."""

import os
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

Word = str | int
Source = str | os.PathLike[str] | Iterable[Any]

# Running text, in which a line is a segment and which may stop anywhere, even inside a word;
# or one segment of tokens, which are taken as they are.
Part = str | Sequence[Word]


class Document(NamedTuple):
    origin: str  # Names it in an error.
    parts: Iterable[Part]
