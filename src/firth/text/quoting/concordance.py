"""Finding words in their contexts, exactly where the tokenizer finds them."""

import itertools
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

from firth.text.quoting.transcript import WORD_GAP, Quotable, Tokens
from firth.text.words.tokenizer import JOINER, Tokenizer

Span = tuple[str, int, int]  # A word, and its place in a block of text.

_LINE = re.compile(r"[^\r\n]+")
_ASCII_SPACE = " \t\n\r\f\v"
_MOST_PIECES = 1 << 20  # That are remembered not to hold a wanted word.


@dataclass
class Passage:
    word: str  # As training spells it.
    before: str
    match: str  # As the text spells it.
    after: str
    document: str
    fields: dict[str, str] = field(default_factory=dict)
    slice: str | None = None  # Or group, if the passage was chosen for one.


class Concordance:
    def __init__(self, typed: Collection[str], tokenizer: Tokenizer, width: int) -> None:
        self._tokenizer, self._width = tokenizer, width
        self._typed, self._wanted = set(typed), set(map(tokenizer.spelled, typed))
        self._firsts = self._wanted | {word.split(JOINER)[0] for word in self._wanted}
        self._seen, self._holding = set[str](), dict[str, list[Span]]()

    def find(self, documents: Iterable[Quotable]) -> Iterator[Passage]:
        """In the corpus's order."""
        reach = 2 * self._width  # White space will shrink.
        for origin, fields, parts in documents:
            tail, waiting = "", list[list[str]]()
            for text, spans in itertools.chain(self._blocks(parts), [(" " * reach, [])]):
                for own in waiting:
                    own[3] += text[:reach]
                for word, start, end in spans:
                    before = (tail + text[max(start - reach, 0) : start])[-reach:]
                    waiting.append([word, before, text[start:end], text[end : end + reach]])
                done = sum(len(own[3]) >= reach for own in waiting)
                for word, before, match, after in waiting[:done]:
                    before, after = self._cut(before[::-1])[::-1], self._cut(after)
                    yield Passage(word, before, _shown(match), after, origin, dict(fields))
                tail, waiting = (tail + text[-reach:])[-reach:], waiting[done:]

    def _cut(self, text: str) -> str:
        """To the width, at a space if one is near."""
        text = _shown(text)
        if len(text) <= self._width:
            return text.rstrip()
        space = text.rfind(" ", self._width // 2, self._width + 1)
        return text[: self._width if space < 0 else space]

    def _blocks(self, parts: Iterable[str | Tokens]) -> Iterator[tuple[str, list[Span]]]:
        # A phrase may cross a space, but no word or phrase crosses these.
        gap = WORD_GAP * self._tokenizer.reads_untidy_text
        ends = "\r\n" if self._tokenizer.phrases else _ASCII_SPACE + gap
        text: list[str] = []
        tokens = Tokens([], [], False)
        for part in parts:
            if isinstance(part, str):
                if cut := max(map(part.rfind, ends)) + 1:
                    yield self._in_text("".join([*text, part[:cut]]))
                    text.clear()
                text.append(part[cut:])
            else:
                tokens = Tokens(tokens.shown + part.shown, tokens.words + part.words, part[2])
                if not self._tokenizer.phrases or part.shown[-1:] == ["\n"]:
                    yield self._in_tokens(tokens)
                    tokens = Tokens([], [], False)
        yield self._in_text("".join(text))
        yield self._in_tokens(tokens)

    def _in_tokens(self, tokens: Tokens) -> tuple[str, list[Span]]:
        wanted = self._typed if tokens.are_as_given else self._wanted
        starts = itertools.accumulate((len(own) + 1 for own in tokens.shown), initial=0)
        segments: list[list[Span]] = [[]]
        for shown, word, start in zip(tokens.shown, tokens.words, starts, strict=False):
            if word is not None:
                segments[-1].append((word, start, start + len(shown)))
            elif shown == "\n":
                segments.append([])
        found = [own for spans in segments for own in self._joined(spans) if own[0] in wanted]
        return "".join(f"{own} " for own in tokens.shown), found

    def _joined(self, spans: list[Span]) -> Iterator[Span]:
        at = 0
        for word, size in self._tokenizer.phrases_in([own[0] for own in spans]):
            yield word, spans[at][1], spans[at + size - 1][2]
            at += size

    def _in_text(self, text: str) -> tuple[str, list[Span]]:
        pieces = self._pieces_with_words(text)
        if pieces and self._tokenizer.phrases:
            spans = [
                (word, line.start() + start, line.start() + end)
                for line in _LINE.finditer(text)
                if any(piece in line[0] for piece in pieces)
                for word, start, end in self._joined(self._tokenizer.spans(line[0]))
            ]
        else:
            spans = [
                (word, at + start, at + end)
                for piece in pieces
                for at in self._places(piece, text)
                for word, start, end in self._holding[piece]
            ]
        return text, sorted(
            (own for own in spans if own[0] in self._wanted), key=lambda own: own[1]
        )

    def _pieces_with_words(self, text: str) -> set[str]:
        """Text between spaces is tokenized by itself, so each distinct piece is looked at once."""
        tokenizer = self._tokenizer
        pieces = set(tokenizer.split(text) if tokenizer.pretokenized else text.split())
        if len(self._seen) > _MOST_PIECES:
            self._seen.clear()
        new = list(pieces - self._seen)
        self._seen.update(new)
        if tokenizer.pretokenized:
            each = [[piece] for piece in new]
        else:
            lines = tokenizer.word_lines("".join(f"{piece} " for piece in new))
            each = list(map(str.split, lines.split("\n")[:-1]))
        for piece, words in zip(new, each, strict=True):
            if not self._firsts.isdisjoint(words):
                self._holding[piece] = tokenizer.spans(piece)
        return pieces & self._holding.keys()

    def _places(self, piece: str, text: str) -> Iterator[int]:
        is_space = _ASCII_SPACE.__contains__ if self._tokenizer.pretokenized else str.isspace
        at = text.find(piece)
        while at >= 0:
            end = at + len(piece)
            if (at == 0 or is_space(text[at - 1])) and (end == len(text) or is_space(text[end])):
                yield at
            at = text.find(piece, end)


def _shown(text: str) -> str:
    return re.sub(r"\s+", " ", text.replace(WORD_GAP, ""))
