"""A Markdown extension that fills in the parts of the manual that come from the source.

A page asks for a part with a comment on a line of its own:

    <!-- generated: python -->          the reference of the Python API
    <!-- generated: command -->         the help of every command
    <!-- generated: defaults glove -->  the table of a method's options

A formula in LaTeX between two lines of `$$` becomes MathML. Browsers show that without a script,
so the site needs no network.
"""

import re

import latex2mathml.converter
from markdown import Extension
from markdown.preprocessors import Preprocessor

from docs.extension.command_line import command_reference, method_defaults
from docs.extension.python_api import python_reference

GENERATORS = {"python": python_reference, "command": command_reference, "defaults": method_defaults}
REQUEST = re.compile(r"^<!-- generated: (.*?) -->$", re.MULTILINE)
FORMULA = re.compile(r"^\$\$\n(.*?)\n\$\$$", re.MULTILINE | re.DOTALL)
BEFORE_OTHER_PREPROCESSORS = 100  # They must see the code blocks that this one writes.


def generate(request):
    name, *arguments = request[1].split()
    return GENERATORS[name](*arguments)


def to_mathml(formula):
    return f"<div>{latex2mathml.converter.convert(formula[1], display='block')}</div>"


class FillIn(Preprocessor):
    def run(self, lines):
        page = REQUEST.sub(generate, "\n".join(lines))
        return FORMULA.sub(to_mathml, page).split("\n")


class ManualExtension(Extension):
    def extendMarkdown(self, md):  # noqa: N802 (Python-Markdown chose the name.)
        md.preprocessors.register(FillIn(md), "firth", BEFORE_OTHER_PREPROCESSORS)


makeExtension = ManualExtension  # noqa: N816 (Python-Markdown looks for this name.)
