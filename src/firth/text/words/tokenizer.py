"""What a word is."""

import re
import string
import unicodedata
from dataclasses import dataclass
from typing import Any, Self

from firth.text.cleaning.markup import without_markup
from firth.text.patterns import compiled
from firth.text.words import spelling
from firth.text.words.segmenter import segmented

JOINER = "_"
_UNBROKEN = re.compile(r"\S+", re.ASCII)
Phrases = tuple[frozenset[tuple[str, str]], ...]  # The pairs that each round of joining joins.


def _may_have_link(text: str) -> bool:
    return "@" in text or "://" in text or "ww." in text.lower()


@dataclass(frozen=True)
class Tokenizer:
    pretokenized: bool = False
    keep_case: bool = False
    phrases: Phrases = ()
    rules: int = spelling.CURRENT
    segmenter: str | None = None  # What cut the corpus's Chinese, Japanese or Thai, if it had any.

    def stored(self) -> tuple[dict[str, Any], list[Any]]:
        switches = {name: value for name, value in vars(self).items() if name != "phrases"}
        return switches, [sorted(pairs) for pairs in self.phrases]

    @classmethod
    def restored(cls, switches: dict[str, Any], phrases: list[Any]) -> Self:
        rounds = tuple(frozenset(map(tuple, pairs)) for pairs in phrases)
        rules = switches.get("rules", 1)  # Format 1 had no other.
        if rules not in range(1, spelling.CURRENT + 1):
            raise ValueError("its rules for words are unknown; upgrade firth")
        return cls(
            switches["pretokenized"],
            switches["keep_case"],
            rounds,
            rules,
            switches.get("segmenter"),
        )

    @property
    def reads_untidy_text(self) -> bool:
        """Whether links and markup are left out, numbers stay whole, and İ is i."""
        return not self.pretokenized and self.rules > 1

    @property
    def separators(self) -> str:
        """The ASCII characters that are part of no word, unless of a number or a link."""
        if self.pretokenized:
            return string.whitespace
        inner = spelling.rules(self.rules).inner_ascii
        return "".join(
            own for own in map(chr, range(128)) if not own.isalnum() and own not in inner
        )

    def split(self, text: str) -> list[str]:
        """For text that has no markup, and is segmented."""
        if self.pretokenized:
            return [word.decode() for word in text.encode().split()]  # Bytes split on ASCII only.
        if self.reads_untidy_text and _may_have_link(text):
            text = compiled(spelling.LINK).sub(" ", text)
        plain = self._replaced(text)
        if plain.isalpha():
            return [self._folded(plain)]
        words = compiled(spelling.rules(self.rules).word).findall(plain)
        return list(map(self._folded, words))

    def plain_words(self, pieces: str) -> str:
        """For pieces that are each one word as they stand."""
        return pieces if self.keep_case or self.pretokenized else pieces.lower()

    def word_lines(self, pieces: str) -> str:
        """`split` for many pieces that end in a space: a line for each, with spaces round words."""
        if not pieces:
            return ""
        if self.reads_untidy_text and _may_have_link(pieces):
            link = compiled(spelling.LINK)
            each = (
                link.sub("\t", own) if _may_have_link(own) else own for own in pieces.split(" ")
            )
            pieces = " ".join(each)
        word_or_end = compiled(f"{spelling.rules(self.rules).word}| ")
        # By default it would give up the GIL for each match, and wait to get it back.
        found = self._folded(
            "\t".join(word_or_end.findall(self._replaced(pieces), concurrent=False))
        )
        return found.replace(" ", "\n").replace("\t", " ")

    def spans(self, text: str) -> list[tuple[str, int, int]]:
        """`split`, with where each word starts and ends in the text."""
        if self.pretokenized:
            return [(own[0], *own.span()) for own in _UNBROKEN.finditer(text)]
        if self.reads_untidy_text and _may_have_link(text):
            text = compiled(spelling.LINK).sub(lambda link: " " * len(link[0]), text)
        plain, places = self._replaced(text), list(range(len(text)))
        if plain != text:
            places = [at for at, letter in enumerate(text) for _ in self._replaced(letter)]
        return [
            (self._folded(own[0]), places[own.start()], places[own.end() - 1] + 1)
            for own in compiled(spelling.rules(self.rules).word).finditer(plain)
        ]

    def normalize(self, word: str) -> str:
        return word if self.pretokenized else self._folded(self._replaced(word))

    def _replaced(self, text: str) -> str:
        if text.isascii() and "`" not in text:
            return text
        return text.translate(spelling.translation(self.rules))

    def _folded(self, word: str) -> str:
        if not self.keep_case:
            word = word.lower()
            if self.reads_untidy_text:
                word = word.replace("i\u0307", "i")  # The lower case of İ.
        return unicodedata.normalize("NFC", word)

    def normalize_annotated(self, token: str) -> str | None:
        """None for a token that is only punctuation."""
        is_word = self.pretokenized or any(unicodedata.category(char)[0] in "LN" for char in token)
        return self.normalize(token) if token and is_word else None

    def phrases_in(self, words: list[str]) -> list[tuple[str, int]]:
        """The words after joining, each with the number of those that it is made of."""
        items = [(word, 1) for word in words]
        for pairs in self.phrases:
            joined: list[tuple[str, int]] = []
            is_free = False
            for word, size in items:
                if is_free and (joined[-1][0], word) in pairs:
                    joined[-1] = (joined[-1][0] + JOINER + word, joined[-1][1] + size)
                    is_free = False
                else:
                    joined.append((word, size))
                    is_free = True
            items = joined
        return items

    def join_phrases(self, words: list[str]) -> list[str]:
        return [word for word, _ in self.phrases_in(words)] if self.phrases else words

    def spelled(self, typed: str) -> str:
        """A word or a phrase that a user asks for."""
        words = self.split(typed) if self.phrases and " " in typed else []
        return JOINER.join(words) if words[1:] else self.normalize(typed)

    def tokenize(self, text: str) -> list[str]:
        """The words as training would see them."""
        if self.reads_untidy_text:
            text = without_markup(text)
        if self.segmenter:
            text = segmented(text, "the query")
        lines = text.replace("\r", "\n").split("\n") if self.phrases else [text]
        return [word for line in lines for word in self.join_phrases(self.split(line))]
