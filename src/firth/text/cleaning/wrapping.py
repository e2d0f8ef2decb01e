"""Telling wrapped prose from text whose lines mean something, and unwrapping it."""

import collections
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from firth.text.cleaning.blocks import in_blocks
from firth.text.cleaning.hyphens import HYPHENS, WRAP, join_lines
from firth.text.scripts import is_unspaced

FEWEST_LINES = 4  # Fewer tell nothing about how a text is wrapped.
# Lengths in characters.
_NARROWEST_MARGIN = 30
_WIDEST_MARGIN = 250
_SAMPLE = 1 << 17
_BLOCK = 1 << 22  # It is large, as a block is the evidence on broken words.
_LONGEST_WORD = 20
_SHORT_LINE = 0.8  # As a share of the margin.
_CLOSERS = "\"'”’»)]_*」』"
_STOPS = tuple(".!?:…。！？।؟")
_PAUSES = (*_STOPS, *",;，；、،")
_LINE_END = re.compile(r"\r*\n|\r")
_INNER_PAUSE = re.compile(r"[.,;] ")

Pair = tuple[str, str]  # A line and the next.


class Wrapping(NamedTuple):
    """How a text was wrapped."""

    # What ends a paragraph. An empty line always does, and in typeset text a short line may.
    paragraphs: Literal["empty line", "indent", "short line", "typeset"]
    margin: int = 0  # The length of a full line.
    indent: int = 0  # Of the lines inside a paragraph.


def lines_of(text: str) -> list[str]:
    """Split a text at any kind of line end, and drop the white space that ends each line."""
    lines = _LINE_END.split(text) if "\r" in text else text.split("\n")
    return list(map(str.rstrip, lines))


def wrapping_of(text: str, is_typeset: bool = False) -> Wrapping | None:
    """Judge from its start how a text is wrapped. Return None if its lines mean something.

    Typeset lines, as those of a PDF file, are wrapped for certain.
    """
    lines = lines_of(text[:_SAMPLE])
    pairs = [(line, following) for line, following in itertools.pairwise(lines) if line]
    adjacent = [(line, following) for line, following in pairs if following]
    if len(adjacent) < (1 if is_typeset else FEWEST_LINES):
        return None
    lengths = sorted(len(line) for line, _ in adjacent)
    margin = lengths[len(lengths) * 95 // 100]
    if is_typeset:
        return Wrapping("typeset", margin)
    if not _NARROWEST_MARGIN <= margin <= _WIDEST_MARGIN:
        return None
    return _wrapping_of_prose(pairs, margin)


def _wrapping_of_prose(pairs: list[Pair], margin: int) -> Wrapping | None:
    """Find what marks the ends of paragraphs, from what follows the short lines."""
    adjacent = [(line, following) for line, following in pairs if following]
    indent = _usual_indent(following for _, following in adjacent)
    before_empty_line = before_indent = before_plain_line = 0
    for line, following in pairs:
        if _is_full((line, following), _SHORT_LINE * margin):
            continue
        if not following:
            before_empty_line += 1
        elif _indent(following) > indent:
            before_indent += 1
        elif _ends_sentence(line):
            before_plain_line += 1
    marked_ends = before_empty_line + before_indent

    inner = [(line, following) for line, following in adjacent if _indent(following) <= indent]
    if not _is_prose(inner, margin, has_paragraphs=marked_ends > 1):
        return None
    if before_plain_line > marked_ends:
        return Wrapping("short line", margin)
    return Wrapping("indent" if before_indent > before_empty_line else "empty line", margin, indent)


def _usual_indent(lines: Iterable[str]) -> int:
    """Find the smallest indent that is at least a fifth as common as the commonest."""
    counts = collections.Counter(map(_indent, lines))
    highest = max(counts.values())
    return min(indent for indent, count in counts.items() if 5 * count >= highest)


def _is_prose(pairs: list[Pair], margin: int, has_paragraphs: bool) -> bool:
    """Tell wrapped prose from verse, lists, tables, baskets and a sentence to a line."""
    if len(pairs) < FEWEST_LINES:
        return False
    lines = [line for line, _ in pairs]

    def share(flags: Iterable[object]) -> float:
        return sum(map(bool, flags)) / len(pairs)

    def are_alike(values: Iterable[int]) -> bool:
        return max(collections.Counter(values).values()) > 0.9 * len(pairs)

    # Wrapped lines reach the margin, or come near it.
    longest = margin + 10
    full = share(_is_full(pair, margin - 2) and len(pair[0]) <= longest for pair in pairs)
    nearly_full = share(_SHORT_LINE * margin <= len(line) <= longest for line in lines)
    if max(full, nearly_full) < 0.4:
        return False

    # Sentences and verse end in punctuation or start with capitals. Rows have tabs.
    end_in_pause = share(line.rstrip(_CLOSERS).endswith(_PAUSES) for line in lines)
    capitalized = share(line.lstrip()[0].isupper() and not line.isupper() for _, line in pairs)
    if end_in_pause > 0.55 or capitalized > 0.8:
        return False
    if share("\t" in line.lstrip() for line in lines) > 0.5:
        return False

    # A list of words has no spaces, but neither has Chinese.
    script_has_spaces = share(is_unspaced(line[-1]) for line in lines) < 0.5
    if script_has_spaces and share(" " in line.lstrip() for line in lines) < 0.5:
        return False

    if share(map(_INNER_PAUSE.search, lines)) > 0.2 and end_in_pause < 0.45:
        return True  # Punctuated prose may be ragged, if it was typed, scanned or typeset.
    # Lines that a program wrote, such as walks on a graph, are all of one length.
    is_regular = are_alike(map(len, lines)) or are_alike(len(line.split()) for line in lines)
    return full >= 0.6 and (has_paragraphs or not script_has_spaces or not is_regular)


def _ends_sentence(line: str) -> bool:
    return line.rstrip(_CLOSERS).endswith(_STOPS)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _is_full(pair: Pair, margin: float) -> bool:
    """Tell whether the next line's first word would not have fitted on this line."""
    line, following = pair
    word = following.lstrip()[:_LONGEST_WORD].partition(" ")[0]
    word_length = 1 if is_unspaced(word[:1]) else len(word)
    return len(line) + 1 + word_length > margin


def _is_mid_sentence(pair: Pair) -> bool:
    line, following = pair
    if line[-1] in HYPHENS and line[-2:-1].isalpha():
        return True
    return len(line) >= _NARROWEST_MARGIN and following[0].islower() and not _ends_sentence(line)


def _paragraph_goes_on(pair: Pair, wrapping: Wrapping) -> bool:
    line, following = pair
    if not line or not following:
        return False
    if wrapping.paragraphs == "empty line":
        return True
    if wrapping.paragraphs == "indent":
        return _indent(following) <= wrapping.indent
    if wrapping.paragraphs == "typeset" and _is_mid_sentence(pair):
        return True  # A column may be much narrower than the widest lines of the file.
    # Letters differ in width, so a line of print can be full and yet short.
    return _is_full(pair, wrapping.margin * (0.95 if _ends_sentence(line) else 0.6))


def unwrapped(blocks: Iterable[str], wrapping: Wrapping, mends_words: bool) -> Iterator[str]:
    """Yield the text with each paragraph on one line.

    Args:
        blocks: The text, cut anywhere.
        wrapping: How it is wrapped.
        mends_words: Whether words that a hyphen broke at a line's end are made whole.
    """
    for block in in_blocks(_mark_wraps(blocks, wrapping), _BLOCK):
        yield join_lines(block) if mends_words else block.replace(WRAP, " ")


def _mark_wraps(blocks: Iterable[str], wrapping: Wrapping) -> Iterator[str]:
    """Yield the text with a `WRAP` for each line end inside a paragraph."""
    held = ""  # The last line, whose end depends on the next.
    for block in blocks:
        text = held + block
        text_end = len(text.rstrip())
        cut = max(text.rfind("\r", 0, text_end), text.rfind("\n", 0, text_end)) + 1
        if not cut and len(text) > _SAMPLE:  # One very long line, of which only the end is held.
            cut = text.rfind(" ", 0, -_WIDEST_MARGIN) + 1 or len(text) - _WIDEST_MARGIN
            yield text[:cut]
        else:
            whole_lines = lines_of(text[:cut])[:-1]
            yield _join_all_but_last([*whole_lines, text[cut:text_end]], wrapping)
        held = text[cut:text_end] + _shorten_space(text[text_end:])
    yield held.lstrip()


def _shorten_space(space: str) -> str:
    """Keep a long run of white space from being carried along from block to block."""
    if len(space) < _WIDEST_MARGIN:
        return space
    line_ends = len(lines_of(space)) - 1
    return "\n" * min(line_ends, 2) + " "


def _join_all_but_last(lines: list[str], wrapping: Wrapping) -> str:
    return "".join(
        pair[0].lstrip() + (WRAP if _paragraph_goes_on(pair, wrapping) else "\n")
        for pair in itertools.pairwise(lines)
    )
