"""The public function `timeline`."""

from dataclasses import dataclass

from firth.analysis.change.timeline.options import TimelineOptions
from firth.analysis.change.timeline.results import Timeline
from firth.analysis.shared_space import TRAINING_OPTIONS, SharedSpace, SharedSpaceOptions
from firth.config.options import Given, group_of
from firth.config.signatures import takes_options
from firth.corpus.vocabulary import SourceOrStage
from firth.errors import SettingsError


@dataclass(frozen=True)
class _TimelineParameters(SharedSpaceOptions, TimelineOptions):
    source: SourceOrStage


@takes_options(_TimelineParameters, TRAINING_OPTIONS)
def timeline(source: SourceOrStage, *, given: Given) -> Timeline:
    """Find when the use of each word changed most, with no bins to choose.

    `by` names the field of the dates. Without `words`, every frequent word is dated, and the first
    100 of the ranking get passages and a curve.

    Args:
        source: The corpus, in any form that `train` takes.

    Returns:
        A list with a `Shift` for each word: its date with an interval, its verdict, the neighbours
        and passages before and after, and a curve.

    Example:
        >>> (shift,) = firth.timeline(
        ...     speeches, words="economy", names="{year:d}{}", by="year", model=model, passages=0
        ... )
        >>> shift.significant, 1920 < shift.low <= shift.when <= shift.high < 1950
        (True, True)
    """
    from firth.analysis.change.timeline.study import date_words

    options = group_of(TimelineOptions, given)
    if not options.by:
        raise SettingsError("--by is needed: the field with the dates, as in --by year.")
    if "words" in given and "min_uses" in given:
        raise SettingsError("--min-uses chooses the words, and so does --words. Leave one out.")
    with SharedSpace(source, given, [options.by]) as space:
        return date_words(space, options.by, given.get("words"), options)
