"""From text to words, in the same way for training and for queries."""

import re
import string
import unicodedata
from dataclasses import dataclass
from typing import Any, Self

from firth.text.cleaning.markup import without_markup
from firth.text.patterns import compiled
from firth.text.words import spelling
from firth.text.words.segmenter import segmented

# Between the words of a phrase. A text that has new_york itself has the same word as the phrase.
JOINER = "_"
Phrases = tuple[frozenset[tuple[str, str]], ...]  # The pairs that each round of joining joins.

_BETWEEN_ASCII_SPACES = re.compile(r"\S+", re.ASCII)


@dataclass(frozen=True)
class Tokenizer:
    """How one corpus was cut into words. Its models keep it, and cut their queries alike.

    `tokenize` does the whole job. Training does it in steps, for speed: the compiled scanner cuts
    the text into pieces at `separators`, and `plain_words` or `word_lines` finds the words of each
    distinct piece.
    """

    pretokenized: bool = False
    keep_case: bool = False
    phrases: Phrases = ()
    rules: int = spelling.CURRENT  # The version of the rules for words.
    segmenter: str | None = None  # What cut the corpus's Chinese, Japanese or Thai, if it had any.
    social: bool = False  # Emoji, #hashtags and @names are words.

    def stored(self) -> tuple[dict[str, Any], list[Any]]:
        """The settings and the phrases, as values for JSON."""
        settings = {name: value for name, value in vars(self).items() if name != "phrases"}
        return settings, [sorted(pairs) for pairs in self.phrases]

    @classmethod
    def restored(cls, settings: dict[str, Any], phrases: list[Any]) -> Self:
        """The tokenizer whose `stored` gave these."""
        rules = settings.get("rules", 1)  # Format 1 had no other.
        if rules not in range(1, spelling.CURRENT + 1):
            raise ValueError("its rules for words are unknown; upgrade firth")
        return cls(
            pretokenized=settings["pretokenized"],
            keep_case=settings["keep_case"],
            phrases=tuple(frozenset(map(tuple, pairs)) for pairs in phrases),
            rules=rules,
            segmenter=settings.get("segmenter"),
            social=settings.get("social", False),
        )

    @property
    def spelling_rules(self) -> spelling.Rules:
        """What a word and a link are, and which characters are replaced."""
        return spelling.rules(self.rules, social=self.social)

    @property
    def reads_untidy_text(self) -> bool:
        """Whether links and markup are left out, numbers stay whole, and İ is i."""
        return not self.pretokenized and self.rules > 1

    @property
    def separators(self) -> str:
        """The ASCII characters that end any word but a number, a link or a Hebrew acronym."""
        if self.pretokenized or self.social:  # A name or an emoji may hold punctuation.
            return string.whitespace
        inner = self.spelling_rules.inner_ascii
        characters = map(chr, range(128))
        return "".join(char for char in characters if not char.isalnum() and char not in inner)

    def tokenize(self, text: str) -> list[str]:
        """The words of a text, as training would see them."""
        if self.reads_untidy_text:
            text = without_markup(text)
        if self.segmenter:
            text = segmented(text, "the query", keeps_tags=self.social)
        lines = text.replace("\r", "\n").split("\n") if self.phrases else [text]
        return [word for line in lines for word in self.join_phrases(self.split(line))]

    def split(self, text: str) -> list[str]:
        """The words of a text that has no markup and is segmented. No phrases are joined."""
        if self.pretokenized:
            return [word.decode() for word in text.encode().split()]  # Bytes split on ASCII only.
        if self.reads_untidy_text and self._may_have_link(text):
            text = compiled(self.spelling_rules.link).sub(" ", text)
        plain = self._replace_variants(text)
        if plain.isalpha():
            return [self._fold(plain)]
        words = compiled(self.spelling_rules.word).findall(plain)
        return list(map(self._fold, words))

    def spans(self, text: str) -> list[tuple[str, int, int]]:
        """The words that `split` gives, each with where it starts and ends in the text."""
        if self.pretokenized:
            return [(match[0], *match.span()) for match in _BETWEEN_ASCII_SPACES.finditer(text)]
        if self.reads_untidy_text and self._may_have_link(text):
            text = compiled(self.spelling_rules.link).sub(lambda link: " " * len(link[0]), text)
        plain = self._replace_variants(text)
        origins = list(range(len(text)))  # For each character of `plain`, its place in `text`.
        if plain != text:
            origins = [
                position for position, char in enumerate(text) for _ in self._replace_variants(char)
            ]
        return [
            (self._fold(match[0]), origins[match.start()], origins[match.end() - 1] + 1)
            for match in compiled(self.spelling_rules.word).finditer(plain)
        ]

    def plain_words(self, pieces: str) -> str:
        """The words of pieces that are each one word as they stand, and end in a space."""
        return pieces if self.keep_case or self.pretokenized else pieces.lower()

    def word_lines(self, pieces: str) -> str:
        """`split` for many pieces that end in a space: a line for each, with spaces round words."""
        if not pieces:
            return ""
        if self.reads_untidy_text and self._may_have_link(pieces):
            link = compiled(self.spelling_rules.link)
            pieces = " ".join(
                link.sub("\t", piece) if self._may_have_link(piece) else piece
                for piece in pieces.split(" ")
            )
        word_or_end = compiled(f"{self.spelling_rules.word}| ")
        # By default it would give up the GIL for each match, and wait to get it back.
        found = word_or_end.findall(self._replace_variants(pieces), concurrent=False)
        return self._fold("\t".join(found)).replace(" ", "\n").replace("\t", " ")

    def normalize(self, word: str) -> str:
        """One word as training would spell it. It is not cut, whatever it holds."""
        return word if self.pretokenized else self._fold(self._replace_variants(word))

    def normalize_annotated(self, token: str) -> str | None:
        """The word for a token of an annotated corpus, or None if it is only punctuation."""
        is_word = self.pretokenized or any(unicodedata.category(char)[0] in "LN" for char in token)
        if not is_word and not (self.social and self.split(token)):
            return None
        return self.normalize(token) or None  # Nothing is left of a row of tatweels.

    def spelled(self, typed: str) -> str:
        """A word or a phrase that a user asks for, as training would spell it."""
        if self.phrases and " " in typed:
            words = self.split(typed)
            if len(words) > 1:
                return JOINER.join(words)
        return self.normalize(typed)

    def join_phrases(self, words: list[str]) -> list[str]:
        """The words, with each phrase among them made into one."""
        return [word for word, _ in self.phrases_in(words)] if self.phrases else words

    def phrases_in(self, words: list[str]) -> list[tuple[str, int]]:
        """The words after joining, each with the number of those that it is made of."""
        tokens = [(word, 1) for word in words]
        for pairs in self.phrases:
            joined: list[tuple[str, int]] = []
            can_join_previous = False  # In one round, a word joins only one of its neighbours.
            for word, size in tokens:
                if can_join_previous and (joined[-1][0], word) in pairs:
                    previous, previous_size = joined[-1]
                    joined[-1] = (previous + JOINER + word, previous_size + size)
                    can_join_previous = False
                else:
                    joined.append((word, size))
                    can_join_previous = True
            tokens = joined
        return tokens

    def _may_have_link(self, text: str) -> bool:
        slashes = "/" if self.social else "://"
        return "@" in text or slashes in text or "ww." in text.lower()

    def _replace_variants(self, text: str) -> str:
        if text.isascii() and "`" not in text:
            return text
        return text.translate(spelling.translation(self.rules, self.social))

    def _fold(self, word: str) -> str:
        """Lower the case, unless it is kept, and compose letters with their accents."""
        if not self.keep_case:
            word = word.lower()
            if self.reads_untidy_text:
                word = word.replace("i\u0307", "i")  # The lower case of İ.
        return unicodedata.normalize("NFC", word)
