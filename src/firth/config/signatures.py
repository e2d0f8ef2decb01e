"""Functions whose keywords are declared options, as `help`, an editor and mypy see them."""

import functools
import inspect
import textwrap
from collections.abc import Callable, Mapping
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar, overload

from firth.config.options import Given, Option, checked

P = ParamSpec("P")
R = TypeVar("R", covariant=True)
T = TypeVar("T")

Options = Mapping[str, Option]


class TakesSides(Protocol[P, R]):
    """Python's types cannot put `*sides` before the keywords of a `ParamSpec`."""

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
    groups: Callable[P, object], options: Options
) -> Callable[[Callable[[T, Given], R]], Callable[Concatenate[T, P], R]]:
    """Turn `function(source, given)` into `function(source, **options)`.

    `groups` is a class that inherits the groups. Type checkers read its fields.
    """
    return functools.partial(_with_options, options, inspect.Parameter.POSITIONAL_OR_KEYWORD)


def takes_sides_and_options(
    groups: Callable[P, object], options: Options
) -> Callable[[Callable[[tuple[Any, ...], Given], R]], TakesSides[P, R]]:
    """The same, for `function(*sides, **options)`."""
    return functools.partial(_with_options, options, inspect.Parameter.VAR_POSITIONAL)


def _with_options(options: Options, kind: Any, function: Callable[..., Any]) -> Any:
    inner = inspect.signature(function)
    first = next(iter(inner.parameters.values())).replace(kind=kind)
    if kind is inspect.Parameter.VAR_POSITIONAL:
        first = first.replace(annotation=Any)
    positional = inspect.Signature([first])

    @functools.wraps(function, assigned=("__module__", "__name__", "__qualname__"))
    def with_options(*args: Any, **typed: Any) -> Any:
        by_name = {first.name: typed.pop(first.name)} if first.name in typed else {}
        bound = positional.bind(*args, **by_name).arguments
        return function(bound.get(first.name, ()), checked(typed, options))

    keywords = [
        inspect.Parameter(name, first.KEYWORD_ONLY, default=own.default, annotation=own.annotation)
        for name, own in options.items()
    ]
    vars(with_options)["__signature__"] = inner.replace(parameters=[first, *keywords])
    vars(with_options)["options"] = options
    with_options.__doc__ = f"{inspect.getdoc(function)}\n\nOptions:\n{_described(options)}"
    return with_options


def description(option: Option) -> str:
    choices = f" One of {', '.join(option.choices)}." * bool(option.choices)
    return option.help + choices + f" Default: {option.shown_default}." * bool(option.shown_default)


def _described(options: Options) -> str:
    wrapper = textwrap.TextWrapper(88, initial_indent=" " * 4, subsequent_indent=" " * 8)
    lines = (f"{name}: {description(option)}" for name, option in options.items())
    return "\n".join(map(wrapper.fill, lines))
