"""Lists of tokens as they are printed, which is how a data frame saves them in a CSV file."""

import codecs
import csv
import re

_STRING = r"""'((?:[^'\\]|\\.)*+)'|"((?:[^"\\]|\\.)*+)\""""
_LIST = re.compile(rf"\[(?:[\[\],\s]|u?(?:{_STRING}))*+(?<=\])")
_STRING_OR_END = re.compile(rf"{_STRING}|\]")
_ESCAPE = re.compile(r"(?:\\(?:u[\da-fA-F]{4}|x[\da-fA-F]{2}|U000[\da-fA-F]{5}|[nrt]))+|\\(.)")
# Python's sets and tuples, and R's vectors.
_OTHER_COLLECTION = re.compile(r"(?:frozenset\(\{|c\(|[{(])(.*?)(?:\}\)|[})])", re.DOTALL)
_UNQUOTED_LIST = re.compile(r"""(?:c\(|[\[{]|\((?=\d+,))(?!')([^\[\]{}]*)[\]})]""")


def printed_segments(text: str) -> list[list[str]] | None:
    """None unless the text is a printed list of tokens, or a list of such lists."""
    segments = _quoted_segments(text)
    has_space = [" " in token.strip() for segment in segments or () for token in segment]
    are_sentences = 2 * sum(has_space) >= len(has_space)
    return None if are_sentences else segments


def printed_baskets(text: str) -> list[list[str]] | None:
    """Like `printed_segments`, but items may hold spaces, and need no quotation marks."""
    text = text.strip()
    if not text.endswith(("]", "}", ")")):
        return None
    other = _OTHER_COLLECTION.fullmatch(text)
    if (baskets := _quoted_segments(f"[{other[1]}]" if other else text)) is not None:
        return baskets
    if not (unquoted := _UNQUOTED_LIST.fullmatch(text)):
        return None
    is_array_of_ids = all(map(str.isdecimal, unquoted[1].split()))  # NumPy prints no commas.
    if is_array_of_ids:
        return [unquoted[1].split()]
    # PostgreSQL quotes only the items that need it.
    return [next(csv.reader([" ".join(unquoted[1].splitlines())], skipinitialspace=True))]


def _quoted_segments(text: str) -> list[list[str]] | None:
    if not text.startswith("[") or not _LIST.fullmatch(text.rstrip()):
        return None
    segments: list[list[str]] = [[]]
    for found in _STRING_OR_END.finditer(text):
        if token := found[1] or found[2]:
            segments[-1].append(_ESCAPE.sub(_unescape, token) if "\\" in token else token)
        elif found[0] == "]" and segments[-1]:
            segments.append([])
    return segments[:-1]


def _unescape(escape: re.Match[str]) -> str:
    # JSON writes a character beyond the first 65,536 as two escapes.
    halves = escape[1] or codecs.decode(escape[0], "unicode_escape")
    return halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
