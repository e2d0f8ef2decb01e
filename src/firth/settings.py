"""Every option, with its default, its help and its check. The command is built from this."""

import codecs
import dataclasses
import difflib
import functools
import math
import numbers
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Concatenate, ParamSpec, Self, TypeVar, cast

from firth.errors import SettingsError

P = ParamSpec("P")
R = TypeVar("R")
S = TypeVar("S")
T = TypeVar("T")

WORD2VEC = ("skipgram", "cbow")
METHODS = (*WORD2VEC, "glove")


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

    @property
    def shown_default(self) -> str:
        if self.by_method:
            return ", ".join(f"{method} {value}" for method, value in self.by_method.items())
        return str(self.default or "")

    def checked(self, name: str, value: Any) -> Any:
        """The value as its plain Python type."""
        accepted = {int: numbers.Integral, float: numbers.Real}.get(self.kind, self.kind)
        if not isinstance(value, accepted) or isinstance(value, bool) != (self.kind is bool):
            wanted = {int: "a whole number", float: "a number", bool: "True or False"}
            raise _refusal(name, wanted.get(self.kind, "text"), value)
        value = self.kind(value)
        if self.choices:
            if value.lower() not in self.choices:
                raise _refusal(name, "one of " + ", ".join(self.choices), value)
            return value.lower()
        if self.kind is float and not math.isfinite(value):
            raise _refusal(name, "a finite number", value)
        if self.kind in (int, float):
            if self.positive and value <= 0:
                raise _refusal(name, "more than 0", value)
            if value < self.least:
                raise _refusal(name, f"at least {self.least:,}", value)
            if value > self.most:
                raise _refusal(name, f"at most {self.most:,}", value)
        return value


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _refusal(name: str, wanted: str, value: object) -> SettingsError:
    return SettingsError(f"{flag(name)} must be {wanted}, not {value!r}.")


def option(kind: type, group: str, help: str, default: Any = None, **details: Any) -> Any:
    """A field that holds its default unless it is given. None always means "not given"."""
    spec = Option(kind, group, help, default, **details)
    return dataclasses.field(default=None, metadata={"option": spec})


def options_of(settings: Any) -> dict[str, Option]:
    return {field.name: field.metadata["option"] for field in dataclasses.fields(settings)}


@dataclass(frozen=True, kw_only=True)
class Settings:
    encoding: str = option(str, "Reading", "The text files' encoding.", default="utf-8")

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> Self:
        known = options_of(cls)
        for name in options.keys() - known.keys():
            close = difflib.get_close_matches(name, known) or known
            raise SettingsError(f"there is no option {name}. Try: {', '.join(close)}.")
        return cls(**options)

    def __post_init__(self) -> None:
        # Options whose default depends on the method come last, when the method is settled.
        for name, spec in sorted(options_of(self).items(), key=lambda item: bool(item[1].by_method)):
            object.__setattr__(self, name, self._settle(name, spec, getattr(self, name)))
        try:
            "".encode(self.encoding).decode(self.encoding)
        except (LookupError, ValueError):
            raise _refusal("encoding", "a name such as latin-1 or utf-16", self.encoding) from None
        object.__setattr__(self, "encoding", codecs.lookup(self.encoding).name)

    def _settle(self, name: str, spec: Option, value: Any) -> Any:
        default = spec.default
        if spec.by_method:
            method = getattr(self, "method", "glove")  # Counting is GloVe's first stage.
            if value is not None and method not in spec.by_method:
                takers = " and ".join(spec.by_method)
                raise SettingsError(f"{flag(name)} applies to {takers}, not to {method}.")
            default = spec.by_method.get(method)
        return default if value is None else spec.checked(name, value)

    def recorded(self) -> dict[str, Any]:
        """The options that shape the result."""
        names = [name for name, spec in options_of(self).items() if spec.group != "Running"]
        return {name: getattr(self, name) for name in names if getattr(self, name) is not None}


@dataclass(frozen=True, kw_only=True)
class Scoring(Settings):
    """How a model meets a test set."""

    top: int = option(
        int, "Protocol", "Use only this many of the most frequent words.", default=300_000, least=1
    )
    case_sensitive: bool = option(bool, "Protocol", "Tell Paris from paris.", default=False)


@dataclass(frozen=True, kw_only=True)
class Reading(Settings):
    """From a source to word ids."""

    pretokenized: bool = option(
        bool, "Reading", "Split on ASCII white space, and change nothing else.", default=False
    )
    keep_case: bool = option(bool, "Reading", "Do not lower-case the words.", default=False)
    max_tokens: int | None = option(
        int, "Reading", "Read only this many tokens.", least=1, most=10**15
    )
    min_count: int = option(
        int, "Vocabulary", "Leave out words that occur less often.", default=5, least=1, most=10**15
    )
    max_vocab: int | None = option(
        int, "Vocabulary", "Keep only this many of the most frequent words.", least=1
    )
    threads: int | None = option(
        int,
        "Running",
        "Threads to use; by default, one for each available core. The result is the same.",
        least=1,
        most=1024,
    )
    quiet: bool = option(bool, "Running", "Show no progress.", default=False)


@dataclass(frozen=True, kw_only=True)
class Counting(Reading):
    """From a source to co-occurrence counts."""

    window: int = option(
        int,
        "Training",
        "How many words on each side are a word's context.",
        by_method={"skipgram": 5, "cbow": 5, "glove": 15},
        least=1,
        most=1000,
    )


@dataclass(frozen=True, kw_only=True)
class Training(Counting):
    """From a source to a model."""

    method: str = option(str, "Training", "How to learn.", default="skipgram", choices=METHODS)
    dim: int = option(int, "Training", "Numbers in each vector.", default=100, least=1, most=2048)
    epochs: int = option(
        int,
        "Training",
        "Passes over the corpus.",
        by_method={"skipgram": 5, "cbow": 5, "glove": 15},
        least=1,
        most=100_000,
    )
    learning_rate: float = option(
        float,
        "Training",
        "The size of a row's first step.",
        by_method={"skipgram": 0.05, "cbow": 0.05, "glove": 0.05},
        least=0,
    )
    negatives: int = option(
        int,
        "Training",
        "Random words to tell each true one from.",
        by_method=dict.fromkeys(WORD2VEC, 5),
        least=1,
        most=1000,
    )
    subsample: float = option(
        float,
        "Training",
        "Thin out words that are more than this share of the corpus; 0 keeps all.",
        by_method=dict.fromkeys(WORD2VEC, 1e-3),
        least=0,
        most=1,
    )
    x_max: float = option(
        float,
        "Training",
        "The count at which a pair gets full weight.",
        by_method={"glove": 10.0},
        positive=True,
    )
    alpha: float = option(
        float,
        "Training",
        "The power by which weight grows up to --x-max.",
        by_method={"glove": 0.75},
        least=0,
        most=10,
    )
    seed: int = option(int, "Training", "The same seed gives the same bytes.", default=1, least=0)


def takes_options(
    settings: Callable[P, S],
) -> Callable[[Callable[[T, S], R]], Callable[Concatenate[T, P], R]]:
    """Turn `function(source, settings)` into `function(source, **options)`, with their types."""

    def decorate(function: Callable[[T, S], R]) -> Callable[Concatenate[T, P], R]:
        @functools.wraps(function, assigned=("__module__", "__name__", "__qualname__", "__doc__"))
        def with_options(source: T, *args: P.args, **options: P.kwargs) -> R:
            if args:
                raise TypeError(f"{function.__name__} takes one source; name every option")
            return function(source, cast(Any, settings).from_options(options))

        del with_options.__wrapped__  # Or help() would show the inner signature.
        return with_options

    return decorate
