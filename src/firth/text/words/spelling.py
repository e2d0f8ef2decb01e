"""The rules that say which characters make a word, and which spellings are one word.

A model keeps the version that it was trained with, so a released version never changes.
"""

import functools
import unicodedata
from typing import NamedTuple

CURRENT = 2

_LETTER = r"\p{L}\p{Nd}\p{Nl}"
_APOSTROPHE_OR_JOINERS = r"'|[\u200c\u200d]+"  # The joiners of Persian and Indic scripts.
# A comma is inside a number before a group of thousands, or before one or two decimals. Other
# commas between digits separate ids, as in a basket.
_INSIDE_NUMBER = (
    r"(?<=[0-9])(?:\.(?=[0-9])|(?<![0-9]{4}),(?=[0-9]{3}(?![0-9]))"
    r"|(?<![0-9]{4})(?<![0-9],[0-9])(?<![0-9],[0-9]{2})(?<![0-9],[0-9]{3}),"
    r"(?=[0-9]{1,2}(?![0-9]|,[0-9])))"
)
# Neither holds white space, so that the scanner can find them in pieces of text.
_REST_OF_URL = r"""[^\s<>"\u3000-\u303f\uff00-\uff0f\u2013\u2014\u201c\u201d]*"""
LINK = (
    rf"(?i)(?<![a-z0-9])(?:[a-z][a-z0-9]{{1,15}}://|www\.(?=[a-z0-9])){_REST_OF_URL}"
    r"|(?<![\w.%+-])(?:mailto:)?[\w.%+-]+@[\w-]+(?:\.[\w-]+)+"
)

# Word processors curl apostrophes and put in hints for breaking lines. Neither makes a new word.
_TYPOGRAPHY = {"\u2019": "'", "\u00ad": "", "\u2060": ""}
_APOSTROPHES = "`\u00b4\u02b9\u02bb\u02bc\u2018\u201b\u2032\uff07"
# Long s, ligatures and full-width forms. All of NFKC would also join x² and Brand™ into words.
_COMMON_VARIANTS = [(0x17F, 0x17F), (0x132, 0x133), (0xFB00, 0xFB06), (0xFF0E, 0xFF5A)]
_RARE_VARIANTS = [
    (0x1E9B, 0x1E9B),
    (0xFB07, 0xFDF9),
    (0xFE70, 0xFEFC),
    (0xFF66, 0xFFDC),
    (0x1D400, 0x1D7FF),
]


def _word(inner: str) -> str:
    return rf"[{_LETTER}][{_LETTER}\p{{M}}]*(?:(?:{inner})[{_LETTER}\p{{M}}]+)*"


def _plain_forms(ranges: list[tuple[int, int]]) -> dict[str, str]:
    variants = (chr(code) for first, last in ranges for code in range(first, last + 1))
    forms = {
        own: unicodedata.normalize("NFKC", own) for own in variants if own.isalnum() or own == "．"
    }
    return {own: plain for own, plain in forms.items() if " " not in plain}


class Rules(NamedTuple):
    word: str  # A regular expression.
    replacements: dict[str, str]
    inner_ascii: str  # The characters besides letters and digits that can be in any word.


@functools.cache
def rules(version: int, rare_variants: bool = True) -> Rules:
    """Without `rare_variants`, only the commonest of the letters' other forms are replaced."""
    if version == 1:
        return Rules(_word(_APOSTROPHE_OR_JOINERS), _TYPOGRAPHY, "'")
    replacements = _TYPOGRAPHY | dict.fromkeys(_APOSTROPHES, "'") | {"\ufeff": ""}
    replacements |= _plain_forms(_COMMON_VARIANTS + _RARE_VARIANTS * rare_variants)
    word = _word(f"{_APOSTROPHE_OR_JOINERS}|{_INSIDE_NUMBER}")
    return Rules(word, replacements, "'`")


@functools.cache
def translation(version: int) -> dict[int, str]:
    return str.maketrans(rules(version).replacements)
