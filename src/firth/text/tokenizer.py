"""What a word is."""

import functools
import string
import unicodedata
from dataclasses import dataclass
from typing import Any, Self

JOINER = "_"
Phrases = tuple[frozenset[tuple[str, str]], ...]  # The pairs that each round of joining joins.

_LETTER = r"\p{L}\p{Nd}\p{Nl}"
_RUN = rf"[{_LETTER}][{_LETTER}\p{{M}}]*"
_INNER = r"(?:'|[\u200c\u200d]+)"  # An apostrophe, or the joiners of Persian and Indic scripts.
WORD = rf"{_RUN}(?:{_INNER}[{_LETTER}\p{{M}}]+)*"
# Word processors curl apostrophes and put in hints for breaking lines. Neither makes a new word.
TYPOGRAPHY = {"\u2019": "'", "\u00ad": "", "\u2060": ""}
_TYPOGRAPHY = str.maketrans(TYPOGRAPHY)


@functools.cache
def _word_pattern() -> Any:
    import regex  # Slow to import, and most queries never need it.

    return regex.compile(WORD)


@dataclass(frozen=True)
class Tokenizer:
    pretokenized: bool = False
    keep_case: bool = False
    phrases: Phrases = ()

    def stored(self) -> tuple[dict[str, bool], list[Any]]:
        switches = {"pretokenized": self.pretokenized, "keep_case": self.keep_case}
        return switches, [sorted(pairs) for pairs in self.phrases]

    @classmethod
    def restored(cls, switches: dict[str, bool], phrases: list[Any]) -> Self:
        rounds = tuple(frozenset(map(tuple, pairs)) for pairs in phrases)
        return cls(switches["pretokenized"], switches["keep_case"], rounds)

    @property
    def separators(self) -> str:
        """The ASCII characters that are never part of a word."""
        if self.pretokenized:
            return string.whitespace
        return "".join(char for char in map(chr, range(128)) if not char.isalnum() and char != "'")

    def split(self, text: str) -> list[str]:
        if self.pretokenized:
            return [word.decode() for word in text.encode().split()]  # Bytes split on ASCII only.
        if text.isalpha():
            return [self._folded(text)]
        plain = text if text.isascii() else text.translate(_TYPOGRAPHY)
        return list(map(self._folded, _word_pattern().findall(plain)))

    def split_plain(self, pieces: str) -> list[str] | None:
        """A short cut for pieces that each end in a space, if each of them is one word."""
        if self.pretokenized:
            return pieces.split(" ")[:-1]
        if pieces.isascii() and "'" not in pieces:
            return (pieces if self.keep_case else pieces.lower()).split()
        return None

    def normalize(self, word: str) -> str:
        return word if self.pretokenized else self._folded(word.translate(_TYPOGRAPHY))

    def _folded(self, word: str) -> str:
        return unicodedata.normalize("NFC", word if self.keep_case else word.lower())

    def normalize_annotated(self, token: str) -> str | None:
        """None for a token that is only punctuation."""
        is_word = self.pretokenized or any(unicodedata.category(char)[0] in "LN" for char in token)
        return self.normalize(token) if token and is_word else None

    def join_phrases(self, words: list[str]) -> list[str]:
        for pairs in self.phrases:
            joined: list[str] = []
            is_free = False
            for word in words:
                if is_free and (joined[-1], word) in pairs:
                    joined[-1], is_free = joined[-1] + JOINER + word, False
                else:
                    joined.append(word)
                    is_free = True
            words = joined
        return words

    def tokenize(self, text: str) -> list[str]:
        """The words as training would see them."""
        lines = text.replace("\r", "\n").split("\n") if self.phrases else [text]
        return [word for line in lines for word in self.join_phrases(self.split(line))]
