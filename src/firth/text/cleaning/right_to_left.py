"""Putting the words of Hebrew and Arabic lines in the order in which they are read.

A PDF file says only where each letter is drawn. PDFium puts the letters of each right-to-left
word in order, but may give the words as they stand on the page, from left to right.
"""

import re

_DIGITS = "\u0660-\u0669\u06f0-\u06f9"  # Arabic's, which run from left to right.
# The letters and signs of Hebrew, Arabic, Syriac, Thaana and N'Ko, and their presentation forms.
_LETTERS = "\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_OTHER_LETTER = rf"[^\W\d_{_LETTERS}]"
_NO_LETTER = rf"(?:(?![{_LETTERS}])[\W\d_])"

WORD = re.compile(rf"[{_LETTERS}]+")
_OTHER_WORD = re.compile(rf"{_OTHER_LETTER}+")
_NUMBER = r"\d+(?:[.,:/\u066b\u066c]\d+)*"
_LEFT_TO_RIGHT_PHRASE = rf"{_OTHER_LETTER}(?:{_NO_LETTER}*+{_OTHER_LETTER})*+\d*"
# These keep their inner order when a line is reversed.
_WORD_OR_SIGN = re.compile(rf"{WORD.pattern}|{_OTHER_LETTER}+\d*|{_NUMBER}|.")
_PHRASE_OR_SIGN = re.compile(rf"{WORD.pattern}|{_LEFT_TO_RIGHT_PHRASE}|{_NUMBER}|.")
_RIGHT_TO_LEFT_PHRASE = re.compile(
    rf"[{_LETTERS}{_DIGITS}](?:[^\w{_LETTERS}]*+[0-9]*+[^\w{_LETTERS}]*+[{_LETTERS}{_DIGITS}])*+"
)


def runs_right_to_left(text: str) -> bool:
    """Tell whether most of a text's letters are of a right-to-left script."""
    return sum(map(len, WORD.findall(text))) > sum(map(len, _OTHER_WORD.findall(text)))


def in_reading_order(line: str, page_runs_right_to_left: bool) -> str:
    """Reorder a line whose words are given from left to right."""
    if page_runs_right_to_left or not _OTHER_WORD.search(line):
        return _reversed(line)
    return _RIGHT_TO_LEFT_PHRASE.sub(lambda phrase: _reversed(phrase[0]), line)


def mirrored(line: str) -> str:
    """Reverse the order of all words in a line, whatever their script."""
    return "".join(reversed(_WORD_OR_SIGN.findall(line)))


def _reversed(text: str) -> str:
    return "".join(reversed(_PHRASE_OR_SIGN.findall(text)))
