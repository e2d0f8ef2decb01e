"""What a word is."""

import functools
import string
import unicodedata
from dataclasses import dataclass
from typing import Any

_LETTER = r"\p{L}\p{Nd}\p{Nl}"
_RUN = rf"[{_LETTER}][{_LETTER}\p{{M}}]*"
_INNER = r"(?:'|[\u200c\u200d]+)"  # An apostrophe, or the joiners of Persian and Indic scripts.
_WORD = rf"{_RUN}(?:{_INNER}[{_LETTER}\p{{M}}]+)*"
# Word processors curl apostrophes and put in hints for breaking lines. Neither makes a new word.
_TYPOGRAPHY = str.maketrans({"\u2019": "'", "\u00ad": None, "\u2060": None})


@functools.cache
def _word_pattern() -> Any:
    import regex  # Slow to import, and most queries never need it.

    return regex.compile(_WORD)


@dataclass(frozen=True)
class Tokenizer:
    pretokenized: bool = False
    keep_case: bool = False

    @property
    def separators(self) -> str:
        """The ASCII characters that are never part of a word."""
        if self.pretokenized:
            return string.whitespace
        return "".join(char for char in map(chr, range(128)) if not char.isalnum() and char != "'")

    def split(self, text: str) -> list[str]:
        if self.pretokenized:
            return [word.decode() for word in text.encode().split()]  # Bytes split on ASCII only.
        if text.isascii() and text.isalnum():
            return [text if self.keep_case else text.lower()]
        words = _word_pattern().findall(text.translate(_TYPOGRAPHY))
        return [self.normalize(word) for word in words]

    def split_plain(self, pieces: str) -> list[str] | None:
        """A short cut for pieces that each end in a space, if each of them is one word."""
        if self.pretokenized:
            return pieces.split(" ")[:-1]
        if pieces.isascii() and "'" not in pieces:
            return (pieces if self.keep_case else pieces.lower()).split()
        return None

    def normalize(self, word: str) -> str:
        if self.pretokenized:
            return word
        word = word.translate(_TYPOGRAPHY)
        return unicodedata.normalize("NFC", word if self.keep_case else word.lower())
