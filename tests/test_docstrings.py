"""Every public function says what it takes and returns, and every example in the package runs."""

import ast
import doctest
import inspect
import re
import typing
from pathlib import Path

import pytest
from corpora import speeches

import firth
from firth.sklearn import TextVectorizer

PACKAGE = Path(firth.__file__).parent
PUBLIC = {name: getattr(firth, name) for name in firth.__all__}
PUBLIC_CLASSES = [value for value in PUBLIC.values() if inspect.isclass(value)]
# The other classes are records, which users read and do not call.
CLASSES_WITH_METHODS = firth.Model, firth.Comparison, firth.Records, TextVectorizer


def public_functions():
    functions = {name: value for name, value in PUBLIC.items() if inspect.isfunction(value)}
    for cls in CLASSES_WITH_METHODS:
        for name, method in inspect.getmembers(cls, inspect.isfunction):
            if not name.startswith("_") and method.__module__.startswith("firth."):
                functions[f"{cls.__name__}.{name}"] = method
    return functions


def examples():
    """Yield each docstring's examples. They come from the source, as some modules need extras."""
    for path in sorted(PACKAGE.rglob("*.py")):
        source = path.read_text("utf-8")
        if ">>> " not in source:
            continue
        module = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
                docstring = ast.get_docstring(node) or ""
                name = f"{module}.{getattr(node, 'name', '')}"
                line = getattr(node, "lineno", 0)
                example = doctest.DocTestParser().get_doctest(docstring, {}, name, str(path), line)
                if example.examples:
                    yield example


FUNCTIONS = public_functions()
each_function = pytest.mark.parametrize("function", FUNCTIONS.values(), ids=FUNCTIONS)


@pytest.fixture(scope="module")
def assumed_names():
    """What every example may take as given. The reference of the API says so to its readers."""
    by_century = {"names": "{year:d}{}", "by": "year:1900", "dim": 20, "deals": 1}
    return {
        "firth": firth,
        "speeches": speeches(),
        "model": firth.train(speeches(), method="svd", quiet=True),
        "comparison": firth.compare(speeches(), quiet=True, **by_century),
    }


@pytest.mark.parametrize("example", list(examples()), ids=lambda example: example.name)
def test_an_example_gives_what_it_shows(example, assumed_names):
    example.globs = dict(assumed_names)
    report = []
    failed, _ = doctest.DocTestRunner(verbose=False).run(example, out=report.append)
    assert not failed, "".join(report)


@each_function
def test_a_docstring_has_each_parameter_the_result_and_an_example(function):
    docstring = inspect.getdoc(function)
    sections = dict(re.findall(r"^(\w+):\n((?: .*\n?)+)", docstring, re.MULTILINE))
    entries = sections.get("Args", "") + sections.get("Options", "")
    described = re.findall(r"^ {4}\**(\w+): ", entries, re.MULTILINE)
    assert described == [name for name in inspect.signature(function).parameters if name != "self"]
    assert "Returns" in sections
    assert ">>> " in sections["Example"]


@each_function
def test_each_parameter_has_a_name_and_a_type(function):
    signature = inspect.signature(function)
    for name, parameter in signature.parameters.items():
        assert parameter.kind != parameter.VAR_KEYWORD
        assert name == "self" or parameter.annotation is not parameter.empty
    assert signature.return_annotation is not signature.empty


def classes_in(annotation):
    """Yield the classes that an annotation names, at any depth."""
    if isinstance(annotation, typing.ForwardRef):
        annotation = annotation.__forward_arg__
    if isinstance(annotation, str):
        # A quoted type that firth does not export is a NameError here.
        annotation = eval(annotation, {"StrPath": str} | PUBLIC)
    outer = typing.get_origin(annotation) or annotation
    if inspect.isclass(outer):
        yield outer
    for argument in typing.get_args(annotation):
        yield from classes_in(argument)


@each_function
def test_a_parameter_that_takes_a_model_takes_its_path(function):
    for name, parameter in inspect.signature(function).parameters.items():
        accepted = set(classes_in(parameter.annotation))
        if name != "self" and firth.Model in accepted:
            assert str in accepted, name


@each_function
def test_the_type_of_a_result_is_exported(function):
    for cls in classes_in(inspect.signature(function).return_annotation):
        assert cls in PUBLIC_CLASSES or not cls.__module__.startswith("firth.")


@pytest.mark.parametrize("cls", PUBLIC_CLASSES)
def test_an_exported_class_says_what_it_is(cls):
    # A dataclass or named tuple without a docstring gets its signature as one.
    assert not cls.__doc__.startswith(f"{cls.__name__}(")
