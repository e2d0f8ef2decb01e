"""Project Gutenberg's header, credits and licence, which are not part of a book."""

import re
from collections.abc import Iterable, Iterator

_LONGEST_HEADER = 30_000  # Characters. The oldest files start with the whole licence.
_LONGEST_LICENCE = 60_000  # With the next book's header.
_LONGEST_SIGN_OFF = 1000
_CREDITS_WITHIN = 2000
_NAME = re.compile(r"(?i)gutenberg")
_BEFORE_NAME = re.compile(r"(?i)(?:start|end)\s+of\s")
_START = re.compile(
    r"(?i)\*{3} ?start\s+of\s+(?:th(?:e|is)\s+)?(?:copyrighted\s+)?project\s+gutenberg"
    r"(?:[^*]{0,400}\*{3}|[^\r\n]*)|\*end\*? ?the small print![^\r\n]{0,80}\*end\*"
)
_END = re.compile(
    r"(?i)(?<![^\r\n])[ \t]{0,40}(?:\*{3} ?)?end\s+of\s+(?:th(?:e|is)\s+)?(?:copyrighted\s+)?"
    r"project\s+gutenberg"
)
_LAST_WORDS = re.compile(r"hear\s+about\s+new\s+eBooks\.")
_CREDITS = re.compile(
    r"\s*(?:Produced by|E-?text prepared by|This e-?(?:text|book) was (?:produced|prepared) by)"
    r"(?:(?:[^\r\n]{0,100}\r?\n){1,6}?(?=[ \t]*\r?\n)|[^\r\n]{0,600}(?![^\r\n]))"
)


def without_licence(blocks: Iterable[str]) -> Iterator[str]:
    """Of one book, or of several that were joined. Other text passes as it is."""
    held = ""  # What followed a book's end.
    rest = iter(blocks)
    for number, block in enumerate(rest):
        block = block if number else _without_credits(block, must_name_proofreaders=True)
        if not held and not _may_have_marker(block):
            yield block
            continue
        text, held = held + block, ""
        while text:
            start = _START.search(text)
            if start and len(text) < start.end() + _CREDITS_WITHIN:  # They go on in the next block.
                start = _START.search(text := text + next(rest, ""))
            end = _END.search(text)
            if start and not (end and end.start() < start.start()):
                header = _NAME.search(text, max(start.start() - _LONGEST_HEADER, 0), start.end())
                yield text[: text.rfind("\n", 0, (header or start).start()) + 1]
                text = _without_credits(text[start.end() :], must_name_proofreaders=False)
            elif not end:
                yield text
                break
            elif start and start.start() < end.start() + _LONGEST_LICENCE:
                yield text[: end.start()]
                text = _without_credits(text[start.end() :], must_name_proofreaders=False)
            elif len(text) < end.start() + _LONGEST_LICENCE:
                yield text[: end.start()]
                text, held = "", text[end.start() :]
            else:
                yield text[: end.start()]
                text = _after_licence(text[end.start() :])
    if len(after := _after_licence(held)) > _LONGEST_SIGN_OFF or _LAST_WORDS.search(held):
        yield after


def _may_have_marker(block: str) -> bool:
    """Searching for one letter is ten times as fast as for a word, and a pattern is slower yet."""
    if "*" in block and ("GUTENBERG" in block or "SMALL PRINT" in block):
        return True
    at = block.find("Gutenberg") if "G" in block else -1
    while at >= 0 and not _BEFORE_NAME.search(block, max(at - 50, 0), at):
        at = block.find("Gutenberg", at + 1)
    return at >= 0


def _after_licence(text: str) -> str:
    if last := _LAST_WORDS.search(text, 0, _LONGEST_LICENCE):
        return text[last.end() :]
    mentions = [found.end() for found in _NAME.finditer(text, 0, _LONGEST_LICENCE)]
    return text[max(mentions, default=0) :].partition("\n")[2]


def _without_credits(text: str, must_name_proofreaders: bool) -> str:
    credits_ = _CREDITS.match(text, 0, _CREDITS_WITHIN)
    if not credits_ or (must_name_proofreaders and "Proofread" not in credits_[0]):
        return text
    return text[credits_.end() :]
