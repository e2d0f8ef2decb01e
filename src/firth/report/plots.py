"""Pictures as PNG, SVG or PDF: maps of words, loss curves, words' paths, and effects."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import matplotlib
import matplotlib.style
from matplotlib.figure import Figure

from firth._io.files import StrPath, check_output_file, whole_file
from firth.analysis.change.titles import effects_without_paths
from firth.analysis.statistics.placebo import VERDICTS
from firth.errors import InputError, SettingsError
from firth.model.loading import as_model
from firth.model.model import Model, Words, as_list
from firth.report.drawing import figures, projection
from firth.report.drawing.labels import fonts_for, label_text
from firth.report.findings import term_in_words
from firth.text.documents import Word
from firth.text.outputs import PLOT_CREATOR

if TYPE_CHECKING:
    from firth.analysis.change.regression import Effect
    from firth.analysis.change.word_change import Change

MOST_LABELS = 3000
MOST_PATHS = 20
MOST_EFFECTS = 200
_FREQUENT_WORDS = 300
_NEIGHBOURS = 12
_PROJECTIONS = {"tsne": projection.tsne, "pca": projection.pca}
# Without dates, the same picture is always the same bytes.
_METADATA_BY_FORMAT: dict[str, dict[str, Any]] = {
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


def plot(
    model: Model | StrPath,
    path: StrPath | None = None,
    *,
    kind: str = "tsne",
    top: int | None = None,
    words: Words | None = None,
    title: str | None = None,
    overwrite: bool = False,
) -> Figure:
    """Draw a map on which words that are used alike lie together, or draw the loss curve.

    Args:
        model: A model, or its path.
        path: A .png, .svg or .pdf file to write. Without it, the figure is only returned.
        kind: "tsne" or "pca" for a map, or "loss".
        top: How many frequent words to show (300), or how many neighbours of each of `words` (12).
        words: Words to show with their neighbours, in place of the frequent ones.
        title: A heading for the picture.
        overwrite: Whether to replace a file that exists.

    Returns:
        The Matplotlib figure.

    Example:
        >>> figure = firth.plot(model, "map.png", words=["army", "tariff"], top=5)
        >>> len(figure.texts)
        12
    """
    if path is not None:
        check_picture(Path(path), overwrite)
    model = as_model(model)
    if kind.lower() == "loss":
        if top is not None or words is not None:
            raise SettingsError("--top and --words apply to maps, not to --kind loss.")
        return _plot_loss(model, path, title, overwrite)
    if kind.lower() not in _PROJECTIONS:
        raise SettingsError(f"--kind must be tsne, pca or loss, not {kind!r}.")

    asked = [] if words is None else as_list(words)
    group_of_word = _words_for_map(model, asked, top)
    points = _PROJECTIONS[kind.lower()](model[list(group_of_word)])
    if len(asked) > 1:
        colours = list(group_of_word.values())
    else:  # Near points share a colour, to guide the eye.
        colours = (projection.clusters(points, 4 * len(figures.PALETTE)) + 1).tolist()
    texts = list(map(label_text, group_of_word))
    with style_for(texts):
        figure = figures.map_figure(texts, points, colours, len(_spellings(model, asked)))
        return save_figure(figure, path, title, overwrite)


def plot_paths(
    names: list[str],
    changes: list["Change"],
    path: StrPath | None = None,
    *,
    title: str | None = None,
    overwrite: bool = False,
) -> Figure:
    """Draw how far words have moved by each slice of a comparison, with their neighbours there.

    Each dot shows the word's verdict. Grey bars show how far chance alone moves such a word,
    95 times in 100.

    Args:
        names: What to call the slices. A comparison's `titles` name none of your folders.
        changes: Up to 20 words, from a comparison's `paths` or `changes`.
        path: A .png, .svg or .pdf file to write. Without it, the figure is only returned.
        title: A heading for the picture.
        overwrite: Whether to replace a file that exists.

    Returns:
        The Matplotlib figure, with a panel for each word.

    Example:
        >>> changes = comparison.paths(["energy", "war"])
        >>> figure = firth.plot_paths(comparison.titles, changes, "paths.png")
        >>> len(figure.axes)
        2
    """
    if not 1 <= len(changes) <= MOST_PATHS:
        raise SettingsError(
            f"a picture shows the paths of 1 to {MOST_PATHS} words, not {len(changes):,}. "
            "For more, write a page (.html)."
        )
    titles = [label_text(change.word) for change in changes]
    captions = [_slice_captions(names, change) for change in changes]
    lines = [line for panel in captions for caption in panel for line in caption.split("\n")]
    with style_for(titles + lines):
        return save_figure(figures.paths_figure(changes, titles, captions), path, title, overwrite)


def plot_effects(
    effects: Sequence["Effect"],
    path: StrPath | None = None,
    *,
    title: str | None = None,
    overwrite: bool = False,
) -> Figure:
    """Draw the effects of a regression with their 95% intervals, each marked with its verdict.

    Args:
        effects: The result of `regress`, or up to 200 of its effects.
        path: A .png, .svg or .pdf file to write. Without it, the figure is only returned.
        title: A heading for the picture.
        overwrite: Whether to replace a file that exists.

    Returns:
        The Matplotlib figure.

    Example:
        >>> result = firth.regress(
        ...     speeches, words="january,economy", names="{year:d}{}", by="year:1900", model=model
        ... )
        >>> figure = firth.plot_effects(result, "effects.png")
        >>> [label.get_text() for label in figure.axes[0].get_yticklabels()]
        ['economy', 'january']
    """
    if not 1 <= len(effects) <= MOST_EFFECTS:
        raise SettingsError(
            f"a picture shows 1 to {MOST_EFFECTS} effects, not {len(effects):,}. "
            "For more, write a page (.html)."
        )
    effects = effects_without_paths(effects)
    terms = list(dict.fromkeys(effect.term for effect in effects))
    ordered = sorted(
        effects,
        key=lambda effect: (
            terms.index(effect.term),
            VERDICTS.index(effect.verdict),
            -effect.effect,
        ),
    )
    if len(terms) == 1:
        heading = f"How much words differ {term_in_words(effects[0])}"
        texts = [label_text(effect.word) for effect in ordered]
    else:
        heading = "How much words differ between groups"
        texts = [f"{label_text(effect.word)}  ({label_text(effect.term)})" for effect in ordered]
    with style_for([heading, *texts]):
        return save_figure(figures.effects_figure(ordered, texts, heading), path, title, overwrite)


def check_picture(path: Path, overwrite: bool) -> str:
    """Check that a picture can be written to this path, and return its format."""
    picture_format = path.suffix.lower().removeprefix(".")
    if picture_format not in _METADATA_BY_FORMAT:
        raise SettingsError(f"{path} should end in .png, .svg or .pdf.")
    check_output_file(path, overwrite)
    return picture_format


def _plot_loss(model: Model, path: StrPath | None, title: str | None, overwrite: bool) -> Figure:
    if not model.loss_curve:
        raise InputError(
            "these vectors have no record of their training, so there is no loss to draw."
        )
    with style_for([]):
        return save_figure(figures.loss_figure(model), path, title, overwrite)


def _words_for_map(model: Model, asked: list[Word], top: int | None) -> dict[Word, int]:
    """Choose the words to show, the asked ones first. Each has the number of its asked word."""
    if top is not None and not 1 <= top * max(len(asked), 1) <= MOST_LABELS:
        raise SettingsError(f"--top must give a map of 1 to {MOST_LABELS:,} words.")
    if not asked:
        return dict.fromkeys(model.words[: top or _FREQUENT_WORDS], 0)
    spellings = _spellings(model, asked)
    group_of_word = {word: group for group, word in enumerate(spellings)}
    for group, ranking in enumerate(model.most_similar_batch(spellings, top or _NEIGHBOURS)):
        for near, _ in ranking:
            group_of_word.setdefault(near, group)
    return dict(list(group_of_word.items())[:MOST_LABELS])


def _spellings(model: Model, words: list[Word]) -> list[Word]:
    """List the distinct words, as the model spells them."""
    spellings = [model.words[model.index(word)] if word in model else word for word in words]
    return list(dict.fromkeys(spellings))


def _slice_captions(names: list[str], change: "Change") -> list[str]:
    """For each slice, write its name, the word's uses and its neighbours, one to a line."""
    captions = []
    for name, (count, neighbours) in zip(names, change.described(), strict=True):
        lines = [name, f"{count} uses", *neighbours] if count else [name, *neighbours]
        captions.append("\n".join(map(label_text, lines)))
    return captions


@contextmanager
def style_for(texts: Iterable[str]) -> Iterator[None]:
    """Use firth's style, with fonts that have these texts' letters. Saving needs it too."""
    style = _STYLE | {"font.family": [*fonts_for(texts), "sans-serif"]}
    with matplotlib.style.context(["default", style]), warnings.catch_warnings():
        # `fonts_for` has warned once of all the missing letters.
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently")
        yield


def save_figure(figure: Figure, path: StrPath | None, title: str | None, overwrite: bool) -> Figure:
    """Give the figure its title, write it if there is a path, and return it."""
    if title:
        figures.add_title(figure, title)
    if path is not None:
        picture_format = check_picture(Path(path), overwrite)
        metadata = _METADATA_BY_FORMAT[picture_format]
        with whole_file(path, overwrite) as partial:
            figure.savefig(
                partial, format=picture_format, dpi=figures.DOTS_IN_INCH, metadata=metadata
            )
    return figure
