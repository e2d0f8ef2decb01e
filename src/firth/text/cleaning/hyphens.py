"""Making whole the words that a hyphen broke at the end of a line."""

import operator
import re

from firth.text.scripts import is_unspaced

WRAP = "\v"  # Stands where a line ended inside a paragraph.
_OPTIONAL_HYPHENS = ("\xad", "¬", "\ufffe", "\x02")  # Unicode's, OCR's, and two of PDFium's.
HYPHENS = "-‐⸗" + "".join(_OPTIONAL_HYPHENS)
_LONGEST_HALF = 40  # Letters of a word, on each side of the break.
# If this share of the broken words also occurs whole, a typesetter has hyphenated the text.
_HYPHENATED_SHARE = 0.3
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_LETTERS = re.compile(r"[^\W\d_]*")

_Halves = tuple[str, str]  # The letters before and after a line's end, in lower case.


def join_lines(text: str, is_hyphenated: bool = False) -> str:
    """Replace each `WRAP` with a space, or with nothing where it fell inside a word.

    `is_hyphenated` is for a scanned page, which is too short to show that a typesetter broke its
    words. There only a capital after the break, as in Anglo-Saxon, speaks for the author's hyphen.
    """
    lines = text.split(WRAP)
    separators = [" "] * len(lines)
    broken: dict[int, _Halves] = {}  # By the index of the line that ends in a hyphen.
    for index in range(len(lines) - 1):
        line, following = lines[index], lines[index + 1]
        # Fraktur's hyphen joins a compound only before a capital.
        is_broken_in_fraktur = line.endswith("⸗") and following[:1].islower()
        if line.endswith(_OPTIONAL_HYPHENS) or is_broken_in_fraktur:
            lines[index] = line[:-1]
            separators[index] = ""
        elif line[-1:] in HYPHENS:
            halves = _letters_before_hyphen(line), _first_letters(following)
            is_compound = is_hyphenated and following[:1].isupper() and line[-2:-1].islower()
            if all(halves) and not is_compound:
                broken[index] = halves
        elif not line.isascii() and is_unspaced(line[-1]) and is_unspaced(following[:1]):
            separators[index] = ""
    for index in _breaks_to_mend(lines, broken, is_hyphenated):
        lines[index] = lines[index][:-1]
        separators[index] = ""
    separators[-1] = ""
    return "".join(map(operator.add, lines, separators))


def _first_letters(text: str) -> str:
    letters = _LETTERS.match(text, 0, _LONGEST_HALF)
    return letters[0].lower() if letters else ""


def _letters_before_hyphen(line: str) -> str:
    backwards = line[-2:-_LONGEST_HALF:-1]
    return _first_letters(backwards)[::-1]


def _breaks_to_mend(lines: list[str], broken: dict[int, _Halves], is_hyphenated: bool) -> list[int]:
    """Choose the lines whose last hyphen is the typesetter's.

    A hyphen may be the author's own, as in well-known, so the rest of the text decides. A word
    that occurs elsewhere with its hyphen keeps it, and one that occurs whole loses it. In a text
    that is clearly hyphenated the others lose it too, unless both halves are words.
    """
    if not broken:
        return []
    words = _unbroken_words(lines, broken)
    undecided = {index: halves for index, halves in broken.items() if "-".join(halves) not in words}
    seen_whole = {index for index, halves in undecided.items() if "".join(halves) in words}
    if not is_hyphenated and len(seen_whole) < _HYPHENATED_SHARE * len(broken):
        return list(seen_whole)
    return [
        index
        for index, halves in undecided.items()
        if index in seen_whole or not words.issuperset(halves)
    ]


def _unbroken_words(lines: list[str], broken: dict[int, _Halves]) -> set[str]:
    """Collect the text's words in lower case, without the halves of the broken ones."""
    tokens: set[str] = set()
    for index, line in enumerate(lines):
        first = 1 if index - 1 in broken else 0
        last = -1 if index in broken else None
        tokens.update(line.split()[first:last])
    return set(_WORD.findall(" ".join(tokens).lower()))
