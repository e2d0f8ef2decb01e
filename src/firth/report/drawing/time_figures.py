"""Laying out the pictures of change over time. `time_plots.py` chooses what they show."""

import math
import textwrap
from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from firth.report.drawing.figures import DOTS_IN_INCH, PALETTE
from firth.report.drawing.labels import FONT_SIZE, label_text

if TYPE_CHECKING:
    from firth.analysis.change.timeline.dates import When
    from firth.analysis.change.timeline.results import Shift, Timeline
    from firth.analysis.concepts.trends import Trend

_PANEL_SIZE = (5.6, 3.3)  # In inches.
_CAPTION_LETTERS_IN_INCH = 14
_CAPTION_LINE_HEIGHT = 0.17  # In inches.
_GUIDE_COLOUR = "#999999"
_BAND_COLOUR = "#f3d9a4"
_NEIGHBOURS = 3
_AREAS_OF_DOTS = (8, 70)  # In square points: for no uses, and for the most.
_MOST_LEVEL_LABELS = 6
_WIDEST_MARGIN_SHOWN = 3  # Times the median.


def curves_figure(timeline: "Timeline", shifts: Sequence["Shift"], caption: str) -> Figure:
    """Draw a panel for each word, with its curve, and its date if it has one."""
    figure, panels = _panels(len(shifts), caption)
    for axes, shift in zip(panels, shifts, strict=True):
        times = [_place(point.when) for point in shift.curve]
        positions = [point.position for point in shift.curve]
        uses = np.array([point.uses for point in shift.curve])
        for level in (0, 1):
            axes.axhline(level, color=_GUIDE_COLOUR, linewidth=0.8, linestyle=":")
        axes.plot(times, positions, color=PALETTE[0], linewidth=1.2)
        areas = np.interp(uses, [0, uses.max()], _AREAS_OF_DOTS)
        axes.scatter(times, positions, areas, color=PALETTE[0], zorder=3)
        axes.plot([_place(timeline.first), _place(timeline.last)], [0, 1], alpha=0)  # The span.

        heading = label_text(shift.word)
        if shift.significant:
            axes.axvspan(_place(shift.low), _place(shift.high), color=_BAND_COLOUR, zorder=0)
            axes.axvline(_place(shift.when), color=PALETTE[1], linewidth=1.2)
            heading += f": {shift.when}"
            details = f"{shift.low} to {shift.high}, effect {shift.effect:.2f}\n"
            details += _verdict(shift.verdict, shift.percentile)
            names = [
                "\n".join([f"{side}:", *map(label_text, near[:_NEIGHBOURS])])
                for side, near in shift.neighbours.items()
            ]
        else:
            details = f"p = {shift.p_value:.2g}\n{shift.verdict}"
            names = ["earlier\nuses", "later\nuses"]
        _set_heading(axes, heading, details)
        axes.set_yticks([0, 1], names, size=FONT_SIZE)
        axes.set_xlabel(label_text(timeline.by), size=FONT_SIZE)
        _mark_dates(axes, timeline.first)
    return figure


def trends_figure(
    trends: Sequence["Trend"], period_names: list[str], field: str, y_label: str, caption: str
) -> Figure:
    """Draw a panel for each trend, on one scale, with a value and an interval for each period."""
    figure, panels = _panels(len(trends), caption)
    places = np.arange(len(period_names))
    y_limits = _limits(trends)
    are_many = len(period_names) > _MOST_LEVEL_LABELS
    for axes, trend in zip(panels, trends, strict=True):
        axes.set_ylim(y_limits)
        # None becomes NaN, which is not drawn.
        cells = [(cell.value, cell.low, cell.high) for cell in trend.periods]
        values, lows, highs = np.array(cells, float).T
        axes.axhline(0, color=_GUIDE_COLOUR, linewidth=0.8, linestyle=":")
        axes.vlines(places, lows, highs, color=PALETTE[0], linewidth=1.2)
        line_style = "" if trend.change is None else "-"
        axes.plot(places, values, f"o{line_style}", color=PALETTE[0], markerfacecolor="white")
        axes.plot(places, np.where(np.isnan(lows), np.nan, values), "o", color=PALETTE[0])

        details = "The trend was not tested."
        if trend.change is not None:
            verdict = _verdict(trend.verdict, trend.percentile)
            details = f"change {trend.change:+.2f}, p = {trend.p_value:.2g}\n{verdict}"
        _set_heading(axes, label_text(trend.word), details)
        axes.set_xlim(-0.5, len(places) - 0.5)
        axes.set_xticks(places, period_names, size=FONT_SIZE, rotation=90 if are_many else 0)
        axes.set_xlabel(field, size=FONT_SIZE)
        axes.set_ylabel(y_label, size=FONT_SIZE)
        axes.tick_params(labelsize=FONT_SIZE)
    return figure


def _limits(trends: Sequence["Trend"]) -> tuple[float, float]:
    """Make room for 0, all values and most intervals. A very wide one would flatten the rest."""
    cells = [(cell.value, cell.low, cell.high) for trend in trends for cell in trend.periods]
    values, lows, highs = np.array(cells, float).T
    margins = (highs - lows)[~np.isnan(lows)] / 2
    widest = _WIDEST_MARGIN_SHOWN * np.median(margins) if len(margins) else 0
    ends = [[0], values, np.maximum(lows, values - widest), np.minimum(highs, values + widest)]
    bottom, top = np.nanmin(np.concatenate(ends)), np.nanmax(np.concatenate(ends))
    padding = 0.06 * (top - bottom) or 1
    return float(bottom - padding), float(top + padding)


def _panels(count: int, caption: str) -> tuple[Figure, list[Axes]]:
    """Make a figure with so many panels, and a caption under them."""
    columns = 1 if count == 1 else 2
    rows = math.ceil(count / columns)
    width = max(columns * _PANEL_SIZE[0], 7)
    lines = textwrap.wrap(caption, int(width * _CAPTION_LETTERS_IN_INCH))
    height = rows * _PANEL_SIZE[1] + len(lines) * _CAPTION_LINE_HEIGHT
    figure = Figure((width, height), DOTS_IN_INCH, layout="constrained")
    figure.supxlabel("\n".join(lines), x=0.01, ha="left", size=FONT_SIZE, color="#444444")
    return figure, [figure.add_subplot(rows, columns, number + 1) for number in range(count)]


def _set_heading(axes: Axes, heading: str, details: str) -> None:
    axes.set_title(heading, loc="left", weight="bold", pad=32)
    axes.annotate(
        details, (0, 1), (0, 5), "axes fraction", textcoords="offset points", size=FONT_SIZE
    )


def _verdict(verdict: str, percentile: float | None) -> str:
    return verdict if percentile is None else f"{verdict} (percentile {math.floor(percentile)})"


def _place(when: "When") -> Any:
    return datetime.fromisoformat(when) if isinstance(when, str) else when


def _mark_dates(axes: Axes, example: "When") -> None:
    if isinstance(example, str):
        locator = AutoDateLocator(maxticks=8)  # type: ignore[no-untyped-call]
        axes.xaxis.set_major_locator(locator)
        formatter = ConciseDateFormatter(locator)  # type: ignore[no-untyped-call]
        axes.xaxis.set_major_formatter(formatter)
    else:
        axes.xaxis.set_major_locator(
            MaxNLocator(6, steps=[1, 2, 5, 10], integer=isinstance(example, int))
        )
        axes.ticklabel_format(axis="x", useOffset=False)
    axes.tick_params(axis="x", labelsize=FONT_SIZE)
