"""What `--help` shows."""

import re
import shlex
import subprocess
import sys

import pytest
import typer

from firth.cli.app import COMMANDS_BY_JOB, app

COMMANDS = [name for listings in COMMANDS_BY_JOB.values() for name in listings]
MOST_IN_A_SECTION = 11


def sections_of(help_text):
    return dict(re.findall(r"^(\w[\w ]*):\n((?: .*\n?)+)", help_text, re.MULTILINE))


def flags_in(section):
    return re.findall(r"^  (?:-\w, )?(--[\w-]+)", section, re.MULTILINE)


def test_the_commands_are_listed_by_job(cli):
    sections = sections_of(cli("--help", code=0).out)
    trainers = [line.split()[0] for line in sections["Train a model"].splitlines()]
    assert trainers == ["train", "vocab", "encode", "count"]


def test_the_list_of_commands_imports_none_of_them():
    script = (
        "import sys, firth.cli.app\n"
        "firth.cli.app.app(['--help'], standalone_mode=False)\n"
        "print('numpy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).endswith("False\n")


def test_a_misspelt_command_is_refused(cli):
    assert cli("simlar", code=2).refused("No such command 'simlar'")


def test_the_options_that_matter_come_first(cli):
    sections = sections_of(cli("regress", "--help", code=0).out)
    assert list(sections)[:3] == ["Examples", "Arguments", "Options"]
    assert flags_in(sections["Options"])[:4] == ["--words", "--top", "--output", "--by"]
    assert re.search(r"--keep-case +Do not", sections["Words"])


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_s_help_has_short_sections_and_no_python(cli, name):
    shown = cli(name, "-h", code=0).out
    assert not re.search(r"None|bool|list\[|<\w+>", shown)
    for heading, section in sections_of(shown).items():
        assert len(flags_in(section)) <= MOST_IN_A_SECTION, heading


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_s_examples_have_its_flags_and_arguments(cli, name):
    lines = sections_of(cli(name, "--help", code=0).out)["Examples"].splitlines()
    examples = [shlex.split(line) for line in lines]
    assert ["firth", name] in [example[:2] for example in examples]
    commands = typer.main.get_command(app).commands
    for _, command, *arguments in examples:
        commands[command].make_context(command, arguments)  # It raises if they do not parse.
