"""The commands that show a model, as a picture or as a web page."""

from pathlib import Path
from typing import Annotated, Any

import typer

import firth
from firth._io.files import check_output_file
from firth.analysis.evaluate.options import EvaluationOptions
from firth.cli.command import OUTPUT_HEADING
from firth.cli.options import (
    ModelPath,
    Overwrite,
    expand_patterns,
    output_option,
    top_option,
    with_options,
    word_list,
    words_option,
)
from firth.config.options import options_of
from firth.errors import SettingsError

Title = Annotated[
    str | None,
    typer.Option(
        metavar="TEXT",
        help="The heading of the page or picture. Use it to say what the texts are.",
        rich_help_panel=OUTPUT_HEADING,
    ),
]


def plot(
    model: ModelPath,
    output: Annotated[Path, output_option("FILE", "The .png, .svg or .pdf file to write.")],
    # In `--words army navy`, the words after the first arrive as arguments.
    more_words: Annotated[list[str] | None, typer.Argument(hidden=True)] = None,
    words: Annotated[
        list[str] | None,
        words_option("Show these words and their neighbours, in place of the frequent words."),
    ] = None,
    top: Annotated[
        int | None,
        top_option(
            "How many words to show. By default, the 300 most frequent, or 12 neighbours of each "
            "of --words."
        ),
    ] = None,
    kind: Annotated[
        str, typer.Option(metavar="NAME", help="tsne or pca for a map, or loss for the curve.")
    ] = "tsne",
    title: Title = None,
    overwrite: Overwrite = False,
) -> None:
    """Draw a map on which words that are used alike lie together, or draw the loss curve.

    Examples:
        firth plot model -o map.png --words army,commerce
        firth plot model -o loss.svg --kind loss
    """
    loaded = firth.load(model)
    asked = word_list(loaded, (words or []) + (more_words or [])) or None
    firth.plot(loaded, output, kind=kind, top=top, words=asked, title=title, overwrite=overwrite)


@with_options(options_of(EvaluationOptions))
def report(
    model: ModelPath,
    output: Annotated[Path, output_option("FILE", "The .html file to write.")],
    sets: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[SET...]", help="Test sets, whose scores the page will show."),
    ] = None,
    title: Title = None,
    overwrite: Overwrite = False,
    **options: Any,
) -> None:
    """Write a web page about a model, with a map to zoom and search.

    The page is one file that needs no network, so you can send it to others.

    Examples:
        firth report model -o report.html --title "The State of the Union"
    """
    firth.write_report(
        model, output, expand_patterns(sets), title=title, overwrite=overwrite, **options
    )


def is_page(output: Path | None) -> bool:
    """Tell whether an output is a web page, and not a picture."""
    return output is not None and output.suffix.lower() in (".html", ".htm")


def check_page_or_picture(output: Path | None, overwrite: bool, title: str | None = None) -> None:
    """Refuse a page or a picture that cannot be written, before any work is done."""
    if output is None:
        if title:
            raise SettingsError("--title is the heading of a page or picture. Add -o page.html.")
        return
    if is_page(output):
        check_output_file(output, overwrite)
    else:
        from firth.report.plots import check_picture

        check_picture(output, overwrite)
