"""Pictures of change over time: the curves of a timeline, and the trends of an axis or a WEAT."""

from typing import TYPE_CHECKING

from matplotlib.figure import Figure

from firth._io.files import StrPath
from firth._io.messages import some_of, warn
from firth.analysis.bins import Slicing
from firth.analysis.change.timeline.dating import CONFIDENCE
from firth.analysis.change.titles import reveals_paths
from firth.analysis.concepts.trends import EFFECT_SIZE
from firth.analysis.statistics.placebo import STANDING_OUT
from firth.errors import SettingsError
from firth.report.drawing import time_figures
from firth.report.drawing.labels import label_text
from firth.report.plots import save_figure, style_for

if TYPE_CHECKING:
    from firth.analysis.change.timeline.results import Timeline
    from firth.analysis.concepts.trends import Trends

MOST_PANELS = 20
_WORDS_NAMED = 12
_PERCENTILES = (
    f"The percentile ranks the change among those of words of like frequency. From {STANDING_OUT} "
    "on, a significant change stands out."
)


def plot_timeline(
    timeline: "Timeline",
    path: StrPath | None = None,
    *,
    top: int | None = None,
    title: str | None = None,
    overwrite: bool = False,
) -> Figure:
    """Draw how words pass from their earlier use to their later one, with the date of each change.

    Args:
        timeline: The result of `timeline`.
        path: A .png, .svg or .pdf file to write. Without it, the figure is only returned.
        top: How many of its first words to draw. By default all, of which there may be 20.
        title: The heading, in place of one that only says what the picture shows.
        overwrite: Whether to replace a file that exists.

    Returns:
        The Matplotlib figure, with a panel for each word.

    Example:
        >>> dated = firth.timeline(
        ...     speeches, words="care", names="{year:d}{}", by="year", model=model, passages=0
        ... )
        >>> len(firth.plot_timeline(dated).axes)
        1
    """
    shifts = timeline[:top]
    _check_panels(len(shifts), "Choose some with --words or --top, or write a page (.html).")
    caption = (
        "Each dot is a word's mean use in one stretch of time, and is larger for more uses. "
        "It lies between the contexts before and after, whose nearest words are on the left. "
        "Each word has its own scale, so compare words by their effects: 0 is no change, and 1 a "
        "wholly new use. "
        f"The line is the date of the change, and the band its {CONFIDENCE:.0%} interval. "
        f"{_PERCENTILES} {_unit(timeline.cluster_by)}"
    )
    texts = [caption, timeline.by]
    for shift in shifts:
        texts += [shift.word, *(str(word) for near in shift.neighbours.values() for word in near)]
    with style_for(texts):
        figure = time_figures.curves_figure(timeline, shifts, caption)
        return save_figure(figure, path, title or "When the use of each word changed", overwrite)


def plot_trends(
    trends: "Trends",
    path: StrPath | None = None,
    *,
    title: str | None = None,
    overwrite: bool = False,
) -> Figure:
    """Draw words' positions on an axis, or a WEAT's effect size, through the periods.

    Args:
        trends: The result of `axis_over_time`, with up to 20 words, or of `weat_over_time`.
        path: A .png, .svg or .pdf file to write. Without it, the figure is only returned.
        title: The heading, in place of one that only says what the picture shows.
        overwrite: Whether to replace a file that exists.

    Returns:
        The Matplotlib figure, with a panel for each trend.

    Example:
        >>> options = {"names": "{year:d}{}", "by": "year:1900", "model": model}
        >>> trends = firth.axis_over_time(speeches, "zeal", "oil", "energy", **options)
        >>> firth.plot_trends(trends).axes[0].get_title("left")
        'energy'
    """
    _check_panels(len(trends), "Name fewer words.")
    start, end = (some_of(list(map(label_text, pole)), _WORDS_NAMED) for pole in trends.poles)
    if trends.measure == EFFECT_SIZE:
        heading = "Word-embedding association test, by period"
        meaning = (
            f"Of the targets ({trends[0].word}), a positive effect size means that the first group "
            f"leans more to ({end}), and the second more to ({start})."
        )
    else:
        heading = "Where each word lies between two poles, by period"
        meaning = f"A position is negative towards ({start}), and positive towards ({end})."
    caption = (
        f"{meaning} Bars are 95% intervals, and a hollow dot has too few sources for one. The "
        f"change is the rise of a straight line through the periods. {_PERCENTILES} "
        f"{_unit(trends.cluster_by)}"
    )
    field = label_text(Slicing.of(trends.by).field)
    names = list(map(label_text, _period_names(trends, field)))
    first_start, first_end = (label_text(pole[0]) for pole in trends.poles)
    y_label = f"{first_start}  ←  {trends.measure}  →  {first_end}"
    with style_for([caption, y_label, field, *names, *(trend.word for trend in trends)]):
        figure = time_figures.trends_figure(trends, names, field, y_label, caption)
        return save_figure(figure, path, title or heading, overwrite)


def _check_panels(count: int, advice: str) -> None:
    if not 1 <= count <= MOST_PANELS:
        raise SettingsError(f"a picture shows 1 to {MOST_PANELS} words, not {count:,}. {advice}")


def _unit(cluster_by: str | None) -> str:
    if cluster_by:
        return f"Documents with the same {label_text(cluster_by)} count as one unit."
    return "Each document counts as independent."


def _period_names(trends: "Trends", field: str) -> list[str]:
    """Give the periods' names, or numbers in their place if they are those of files or folders."""
    names = [cell.period for cell in trends[0].periods]
    if not reveals_paths(trends.by, names):
        return names
    titles = [f"{field} {number}" for number in range(1, len(names) + 1)]
    key = some_of([f"{title} is {name}" for title, name in zip(titles, names, strict=True)])
    warn(f"pictures leave out the names of files and folders, so {key}.")
    return titles
