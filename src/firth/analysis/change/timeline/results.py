"""What `timeline` returns."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from firth._io.messages import counted
from firth.analysis.change.timeline.dates import When
from firth.analysis.change.timeline.dating import CONFIDENCE
from firth.analysis.records import Records
from firth.analysis.statistics.false_discovery import FALSE_DISCOVERY_RATE
from firth.analysis.statistics.placebo import PLACEBO_WORDS, describe_verdicts
from firth.corpus.groups import Groups
from firth.corpus.windows import CONTEXT_REACH
from firth.model.model import Model
from firth.text.quoting.concordance import Passage

SIDES = ("before", "after")


@dataclass(frozen=True)
class CurvePoint:
    """How a word is used in one stretch of time.

    Attributes:
        when: The date of the stretch's middle document.
        first: Its first date.
        last: Its last date.
        position: Where its uses lie between the mean use before the change, at 0, and the mean use
            after it, at 1. Each document is measured against means that leave it out. So the
            points of a faint change stay short of both ends, and with no change they are near 0.5.
        uses: How many uses it has.
    """

    when: When
    first: When
    last: When
    position: float
    uses: int


@dataclass(frozen=True)
class Shift:
    """When one word changed most, and by how much.

    Attributes:
        word: The word, as training spells it.
        when: The first date of the later usage: a number in the field's units, or an ISO date.
        low: The start of that date's 90% interval. Unless the change is significant, the interval
            spans all of the word's uses.
        high: Its end.
        effect: How far apart the mean uses before and after are: about 0 for the same contexts,
            and 1 for unrelated ones. What noise adds has been taken out, so it can be negative.
        percentile: Where the effect stands among those of words of like frequency, from 0 to 100,
            or None if there are too few such words.
        p_value: The probability of so clear a split, at any date, by chance.
        q_value: The lowest false discovery rate, over this run's words, at which it is a finding.
        significant: Whether `q_value` is 5% or less.
        stands_out: Whether it is significant, and also beyond the words of like frequency.
        verdict: "stands out", "differs, but not unusually" or "no difference found".
        uses: How many uses of the word were compared.
        documents: How many documents they are in.
        note: What to bear in mind, such as a gap in the dates. It is empty for most words.
        neighbours: The words nearest to the contexts "before" and "after".
        passages: Uses that are typical of each side. The `slice` of each is its side.
        curve: How the word is used in up to 24 stretches of time.
    """

    word: str
    when: When
    low: When
    high: When
    effect: float
    percentile: float | None
    p_value: float
    q_value: float
    significant: bool
    stands_out: bool
    verdict: str
    uses: int
    documents: int
    note: str
    neighbours: dict[str, list[Any]]
    passages: list[Passage]
    curve: list[CurvePoint]

    def rows(self) -> list[dict[str, Any]]:
        """Flatten the shift into one row, without its passages and curve, as `--csv` prints it."""
        row = dict(vars(self))
        del row["neighbours"], row["passages"], row["curve"]
        for side, near in self.neighbours.items():
            row[f"near_{side}"] = " ".join(map(str, near))
        return [row]


class Timeline(Records[Shift]):
    """The result of `firth.timeline`: a list with a `Shift` for each word.

    Words that you named keep their order. Otherwise those that stand out come first, and then the
    larger effects. It also has `to_pandas()` and `to_polars()`.

    Attributes:
        model: The model that gave the uses their vectors.
        corpus: The corpus's sizes and fingerprint.
        by: The field of the dates.
        first: The corpus's first date.
        last: Its last date.
        cluster_by: The field whose documents count as one unit, or None if each is one by itself.
        groups: How many such units there are.
        notes: Sentences on the unit, on gaps in the dates, and on words that were left out.
        is_screen: Whether all frequent words were tested, and not some that you named.
    """

    def __init__(
        self,
        shifts: Iterable[Shift],
        *,
        model: Model,
        corpus: dict[str, Any],
        by: str,
        span: tuple[When, When],
        groups: Groups,
        notes: list[str],
        is_screen: bool,
    ) -> None:
        super().__init__(shifts)
        self.model = model
        self.corpus = corpus
        self.by = by
        self.first, self.last = span
        self.cluster_by = groups.field
        self.groups = len(set(groups.labels.tolist()))
        self.notes = notes
        self.is_screen = is_screen

    def summary(self) -> str:
        """Say what was found in one line, and what to bear in mind in further lines."""
        return "\n".join([describe_verdicts(shift.verdict for shift in self), *self.notes])

    def method_sentences(self) -> list[str]:
        """Describe the analysis, for the paragraph that `describe_methods` writes."""
        units = f"all documents with one {self.cluster_by}" if self.cluster_by else "each document"
        return [
            f"Each use of a word was given the vector of the {CONTEXT_REACH} words on each side, "
            "weighted by smooth inverse frequency (Arora, Liang and Ma, 2017), and adjusted for "
            "the mean of its document.",
            f"With the documents in order of {self.by}, each word was scanned for the split with "
            "the largest standardised cumulative sum.",
            f"P-values come from a wild cluster bootstrap that flips the signs of {units} "
            f"({counted(self.groups, 'units')}).",
            f"Over the {counted(len(self), 'words')}, the false discovery rate was held at "
            f"{FALSE_DISCOVERY_RATE:.0%} (Benjamini and Hochberg, 1995).",
            f"Each effect was ranked among those of up to {PLACEBO_WORDS} words of like frequency.",
            f"The {CONFIDENCE:.0%} intervals of dates come from the likelihood of each split, "
            "flattened for the dependence between documents.",
        ]
