"""The sentences with which a page opens, for a reader who knows nothing of word vectors."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from firth._io.messages import counted
from firth.analysis.methods_text import listed
from firth.analysis.statistics.false_discovery import FALSE_DISCOVERY_RATE
from firth.analysis.statistics.placebo import DIFFERS, MEANINGS, NOT_TESTED, STANDS_OUT, VERDICTS

if TYPE_CHECKING:
    from firth.analysis.change.regression import Effect

_WORDS_NAMED = 6
_LONGEST_WORD = 40

WHAT_DIFFERING_MEANS = (
    "A word differs if it stands among other words than it does elsewhere. That may mean a new "
    "sense, or only a new topic."
)


def quoted(word: object) -> str:
    """Put a word in quotation marks, and cut it short if it is very long."""
    text = str(word)
    return f"“{text}”" if len(text) <= _LONGEST_WORD else f"“{text[:_LONGEST_WORD]}…”"


def corpus_size(facts: Mapping[str, Any]) -> str:
    """Give a corpus's size, as in "233 documents, with 1,803,899 words in all"."""
    documents = counted(facts["documents"], "documents")
    return f"{documents}, with {counted(facts['tokens_read'], 'words')} in all"


def term_in_words(effect: "Effect") -> str:
    """Say what an effect compares, as in "between democratic and whig (party)"."""
    base, other = effect.neighbours
    field, colon, _ = effect.term.partition(": ")
    if colon:
        is_period = base[:1].isdigit() and "-" in base + other
        return f"between {base} and {other}" + ("" if is_period else f" ({field})")
    field, plus, step = effect.term.rpartition(" +")
    return f"as {field} rises by {step}" if plus else f"between {base} and {other}"


def number_field(effect: "Effect") -> str | None:
    """Name the field of an effect that is a rise in a number. Groups have none."""
    field, plus, _ = effect.term.rpartition(" +")
    return field if plus and ": " not in effect.term else None


def finding(verdicts: Mapping[str, str], subject: str) -> list[str]:
    """State what a test found: first with some of its words, and then in numbers.

    Args:
        verdicts: Each word as it is to be named, with its verdict. What stands out is first.
        subject: What was compared, such as "between 1790-1899 and 1900-2021".
    """
    standing_out = [word for word, verdict in verdicts.items() if verdict == STANDS_OUT]
    differing = [word for word, verdict in verdicts.items() if verdict in (STANDS_OUT, DIFFERS)]
    tested = sum(verdict != NOT_TESTED for verdict in verdicts.values())
    if not tested:
        ranking = f" The most different seem to be {_first(verdicts)}." if verdicts else ""
        return [f"No word could be tested for a difference {subject}.{ranking}"]
    of_tested = f"Of the {counted(tested, 'words')} tested"
    if not differing:
        return [
            f"No word was found to be used differently {subject}.",
            f"{of_tested}, none differs by more than chance could explain. That does not show "
            "that there is no difference.",
        ]

    verb = "differs" if len(differing) == 1 else "differ"
    numbers = f"{of_tested}, {len(differing):,} {verb} by more than chance"
    if standing_out:
        verb = "stands" if len(standing_out) == 1 else "stand"
        lead = f"{counted(len(standing_out), 'words')} {verb} out as used differently {subject}"
        numbers += ". To stand out, a word must also differ more than nearly all the words that "
        numbers += "are about as common."
    else:
        verb = "is" if len(differing) == 1 else "are"
        lead = f"{counted(len(differing), 'words')} {verb} used differently {subject}"
        numbers += ", but none stands out from other words that are about as common."
    named = standing_out or differing
    link = ", led by" if len(named) > _WORDS_NAMED else ":"
    false_alarms = f"About 1 in {1 / FALSE_DISCOVERY_RATE:.0f} such findings may be a false alarm."
    return [f"{lead}{link} {_first(named)}.", f"{numbers} {false_alarms}"]


def _first(words: Iterable[str]) -> str:
    return listed(list(words)[:_WORDS_NAMED])


def why_untested(tested: int, is_screen: bool) -> str:
    """Say why a word that the reader seeks has no result. The sentence follows the word."""
    words = counted(tested, "words")
    if is_screen:
        return f"was not tested, as it is too rare or absent. Only {words} had enough uses."
    return f"was not tested. This page has only the {words} that its author chose."


def limits(notes: Iterable[str]) -> list[str]:
    """Give the paragraphs on how far a test can be trusted, with the test's own notes."""
    return [
        "“Chance” is the difference that appears between any two heaps of texts, merely because "
        "they are different texts. A test can show that a word is used differently, but not why. "
        "Read some of its passages before you rest an argument on it.",
        *notes,
    ]


def verdict_names() -> list[dict[str, str]]:
    """List the verdicts as `scripts/parts/verdicts.js` reads them."""
    return [{"name": verdict, "meaning": MEANINGS[verdict]} for verdict in VERDICTS]
