"""The parameters that commands share, and the flags for the options that the library declares."""

import glob
import inspect
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Annotated, Any, Optional

import typer

from firth.cli.command import MAIN_HEADING, OUTPUT_HEADING
from firth.config.options import Option, flag
from firth.config.signatures import Options, description
from firth.model.model import Model
from firth.text.documents import Address, Word, parse_id

CommandFunction = Callable[..., None]


def _output_flag(name: str, help: str) -> Any:
    return typer.Option(name, help=help, rich_help_panel=OUTPUT_HEADING)


def output_option(placeholder: str, help: str) -> Any:
    """Declare a command's -o, with what it writes there."""
    return typer.Option("--output", "-o", metavar=placeholder, help=help)


def top_option(help: str) -> Any:
    """Declare a command's --top, which always says how many results to show."""
    return typer.Option("--top", "--topn", "-n", min=1, metavar="N", help=help)


def words_option(help: str) -> Any:
    """Declare a command's --words, which always names the words to look at."""
    return typer.Option("--words", metavar="WORDS", help=f"{help} Separate them with commas.")


CorpusPaths = Annotated[
    list[str],
    typer.Argument(metavar="CORPUS...", help="Files, folders or patterns; or - for stdin."),
]
ModelPath = Annotated[
    Path, typer.Argument(metavar="MODEL", help="A model's folder, or a file of vectors.")
]
HowMany = Annotated[int, top_option("How many to list.")]
Overwrite = Annotated[bool, _output_flag("--overwrite", "Replace the output if it exists.")]
AsJson = Annotated[bool, _output_flag("--json", "Print JSON, not a table.")]
AsCsv = Annotated[bool, _output_flag("--csv", "Print CSV, not a table.")]
WithMethods = Annotated[
    bool, _output_flag("--methods", "Print a paragraph for a paper's methods section.")
]

_PLACEHOLDERS = {int: "N", float: "NUMBER"}


def addresses(typed: list[str]) -> list[Address]:
    """Mark typed names as those of files, as the library takes a list of strings for texts."""
    return [Address(name) for name in typed]


def expand_patterns(paths: list[Path] | None) -> list[Path]:
    """Replace each pattern by the files that it matches, which Windows's shells do not do."""
    expanded = []
    for path in paths or ():
        matches = [] if path.exists() else sorted(map(Path, glob.glob(str(path))))
        expanded += matches or [path]
    return expanded


def as_keys(model: Model, typed: list[str]) -> list[Word]:
    """Turn typed digits into integers, if the model's words are integer ids."""
    if isinstance(model.words[0], str):
        return list(typed)
    return list(map(parse_id, typed))


def word_list(model: Model, typed: list[str]) -> list[Word]:
    """Split what was typed at commas and spaces, except inside a word that the model has."""

    def split(texts: list[str], separator: str | None) -> list[str]:
        parts = []
        for text in texts:
            parts += [text] if text in model else text.split(separator)
        return parts

    between_commas = [text.strip() for text in split(typed, ",")]
    return as_keys(model, split(between_commas, None))


def with_options(
    options: Options, first: Sequence[str] = (), without: Collection[str] = ()
) -> Callable[[CommandFunction], CommandFunction]:
    """Give a command a flag for each of these options, in the place of its `**options`.

    Its help lists those named in `first` as its main options, and the rest under their headings.
    Those in `without` get no flag here, as when the command declares one itself.
    """
    added = [_parameter(name, options[name], MAIN_HEADING) for name in first]
    for name, option in options.items():
        if name not in first and name not in without:
            added.append(_parameter(name, option, option.heading))

    def decorate(command: CommandFunction) -> CommandFunction:
        *declared, _ = inspect.signature(command).parameters.values()
        vars(command)["__signature__"] = inspect.Signature([*declared, *added])
        command.__annotations__ |= {parameter.name: parameter.annotation for parameter in added}
        return command

    return decorate


def _parameter(name: str, option: Option, heading: str) -> inspect.Parameter:
    """Declare an option to Typer. Its default is None, so the library sees that it was left out."""
    placeholder = option.placeholder or _PLACEHOLDERS.get(option.kind, "NAME")
    flags = flag(name)
    if option.can_be_negated:
        flags += "/" + flag(f"no_{name}")
    declaration = typer.Option(
        flags, help=description(option), metavar=placeholder, rich_help_panel=heading
    )
    kind: Any = Annotated[Optional[option.kind], declaration]  # noqa: UP045
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)


PageOrPicture = Annotated[
    Path | None,
    output_option("FILE", "Also write a web page (.html), or a picture (.png, .svg or .pdf)."),
]
