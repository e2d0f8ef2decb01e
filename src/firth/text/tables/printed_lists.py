"""Lists of tokens as they are printed, which is how a data frame saves them in a CSV file."""

import codecs
import re

_STRING = r"""'((?:[^'\\]|\\.)*+)'|"((?:[^"\\]|\\.)*+)\""""
_LIST = re.compile(rf"\[(?:[\[\],\s]|u?(?:{_STRING}))*+(?<=\])")
_ITEM = re.compile(rf"{_STRING}|\]")
_ESCAPE = re.compile(r"(?:\\(?:u[\da-fA-F]{4}|x[\da-fA-F]{2}|U000[\da-fA-F]{5}|[nrt]))+|\\(.)")


def printed_segments(text: str) -> list[list[str]] | None:
    """None unless the text is such a list, or a list of them."""
    if not text.startswith("[") or not _LIST.fullmatch(text.rstrip()):
        return None
    segments: list[list[str]] = [[]]
    for item in _ITEM.finditer(text):
        if token := item[1] or item[2]:
            segments[-1].append(_ESCAPE.sub(_character, token) if "\\" in token else token)
        elif item[0] == "]" and segments[-1]:
            segments.append([])
    spaced = [" " in token.strip() for segment in segments for token in segment]
    return segments[:-1] if 2 * sum(spaced) < len(spaced) else None  # Or they are sentences.


def _character(escape: re.Match[str]) -> str:
    # JSON writes a character beyond the first 65,536 as two escapes.
    halves = escape[1] or codecs.decode(escape[0], "unicode_escape")
    return halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
