"""Concepts over time, after Garg et al. (2018): an axis or a WEAT in each period of a corpus."""

from dataclasses import dataclass
from typing import Any

from firth._runtime.blas import one_thread
from firth.analysis.concepts.trends import Trends
from firth.analysis.options import SliceOptions
from firth.analysis.shared_space import TRAINING_OPTIONS, SharedSpace, SharedSpaceOptions
from firth.config.options import Given
from firth.config.signatures import takes_options
from firth.corpus.groups import GroupOptions
from firth.corpus.vocabulary import SourceOrStage
from firth.errors import SettingsError
from firth.model.model import Words, as_list


@dataclass(frozen=True, kw_only=True)
class _PeriodOptions(SharedSpaceOptions, GroupOptions, SliceOptions): ...


@dataclass(frozen=True)
class _AxisParameters(_PeriodOptions):
    source: SourceOrStage
    start: Words
    end: Words
    words: Words


@dataclass(frozen=True)
class _WeatParameters(_PeriodOptions):
    source: SourceOrStage
    x: Words
    y: Words
    a: Words
    b: Words


@takes_options(_AxisParameters, TRAINING_OPTIONS)
def axis_over_time(
    source: SourceOrStage, start: Words, end: Words, words: Words, *, given: Given
) -> Trends:
    """Follow words along the line from one pole to another, through the periods that `by` makes.

    Args:
        source: The corpus, in any form that `train` takes.
        start: The word or words of the first pole, towards which positions are negative.
        end: The word or words of the second pole.
        words: The words to follow.

    Returns:
        A `Trend` for each word: its position in each period with an interval, and a test of the
        trend.

    Example:
        >>> options = {"names": "{year:d}{}", "by": "year:1900", "model": model}
        >>> (energy,) = firth.axis_over_time(speeches, "zeal", "oil", "energy", **options)
        >>> energy.significant, [period.value > 0 for period in energy.periods]
        (True, [False, True])
    """
    from firth.analysis.concepts.periods import PeriodStudy

    by, poles = _periods_option(given), (_texts(start), _texts(end))
    with SharedSpace(source, given, [by]) as space:
        study = PeriodStudy(space, by, given.get("cluster_by"), poles)
    with one_thread():
        return study.axis_trends(_texts(words))


@takes_options(_WeatParameters, TRAINING_OPTIONS)
def weat_over_time(
    source: SourceOrStage, x: Words, y: Words, a: Words, b: Words, *, given: Given
) -> Trends:
    """Measure how far the targets X lean to A and the targets Y to B, in each period of `by`.

    Args:
        source: The corpus, in any form that `train` takes.
        x: The first group of target words. One that is rare in any period is left out of all.
        y: The second group of target words.
        a: The attribute words that X is thought to lean to.
        b: The attribute words that Y is thought to lean to.

    Returns:
        One `Trend`, in a list: the effect size in each period with an interval, and a test of the
        trend.

    Example:
        >>> options = {"names": "{year:d}{}", "by": "year:1900", "model": model}
        >>> (test,) = firth.weat_over_time(speeches, "army", "trade", "war", "wealth", **options)
        >>> [period.low > 0 for period in test.periods]
        [True, True]
    """
    from firth.analysis.concepts.periods import PeriodStudy

    by, poles = _periods_option(given), (_texts(b), _texts(a))
    with SharedSpace(source, given, [by]) as space:
        study = PeriodStudy(space, by, given.get("cluster_by"), poles)
    with one_thread():
        return study.weat_trend(_texts(x), _texts(y))


def _periods_option(given: Given) -> Any:
    if "by" not in given:
        raise SettingsError("--by is needed: how to cut the corpus into periods, as in year/50.")
    return given["by"]


def _texts(words: Words) -> list[str]:
    texts = [str(word) for word in as_list(words)]
    if not texts:
        raise SettingsError("each group of words needs one word or more.")
    return texts
