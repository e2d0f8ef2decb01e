"""The list of commands."""

from typing import Annotated

import typer

from firth.cli import analyses, corpora, demo, models, pictures
from firth.version import __version__

app = typer.Typer(
    help="Train word vectors on your own text, then query, score, plot, compare and export them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"firth {__version__}")
        raise typer.Exit


@app.callback()
def _top_level(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    pass


for command in (
    corpora.train,
    corpora.vocab,
    corpora.encode,
    corpora.count,
    models.similar,
    models.analogy,
    models.evaluate,
    models.info,
    pictures.plot,
    pictures.report,
    models.export,
    analyses.compare,
    analyses.axis,
    demo.demo,
):
    app.command()(command)
