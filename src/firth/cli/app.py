"""The list of commands."""

from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from firth.cli import analyses, applications, corpora, demo, doctor, evidence, models, pictures
from firth.version import __version__

app = typer.Typer(
    help="Train word vectors on your own text, then query, score, plot, compare and export them.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,  # Its tables show flags as if they took a value.
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


class _Command(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        """Each group of options under its own heading."""
        groups: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                usual = "Arguments" if parameter.param_type_name == "argument" else "Options"
                heading = getattr(parameter, "rich_help_panel", None) or usual
                groups.setdefault(heading, []).append(record)
        for heading in filter(groups.get, groups):
            with formatter.section(heading):
                formatter.write_dl(groups[heading])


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
    models.infer,
    models.evaluate,
    models.info,
    pictures.plot,
    pictures.report,
    models.export,
    analyses.compare,
    evidence.passages,
    evidence.regress,
    analyses.axis,
    applications.embed,
    applications.search,
    applications.recommend,
    demo.demo,
    doctor.doctor,
):
    app.command(cls=_Command)(command)
