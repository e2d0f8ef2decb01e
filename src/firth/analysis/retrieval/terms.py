"""From words to the terms of a keyword search: in lower case, and without their endings."""

import functools
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import Stemmer

from firth._runtime.arrays import Longs
from firth.errors import SettingsError
from firth.text.words.tokenizer import JOINER, Tokenizer

AUTO = "auto"
NO_LANGUAGE = "none"
# For each language that can be told, the list of bm25s that has its stop words.
_STOP_WORD_LISTS = {
    "danish": "STOPWORDS_DANISH",
    "dutch": "STOPWORDS_DUTCH",
    "english": "STOPWORDS_EN_PLUS",
    "french": "STOPWORDS_FRENCH",
    "german": "STOPWORDS_GERMAN",
    "italian": "STOPWORDS_ITALIAN",
    "norwegian": "STOPWORDS_NORWEGIAN",
    "portuguese": "STOPWORDS_PORTUGUESE",
    "russian": "STOPWORDS_RUSSIAN",
    "spanish": "STOPWORDS_SPANISH",
    "swedish": "STOPWORDS_SWEDISH",
    "turkish": "STOPWORDS_TURKISH",
}
# Most languages' stop words are a third or more of their prose, and less of their titles. Words of
# one letter are not counted, as many languages share them.
_LEAST_SHARE_OF_STOP_WORDS = 0.15
# Those of Russian and Turkish are a smaller share, but still about half of the commonest words.
_COMMONEST_WORDS = 30
_FEWEST_AMONG_THE_COMMONEST = 12


def check_language(language: str) -> None:
    if language not in (AUTO, NO_LANGUAGE, *Stemmer.algorithms()):
        raise SettingsError(
            f"--language must be {AUTO}, {NO_LANGUAGE} or one of "
            f"{', '.join(Stemmer.algorithms())}; not {language!r}."
        )


@functools.cache
def stop_words_of(language: str) -> frozenset[str]:
    """They are empty for a language that has no list."""
    from bm25s import stopwords

    if language not in _STOP_WORD_LISTS:
        return frozenset()
    return frozenset(getattr(stopwords, _STOP_WORD_LISTS[language]))


def likeliest_language(words: Sequence[Any], counts: Longs) -> str:
    """The language whose stop words make up most of a corpus, if that is a fair share of it."""
    spellings = [str(word).lower() for word in words]

    def telling_words(language: str) -> set[str]:
        return {word for word in stop_words_of(language) if len(word) > 1}

    def share(language: str) -> float:
        stop_words = telling_words(language)
        rows = [row for row, word in enumerate(spellings) if word in stop_words]
        return int(counts[rows].sum()) / max(int(counts.sum()), 1)

    language = max(_STOP_WORD_LISTS, key=share)
    if share(language) >= _LEAST_SHARE_OF_STOP_WORDS:
        return language
    commonest = {spellings[row] for row in np.argsort(-counts, kind="stable")[:_COMMONEST_WORDS]}
    if len(commonest & telling_words(language)) >= _FEWEST_AMONG_THE_COMMONEST:
        return language
    return NO_LANGUAGE


def plain_words(token: Any, tokenizer: Tokenizer) -> list[str]:
    """A token in lower case, or each word of a phrase: "york" should find new_york."""
    spelling = str(token).lower()
    return spelling.split(JOINER) if tokenizer.phrases else [spelling]


def stems_of(words: Collection[str], language: str) -> list[str]:
    if language == NO_LANGUAGE:
        return list(words)
    # A stemmer has state, so threads must not share one.
    return list(Stemmer.Stemmer(language, 0).stemWords(words))
