"""What `axis_over_time` and `weat_over_time` return."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from firth._io.messages import counted
from firth.analysis.records import Records
from firth.analysis.statistics.false_discovery import FALSE_DISCOVERY_RATE
from firth.analysis.statistics.placebo import NOT_TESTED, PLACEBO_WORDS, describe_verdicts
from firth.corpus.windows import CONTEXT_REACH
from firth.model.model import Model

POSITION = "position"
EFFECT_SIZE = "effect size"


@dataclass(frozen=True)
class PeriodValue:
    """A word's position, or a WEAT's effect size, in one period.

    Attributes:
        period: The period's name.
        value: The value, or None if the period has too few uses.
        low: The lower end of its 95% interval, or None if too few groups of documents have uses.
        high: The upper end.
        uses: How many uses it rests on.
    """

    period: str
    value: float | None
    low: float | None
    high: float | None
    uses: int


@dataclass(frozen=True)
class Trend:
    """How a word's position, or a WEAT's effect size, moves through the periods.

    All but `word`, `periods` and the verdicts are None if the trend cannot be tested.

    Attributes:
        word: The word; or for a WEAT, its two groups of targets.
        periods: The value in each period.
        change: How far a straight line through the periods rises, from the first to the last.
        low: The lower end of the change's 95% interval.
        high: The upper end.
        p_value: The probability of so large a change, up or down, by chance.
        q_value: The lowest false discovery rate, over this run's words, at which it is a finding.
        percentile: Where the size of the change stands among those of words of like frequency,
            from 0 to 100. It is also None if there are too few such words.
        significant: Whether `q_value` is 5% or less.
        stands_out: Whether it is significant, and also beyond the words of like frequency.
        verdict: "stands out", "differs, but not unusually", "no difference found" or "not tested".
    """

    word: str
    periods: list[PeriodValue]
    change: float | None = None
    low: float | None = None
    high: float | None = None
    p_value: float | None = None
    q_value: float | None = None
    percentile: float | None = None
    significant: bool = False
    stands_out: bool = False
    verdict: str = NOT_TESTED

    def rows(self) -> list[dict[str, Any]]:
        """Give a row for each period, which also has the trend, as `--csv` prints them."""
        trend = dict(vars(self))
        del trend["word"], trend["periods"]
        trend["change_low"], trend["change_high"] = trend.pop("low"), trend.pop("high")
        return [{"word": self.word, **vars(period), **trend} for period in self.periods]


class Trends(Records[Trend]):
    """The result of `axis_over_time` or `weat_over_time`: a list of `Trend`s.

    An axis has one for each word, and a WEAT has one in all. It also has `to_pandas()` and
    `to_polars()`.

    Attributes:
        measure: "position" or "effect size".
        poles: The words of the pole that negative values lean to, and those of the other.
        model: The model that gave the poles and the uses their vectors.
        corpus: The corpus's sizes and fingerprint.
        by: How the corpus was cut into periods.
        cluster_by: The field whose documents count as one unit, or None if each is one by itself.
        notes: Sentences on the unit, on joined bins and gaps, and on what could not be tested.
    """

    def __init__(
        self,
        trends: Iterable[Trend],
        *,
        measure: str,
        poles: tuple[list[str], list[str]],
        model: Model,
        corpus: dict[str, Any],
        by: str,
        cluster_by: str | None,
        notes: list[str],
    ) -> None:
        super().__init__(trends)
        self.measure = measure
        self.poles = poles
        self.model = model
        self.corpus = corpus
        self.by = by
        self.cluster_by = cluster_by
        self.notes = notes

    def summary(self) -> str:
        """Say what was found in one line, and what to bear in mind in further lines."""
        verdicts = [trend.verdict for trend in self if trend.verdict != NOT_TESTED]
        finding = describe_verdicts(verdicts, "trends") if verdicts else "No trend was tested."
        return "\n".join([finding, *self.notes])

    def method_sentences(self) -> list[str]:
        """Describe the analysis, for the paragraph that `describe_methods` writes."""
        start, end = (", ".join(pole) for pole in self.poles)
        units = (
            f"groups of documents with one {self.cluster_by}" if self.cluster_by else "documents"
        )
        sentences = [
            f"In each period of {self.by}, a word was given an à la carte vector (Khodak et al., "
            f"2018) from the {CONTEXT_REACH} words on each side of its uses.",
            f"This was projected on one axis for all periods, from ({start}) to ({end}).",
        ]
        if self.measure == EFFECT_SIZE:
            sentences.append(
                "The effect size (Caliskan, Bryson and Narayanan, 2017) is the difference between "
                "the two groups of targets, over their standard deviation in the whole corpus."
            )
        return [
            *sentences,
            f"Intervals and tests of the linear trend come from a jackknife over {units}.",
            f"Over the {counted(len(self), 'trends')}, the false discovery rate was held at "
            f"{FALSE_DISCOVERY_RATE:.0%} (Benjamini and Hochberg, 1995).",
            f"Each trend was ranked among up to {PLACEBO_WORDS} placebos of like frequency.",
        ]
