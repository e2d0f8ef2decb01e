"""How an option is declared and checked.

A *group* is a frozen dataclass whose fields are options: `dim: Annotated[int, Option(...)] = 100`.
That one line gives the command's flag, the Python keyword, its type, its default and its help.
The group's `HEADING` is the section of `--help` that lists its options.
"""

import dataclasses
import difflib
import functools
import inspect
import math
import numbers
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar, get_args, get_origin

from firth.config.other_names import ADVICE_FOR_VALUES, advice_for
from firth.errors import SettingsError

Group = TypeVar("Group")

Given = Mapping[str, Any]  # The options that the user gave, by name, with their checked values.
BY_METHOD: Any = None  # The default of an option for which each method has its own.

_ACCEPTED_TYPES = {int: numbers.Integral, float: numbers.Real}  # These admit NumPy's numbers.
_NAMES_OF_TYPES = {int: "a whole number", float: "a number", bool: "True or False"}


@dataclass(frozen=True)
class Option:
    """An option's help, and the values that it accepts."""

    help: str
    choices: Collection[str] = ()
    least: float = -math.inf
    most: float = math.inf
    positive: bool = False
    # It replaces the checks above, and raises a ValueError that says what the value must be.
    parse: Callable[[Any], Any] | None = None
    implied: Any = None  # What a default of None stands for.
    is_repeated: bool = False  # The command takes it several times, and gives a list.
    can_be_negated: bool = False  # The command also takes --no-NAME, which gives False.
    placeholder: str = ""  # What stands for its value in `--help`, such as FILE.
    heading: str = ""  # By default, its group's.

    # `options_of` fills these in from the group's field.
    annotation: Any = None
    default: Any = None
    shown_default: str = ""

    @property
    def kind(self) -> type:
        """The type that the command turns the typed text into."""
        if self.is_repeated:
            return list[str]
        if self.parse:
            return str
        alternatives: tuple[type, ...] = get_args(self.annotation) or (self.annotation,)
        return alternatives[0]

    def checked(self, name: str, value: Any) -> Any:
        """Return the value as its plain Python type, or refuse it."""
        try:
            return self.parse(value) if self.parse else self._check(value)
        except ValueError as wanted:
            message = f"{flag(name)} must be {wanted}, not {value!r}."
            advice = ADVICE_FOR_VALUES.get((name, str(value).lower()), "")
            raise SettingsError(f"{message} {advice}".strip()) from None

    def _check(self, value: Any) -> Any:
        is_stray_bool = isinstance(value, bool) and self.kind is not bool  # True is also an int.
        if is_stray_bool or not isinstance(value, _ACCEPTED_TYPES.get(self.kind, self.kind)):
            raise ValueError(_NAMES_OF_TYPES.get(self.kind, "text"))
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
    """Spell an option's name as the command does: min_count is --min-count."""
    return "--" + name.replace("_", "-")


def options_of(group: type) -> dict[str, Option]:
    """Return a group's options by name, with those that it inherits."""
    return dict(_declared_options(group))


@functools.cache
def _declared_options(group: Any) -> dict[str, Option]:
    options = {}
    for field in dataclasses.fields(group):
        if get_origin(field.type) is not Annotated:  # It is an ordinary parameter of a function.
            continue
        annotation, option = get_args(field.type)
        owner = next(base for base in group.__mro__ if field.name in inspect.get_annotations(base))
        options[field.name] = dataclasses.replace(
            option,
            annotation=annotation,
            default=field.default,
            shown_default=str(field.default or option.implied or ""),
            heading=option.heading or getattr(owner, "HEADING", ""),
        )
    return options


def checked(
    typed: Mapping[str, Any], options: Mapping[str, Option], other_names: Iterable[str] = ()
) -> Given:
    """Check the names and values that a user typed. A value of None counts as left out.

    `other_names` are the function's ordinary parameters, which an error may suggest too.
    """
    unknown = [name for name in typed if name not in options]
    if unknown:
        known = [*other_names, *options]
        raise SettingsError(" ".join(_explain_unknown(name, known) for name in unknown))
    given = {name: value for name, value in typed.items() if value is not None}
    return {name: options[name].checked(name, value) for name, value in given.items()}


def _explain_unknown(name: str, options: Collection[str]) -> str:
    advice = advice_for(name, options)
    if not advice:
        close = difflib.get_close_matches(name, options, cutoff=0.8)
        advice = f"Try: {', '.join(close)}." if close else f"It takes: {', '.join(options)}."
    return f"there is no option {name}. {advice}"


def group_of(group: type[Group], given: Given) -> Group:
    """Make a group from those of its options that were given, and its defaults for the rest."""
    return group(**{name: given[name] for name in options_of(group) if name in given})


def parsed(group: type[Group], typed: Mapping[str, Any]) -> Group:
    """Check what a user typed, and make a group of it."""
    return group_of(group, checked(typed, options_of(group)))


def recorded(*groups: Any) -> dict[str, Any]:
    """Return the values of these groups' options, as a model or a stage stores them."""
    values = {}
    for group in groups:
        for name, option in options_of(type(group)).items():
            value = getattr(group, name)
            values[name] = option.implied if value is None else value
    return {name: value for name, value in values.items() if value is not None}


def differences(stored: Mapping[str, Any], asked: Mapping[str, Any]) -> str:
    """Describe how two sets of options differ, as in "--dim 50, not 100", or return ""."""
    return "; ".join(
        f"{flag(name)} {_shown(stored.get(name))}, not {_shown(asked.get(name))}"
        for name in {**stored, **asked}
        if stored.get(name) != asked.get(name)
    )


def _shown(value: object) -> object:
    if value is None:
        return "unset"
    if isinstance(value, bool):
        return "on" if value else "off"
    return value


def comma_separated(value: Any) -> str:
    """Write one value, or several, as the command takes them."""
    is_several = isinstance(value, Iterable) and not isinstance(value, str)
    return ",".join(map(str, value)) if is_several else str(value)
