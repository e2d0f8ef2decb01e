"""The rules that say which characters make a word, and which spellings are one word.

A word is a run of letters, digits and combining marks. A few other characters belong to it when
they stand between two of those, and the rules' versions differ in which:

1. An apostrophe, as in don't, and the zero-width joiners.
2. Also a point or a comma inside a number. Variant letters become plain. Links are left out.
3. Also underscores, as in user_7, and the quotation mark of a Hebrew acronym, both as in
   Unicode's rules for words (UAX 29). Arabic's tatweel is dropped.

A model keeps the version that it was trained with, so a released version never changes.
`social.py` has the words that `--social` adds to any version.
"""

import functools
import unicodedata
from typing import NamedTuple

from firth.text.words import social as social_words

CURRENT = 3

_LETTER = r"\p{L}\p{Nd}\p{Nl}"
_APOSTROPHE_OR_JOINERS = r"'|[\u200c\u200d]+"  # The joiners of Persian and Indic scripts.
# A comma is inside a number before a group of thousands, or before one or two decimals. Other
# commas between digits separate ids, as in a basket.
_INSIDE_NUMBER = (
    r"(?<=[0-9])(?:\.(?=[0-9])|(?<![0-9]{4}),(?=[0-9]{3}(?![0-9]))"
    r"|(?<![0-9]{4})(?<![0-9],[0-9])(?<![0-9],[0-9]{2})(?<![0-9],[0-9]{3}),"
    r"(?=[0-9]{1,2}(?![0-9]|,[0-9])))"
)
# Any number of them join, so user__7 and d__n are whole. Those at a word's ends are left out, as
# they mark _italics_, or the blank in Mr. B____.
_UNDERSCORES = "_+"
# After a Hebrew letter or one of its points, and before another letter.
_INSIDE_HEBREW_ACRONYM = r'(?<=[\u0591-\u05ea])"(?=[\u05d0-\u05ea])'

# A URL or an e-mail address. Neither holds white space, so the scanner finds them within pieces.
_REST_OF_URL = r"""[^\s<>"\u3000-\u303f\uff00-\uff0f\u2013\u2014\u201c\u201d]*"""
_FIRST_LINK = (
    rf"(?i)(?<![a-z0-9])(?:[a-z][a-z0-9]{{1,15}}://|www\.(?=[a-z0-9])){_REST_OF_URL}"
    r"|(?<![\w.%+-])(?:mailto:)?[\w.%+-]+@[\w-]+(?:\.[\w-]+)+"
)
# From version 3, no part of a link is punctuation alone, as in "http://" or "-@a.b". The scanner
# cuts that off a piece's ends, and so would find a word where a query found a link.
_URL = rf"(?<![a-z0-9])(?:[a-z][a-z0-9]{{1,15}}://(?=[/\[:]*\w)|www\.(?=[a-z0-9])){_REST_OF_URL}"
_ADDRESS = r"(?:(?<!\w)mailto:|(?<![\w.%+-]))[.%+-]*\w[\w.%+-]*@[\w-]+(?:\.-*\w[\w-]*)+"
_LINK = f"(?i){_URL}|{_ADDRESS}"
# Posts show links without their scheme. Scraped tweets glue that of a picture to their last word.
_BARE_URL = (
    r"(?:pic\.(?:twitter|x)\.com|(?<![a-z0-9@#])[a-z0-9][a-z0-9-]{0,62}"
    rf"\.(?:com|org|net|edu|gov|co|co\.uk|io|ly|gl|be|me|tv|tt))/(?=\w){_REST_OF_URL}"
)
# After an @, an address is a name on Mastodon.
_SOCIAL_LINK = f"(?i){_URL}|{_BARE_URL}|(?<!@){_ADDRESS}"

# Word processors curl apostrophes and put in hints for breaking lines. Neither makes a new word.
_TYPOGRAPHY = {"\u2019": "'", "\u00ad": "", "\u2060": ""}
_APOSTROPHES = "`\u00b4\u02b9\u02bb\u02bc\u2018\u201b\u2032\uff07"
_BYTE_ORDER_MARK = "\ufeff"
# Hebrew's geresh and gershayim are mostly typed as ' and ", which a word processor may curl.
_HEBREW_PUNCTUATION = {"\u05f3": "'", "\u05f4": '"', "\u201c": '"', "\u201d": '"'}
_TATWEEL = "\u0640"  # It only stretches an Arabic word.

# Ranges of variant forms. All of NFKC would also join x² and Brand™ into words.
_COMMON_VARIANTS = [
    (0x17F, 0x17F),  # The long s.
    (0x132, 0x133),  # The ligature ij.
    (0xFB00, 0xFB06),  # Latin ligatures.
    (0xFF0E, 0xFF5A),  # Full-width letters and digits, and the point.
]
_RARE_VARIANTS = [
    (0x1E9B, 0x1E9B),  # The long s with a dot.
    (0xFB07, 0xFDF9),  # Presentation forms of Armenian, Hebrew and Arabic.
    (0xFE70, 0xFEFC),  # More of Arabic.
    (0xFF66, 0xFFDC),  # Half-width katakana and hangul.
    (0x1D400, 0x1D7FF),  # Mathematical letters, such as bold and italic ones.
]
_FULL_WIDTH_POINT = "\uff0e"


class Rules(NamedTuple):
    """One version of the rules."""

    word: str  # A regular expression, for text in which the replacements have been made.
    replacements: dict[str, str]  # For single characters.
    inner_ascii: str  # The characters besides letters and digits that can be in any word.
    link: str = _FIRST_LINK  # A regular expression. Version 1 does not look for links.


@functools.cache
def rules(version: int, rare_variants: bool = True, social: bool = False) -> Rules:
    """The rules of a version. Without `rare_variants`, only the common variants are replaced."""
    if social:
        usual = rules(version, rare_variants)
        return usual._replace(
            word=f"{social_words.WORD}|{usual.word}",
            replacements=usual.replacements | social_words.replacements(),
            link=_SOCIAL_LINK,
        )
    if version == 1:
        return Rules(_word_pattern([_APOSTROPHE_OR_JOINERS]), _TYPOGRAPHY, "'")

    inner = [_APOSTROPHE_OR_JOINERS, _INSIDE_NUMBER]
    replacements = _TYPOGRAPHY | dict.fromkeys(_APOSTROPHES, "'") | {_BYTE_ORDER_MARK: ""}
    replacements |= _plain_forms(_COMMON_VARIANTS)
    if rare_variants:
        replacements |= _plain_forms(_RARE_VARIANTS)
    if version == 2:
        return Rules(_word_pattern(inner), replacements, "'`")

    inner += [_UNDERSCORES, _INSIDE_HEBREW_ACRONYM]
    # The plain forms of some Arabic variants hold a tatweel too.
    replacements = {old: new.replace(_TATWEEL, "") for old, new in replacements.items()}
    replacements |= _HEBREW_PUNCTUATION | {_TATWEEL: ""}
    return Rules(_word_pattern(inner), replacements, "'`_", _LINK)


@functools.cache
def translation(version: int, social: bool) -> dict[int, str]:
    """A version's replacements, as a table for `str.translate`."""
    return str.maketrans(rules(version, social=social).replacements)


def _word_pattern(inner: list[str]) -> str:
    """Letters and their marks, and any match of `inner` that has those on both sides."""
    return rf"[{_LETTER}][{_LETTER}\p{{M}}]*(?:(?:{'|'.join(inner)})[{_LETTER}\p{{M}}]+)*"


def _plain_forms(ranges: list[tuple[int, int]]) -> dict[str, str]:
    forms = {}
    for first, last in ranges:
        for variant in map(chr, range(first, last + 1)):
            if variant.isalnum() or variant == _FULL_WIDTH_POINT:
                plain = unicodedata.normalize("NFKC", variant)
                if " " not in plain:
                    forms[variant] = plain
    return forms
