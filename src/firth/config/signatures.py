"""Functions whose keywords are declared options, so that `help`, editors and mypy see them.

Python has no way to write "these parameters, and then the fields of those classes" in a `def`. A
dataclass can say it. So such a function's signature is a dataclass that inherits groups of options
and adds the function's ordinary parameters:

    @dataclass(frozen=True)
    class _SearchParameters(TextOptions):
        corpus: Source
        query: str | None = None

    @takes_options(_SearchParameters)
    def search(corpus: Source, query: str | None, *, given: Given) -> Records[Match]: ...

Users call `search(corpus, "ships", threads=2)`. The body gets the ordinary parameters, and in
`given` the options that the user gave, already checked.
"""

import functools
import inspect
import textwrap
from collections.abc import Callable, Mapping
from typing import Any, ParamSpec, Protocol, TypeVar, overload

from firth.config.options import Given, Option, checked, options_of

P = ParamSpec("P")
R = TypeVar("R", covariant=True)

Options = Mapping[str, Option]


class TakesSides(Protocol[P, R]):
    """A function of `*sides` and options. Python's types cannot put `*` before a `ParamSpec`."""

    @overload
    def __call__(self, sides: Any, /, *args: P.args, **options: P.kwargs) -> R: ...
    @overload
    def __call__(self, a: Any, b: Any, /, *args: P.args, **options: P.kwargs) -> R: ...
    @overload
    def __call__(self, a: Any, b: Any, c: Any, /, *args: P.args, **options: P.kwargs) -> R: ...
    @overload
    def __call__(
        self, a: Any, b: Any, c: Any, d: Any, /, *args: P.args, **options: P.kwargs
    ) -> R: ...
    @overload
    def __call__(
        self, a: Any, b: Any, c: Any, d: Any, e: Any, /, *more: Any, **options: Any
    ) -> R: ...


def takes_options(
    parameters: Callable[P, object], changed: Options | None = None
) -> Callable[[Callable[..., R]], Callable[P, R]]:
    """Give a function the signature of the dataclass `parameters`.

    `changed` adds to the dataclass's options, or replaces some with another default or help.
    """
    options = _all_options(parameters, changed)
    every_parameter = inspect.signature(parameters).parameters.values()
    ordinary = [parameter for parameter in every_parameter if parameter.name not in options]
    return functools.partial(_wrap, ordinary, options)


def takes_sides_and_options(
    parameters: Callable[P, object], changed: Options | None = None
) -> Callable[[Callable[..., R]], TakesSides[P, R]]:
    """Do as `takes_options` does, for a function whose only ordinary parameter is `*sides`."""
    sides = inspect.Parameter("sides", inspect.Parameter.VAR_POSITIONAL, annotation=Any)
    return functools.partial(_wrap, [sides], _all_options(parameters, changed))


def options_in(function: object) -> Options:
    """Return the options of a function that was decorated with `takes_options`."""
    options: Options = vars(function)["options"]
    return options


def description(option: Option) -> str:
    """Write an option's help, followed by its choices and its default."""
    sentences = [option.help]
    if option.choices:
        sentences.append(f"One of {', '.join(option.choices)}.")
    if option.shown_default:
        sentences.append(f"Default: {option.shown_default}.")
    return " ".join(sentences)


def _all_options(parameters: Any, changed: Options | None) -> Options:
    return {**options_of(parameters), **(changed or {})}


def _wrap(ordinary: list[inspect.Parameter], options: Options, function: Callable[..., Any]) -> Any:
    without_options = inspect.Signature(ordinary)
    keyword_names = [
        parameter.name
        for parameter in ordinary
        if parameter.name != "self" and parameter.kind is not parameter.VAR_POSITIONAL
    ]

    @functools.wraps(function, assigned=("__module__", "__name__", "__qualname__"))
    def with_options(*args: Any, **keywords: Any) -> Any:
        named = {name: keywords.pop(name) for name in without_options.parameters & keywords.keys()}
        given: Given = checked(keywords, options, keyword_names)
        bound = without_options.bind(*args, **named)
        bound.apply_defaults()
        return function(*bound.args, **bound.kwargs, given=given)

    parameters = ordinary + [_as_parameter(name, option) for name, option in options.items()]
    vars(with_options)["__signature__"] = inspect.signature(function).replace(parameters=parameters)
    vars(with_options)["options"] = options
    with_options.__doc__ = f"{inspect.getdoc(function)}\n\nOptions:\n{_list_of(options)}"
    return with_options


def _as_parameter(name: str, option: Option) -> inspect.Parameter:
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=option.default, annotation=option.annotation
    )


def _list_of(options: Options) -> str:
    wrapper = textwrap.TextWrapper(88, initial_indent=" " * 4, subsequent_indent=" " * 8)
    lines = (f"{name}: {description(option)}" for name, option in options.items())
    return "\n".join(map(wrapper.fill, lines))
