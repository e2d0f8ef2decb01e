"""Project Gutenberg's header, credits and licence, which are not part of a book."""

import re
from collections.abc import Generator, Iterable, Iterator

# Lengths in characters.
_LONGEST_HEADER = 30_000  # The oldest files start with the whole licence.
_LONGEST_LICENCE = 60_000  # With the next book's header.
_LONGEST_SIGN_OFF = 1000  # What follows the licence's last mention of the name.
_LONGEST_CREDITS = 2000

_NAME = re.compile(r"(?i)gutenberg")
_BEFORE_NAME = re.compile(r"(?i)(?:start|end)\s+of\s")
# The markers between which a book stands. A pattern that starts with a plain character is found
# many times faster than any other.
_START = re.compile(
    r"\*(?i:\*\* ?start\s+of\s+(?:th(?:e|is)\s+)?(?:copyrighted\s+)?project\s+gutenberg"
    r"(?:[^*]{0,400}\*{3}|[^\r\n]*)|end\*? ?the small print![^\r\n]{0,80}\*end\*)"
)
_END_WORDS = re.compile(
    r"[Ee](?i:nd\s+of\s+(?:th(?:e|is)\s+)?(?:copyrighted\s+)?project\s+gutenberg)"
)
_END = re.compile(r"(?<![^\r\n])[ \t]{0,40}(?:\*{3} ?)?" + _END_WORDS.pattern)
_LONGEST_END_PREFIX = 44  # The indent and the stars.
_LAST_WORDS = re.compile(r"hear\s+about\s+new\s+eBooks\.")
_CREDITS = re.compile(
    r"\s*(?:Produced by|E-?text prepared by|This e-?(?:text|book) was (?:produced|prepared) by)"
    r"(?:(?:[^\r\n]{0,100}\r?\n){1,6}?(?=[ \t]*\r?\n)|[^\r\n]{0,600}(?![^\r\n]))"
)


def without_licence(blocks: Iterable[str]) -> Iterator[str]:
    """Remove the frame round one book, or round several that were joined. Other text passes."""
    licence = ""  # What followed a book's end, and may go on in the next block.
    remaining = iter(blocks)
    for index, block in enumerate(remaining):
        if index == 0:
            block = _without_credits(block, must_name_proofreaders=True)
        if licence or _may_have_marker(block):
            licence = yield from _between_markers(licence + block, remaining)
        else:
            yield block
    other_text = _after_licence(licence)
    if len(other_text) > _LONGEST_SIGN_OFF or _LAST_WORDS.search(licence):
        yield other_text


def _between_markers(text: str, remaining: Iterator[str]) -> Generator[str, None, str]:
    """Yield the stretches of `text` that are not frame, and return any licence that it ends in."""
    while text:
        start = _START.search(text)
        if start and len(text) < start.end() + _LONGEST_CREDITS:  # They go on in the next block.
            text += next(remaining, "")
            start = _START.search(text)
        end = _find_end(text)

        if start and not (end and end.start() < start.start()):
            yield _before_header(text, start)
            text = _without_credits(text[start.end() :], must_name_proofreaders=False)
            continue
        if not end:
            yield text
            break

        yield text[: end.start()]
        if start and start.start() < end.start() + _LONGEST_LICENCE:  # Another book follows.
            text = _without_credits(text[start.end() :], must_name_proofreaders=False)
        elif len(text) < end.start() + _LONGEST_LICENCE:
            return text[end.start() :]
        else:
            text = _after_licence(text[end.start() :])
    return ""


def _find_end(text: str) -> re.Match[str] | None:
    """Find the marker that ends a book. It starts a line."""
    words = _END_WORDS.search(text)
    return _END.search(text, max(words.start() - _LONGEST_END_PREFIX, 0)) if words else None


def _may_have_marker(block: str) -> bool:
    """Rule out most blocks quickly.

    Searching for one letter is ten times as fast as for a word, and a pattern is slower yet.
    """
    if "*" in block and ("GUTENBERG" in block or "SMALL PRINT" in block):
        return True
    position = block.find("Gutenberg") if "G" in block else -1
    while position >= 0:
        if _BEFORE_NAME.search(block, max(position - 50, 0), position):
            return True
        position = block.find("Gutenberg", position + 1)
    return False


def _before_header(text: str, start: re.Match[str]) -> str:
    """Return what precedes the header, which begins at the first line that has the name."""
    first_mention = _NAME.search(text, max(start.start() - _LONGEST_HEADER, 0), start.end())
    header_start = text.rfind("\n", 0, (first_mention or start).start()) + 1
    return text[:header_start]


def _after_licence(text: str) -> str:
    """Return what follows the licence's last words, or else its last line that has the name."""
    if last_words := _LAST_WORDS.search(text, 0, _LONGEST_LICENCE):
        return text[last_words.end() :]
    mentions = [mention.end() for mention in _NAME.finditer(text, 0, _LONGEST_LICENCE)]
    return text[max(mentions, default=0) :].partition("\n")[2]


def _without_credits(text: str, must_name_proofreaders: bool) -> str:
    """Remove the volunteers' credits from the start of a text."""
    match = _CREDITS.match(text, 0, _LONGEST_CREDITS)
    if not match or (must_name_proofreaders and "Proofread" not in match[0]):
        return text
    return text[match.end() :]
