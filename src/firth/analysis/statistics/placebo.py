"""Placebo words: does a word differ more than other words do?

Between two centuries or two genres, the contexts of nearly every word differ by more than chance.
So each effect is also placed among those of the words that are nearest to it in frequency. Only a
word that is significant, and also beyond nearly all of those, stands out.
"""

from collections import Counter
from collections.abc import Iterable, Set

import numpy as np

from firth._runtime.arrays import Doubles
from firth.analysis.statistics.false_discovery import FALSE_DISCOVERY_RATE

PLACEBO_WORDS = 200
FEWEST_PLACEBO_WORDS = 20
STANDING_OUT = 95  # The least percentile of a word that stands out.

STANDS_OUT = "stands out"
DIFFERS = "differs, but not unusually"
NO_DIFFERENCE = "no difference found"
NOT_TESTED = "not tested"
VERDICTS = (STANDS_OUT, DIFFERS, NO_DIFFERENCE, NOT_TESTED)  # In the order of a list.

MEANINGS = {
    STANDS_OUT: (
        f"It differs by more than chance, and by more than {STANDING_OUT}% of the words of like "
        "frequency do."
    ),
    DIFFERS: "It differs by more than chance, but not unusually for a word of its frequency.",
    NO_DIFFERENCE: "Chance could explain the difference. That does not show that there is none.",
    NOT_TESTED: "There is too little to tell a difference from chance.",
}
MARKS = {STANDS_OUT: "**", DIFFERS: "*", NO_DIFFERENCE: "", NOT_TESTED: ""}


def placebo_ranks(rank: int, words: int) -> range:
    """Give the ranks by frequency of a word and its placebo words, among so many words."""
    first = max(min(rank - PLACEBO_WORDS // 2, words - PLACEBO_WORDS - 1), 0)
    return range(first, min(first + PLACEBO_WORDS + 1, words))


def placebos_of(ranks: Set[int], words: int) -> list[int]:
    """List the ranks of the other words that the words of these ranks are placed among."""
    return sorted({placebo for rank in ranks for placebo in placebo_ranks(rank, words)} - ranks)


def percentiles(effects: Doubles, frequencies: np.ndarray) -> Doubles:
    """Place each word's effect among those of its placebo words, from 0 to 100.

    An effect that is NaN is no placebo. The result is NaN for such a word, and for one with too
    few placebo words.
    """
    by_frequency = np.argsort(-frequencies, kind="stable")
    ranked = effects[by_frequency]
    result = np.full(len(effects), np.nan)
    for rank in np.flatnonzero(~np.isnan(ranked)).tolist():
        ranks = placebo_ranks(rank, len(ranked))
        window = ranked[ranks.start : ranks.stop]
        placebos = np.count_nonzero(~np.isnan(window)) - 1
        if placebos >= FEWEST_PLACEBO_WORDS:
            result[by_frequency[rank]] = 100 * np.count_nonzero(window < ranked[rank]) / placebos
    return result


def stands_out(significant: bool | None, percentile: float | None) -> bool:
    """Tell whether a word is significant, and also beyond its placebo words."""
    return bool(significant and percentile is not None and percentile >= STANDING_OUT)


def verdict_of(significant: bool | None, percentile: float | None) -> str:
    """Give one of `VERDICTS`. `significant` is None for a word that was not tested."""
    if significant is None:
        return NOT_TESTED
    if stands_out(significant, percentile):
        return STANDS_OUT
    return DIFFERS if significant else NO_DIFFERENCE


def describe_verdicts(verdicts: Iterable[str], things: str = "words") -> str:
    """Say how many of the tested words, or other `things`, got each verdict."""
    counts = Counter(verdicts)
    differing = counts[STANDS_OUT] + counts[DIFFERS]
    tested = differing + counts[NO_DIFFERENCE]
    placebos = f"{STANDING_OUT}% of the words of like frequency"
    if tested == 1:
        if not differing:
            return "The difference is no more than chance could give."
        text = f"The difference is more than chance gives, at the {FALSE_DISCOVERY_RATE:.0%} level."
        if counts[STANDS_OUT]:
            return f"{text} It stands out, by exceeding that of {placebos}."
        return f"{text} It does not stand out among words of like frequency."

    text = (
        f"{differing:,} of the {tested:,} {things} differ by more than chance, at a false "
        f"discovery rate of {FALSE_DISCOVERY_RATE:.0%}."
    )
    if not differing:
        return text
    verb = "stands" if counts[STANDS_OUT] == 1 else "stand"
    return f"{text} Of these, {counts[STANDS_OUT]:,} {verb} out, by differing more than {placebos}."
