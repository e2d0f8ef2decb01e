"""Arguments that commands share, and the options that come from a settings class."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Optional

import typer

from firth.settings import Option, flag, options_of

Command = Callable[..., None]

CorpusPaths = Annotated[
    list[Path], typer.Argument(metavar="CORPUS...", help="Text files, or folders of them.")
]
ModelPath = Annotated[Path, typer.Argument(metavar="MODEL", help="A model's folder.")]
Output = Annotated[Path, typer.Option("--output", "-o", help="Where to write the result.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the output if it exists.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")]


def with_options(settings: type) -> Callable[[Command], Command]:
    """Put the settings' options in the place of a command's `**options`."""

    def decorate(command: Command) -> Command:
        *own, _ = inspect.signature(command).parameters.values()
        added = [_parameter(name, spec) for name, spec in options_of(settings).items()]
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
        rich_help_panel=spec.group,
    )
    kind: Any = Annotated[Optional[spec.kind], declaration]  # noqa: UP045
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
