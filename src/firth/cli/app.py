"""The list of commands. Only the one that is run is imported, so that each starts quickly."""

import importlib
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, NamedTuple

import typer
from typer.core import TyperGroup

from firth.cli.command import Command
from firth.version import __version__


class Listing(NamedTuple):
    """The module of `firth.cli` that has a command's function, and its line in `firth --help`."""

    module: str
    summary: str


COMMANDS_BY_JOB = {
    "Get started": {
        "demo": Listing("demo", "Train a first model, on the State of the Union addresses."),
        "doctor": Listing("doctor", "Check that firth works on this machine."),
    },
    "Train a model": {
        "train": Listing("corpora", "Train word vectors on a corpus."),
        "vocab": Listing("corpora", "List the words that training would see."),
        "encode": Listing("corpora", "Read a corpus once, for several runs."),
        "count": Listing("corpora", "Count co-occurrences once, for several runs."),
    },
    "Ask a model about words": {
        "similar": Listing("queries", "List the words nearest to a word."),
        "analogy": Listing("queries", 'Complete "A is to B as C is to ...".'),
        "axis": Listing("meanings.concepts", "Place words between two poles."),
        "weat": Listing("meanings.concepts", "Test which words lean to which."),
        "infer": Listing("queries", "List the neighbours of a word that the model lacks."),
    },
    "Study how words differ between texts": {
        "compare": Listing("comparison", "Find the words whose use changed."),
        "regress": Listing("evidence", "Test whether chosen words differ between groups."),
        "timeline": Listing("meanings.timeline", "Find when each word changed."),
        "passages": Listing("evidence", "Quote words in their contexts."),
    },
    "Work with documents and baskets": {
        "embed": Listing("applications", "Write a vector for each document."),
        "search": Listing("applications", "List the documents that best match a query."),
        "recommend": Listing("applications", "List the items that go with a basket."),
    },
    "Check and share a model": {
        "info": Listing("models", "Show how a model was trained."),
        "evaluate": Listing("models", "Score a model on test sets."),
        "plot": Listing("pictures", "Draw a map of words, or the loss curve."),
        "report": Listing("pictures", "Write a web page for exploring a model."),
        "export": Listing("models", "Write the vectors in another tool's format."),
    },
}
_LISTINGS = {name: listing for job in COMMANDS_BY_JOB.values() for name, listing in job.items()}


class _LazyCommands(Mapping[str, Any]):
    """The commands by name. Each is imported and built when it is looked up."""

    def __getitem__(self, name: str) -> Any:
        module = importlib.import_module(f"firth.cli.{_LISTINGS[name].module}")
        single = typer.Typer(add_completion=False, rich_markup_mode=None)
        single.command(cls=Command)(getattr(module, name))
        return typer.main.get_command(single)

    def __iter__(self) -> Iterator[str]:
        return iter(_LISTINGS)

    def __len__(self) -> int:
        return len(_LISTINGS)


class _Firth(TyperGroup):
    """The top-level command, whose help lists the others by job."""

    def __init__(self, **settings: Any) -> None:
        settings["commands"] = _LazyCommands()
        super().__init__(**settings)

    def list_commands(self, ctx: Any) -> list[str]:
        return list(_LISTINGS)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, _LISTINGS))
        for job, listings in COMMANDS_BY_JOB.items():
            rows = [(name.ljust(width), listing.summary) for name, listing in listings.items()]
            with formatter.section(job):
                formatter.write_dl(rows)
        formatter.write_paragraph()
        formatter.write_text("`firth COMMAND --help` shows a command's options and an example.")


app = typer.Typer(
    cls=_Firth,
    help="Train word vectors on your own text, then query, score, plot, compare and export them.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,  # Rich's tables show a flag as if it took a value.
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
