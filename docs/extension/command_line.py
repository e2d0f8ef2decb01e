"""The reference of the command, and the tables of each method's flags."""

import typer

from docs.extension.markup import code_block, table
from firth.cli.app import app
from firth.config.options import flag, options_of
from firth.methods.registry import METHODS

HELP_WIDTH = 80


def command_reference():
    """Return what `firth --help` prints, and then a section with the help of each command."""
    group = typer.main.get_command(app)
    parent = group.make_context("firth", [], resilient_parsing=True, terminal_width=HELP_WIDTH)
    parts = [code_block("text", group.get_help(parent))]
    for name in group.list_commands(parent):
        command = group.get_command(parent, name)
        context = command.make_context(name, [], parent, resilient_parsing=True)
        parts += [f"## firth {name}", code_block("text", command.get_help(context))]
    return "\n\n".join(parts)


def method_defaults(method_name):
    """Return a table of a method's options, with their defaults."""
    method = METHODS[method_name]
    rows = [
        (f"`{flag(name)}`", method.defaults.get(name, option.shown_default or "off"), option.help)
        for name, option in options_of(method.options).items()
    ]
    return table(["Option", "Default", "Meaning"], rows)
