"""Turning the text and marks that were gathered from a TEI file into running text."""

import re

from firth.text.cleaning.hyphens import HYPHENS, WRAP, join_lines
from firth.text.cleaning.markup import on_one_line
from firth.text.patterns import compiled
from firth.text.readers.markup.marks import PARAGRAPH_END, WORD_END, resolve_word_ends
from firth.text.scripts import UNSPACED

NO_BREAK = "\x01"  # The word goes on, despite any hyphen and white space around this mark.
NAME_END = "\x06"  # The word ends, unless a grammatical ending follows.
LOST_LETTERS = "\x07"  # What touches this mark is only part of a word.

_LONGEST_ENDING = 3
_AFTER_NAME = re.compile(rf"{NAME_END}(\w+)")
# In a script without spaces, the letters beside a gap may be a whole sentence, so they stay.
_FRAGMENT = rf"[[\p{{L}}\p{{M}}\p{{N}}'’]--[{UNSPACED}]]*"


def running_text(marked: str) -> str:
    """Resolve all marks, and give each paragraph one line."""
    text = on_one_line(marked).replace(PARAGRAPH_END, "\n")
    if NAME_END in text:
        text = _AFTER_NAME.sub(_after_name, text).replace(NAME_END, "")
    text = _join_unbroken_words(resolve_word_ends(text))
    lines = (line.strip(" ") for line in text.split(WRAP))
    return _drop_fragments(join_lines(WRAP.join(filter(None, lines)))) + " "


def _after_name(match: re.Match[str]) -> str:
    letters = match[1]
    is_ending = len(letters) <= _LONGEST_ENDING and letters.islower()
    return letters if is_ending else WORD_END + letters


def _join_unbroken_words(text: str) -> str:
    pieces = text.split(NO_BREAK)
    pieces[:-1] = [piece.rstrip(f" {WRAP}{HYPHENS}") for piece in pieces[:-1]]
    pieces[1:] = [piece.lstrip(f" {WRAP}") for piece in pieces[1:]]
    return "".join(pieces)


def _drop_fragments(text: str) -> str:
    """Leave out what remains of each word that has lost letters."""
    if LOST_LETTERS not in text:
        return text
    at_start = compiled(f"(?V1){_FRAGMENT}")
    at_end = compiled(f"(?V1r){_FRAGMENT}")  # It matches backwards.
    pieces = text.split(LOST_LETTERS)
    pieces[:-1] = [piece[: at_end.match(piece).start()] for piece in pieces[:-1]]
    pieces[1:] = [piece[at_start.match(piece).end() :] for piece in pieces[1:]]
    return " ".join(pieces)
