"""The reference of the Python API, from `firth.__all__` and its Google-style docstrings."""

import inspect
import re

import griffe

import firth
from docs.extension.markup import code_block, prose, table
from firth.config.signatures import description
from firth.sklearn import TextVectorizer

TABLE_HEADINGS = {"parameters": "Parameter", "attributes": "Attribute"}
PARSER_SETTINGS = {"warnings": False, "returns_multiple_items": False}
# Users only pass these to `train`. Their methods serve the trainers, and are no part of the API.
STAGES = (firth.Corpus, firth.Counts)


def python_reference():
    """Return a section for each public function, and then one for each class, `Model` first."""
    public = {name: getattr(firth, name) for name in firth.__all__}
    functions = [
        function_section(f"## firth.{name}", name, value)
        for name, value in public.items()
        if inspect.isfunction(value)
    ]
    classes = [value for value in public.values() if inspect.isclass(value)]
    classes.sort(key=lambda cls: cls is not firth.Model)
    return "\n\n".join([*functions, *map(class_section, [*classes, TextVectorizer])])


def function_section(heading, name, function):
    # Declared options get a table, in place of the docstring's list of them.
    options = getattr(function, "options", {})
    docstring = (inspect.getdoc(function) or "").partition("\nOptions:")[0]
    parts = [heading, signature_block(name, function, options), *docstring_parts(docstring)]
    if options:
        rows = [
            (f"`{option_name}`", f"`{type_name(option.annotation)}`", description(option))
            for option_name, option in options.items()
        ]
        parts.append(table(["Option", "Type", "Meaning"], rows))
    return "\n\n".join(parts)


def class_section(cls):
    parts = [f"## {cls.__name__}"]
    # A dataclass or named tuple without a docstring gets its signature as one.
    if cls.__doc__ and not cls.__doc__.startswith(f"{cls.__name__}("):
        parts += docstring_parts(inspect.getdoc(cls))

    fields, members = {}, {}
    for base in reversed(cls.__mro__):
        if base.__module__.startswith("firth."):
            fields |= inspect.get_annotations(base)
            members |= vars(base)

    lines = [f"{name}: {type_name(fields[name])}" for name in fields if not name.startswith("_")]
    if lines:
        parts.append(code_block("python", "\n".join(lines)))
    for name, member in members.items():
        if name.startswith("_"):
            continue
        heading = f"### {cls.__name__}.{name}"
        if inspect.isfunction(member) and cls not in STAGES:
            parts.append(function_section(heading, name, member))
        elif isinstance(member, property) and member.__doc__:
            parts += [heading, *docstring_parts(inspect.getdoc(member))]
    return "\n\n".join(parts)


def signature_block(name, function, options):
    """Return a function's signature, a parameter to a line, with `**options` for its options."""
    signature = inspect.signature(function)
    parameters = [
        simplify_types(str(parameter))
        for parameter in signature.parameters.values()
        if parameter.name != "self" and parameter.name not in options
    ]
    if options:
        parameters.append("**options")
    listed = "".join(f"    {parameter},\n" for parameter in parameters)
    call = f"{name}(\n{listed})" if listed else f"{name}()"
    return code_block("python", f"{call} -> {type_name(signature.return_annotation)}")


def docstring_parts(docstring):
    """Yield the Markdown of each section of a docstring."""
    parsed = griffe.Docstring(docstring)
    for section in parsed.parse("google", **PARSER_SETTINGS):
        kind = section.kind.value
        if kind == "text":
            yield prose(section.value)
        elif kind in TABLE_HEADINGS:
            rows = [(f"`{entry.name}`", entry.description) for entry in section.value]
            yield table([TABLE_HEADINGS[kind], "Meaning"], rows)
        elif kind in ("returns", "yields"):
            for result in section.value:
                yield f"**{kind.title()}:** {prose(result.description)}"
        elif kind == "raises":
            for error in section.value:
                yield f"**Raises** `{error.annotation}`: {prose(error.description)}"
        elif kind == "admonition" and section.title == "Example":
            yield code_block("pycon", section.value.contents)
        elif kind == "admonition":
            yield f"**{section.title}:** {prose(section.value.contents)}"
        else:
            raise ValueError(f"The manual cannot show the section {kind!r} of:\n{docstring}")


def type_name(annotation):
    return simplify_types(inspect.formatannotation(annotation)).strip("'")


def simplify_types(text):
    """Drop the modules from names such as `collections.abc.Iterable`, and arrays' parameters."""
    without_modules = re.sub(r"(?:\w+\.)+(?=[A-Za-z])", "", text)
    return re.sub(r"ndarray\[.*?dtype\[.*?\]\]", "ndarray", without_modules)
