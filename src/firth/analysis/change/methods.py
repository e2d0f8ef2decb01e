"""What the methods paragraph says about the tests of `compare` and `regress`."""

from typing import TYPE_CHECKING

from firth._io.messages import counted
from firth.analysis.change.changes import Comparison
from firth.analysis.statistics.false_discovery import FALSE_DISCOVERY_RATE
from firth.analysis.statistics.permutation import CHANCE_QUANTILE
from firth.analysis.statistics.placebo import PLACEBO_WORDS, STANDING_OUT

if TYPE_CHECKING:
    from firth.analysis.change.regression import Regression

_FALSE_DISCOVERIES = (
    f"the false discovery rate was held at {FALSE_DISCOVERY_RATE:.0%} "
    "(Benjamini and Hochberg, 1995)"
)
_PLACEBO_WORDS = (
    f"A significant word stands out if its effect exceeds {STANDING_OUT}% of those of the (up to) "
    f"{PLACEBO_WORDS} words nearest to it in frequency."
)


def comparison_test_sentences(result: Comparison) -> list[str]:
    """Say how the words of a comparison were tested, if they were."""
    if not result.deals:
        return []
    units = "blocks of text" if result.has_blocks else _units(result.cluster_by)
    sentences = [
        "Each distance was tested against a null distribution: the distances of words of like "
        f"frequency and spread, in {counted(result.deals, 'random permutations')} of the {units}.",
        f"Pictures shade its lower {CHANCE_QUANTILE:.0%}.",
    ]
    if len(result.names) > 2:
        sentences.append(
            "A word was scored between neighbouring slices and across its best split, and its "
            "highest score was compared with the highest in the permutations."
        )
    return [
        *sentences,
        f"Over all the words, {_FALSE_DISCOVERIES}.",
        "A word's effect is its distance less the median of the null distribution.",
        _PLACEBO_WORDS,
    ]


def regression_test_sentences(result: "Regression") -> list[str]:
    """Say how the effects of a regression were estimated and tested."""
    return [
        "Effects are squared distances, corrected for bias (Green et al., 2025) with the "
        "cluster-robust variance of Bell and McCaffrey (2002).",
        f"Intervals come from a jackknife over the {_units(result.cluster_by)}, and p-values from "
        "a wild bootstrap of the same units (Cameron, Gelbach and Miller, 2008).",
        f"Over the {counted(len(result), 'tests')}, {_FALSE_DISCOVERIES}.",
        _PLACEBO_WORDS,
    ]


def _units(cluster_by: str | None) -> str:
    return f"documents, grouped by {cluster_by}" if cluster_by else "documents"
