"""Finding words in their contexts, exactly where the tokenizer finds them."""

import itertools
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from firth.text.quoting.transcript import WORD_GAP, Quotable, Tokens
from firth.text.words.tokenizer import JOINER, Tokenizer

_LINE = re.compile(r"[^\r\n]+")
_ASCII_SPACE = " \t\n\r\f\v"
_MOST_PIECES_REMEMBERED = 1 << 20


@dataclass
class Passage:
    """One use of a word, with the text on each side of it and the document that it is in."""

    word: str  # As training spells it.
    before: str
    match: str  # As the text spells it.
    after: str
    document: str
    fields: dict[str, str] = field(default_factory=dict)
    slice: str | None = None  # Or group, if the passage was chosen for one.


class _Span(NamedTuple):
    """A word, and its place in a block of text."""

    word: str
    start: int
    end: int


_Block = tuple[str, list[_Span]]  # Some text, and the wanted words in it.


class Concordance:
    """Finds the passages of some words, with `width` characters on each side."""

    def __init__(self, typed: Collection[str], tokenizer: Tokenizer, width: int) -> None:
        self._tokenizer, self._width = tokenizer, width
        self._typed, self._wanted = set(typed), set(map(tokenizer.spelled, typed))
        # A phrase's first word may end at any of its underscores, as a word can hold one itself.
        self._first_words = {
            start
            for word in self._wanted
            for start in itertools.accumulate(word.split(JOINER), lambda a, b: a + JOINER + b)
        }
        # A piece is the text between two spaces. Each distinct one is tokenized only once.
        self._seen_pieces: set[str] = set()
        self._spans_in_piece: dict[str, list[_Span]] = {}  # Of those that hold a wanted word.

    def find(self, documents: Iterable[Quotable]) -> Iterator[Passage]:
        """The passages, in the corpus's order."""
        for document in documents:
            for passage in self._untrimmed_passages(document):
                passage.before = self._trim(passage.before[::-1])[::-1]
                passage.match = _as_shown(passage.match)
                passage.after = self._trim(passage.after)
                yield passage

    def _untrimmed_passages(self, document: Quotable) -> Iterator[Passage]:
        reach = 2 * self._width  # White space will shrink.
        previous = ""  # The end of the blocks so far.
        waiting = deque[Passage]()  # Their context goes on in the next block.
        for text, spans in self._blocks(document.parts):
            for passage in waiting:
                passage.after += text[:reach]
            for word, start, end in spans:
                before = (previous + text[max(start - reach, 0) : start])[-reach:]
                after, fields = text[end : end + reach], dict(document.fields)
                waiting.append(
                    Passage(word, before, text[start:end], after, document.origin, fields)
                )
                while waiting and len(waiting[0].after) >= reach:
                    yield waiting.popleft()
            while waiting and len(waiting[0].after) >= reach:
                yield waiting.popleft()
            previous = (previous + text[-reach:])[-reach:]
        for passage in waiting:
            passage.after += " "
            yield passage

    def _trim(self, text: str) -> str:
        """Cut the text to the width, at a space if one is near."""
        text = _as_shown(text)
        if len(text) <= self._width:
            return text.rstrip()
        space = text.rfind(" ", self._width // 2, self._width + 1)
        return text[: self._width if space < 0 else space]

    def _blocks(self, parts: Iterable[str | Tokens]) -> Iterator[_Block]:
        """The parts, cut anew so that no word or phrase lies in two blocks."""
        boundaries = "\r\n" if self._tokenizer.phrases else _ASCII_SPACE
        if self._tokenizer.reads_untidy_text and not self._tokenizer.phrases:
            boundaries += WORD_GAP
        text: list[str] = []
        tokens = Tokens([], [], False)
        for part in parts:
            if isinstance(part, str):
                if cut := max(map(part.rfind, boundaries)) + 1:
                    yield self._search_text("".join([*text, part[:cut]]))
                    text.clear()
                text.append(part[cut:])
                continue
            tokens = Tokens(tokens.shown + part.shown, tokens.words + part.words, part.are_as_given)
            if not self._tokenizer.phrases or part.shown[-1:] == ["\n"]:
                yield self._search_tokens(tokens)
                tokens = Tokens([], [], False)
        yield self._search_text("".join(text))
        yield self._search_tokens(tokens)

    def _search_tokens(self, tokens: Tokens) -> _Block:
        wanted = self._typed if tokens.are_as_given else self._wanted
        starts = itertools.accumulate((len(shown) + 1 for shown in tokens.shown), initial=0)
        segments: list[list[_Span]] = [[]]
        for shown, word, start in zip(tokens.shown, tokens.words, starts, strict=False):
            if word is not None:
                segments[-1].append(_Span(word, start, start + len(shown)))
            elif shown == "\n":
                segments.append([])
        spans = (span for segment in segments for span in self._join_phrases(segment))
        text = "".join(f"{shown} " for shown in tokens.shown)
        return text, [span for span in spans if span.word in wanted]

    def _join_phrases(self, spans: list[_Span]) -> Iterator[_Span]:
        first = 0
        for word, size in self._tokenizer.phrases_in([span.word for span in spans]):
            yield _Span(word, spans[first].start, spans[first + size - 1].end)
            first += size

    def _search_text(self, text: str) -> _Block:
        pieces = self._promising_pieces(text)
        spans: list[_Span] = []
        if pieces and self._tokenizer.phrases:  # Which words join depends on the whole line.
            for line in _LINE.finditer(text):
                if any(piece in line[0] for piece in pieces):
                    spans += _shifted(self._join_phrases(self._spans(line[0])), line.start())
        else:
            for piece in pieces:
                for offset in self._offsets_of(piece, text):
                    spans += _shifted(self._spans_in_piece[piece], offset)
        wanted = (span for span in spans if span.word in self._wanted)
        return text, sorted(wanted, key=lambda span: span.start)

    def _spans(self, text: str) -> list[_Span]:
        return list(map(_Span._make, self._tokenizer.spans(text)))

    def _promising_pieces(self, text: str) -> set[str]:
        """The text's pieces that hold a wanted word, or the first word of a wanted phrase."""
        tokenizer = self._tokenizer
        pieces = set(tokenizer.split(text) if tokenizer.pretokenized else text.split())
        if len(self._seen_pieces) > _MOST_PIECES_REMEMBERED:
            self._seen_pieces.clear()
        new = list(pieces - self._seen_pieces)
        self._seen_pieces.update(new)
        if tokenizer.pretokenized:
            words_of_new = [[piece] for piece in new]
        else:
            lines = tokenizer.word_lines("".join(f"{piece} " for piece in new))
            words_of_new = list(map(str.split, lines.split("\n")[:-1]))
        for piece, words in zip(new, words_of_new, strict=True):
            if not self._first_words.isdisjoint(words):
                self._spans_in_piece[piece] = self._spans(piece)
        return pieces & self._spans_in_piece.keys()

    def _offsets_of(self, piece: str, text: str) -> Iterator[int]:
        """Where the piece stands between two spaces."""
        is_space = _ASCII_SPACE.__contains__ if self._tokenizer.pretokenized else str.isspace
        start = text.find(piece)
        while start >= 0:
            end = start + len(piece)
            is_after_space = start == 0 or is_space(text[start - 1])
            if is_after_space and (end == len(text) or is_space(text[end])):
                yield start
            start = text.find(piece, end)


def _shifted(spans: Iterable[_Span], offset: int) -> Iterator[_Span]:
    return (_Span(word, offset + start, offset + end) for word, start, end in spans)


def _as_shown(text: str) -> str:
    return re.sub(r"\s+", " ", text.replace(WORD_GAP, ""))
