"""Maps of words, loss curves, and words' paths through time, as PNG, SVG or PDF."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import matplotlib
import matplotlib.style
import numpy as np
from matplotlib.figure import Figure

from firth._io.files import StrPath, check_output_file, whole_file
from firth.analysis.change.titles import effects_without_paths
from firth.errors import InputError, SettingsError
from firth.model.loading import as_model
from firth.model.model import Model, Words, as_list
from firth.report import labels, projection
from firth.report.curve import loss_points
from firth.report.projection import PALETTE
from firth.text.outputs import PLOT_CREATOR

if TYPE_CHECKING:
    from firth.analysis.change.changes import Change
    from firth.analysis.change.regression import Effect

MOST_LABELS = 3000
MOST_PATHS, MOST_EFFECTS = 20, 200
_TOP, _NEIGHBOURS = 300, 12
_PROJECTIONS = {"tsne": projection.tsne, "pca": projection.pca}
_UNDATED: dict[str, dict[str, Any]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None, "Creator": PLOT_CREATOR},
}
_STYLE = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "firth",
    "pdf.fonttype": 42,
    "axes.spines.top": False,
    "axes.spines.right": False,
}
_SIZE, _SIZE_OF_ASKED = 9, 12
_AREA_FOR_A_LABEL = 5  # Times its own.
_ASPECT, _MARGIN, _NARROWEST = 1.45, 14, 320
_DOTS_IN_INCH, _POINTS_IN_INCH = 150, 72


def check_picture(path: Path, overwrite: bool) -> str:
    kind = path.suffix.lower().removeprefix(".")
    if kind not in _UNDATED:
        raise SettingsError(f"{path} should end in .png, .svg or .pdf.")
    check_output_file(path, overwrite)
    return kind


@contextmanager
def _style(texts: Iterable[str]) -> Iterator[None]:
    families = [*labels.fonts_for(texts), "sans-serif"]
    with (
        matplotlib.style.context(["default", _STYLE | {"font.family": families}]),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings(
            "ignore", "Glyph|Matplotlib currently"
        )  # `fonts_for` has said so once.
        yield


def _drawn(
    draw: Callable[[], Figure], texts: list[str], path: StrPath | None, overwrite: bool
) -> Figure:
    with _style(texts):
        figure = draw()
        if path is not None:
            kind = check_picture(Path(path), overwrite)
            with whole_file(path, overwrite) as partial:
                figure.savefig(partial, format=kind, dpi=_DOTS_IN_INCH, metadata=_UNDATED[kind])
    return figure


def plot(
    model: Model | StrPath,
    path: StrPath | None = None,
    *,
    kind: str = "tsne",
    top: int | None = None,
    words: Words | None = None,
    overwrite: bool = False,
) -> Figure:
    """Draw a map of the `top` words, or of `words` with their neighbours; or the loss curve."""
    if path is not None:
        check_picture(Path(path), overwrite)
    model = as_model(model)
    if kind.lower() == "loss":
        if top is not None or words is not None:
            raise SettingsError("--top and --words apply to maps, not to --kind loss.")
        return _drawn(lambda: _loss_figure(model), [], path, overwrite)
    if kind.lower() not in _PROJECTIONS:
        raise SettingsError(f"--kind must be tsne, pca or loss, not {kind!r}.")
    asked = [] if words is None else as_list(words)
    groups = _chosen(model, asked, top)
    points = _PROJECTIONS[kind.lower()](model[list(groups)])
    colours = list(groups.values()) if len(asked) > 1 else projection.colours(points)
    texts = list(map(labels.shown, groups))
    stressed = len({model.find(word) or word for word in asked})
    return _drawn(lambda: _map_figure(texts, points, colours, stressed), texts, path, overwrite)


def _chosen(model: Model, asked: list[Any], top: int | None) -> dict[Any, int]:
    """The words to show, the asked ones first, each with the number of its asked word."""
    if top is not None and not 1 <= top * max(len(asked), 1) <= MOST_LABELS:
        raise SettingsError(f"--top must give a map of 1 to {MOST_LABELS:,} words.")
    if not asked:
        return dict.fromkeys(model.words[: top or _TOP], 0)
    spelled = [model.words[model.index(word)] if word in model else word for word in asked]
    groups = {word: at for at, word in enumerate(dict.fromkeys(spelled))}
    for at, ranking in enumerate(model.most_similar_batch(list(groups), top or _NEIGHBOURS)):
        for word, _ in ranking:
            groups.setdefault(word, at)
    return dict(list(groups.items())[:MOST_LABELS])


def _map_figure(
    texts: list[str], points: projection.Points, colours: list[int], stressed: int
) -> Figure:
    sizes = [_SIZE_OF_ASKED if at < stressed else _SIZE for at in range(len(texts))]
    boxes = labels.extents(texts, sizes)
    width = max(np.sqrt(_AREA_FOR_A_LABEL * boxes.prod(axis=1).sum() * _ASPECT), _NARROWEST)
    spans = np.maximum(np.ptp(points, axis=0), 1e-9)
    places = labels.spread_out(points / spans * (width, width / _ASPECT), boxes)
    low = (places - boxes / 2).min(axis=0) - _MARGIN
    high = (places + boxes / 2).max(axis=0) + _MARGIN
    figure = Figure((high - low) / _POINTS_IN_INCH, _DOTS_IN_INCH)
    for text, (x, y), size, colour in zip(
        texts, (places - low) / (high - low), sizes, colours, strict=True
    ):
        style: dict[str, Any] = {"size": size, "weight": "bold" if size > _SIZE else "normal"}
        figure.text(
            x, y, text, color=PALETTE[colour % len(PALETTE)], ha="center", va="center", **style
        )
    return figure


def _loss_figure(model: Model) -> Figure:
    if not model.loss_curve:
        raise InputError(
            "these vectors have no record of their training, so there is no loss to draw."
        )
    figure = Figure((7, 4), _DOTS_IN_INCH, layout="constrained")
    axes = figure.add_subplot(
        xlabel="step", ylabel="loss", title=f"Loss over {len(model.losses)} epochs"
    )
    steps, losses = loss_points(model.loss_curve)
    axes.plot(steps, losses, color=PALETTE[0], linewidth=1.4, marker="o" if len(steps) < 30 else "")
    axes.grid(color="#e4e4e4")
    return figure


def plot_paths(
    names: list[str],
    changes: list["Change"],
    path: StrPath | None = None,
    *,
    overwrite: bool = False,
) -> Figure:
    """For each word: how far it has moved by each slice, with its neighbours there."""
    if not 1 <= len(changes) <= MOST_PATHS:
        raise SettingsError(f"a picture shows 1 to {MOST_PATHS} words' paths.")
    columns = [
        [
            [labels.shown(text) for text in (name, *[f"{count} uses"] * bool(count), *near)]
            for name, (count, near) in zip(names, change.described(), strict=True)
        ]
        for change in changes
    ]
    texts = [text for row in columns for column in row for text in column]
    titles = [labels.shown(change.word) for change in changes]
    return _drawn(lambda: _paths_figure(titles, changes, columns), texts + titles, path, overwrite)


def _paths_figure(
    titles: list[str], changes: list["Change"], columns: list[list[list[str]]]
) -> Figure:
    texts, slices = [text for row in columns for column in row for text in column], len(columns[0])
    column = 1.15 * labels.extents(texts, [_SIZE] * len(texts))[:, 0].max() / _POINTS_IN_INCH
    across = min(len(changes), max(1, int(13 // (column * slices + 0.9))))
    down = -(-len(changes) // across)
    figure = Figure(
        (across * (column * slices + 0.9), 3.1 * down), _DOTS_IN_INCH, layout="constrained"
    )
    highest = max(max(filter(None, own.distances + own.chance), default=0.0) for own in changes)
    for at, (title, change, own) in enumerate(zip(titles, changes, columns, strict=True)):
        axes = figure.add_subplot(
            down, across, at + 1, xlim=(-0.5, slices - 0.5), ylim=(-0.04, 1.12 * highest + 0.01)
        )
        axes.set_title(title, loc="left", weight="bold")
        axes.set_ylabel("distance moved", size=_SIZE)
        colour, distances = PALETTE[at % len(PALETTE)], np.array(change.distances, float)
        limits, is_beyond = np.array(change.chance, float), np.array(change.beyond_chance, bool)
        axes.plot(distances, "o-", color=colour, markerfacecolor="white")
        if not np.isnan(limits).all():
            axes.bar(range(slices), limits, 1, color="#dcdfe4", label="95% of chance")
            axes.plot(np.where(is_beyond, distances, np.nan), "o", color=colour, label="beyond it")
            axes.legend(
                loc="lower right", bbox_to_anchor=(1, 0.98), ncols=2, frameon=False, fontsize=_SIZE
            )
        axes.set_xticks(range(slices), ["\n".join(lines) for lines in own], size=_SIZE)
        axes.grid(axis="y", color="#e4e4e4")
    return figure


def plot_effects(
    effects: Sequence["Effect"], path: StrPath | None = None, *, overwrite: bool = False
) -> Figure:
    """Each effect of a regression, with its interval."""
    if not 1 <= len(effects) <= MOST_EFFECTS:
        raise SettingsError(f"a picture shows 1 to {MOST_EFFECTS} effects.")
    effects = effects_without_paths(effects)
    terms = list(dict.fromkeys(own.term for own in effects))
    ordered = sorted(effects, key=lambda own: (terms.index(own.term), -own.effect))
    texts = [
        labels.shown(own.word) + f"  ({labels.shown(own.term)})" * (len(terms) > 1)
        for own in ordered
    ]

    def draw() -> Figure:
        figure = Figure((7, 1.4 + 0.3 * len(texts)), _DOTS_IN_INCH, layout="constrained")
        axes = figure.add_subplot(ylim=(len(texts) - 0.5, -0.5))
        axes.set_title(labels.shown(terms[0]) * (len(terms) == 1), loc="left", weight="bold")
        axes.set_xlabel("squared distance, with its 95% interval (filled if significant)")
        axes.axvline(0, color="#999999", linewidth=1)
        for at, own in enumerate(ordered):
            colour = PALETTE[terms.index(own.term) % len(PALETTE)]
            axes.plot([own.low, own.high], [at, at], color=colour)
            axes.plot(
                own.effect,
                at,
                "o",
                color=colour,
                markerfacecolor=colour if own.significant else "white",
            )
        axes.set_yticks(range(len(texts)), texts)
        return figure

    return _drawn(draw, texts + terms, path, overwrite)
