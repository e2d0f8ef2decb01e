"""Commands that draw."""

from pathlib import Path
from typing import Annotated, Any

import typer

import firth
from firth._io.files import check_output_file
from firth.analysis.evaluate.options import EvaluationOptions
from firth.cli.options import ModelPath, Output, Overwrite, expanded, with_options, word_list
from firth.config.options import options_of


def plot(
    model: ModelPath,
    output: Output,
    more: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="")] = None,
    kind: Annotated[str, typer.Option(metavar="tsne|pca|loss", help="What to draw.")] = "tsne",
    top: Annotated[
        int | None,
        typer.Option(help="Frequent words to show (300), or neighbours of each of --words (12)."),
    ] = None,
    words: Annotated[
        list[str] | None, typer.Option(help="Show these, with their neighbours.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Draw a map of words, or the loss curve, as PNG, SVG or PDF."""
    vectors = firth.load(model)
    asked = word_list(vectors, (words or []) + (more or [])) or None
    firth.plot(vectors, output, kind=kind, top=top, words=asked, overwrite=overwrite)


@with_options(options_of(EvaluationOptions))
def report(
    model: ModelPath,
    output: Output,
    sets: Annotated[
        list[Path] | None, typer.Argument(metavar="[SET...]", help="Sets to score on.")
    ] = None,
    overwrite: Overwrite = False,
    **options: Any,
) -> None:
    """Write one web page about a model, with a map to zoom and search."""
    firth.write_report(firth.load(model), output, expanded(sets), overwrite=overwrite, **options)


def check_page_or_picture(output: Path | None, overwrite: bool) -> bool:
    """Before any work. Returns whether it is a page."""
    is_page = output is not None and output.suffix.lower() in (".html", ".htm")
    if output and is_page:
        check_output_file(output, overwrite)
    elif output:
        from firth.report.plots import check_picture

        check_picture(output, overwrite)
    return is_page
