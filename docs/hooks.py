"""What MkDocs takes from the source: the two references, each method's defaults, and formulas."""

import inspect
import re

import latex2mathml.converter
import typer

import firth
from firth.analysis.change.changes import Change, Comparison
from firth.analysis.change.regression import Effect
from firth.analysis.concepts.association import Axis, Weat
from firth.analysis.concepts.inference import Inferred
from firth.analysis.evaluate.evaluation import Score
from firth.analysis.evaluate.hit_rate import HitRate
from firth.analysis.records import Records
from firth.analysis.retrieval.documents import Match
from firth.cli.app import app
from firth.config.options import flag, options_of
from firth.config.signatures import description
from firth.methods.registry import METHODS
from firth.sklearn import TextVectorizer
from firth.text.quoting.concordance import Passage
from firth.training.callbacks import Epoch

RESULTS = [
    Comparison,
    Change,
    Records,
    Passage,
    Effect,
    Inferred,
    Match,
    HitRate,
    Score,
    Axis,
    Weat,
    Epoch,
    TextVectorizer,
]


def table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join("| " + " | ".join(map(str, cells)) + " |" for cells in lines)


def short(annotation):
    """Without the modules of its types."""
    return re.sub(r"(?:\w+\.)+(?=[A-Za-z])", "", annotation)


def signature(name, function):
    whole = inspect.signature(function)
    shown = [own for own in whole.parameters.values() if own.name != "self"]
    options = getattr(function, "options", {})
    parameters = [short(str(own)) for own in shown if own.name not in options]
    result = short(inspect.formatannotation(whole.return_annotation)).strip("'")
    parts = "".join(f"\n    {own}," for own in [*parameters, *["**options"] * bool(options)])
    return f"```python\n{name}({parts}\n) -> {result}\n```"


def function_section(name, function, level):
    about = (inspect.getdoc(function) or "").partition("\nOptions:")[0]
    parts = [f"{'#' * level} {name}", signature(name, function), about]
    if options := getattr(function, "options", None):
        rows = [
            (
                f"`{own}`",
                f"`{short(inspect.formatannotation(option.annotation))}`",
                description(option),
            )
            for own, option in options.items()
        ]
        parts.append(table(["Option", "Type", "Meaning"], rows))
    return "\n\n".join(parts)


def class_section(kind):
    fields = {
        name: annotation
        for own in reversed(kind.__mro__)
        for name, annotation in inspect.get_annotations(own).items()
        if not name.startswith("_")
    }
    listed = "".join(
        f"{name}: {short(inspect.formatannotation(own))}\n" for name, own in fields.items()
    )
    about = "" if kind.__doc__.startswith(f"{kind.__name__}(") else inspect.getdoc(kind)
    methods = [
        function_section(f"{kind.__name__}.{name}", member, 3)
        for name, member in vars(kind).items()
        if inspect.isfunction(member) and not name.startswith("_")
    ]
    return "\n\n".join(
        [f"## {kind.__name__}", about, f"```python\n{listed}```" * bool(fields), *methods]
    )


def python_reference():
    public = {name: getattr(firth, name) for name in firth.__all__}
    functions = [
        function_section(f"firth.{name}", own, 2)
        for name, own in public.items()
        if inspect.isfunction(own)
    ]
    return "\n\n".join([*functions, *map(class_section, [firth.Model, *RESULTS, firth.FirthError])])


def command_reference():
    group = typer.main.get_command(app)
    parent = group.make_context("firth", [], resilient_parsing=True)
    sections = []
    for name, command in group.commands.items():
        context = command.make_context(name, [], parent, resilient_parsing=True, terminal_width=88)
        sections.append(f"## firth {name}\n\n```text\n{command.get_help(context)}\n```")
    return "\n\n".join(sections)


def defaults(name):
    method = METHODS[name]
    rows = [
        (f"`{flag(own)}`", method.defaults.get(own, option.shown_default or "off"), option.help)
        for own, option in options_of(method.options).items()
    ]
    return table(["Option", "Default", "Meaning"], rows)


def on_page_markdown(markdown, **_):
    makers = {"python": python_reference, "command": command_reference, "defaults": defaults}
    markdown = re.sub(
        r"<!-- generated: (\w+)(.*?) -->", lambda at: makers[at[1]](*at[2].split()), markdown
    )
    # MathML needs no script, so the site works without a network.
    return re.sub(
        r"^\$\$\n(.*?)\n\$\$$",
        lambda at: f"<div>{latex2mathml.converter.convert(at[1], display='block')}</div>",
        markdown,
        flags=re.DOTALL | re.MULTILINE,
    )
