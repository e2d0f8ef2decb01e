"""Telling wrapped prose from text whose lines mean something, and unwrapping it."""

import collections
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from firth.text.cleaning.blocks import in_blocks
from firth.text.cleaning.hyphens import HYPHENS, WRAP, rejoined
from firth.text.scripts import is_unspaced

FEWEST_LINES = 4
_NARROWEST, _WIDEST = 30, 250  # Margins, in characters.
_SAMPLE = 1 << 17  # Characters.
_BLOCK = 1 << 22  # Large, as it is the evidence on broken words.
_LONGEST_WORD = 20
_SHORT = 0.8  # Of the margin.
_CLOSERS = "\"'”’»)]_*」』"
_STOPS = tuple(".!?:…。！？।؟")
_PAUSES = (*_STOPS, *",;，；、،")
_LINE_END = re.compile(r"\r*\n|\r")
_INNER_PAUSE = re.compile(r"[.,;] ")

Pair = tuple[str, str]  # A line and the next.


class Wrapping(NamedTuple):
    """An empty line always ends a paragraph. An indent or a short line may do so too."""

    paragraphs: Literal["empty line", "indent", "short line", "typeset"]
    margin: int = 0
    indent: int = 0  # Of the lines inside a paragraph.


def lines_of(text: str) -> list[str]:
    return list(map(str.rstrip, _LINE_END.split(text) if "\r" in text else text.split("\n")))


def wrapping_of(text: str, is_typeset: bool = False) -> Wrapping | None:
    """Judged by the start of the text. Lines that were typeset are wrapped for certain."""
    lines = lines_of(text[:_SAMPLE])
    pairs = [(line, following) for line, following in itertools.pairwise(lines) if line]
    followed = [pair for pair in pairs if pair[1]]
    if len(followed) < (1 if is_typeset else FEWEST_LINES):
        return None
    lengths = sorted(len(line) for line, _ in followed)
    margin = lengths[len(lengths) * 95 // 100]
    if not (is_typeset or _NARROWEST <= margin <= _WIDEST):
        return None
    indents = collections.Counter(_indent(line) for _, line in followed)
    indent = min(own for own, count in indents.items() if 5 * count >= max(indents.values()))
    ends = [pair for pair in pairs if not _is_full(pair, _SHORT * margin)]
    spaced = sum(not following for _, following in ends)
    indented = sum(_indent(following) > indent for _, following in ends)
    bare = sum(_stops(pair[0]) for pair in ends if pair[1] and _indent(pair[1]) <= indent)
    inner = [pair for pair in followed if _indent(pair[1]) <= indent]
    if not is_typeset and not _is_prose(inner, margin, has_paragraphs=spaced + indented > 1):
        return None
    if is_typeset:
        return Wrapping("typeset", margin)
    if bare > spaced + indented:
        return Wrapping("short line", margin)
    return Wrapping("indent" if indented > spaced else "empty line", margin, indent)


def _is_prose(pairs: list[Pair], margin: int, has_paragraphs: bool) -> bool:
    if len(pairs) < FEWEST_LINES:
        return False
    lines = [line for line, _ in pairs]

    def share(flags: Iterable[object]) -> float:
        return sum(map(bool, flags)) / len(pairs)

    def are_alike(values: Iterable[int]) -> bool:
        return collections.Counter(values).most_common(1)[0][1] > 0.9 * len(pairs)

    full = share(_is_full(pair, margin - 2) and len(pair[0]) <= margin + 10 for pair in pairs)
    close = share(_SHORT * margin <= len(line) <= margin + 10 for line in lines)
    if max(full, close) < 0.4:
        return False
    # Sentences and verse end in punctuation or start with capitals; rows have tabs.
    pauses = share(line.rstrip(_CLOSERS).endswith(_PAUSES) for line in lines)
    capitals = share(line.lstrip()[0].isupper() and not line.isupper() for _, line in pairs)
    if pauses > 0.55 or capitals > 0.8 or share("\t" in line.lstrip() for line in lines) > 0.5:
        return False
    is_spaced = share(is_unspaced(line[-1]) for line in lines) < 0.5
    if is_spaced and share(" " in line.lstrip() for line in lines) < 0.5:
        return False
    if share(map(_INNER_PAUSE.search, lines)) > 0.2 and pauses < 0.45:
        return True  # Punctuated prose may be ragged, if it was typed, scanned or typeset.
    is_regular = are_alike(map(len, lines)) or are_alike(len(line.split()) for line in lines)
    return full >= 0.6 and (has_paragraphs or not is_spaced or not is_regular)


def _stops(line: str) -> bool:
    return line.rstrip(_CLOSERS).endswith(_STOPS)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _is_full(pair: Pair, margin: float) -> bool:
    """Whether the next line's first word would not have fitted."""
    word = pair[1].lstrip()[:_LONGEST_WORD].partition(" ")[0]
    return len(pair[0]) + 1 + (1 if is_unspaced(word[:1]) else len(word)) > margin


def _is_mid_sentence(pair: Pair) -> bool:
    line, following = pair
    if line[-1] in HYPHENS and line[-2:-1].isalpha():
        return True
    return len(line) >= _NARROWEST and following[0].islower() and not _stops(line)


def _goes_on(pair: Pair, wrapping: Wrapping) -> bool:
    if not (pair[0] and pair[1]) or wrapping.paragraphs == "empty line":
        return bool(pair[0] and pair[1])
    if wrapping.paragraphs == "indent":
        return _indent(pair[1]) <= wrapping.indent
    if wrapping.paragraphs == "typeset" and _is_mid_sentence(pair):
        return True  # A column may be much narrower than the widest lines of the file.
    # Letters differ in width, so a line of print can be full and yet short.
    return _is_full(pair, wrapping.margin * (0.95 if _stops(pair[0]) else 0.6))


def unwrapped(blocks: Iterable[str], wrapping: Wrapping, mends_words: bool) -> Iterator[str]:
    """The text with each paragraph on one line."""
    for block in in_blocks(_marked(blocks, wrapping), _BLOCK):
        yield rejoined(block) if mends_words else block.replace(WRAP, " ")


def _marked(blocks: Iterable[str], wrapping: Wrapping) -> Iterator[str]:
    held = ""  # The last line, whose end depends on the next.
    for block in blocks:
        text = held + block
        cut = max(text.rfind(end, 0, len(text.rstrip())) for end in "\r\n") + 1
        if not cut and len(text) > _SAMPLE:  # One very long line.
            cut = text.rfind(" ", 0, -_WIDEST) + 1 or len(text) - _WIDEST
            yield text[:cut]
        else:
            yield _with_marks([*lines_of(text[:cut])[:-1], text[cut:].rstrip()], wrapping)
        held = text[cut : len(text.rstrip())] + _shortened(text[len(text.rstrip()) :])
    yield held.lstrip()


def _shortened(space: str) -> str:
    return space if len(space) < _WIDEST else "\n" * min(len(lines_of(space)) - 1, 2) + " "


def _with_marks(lines: list[str], wrapping: Wrapping) -> str:
    """All but the last."""
    return "".join(
        pair[0].lstrip() + (WRAP if _goes_on(pair, wrapping) else "\n")
        for pair in itertools.pairwise(lines)
    )
