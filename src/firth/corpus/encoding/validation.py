"""Inputs that read without a fault, but whose "words" are not words."""

import numpy as np
import regex
from numpy.typing import NDArray

from firth._runtime.extras import has_extra
from firth.errors import InputError
from firth.text.documents import Word
from firth.text.words.segmenter import require_segmenter

# Runs longer than nearly any word, in scripts that put no spaces between words.
_UNSEGMENTED = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}ー]{4,}|[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{10,}"
)


def refuse_non_words(
    name: str, words: list[Word], counts: NDArray[np.int64], from_text: bool
) -> None:
    """Refuse a corpus whose tokens are mostly whole sentences.

    In text, those are runs of a script without spaces. In lists, they are texts given as tokens.
    """
    if from_text:
        if not has_extra("icu4py") and _share_unsegmented(words, counts) > 0.5:
            require_segmenter(name)
        return
    spaced = [isinstance(word, str) and " " in word.strip() for word in words]
    if counts[spaced].sum() > counts.sum() / 2:
        example = words[spaced.index(True)]
        raise InputError(
            f"most tokens in {name} hold spaces, such as {example!r:.60}. Give each text as a "
            "string, not inside a list; or if these really are tokens, pass pretokenized=True."
        )


def _share_unsegmented(words: list[Word], counts: NDArray[np.int64]) -> float:
    """The share of the corpus's characters that are in runs too long to be words."""
    spellings = list(map(str, words))
    if all(map(str.isascii, spellings)):
        return 0.0
    non_ascii = [row for row, word in enumerate(spellings) if not word.isascii()]
    run_lengths = [sum(map(len, _UNSEGMENTED.findall(spellings[row]))) for row in non_ascii]
    if not any(run_lengths):
        return 0.0
    return float(counts[non_ascii] @ run_lengths / (counts @ list(map(len, spellings))))
