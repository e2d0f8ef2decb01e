"""Laying out each kind of picture with Matplotlib. `plots.py` chooses what they show."""

import math
import textwrap
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from firth._io.messages import counted
from firth.analysis.statistics.permutation import CHANCE_QUANTILE
from firth.analysis.statistics.placebo import (
    DIFFERS,
    NO_DIFFERENCE,
    NOT_TESTED,
    STANDING_OUT,
    STANDS_OUT,
    VERDICTS,
)
from firth.model.model import Model
from firth.report.drawing import labels
from firth.report.drawing.curve import loss_points
from firth.report.drawing.labels import FONT_SIZE
from firth.report.drawing.projection import Points

if TYPE_CHECKING:
    from firth.analysis.change.regression import Effect
    from firth.analysis.change.word_change import Change

PALETTE = ("#1f5fa8", "#b4461e", "#1d7a4c", "#7b3fa0", "#8a6500", "#0f7482", "#b02a62", "#4d5866")
DOTS_IN_INCH = 150

_POINTS_IN_INCH = 72
_GRID_COLOUR = "#e4e4e4"
_FONT_SIZE_OF_ASKED = 12
_MAP_AREA_PER_LABEL_AREA = 5
_MAP_ASPECT = 1.45
_MAP_MARGIN = 14  # In points.
_NARROWEST_MAP = 320  # In points.
_WIDEST_ROW_OF_PANELS = 13  # In inches.
_TITLE_LETTERS_IN_INCH = 8
_TITLE_LINE_HEIGHT = 0.22  # In inches.
_PANEL_MARGIN = 0.9  # In inches.
_PANEL_HEIGHT = 3.1  # In inches.
_LETTERS_IN_HEADING = 52
_WIDTH_OF_KEY = 5.6  # In inches.
_HEIGHT_OF_KEY = 1.3  # In inches.
_FONT_SIZE_OF_PANEL = 11
_GREY = "#808a96"
_BAND_COLOUR = "#dcdfe4"
_ABOUT_CHANCE = (
    f"Chance keeps {CHANCE_QUANTILE:.0%} of such words within the grey bar. Of thousands, many\n"
    "pass it by luck, so the verdict asks for more."
)

_DOT = {"marker": "o", "linestyle": "", "markeredgecolor": PALETTE[0]}
_MARKS: dict[str, dict[str, Any]] = {
    STANDS_OUT: _DOT | {"markerfacecolor": PALETTE[1], "markeredgecolor": "black"},
    DIFFERS: _DOT | {"markerfacecolor": PALETTE[0]},
    NO_DIFFERENCE: _DOT | {"markerfacecolor": "white"},
    NOT_TESTED: _DOT | {"markerfacecolor": "white", "markeredgecolor": _GREY},
}
_LABELS = {
    STANDS_OUT: f"Stands out: beyond chance, and beyond {STANDING_OUT}% of words about as common",
    DIFFERS: "Differs, but not unusually: beyond chance, by an ordinary amount",
    NO_DIFFERENCE: "No difference found: chance could explain it",
    NOT_TESTED: "Not tested",
}


def _colour(number: int) -> str:
    return PALETTE[number % len(PALETTE)]


def add_title(figure: Figure, title: str) -> None:
    """Make the figure taller, and write a heading in the new room at its top."""
    width, height = figure.get_size_inches()
    lines = textwrap.wrap(title, int(width * _TITLE_LETTERS_IN_INCH))
    new_height = height + _TITLE_LINE_HEIGHT * (len(lines) + 0.5)
    figure.set_size_inches(width, new_height)
    for label in figure.texts:  # A map's words are placed by shares of the figure's height.
        label.set_y(label.get_position()[1] * height / new_height)
    heading = figure.suptitle("\n".join(lines), weight="bold")
    heading.set_fontfamily([*labels.fonts_for(lines), "sans-serif"])


def map_figure(texts: list[str], points: Points, colours: list[int], asked: int) -> Figure:
    """Write each text near its point, on a figure with room for all. The first `asked` are bold."""
    sizes = [_FONT_SIZE_OF_ASKED if index < asked else FONT_SIZE for index in range(len(texts))]
    boxes = labels.extents(texts, sizes)
    area = _MAP_AREA_PER_LABEL_AREA * boxes.prod(axis=1).sum()
    width = max(np.sqrt(area * _MAP_ASPECT), _NARROWEST_MAP)
    spans = np.maximum(np.ptp(points, axis=0), 1e-9)
    centres = labels.spread_out(points / spans * (width, width / _MAP_ASPECT), boxes)

    bottom_left = (centres - boxes / 2).min(axis=0) - _MAP_MARGIN
    top_right = (centres + boxes / 2).max(axis=0) + _MAP_MARGIN
    figure = Figure((top_right - bottom_left) / _POINTS_IN_INCH, DOTS_IN_INCH)
    places = (centres - bottom_left) / (top_right - bottom_left)
    for text, (x, y), size, colour in zip(texts, places, sizes, colours, strict=True):
        weight = labels.font_weight(size)
        figure.text(
            x, y, text, color=_colour(colour), size=size, weight=weight, ha="center", va="center"
        )
    return figure


def loss_figure(model: Model) -> Figure:
    """Draw the loss of each step of training."""
    figure = Figure((7, 4), DOTS_IN_INCH, layout="constrained")
    axes = figure.add_subplot(
        xlabel="Step of training",
        ylabel="Error (loss)",
        title=f"The error over {counted(len(model.losses), 'epochs')}",
    )
    steps, losses = loss_points(model.loss_curve)
    axes.plot(steps, losses, color=PALETTE[0], linewidth=1.4, marker="o" if len(steps) < 30 else "")
    axes.grid(color=_GRID_COLOUR)
    return figure


def paths_figure(changes: list["Change"], titles: list[str], captions: list[list[str]]) -> Figure:
    """Draw a panel for each word. `captions` has the lines to write under each of its slices."""
    lines = [line for panel in captions for caption in panel for line in caption.split("\n")]
    widest_line = labels.extents(lines, [FONT_SIZE] * len(lines))[:, 0].max()
    slice_width = 1.15 * widest_line / _POINTS_IN_INCH
    slices = len(captions[0])
    panel_width = slice_width * slices + _PANEL_MARGIN
    columns = min(len(changes), max(1, int(_WIDEST_ROW_OF_PANELS // panel_width)))
    rows = math.ceil(len(changes) / columns)
    size = max(columns * panel_width, _WIDTH_OF_KEY), rows * _PANEL_HEIGHT + _HEIGHT_OF_KEY
    figure = Figure(size, DOTS_IN_INCH, layout="constrained")

    heights = [height or 0.0 for change in changes for height in change.distances + change.chance]
    y_limits = -0.04, 1.12 * max(heights) + 0.01
    for index, change in enumerate(changes):
        axes = figure.add_subplot(
            rows, columns, index + 1, xlim=(-0.5, slices - 0.5), ylim=y_limits
        )
        axes.set_title(f"{titles[index]}\n({change.verdict})", loc="left", size=_FONT_SIZE_OF_PANEL)
        axes.set_ylabel("Distance from its first use\n(unrelated words: about 1)", size=FONT_SIZE)
        _draw_path(axes, change)
        axes.set_xticks(range(slices), captions[index], size=FONT_SIZE)
        axes.grid(axis="y", color=_GRID_COLOUR)
    has_chance = any(limit is not None for change in changes for limit in change.chance)
    bands = [Patch(color=_BAND_COLOUR, label=_ABOUT_CHANCE)] if has_chance else []
    about_captions = Patch(
        color="none", label="Under each dot are the words used most like it there."
    )
    _add_key(figure, {change.verdict for change in changes}, *bands, about_captions)
    return figure


def _draw_path(axes: Axes, change: "Change") -> None:
    """Draw a word's distances, marked with its verdict, over grey bars for chance."""
    distances = np.array(change.distances, float)  # None becomes NaN, which is not drawn.
    axes.bar(range(len(distances)), np.array(change.chance, float), 1, color=_BAND_COLOUR)
    axes.plot(distances, color=PALETTE[0])
    axes.plot(distances, **_MARKS[change.verdict])


def effects_figure(effects: list["Effect"], texts: list[str], heading: str) -> Figure:
    """Draw a row for each effect, marked with its verdict."""
    figure = Figure((7, 2.1 + 0.27 * len(effects)), DOTS_IN_INCH, layout="constrained")
    axes = figure.add_subplot(ylim=(len(effects) - 0.5, -0.5))
    axes.set_title(textwrap.fill(heading, _LETTERS_IN_HEADING), loc="left", weight="bold")
    axes.set_xlabel("Size of difference (a squared distance; 0 is none)")
    axes.axvline(0, color="#999999", linewidth=1)
    for row, effect in enumerate(effects):
        axes.plot([effect.low, effect.high], [row, row], color=_GREY)
        axes.plot(effect.effect, row, **_MARKS[effect.verdict])
    axes.set_yticks(range(len(effects)), texts)
    interval = Line2D([], [], color=_GREY, label="Where the true size probably lies (95% interval)")
    _add_key(figure, {effect.verdict for effect in effects}, interval)
    return figure


def _add_key(figure: Figure, verdicts: Collection[str], *others: Artist) -> None:
    """Explain the verdicts' marks, and some other things, under the picture."""
    marks = [
        Line2D([], [], label=_LABELS[verdict], **_MARKS[verdict])
        for verdict in VERDICTS
        if verdict in verdicts
    ]
    figure.legend(
        handles=[*marks, *others], loc="outside lower left", frameon=False, fontsize=FONT_SIZE
    )
