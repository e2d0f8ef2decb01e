"""Finding the words of scripts that put no spaces between them, with ICU."""

import re

from firth._runtime.extras import has_extra, require_extra
from firth.text.patterns import compiled
from firth.text.scripts import CJK, SOUTHEAST_ASIAN, UNSPACED

_MAY_BE_UNSPACED = re.compile("[^\0-\u0dff\u1a00-\u2e7f]")  # A quicker, looser test.
_SAMPLE = 1000  # Characters, from each of three places.
_LEAST_SHARE = 1 / 3  # Of a text's letters. A few such words in other text are left as they are.
_FEWEST_TO_INSIST = 200  # Letters. A shorter text may be a stray in a corpus that needs no ICU.
# Text that is segmented already has a space after fewer letters than these, on average.
_LONGEST_CJK_WORD, _LONGEST_OTHER_WORD = 5, 10
_RUN = rf"[{UNSPACED}][{UNSPACED}\p{{M}}]*"
# A # straight after such a letter starts no tag, as on Weibo it closes one.
_SKIP_TAG = rf"(?<![{UNSPACED}])[#@＃＠]\w+(*SKIP)(*FAIL)"


def _count_letters(character_class: str, text: str) -> int:
    return sum(map(len, compiled(f"[{character_class}]+").findall(text)))


def needs_segmenting(text: str) -> bool:
    """Whether the text is mostly in such a script, and has not been segmented before."""
    if text.isascii():
        return False
    step = max(len(text) // 3, _SAMPLE)
    sample = "".join(text[start : start + _SAMPLE] for start in range(0, len(text), step))
    if not (_MAY_BE_UNSPACED.search(sample) and compiled(f"[{UNSPACED}]").search(sample)):
        return False
    cjk_letters = _count_letters(CJK, sample)
    southeast_asian_letters = _count_letters(SOUTHEAST_ASIAN, sample)
    fewest_words = cjk_letters / _LONGEST_CJK_WORD + southeast_asian_letters / _LONGEST_OTHER_WORD
    spaces = len(compiled(rf"[{UNSPACED}][ \t](?=[{UNSPACED}])").findall(sample))
    if spaces >= fewest_words:
        return False
    letters = cjk_letters + southeast_asian_letters
    if letters < _LEAST_SHARE * _count_letters(r"\p{L}\p{M}", sample):
        return False
    return letters >= _FEWEST_TO_INSIST or has_extra("icu4py")


def require_segmenter(origin: str) -> None:
    """Refuse the text `origin`, and say what to install, unless ICU is there."""
    job = (
        f"{origin} is in a script without spaces. Unless you segment it and pass --pretokenized, it"
    )
    require_extra("cjk", job)


def segmenter_name() -> str:
    """The segmenter's name with its version, as another version may cut text otherwise."""
    import icu4py

    return f"ICU {icu4py.icu_version}"


def segmented(text: str, origin: str, space: str = " ", keeps_tags: bool = False) -> str:
    """The text with a space round each word of these scripts.

    With `keeps_tags`, a #hashtag or a @name is not cut.
    """
    runs = compiled(f"{_SKIP_TAG}|{_RUN}" if keeps_tags else _RUN)
    if text.isascii() or not runs.search(text):
        return text
    require_segmenter(origin)
    from icu4py.breakers import WordBreaker

    # One call for all the runs, as making a breaker costs more than a run does.
    words = WordBreaker("\n".join(runs.findall(text)), "und")
    spaced_runs = iter(space.join(words).split("\n"))
    return str(runs.sub(lambda _: f"{space}{next(spaced_runs)}{space}", text))
