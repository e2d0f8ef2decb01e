"""Control characters that stand for markup while a reader gathers text.

What markup does to a word often depends on the text that follows, so a reader leaves a mark and
resolves all marks at the end. XML cannot hold these characters, so none comes from the file.
"""

import re

PARAGRAPH_END = "\x03"
WORD_END = "\x05"

# Before a letter or digit, unless a space, an opening quote or an elision (l'Italie) precedes it.
_WORD_END_BEFORE_WORD = re.compile(rf"{WORD_END}(?=\w)(?<![\s(\[“„«‘'’]{WORD_END})")


def resolve_word_ends(text: str) -> str:
    """Put a space for each `WORD_END` that needs one, so that punctuation stays by its word."""
    if WORD_END not in text:
        return text
    return _WORD_END_BEFORE_WORD.sub(" ", text).replace(WORD_END, "")


def set_off_superscript(text: str) -> str:
    """Separate a note's number from its word. Raised letters, as in 2nd, are part of the word."""
    return text if text[:1].isalpha() else f"{WORD_END}{text}{WORD_END}"
