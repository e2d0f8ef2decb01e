"""Arguments that commands share, and the options that the library declares."""

import glob
import inspect
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, Optional

import typer

from firth.config.options import Option, flag
from firth.model.model import Model
from firth.text.documents import Address, Word

Command = Callable[..., None]

CorpusPaths = Annotated[
    list[str], typer.Argument(metavar="CORPUS...", help="Files, folders, patterns, or - for stdin.")
]
ModelPath = Annotated[
    Path, typer.Argument(metavar="MODEL", help="A model's folder, or a vector file.")
]
Output = Annotated[Path, typer.Option("--output", "-o", help="Where to write the result.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the output if it exists.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")]
HowMany = Annotated[int, typer.Option("--top", "--topn", "-n", min=1, help="How many to list.")]
AsCsv = Annotated[bool, typer.Option("--csv", help="Print CSV, not a table.")]
AskedWords = Annotated[list[str] | None, typer.Option("--words", help="Such as liberty,tax.")]
WithMethods = Annotated[bool, typer.Option("--methods", help="Write the paragraph for a paper.")]


def addresses(typed: list[str]) -> list[Address]:
    return [Address(name) for name in typed]


def expanded(paths: list[Path] | None) -> list[Path]:
    """Windows's shells leave patterns as they are."""
    matches = (
        [] if own.exists() else sorted(map(Path, glob.glob(str(own)))) for own in paths or ()
    )
    return [
        found for own, some in zip(paths or (), matches, strict=True) for found in some or [own]
    ]


def keys(model: Model, typed: list[str]) -> list[Word]:
    """A model of integer ids is asked for them in digits."""
    if isinstance(model.words[0], str):
        return list(typed)
    return [int(word) if word.removeprefix("-").isdecimal() else word for word in typed]


def word_list(model: Model, typed: list[str]) -> list[Word]:
    """Commas and spaces separate words, except in a word that the model has."""

    def split(texts: list[str], separator: str | None) -> list[str]:
        return [
            word for text in texts for word in ([text] if text in model else text.split(separator))
        ]

    return keys(model, split([text.strip() for text in split(typed, ",")], None))


def options_in(function: object) -> Mapping[str, Option]:
    """Those that a function of the library takes."""
    options: Mapping[str, Option] = vars(function)["options"]
    return options


def with_options(
    options: Mapping[str, Option], without: tuple[str, ...] = ()
) -> Callable[[Command], Command]:
    """Put these options in the place of a command's `**options`."""

    def decorate(command: Command) -> Command:
        *own, _ = inspect.signature(command).parameters.values()
        added = [_parameter(*item) for item in options.items() if item[0] not in without]
        vars(command)["__signature__"] = inspect.Signature([*own, *added])
        command.__annotations__ |= {parameter.name: parameter.annotation for parameter in added}
        return command

    return decorate


def _parameter(name: str, spec: Option) -> inspect.Parameter:
    declaration = typer.Option(
        flag(name),
        help=spec.help,
        metavar="|".join(spec.choices) or None,
        show_default=spec.shown_default or False,
        rich_help_panel=spec.heading,
    )
    kind: Any = Annotated[Optional[spec.kind], declaration]  # noqa: UP045
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)


def commas_split(options: dict[str, Any], repeated: list[str] | None) -> dict[str, Any]:
    """The options, with the words of every `--words`."""
    return options | {"words": ",".join(repeated) if repeated else None}
