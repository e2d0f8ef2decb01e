"""Removing the running heads and page numbers of printed pages."""

import re
from collections import Counter

Page = list[str]  # Its lines.

_EDGE_LINES = 2  # At the top and at the foot of a page.
_FEWEST_REPEATS = 3
_NUMBER = re.compile(r"\d{1,9}|\b(?=[ivxl])(?:xl|l?x{0,3})(?:ix|iv|v?i{0,3})\b(?<=[ivxl])")
_ONLY_A_PAGE_NUMBER = re.compile(r"\W*(?:page |p\. ?)?#(?: ?(?:of|/) ?#)?\W*")
_DIGITS = re.compile(r"\d{1,9}")
_ROMAN_DIGITS = {"i": 1, "v": 5, "x": 10, "l": 50}
_LONGEST_HEAD = 300  # Characters.
_WORD_BEFORE = re.compile(r"(?<!page)(?<=[^\W\d_]) $")
_WORD_AFTER = re.compile(r" (?!of \d)[^\W\d_]+\b(?! \d+\W*$)")

# A line's text before and after its page number, and that number less the page's index.
_Signature = tuple[str, str, int | None]


def without_running_heads(pages: list[Page]) -> list[Page]:
    """Remove page numbers, and lines that recur at the edges of pages but seldom in the middle.

    Two lines count as the same if they differ only in a number that keeps step with the pages.
    """
    at_edges: Counter[_Signature] = Counter()
    in_middles: Counter[str] = Counter()
    for index, page in enumerate(pages):
        edges = page[:_EDGE_LINES] + page[-_EDGE_LINES:]
        at_edges.update({signature for line in edges for signature in _signatures(line, index)})
        in_middles.update(page[_EDGE_LINES:-_EDGE_LINES])
    fewest_repeats = max(min(_FEWEST_REPEATS, len(pages)), 2)

    def is_running_head(line: str, index: int) -> bool:
        repeats = max(at_edges[signature] for signature in _signatures(line, index))
        if repeats >= fewest_repeats and repeats > in_middles[line]:
            return True
        if _DIGITS.fullmatch(line.strip()):  # It may be a table's cell.
            return int(line) == index + 1 or (repeats > 1 and repeats > in_middles[line])
        return bool(_ONLY_A_PAGE_NUMBER.fullmatch(_NUMBER.sub("#", _normalized(line))))

    trimmed_pages = [list(page) for page in pages]
    for index, page in enumerate(trimmed_pages):
        for edge in (0, -1):
            for _ in range(_EDGE_LINES):
                if page and is_running_head(page[edge], index):
                    del page[edge]
    return trimmed_pages


def _normalized(line: str) -> str:
    return " ".join(line.lower().split())


def _signatures(line: str, page_index: int) -> list[_Signature]:
    """List what a line would share with its repeats, for each number that may be the page's."""
    line = _normalized(line)
    signatures: list[_Signature] = [(line, "", None)]
    if len(line) > _LONGEST_HEAD:
        return signatures
    for number in _NUMBER.finditer(line):
        before, after = line[: number.start()], line[number.end() :]
        is_inside_sentence = _WORD_BEFORE.search(before) and _WORD_AFTER.match(after)
        if not is_inside_sentence or number[0].startswith("0"):  # Only a counter has zeros first.
            signatures.append((before, after, _value(number[0]) - page_index))
    return signatures


def _value(number: str) -> int:
    """Read an Arabic or Roman numeral."""
    if number.isdecimal():
        return int(number)
    digits = [_ROMAN_DIGITS[letter] for letter in number]
    following = [*digits[1:], 0]
    return sum(
        -digit if digit < after else digit for digit, after in zip(digits, following, strict=True)
    )
