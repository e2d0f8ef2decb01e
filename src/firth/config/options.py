"""How an option is declared and checked.

A *group* is a frozen dataclass whose fields are options: `dim: Annotated[int, Option(...)] = 100`.
That one line gives the command's flag, the Python keyword, its type, its default and its help.
"""

import dataclasses
import difflib
import functools
import inspect
import math
import numbers
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar, get_args

from firth.errors import SettingsError

G = TypeVar("G")

Given = Mapping[str, Any]  # The checked values of the options that were not left out.
BY_METHOD: Any = None  # The default of an option for which each method has its own.


@dataclass(frozen=True)
class Option:
    help: str
    choices: Collection[str] = ()
    least: float = -math.inf
    most: float = math.inf
    positive: bool = False
    parse: Callable[[Any], Any] | None = None  # Replaces the checks. It raises what it wanted.
    implied: Any = None  # What a default of None stands for.
    is_repeated: bool = False  # The command takes it several times, and gives a list.

    # `options_of` takes these from the group.
    annotation: Any = None
    default: Any = None
    shown_default: str = ""
    heading: str = ""

    @property
    def kind(self) -> type:
        """What the command's text is turned into."""
        kinds: tuple[type, ...] = get_args(self.annotation) or (self.annotation,)
        if self.is_repeated:
            return list[str]
        return str if self.parse else kinds[0]

    def checked(self, name: str, value: Any) -> Any:
        """The value as its plain Python type."""
        try:
            return (self.parse or self._check)(value)
        except ValueError as wanted:
            raise SettingsError(f"{flag(name)} must be {wanted}, not {value!r}.") from None

    def _check(self, value: Any) -> Any:
        accepted = {int: numbers.Integral, float: numbers.Real}.get(self.kind, self.kind)
        if not isinstance(value, accepted) or isinstance(value, bool) != (self.kind is bool):
            wanted = {int: "a whole number", float: "a number", bool: "True or False"}
            raise ValueError(wanted.get(self.kind, "text"))
        value = self.kind(value)
        if self.choices:
            if value.lower() not in self.choices:
                raise ValueError("one of " + ", ".join(self.choices))
            return value.lower()
        if self.kind in (int, float):
            self._check_range(value)
        return value

    def _check_range(self, value: float) -> None:
        if self.kind is float and not math.isfinite(value):
            raise ValueError("a finite number")
        if self.positive and value <= 0:
            raise ValueError("more than 0")
        if value < self.least:
            raise ValueError(f"at least {self.least:,}")
        if value > self.most:
            raise ValueError(f"at most {self.most:,}")


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def options_of(group: type) -> dict[str, Option]:
    """Also those that it inherits, under the `HEADING` of the group that declares each."""
    return dict(_declared_options(group))


@functools.cache
def _declared_options(group: Any) -> dict[str, Option]:
    options = {}
    for field in dataclasses.fields(group):
        annotation, option = get_args(field.type)
        owner = next(own for own in group.__mro__ if field.name in inspect.get_annotations(own))
        options[field.name] = dataclasses.replace(
            option,
            annotation=annotation,
            default=field.default,
            shown_default=str(field.default or option.implied or ""),
            heading=getattr(owner, "HEADING", ""),
        )
    return options


def checked(typed: Mapping[str, Any], options: Mapping[str, Option]) -> Given:
    """None always means that an option is not given."""
    for name in typed.keys() - options.keys():
        close = difflib.get_close_matches(name, options) or options
        raise SettingsError(f"there is no option {name}. Try: {', '.join(close)}.")
    given = {name: value for name, value in typed.items() if value is not None}
    return {name: options[name].checked(name, value) for name, value in given.items()}


def group_of(group: type[G], given: Given) -> G:
    """The group's own options among those given, and its defaults for the rest."""
    return group(**{name: given[name] for name in options_of(group) if name in given})


def parsed(group: type[G], typed: Mapping[str, Any]) -> G:
    return group_of(group, checked(typed, options_of(group)))


def recorded(*groups: Any) -> dict[str, Any]:
    """The values of these groups, as a model or a stage keeps them."""
    values = {
        name: option.implied if getattr(group, name) is None else getattr(group, name)
        for group in groups
        for name, option in options_of(type(group)).items()
    }
    return {name: value for name, value in values.items() if value is not None}


def differences(stored: Mapping[str, Any], asked: Mapping[str, Any]) -> str:
    """Such as "--dim 50, not 100". Empty if there are none."""

    def shown(value: object) -> object:
        return {"None": "unset", "True": "on", "False": "off"}.get(repr(value), value)

    return "; ".join(
        f"{flag(name)} {shown(stored.get(name))}, not {shown(asked.get(name))}"
        for name in {**stored, **asked}
        if stored.get(name) != asked.get(name)
    )


def comma_separated(value: Any) -> str:
    is_several = isinstance(value, Iterable) and not isinstance(value, str)
    return ",".join(map(str, value)) if is_several else str(value)
