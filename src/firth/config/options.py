"""How an option is declared and checked."""

import dataclasses
import math
import numbers
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from firth.errors import SettingsError


@dataclass(frozen=True)
class Option:
    kind: type
    group: str
    help: str
    default: Any = None
    by_method: Mapping[str, Any] | None = None  # Defaults. Other methods do not take the option.
    choices: tuple[str, ...] = ()
    least: float = -math.inf
    most: float = math.inf
    positive: bool = False
    parse: Callable[[Any], Any] | None = None  # Replaces the checks. It raises what it wanted.

    @property
    def shown_default(self) -> str:
        defaults = {name: value for name, value in (self.by_method or {}).items() if value}
        if len(set(defaults.values())) > 1:
            return ", ".join(f"{method} {value}" for method, value in defaults.items())
        return str(next(iter(defaults.values()), self.default or ""))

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


def option(kind: type, group: str, help: str, default: Any = None, **details: Any) -> Any:
    """A field that holds its default unless it is given. None always means "not given"."""
    spec = Option(kind, group, help, default, **details)
    return dataclasses.field(default=None, metadata={"option": spec})


def options_of(settings: Any) -> dict[str, Option]:
    return {field.name: field.metadata["option"] for field in dataclasses.fields(settings)}


def differences(stored: Mapping[str, Any], asked: Mapping[str, Any]) -> str:
    """Such as "--dim 50, not 100". Empty if there are none."""

    def shown(value: object) -> object:
        return {"None": "unset", "True": "on", "False": "off"}.get(repr(value), value)

    return "; ".join(
        f"{flag(name)} {shown(stored.get(name))}, not {shown(asked.get(name))}"
        for name in {**stored, **asked}
        if stored.get(name) != asked.get(name)
    )
