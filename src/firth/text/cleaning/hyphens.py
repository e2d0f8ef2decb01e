"""Making whole the words that a hyphen broke at the end of a line."""

import re

from firth.text.scripts import is_unspaced

WRAP = "\v"  # Stands where a line ended inside a paragraph.
_OPTIONAL_HYPHENS = ("\xad", "¬", "\ufffe", "\x02")  # Unicode's, OCR's, and two of PDFium's.
HYPHENS = "-‐⸗" + "".join(_OPTIONAL_HYPHENS)
_LONGEST_HALF = 40
_HYPHENATING = 0.3  # The share of broken words seen whole, which shows a typesetter at work.
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_LETTERS = re.compile(r"[^\W\d_]*")


def rejoined(text: str) -> str:
    """The text with a space for each `WRAP`, or with nothing where that fell inside a word."""
    lines = text.split(WRAP)
    gaps = [" "] * len(lines)
    broken = {}
    for at in range(len(lines) - 1):
        line, following = lines[at], lines[at + 1]
        if line.endswith(_OPTIONAL_HYPHENS):
            lines[at], gaps[at] = line[:-1], ""
        elif line[-1:] in HYPHENS:
            halves = _first_letters(line[-2:-_LONGEST_HALF:-1])[::-1], _first_letters(following)
            if all(halves):
                broken[at] = halves
        elif not line.isascii() and is_unspaced(line[-1]) and is_unspaced(following[:1]):
            gaps[at] = ""
    for at in _to_join(lines, broken):
        lines[at], gaps[at] = lines[at][:-1], ""
    gaps[-1] = ""
    return "".join(map(str.__add__, lines, gaps))


def _first_letters(text: str) -> str:
    letters = _LETTERS.match(text, 0, _LONGEST_HALF)
    return letters[0].lower() if letters else ""


def _to_join(lines: list[str], broken: dict[int, tuple[str, str]]) -> list[int]:
    """The hyphen may be the author's own, as in well-known, so the rest of the text decides."""
    if not broken:
        return []
    pieces: set[str] = set()
    for at, line in enumerate(lines):
        pieces.update(line.split()[at - 1 in broken : -1 if at in broken else None])
    seen = set(_WORD.findall(" ".join(pieces).lower()))
    open_ = {at: halves for at, halves in broken.items() if "-".join(halves) not in seen}
    whole = {at for at, halves in open_.items() if "".join(halves) in seen}
    if len(whole) < _HYPHENATING * len(broken):
        return list(whole)
    return [at for at, halves in open_.items() if at in whole or not seen.issuperset(halves)]
