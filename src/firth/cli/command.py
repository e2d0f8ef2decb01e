"""What every command has: the layout of its help, and advice on a flag that it lacks."""

import itertools
import textwrap
from typing import Any

from typer.core import TyperCommand

from firth.config.options import flag
from firth.config.other_names import advice_for

MAIN_HEADING = "Options"
OUTPUT_HEADING = "Output"
_ARGUMENTS_HEADING = "Arguments"
_BEFORE_EXAMPLES = "\n\nExamples:\n"  # In a command's docstring.


class Command(TyperCommand):
    """A command whose help shows examples, then its main options, then the rest by topic."""

    @property
    def examples(self) -> str:
        """The command lines at the end of the docstring."""
        return textwrap.dedent((self.help or "").partition(_BEFORE_EXAMPLES)[2])

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        self._refuse_other_names(ctx, args)
        return super().parse_args(ctx, args)

    def _refuse_other_names(self, ctx: Any, args: list[str]) -> None:
        """If a flag is gensim's name for one of this command's options, say which."""
        flags = [name for option in self.params for name in option.opts if name.startswith("--")]
        names = set(map(_name_of, flags))
        for argument in itertools.takewhile(lambda argument: argument != "--", args):
            typed = argument.partition("=")[0]
            if typed.startswith("--") and _name_of(typed) not in names:
                advice = advice_for(_name_of(typed), names, flag)
                if advice:
                    ctx.fail(f"there is no option {typed}. {advice}")

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        arguments = [parameter for parameter in self._shown(ctx) if _is_argument(parameter)]
        return [*(argument.metavar for argument in arguments), "[OPTIONS]"]

    def format_help_text(self, ctx: Any, formatter: Any) -> None:
        formatter.write_paragraph()
        with formatter.indentation():
            formatter.write_text((self.help or "").partition(_BEFORE_EXAMPLES)[0])
        with formatter.section("Examples"):
            formatter.write(textwrap.indent(self.examples, "  ") + "\n")  # It must not be wrapped.

    def format_options(self, ctx: Any, formatter: Any) -> None:
        first_headings = _ARGUMENTS_HEADING, MAIN_HEADING, OUTPUT_HEADING
        sections: dict[str, list[tuple[str, str]]] = {heading: [] for heading in first_headings}
        for parameter in self._shown(ctx):
            if _is_argument(parameter):
                sections[_ARGUMENTS_HEADING].append((parameter.metavar, parameter.help))
            else:
                heading = getattr(parameter, "rich_help_panel", None) or MAIN_HEADING
                sections.setdefault(heading, []).append(_option_row(parameter))
        for heading, rows in sections.items():
            if rows:
                with formatter.section(heading):
                    formatter.write_dl(rows)

    def _shown(self, ctx: Any) -> list[Any]:
        parameters: list[Any] = self.get_params(ctx)
        return [parameter for parameter in parameters if not parameter.hidden]


def _name_of(typed_flag: str) -> str:
    return typed_flag.removeprefix("--").replace("-", "_")


def _is_argument(parameter: Any) -> bool:
    return bool(parameter.param_type_name == "argument")


def _option_row(option: Any) -> tuple[str, str]:
    """Write an option's flags with what follows them, and its help with its default."""
    flags = ", ".join([*sorted(option.opts, key=len), *option.secondary_opts])
    if option.is_flag:
        return flags, option.help
    sentences = [option.help]
    if option.required:
        sentences.append("Required.")
    elif option.default is not None:
        sentences.append(f"Default: {option.default}.")
    return f"{flags} {option.metavar}", " ".join(sentences)
