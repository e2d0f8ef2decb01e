"""Every option, with its default, its help and its check. The command is built from this."""

import codecs
import difflib
import functools
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Self, TypeVar, cast

from firth.config.options import Option, flag, option, options_of
from firth.config.sizes import parse_size
from firth.errors import SettingsError

if TYPE_CHECKING:
    from firth.training.loop import Callback

P = ParamSpec("P")
R = TypeVar("R")
S = TypeVar("S")
T = TypeVar("T")

WORD2VEC = ("skipgram", "cbow")
LEARNERS = (*WORD2VEC, "glove")
COUNTERS = ("glove", "svd")
INPUT_FORMATS = ("text", "csv", "tsv", "excel", "jsonl", "parquet", "korp", "vrt", "conllu")
EXPORT_FORMATS = (
    "word2vec",
    "word2vec-binary",
    "glove",
    "fasttext",
    "parquet",
    "projector",
    "model2vec",
)
WHOLE_SEGMENT = "all"
WIDEST_WINDOW = 1000
SUBSAMPLE = 1e-4

# A recipe's values stand in for the defaults. The other training options do not apply to it.
RECIPES: dict[str, dict[str, Any]] = {
    "glove-pytorch": {
        "method": "glove",
        "pretokenized": True,
        "max_tokens": 10_000_000,
        "min_count": 1,
        "window": 5,
        "dim": 300,
        "x_max": 100.0,
        "alpha": 0.75,
        "learning_rate": 0.05,
        "epochs": 100,
        "steps": None,
    },
    "skipgram-softmax": {
        "method": "skipgram",
        "min_count": 1,
        "window": 2,
        "dim": 30,
        "learning_rate": 0.001,
        "epochs": None,
        "steps": 5000,
    },
}


def _encoding(name: Any) -> str:
    try:
        "".encode(name).decode(name)
    except (LookupError, ValueError, TypeError):
        raise ValueError("a name such as latin-1 or utf-16") from None
    return codecs.lookup(name).name


def _window(value: Any) -> int | str:
    text = str(value).lower()
    if text == WHOLE_SEGMENT:
        return text
    if not text.isdecimal() or not 1 <= int(text) <= WIDEST_WINDOW:
        raise ValueError(f"a whole number from 1 to {WIDEST_WINDOW:,}, or {WHOLE_SEGMENT}")
    return int(text)


def _path(value: Any) -> Path:
    if not isinstance(value, str | os.PathLike) or not os.fspath(value):
        raise ValueError("a path")
    return Path(value)


def _model_or_path(value: Any) -> Any:
    return value if hasattr(value, "matrix") else _path(value)


def _function(value: Any) -> Any:
    if not callable(value):
        raise ValueError("a function")
    return value


@dataclass(frozen=True, kw_only=True)
class Settings:
    encoding: str = option(str, "Reading", "The files' encoding.", "utf-8", parse=_encoding)

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> Self:
        known = options_of(cls)
        for name in options.keys() - known.keys():
            close = difflib.get_close_matches(name, known) or known
            raise SettingsError(f"there is no option {name}. Try: {', '.join(close)}.")
        return cls(**options)

    def __post_init__(self) -> None:
        specs = options_of(self)
        typed = {name: getattr(self, name) for name in specs if getattr(self, name) is not None}
        vars(self)["_given"] = {name: specs[name].checked(name, typed[name]) for name in typed}
        vars(self).update(self.given)
        # Options whose default depends on the method come last, when the method is settled.
        for name in sorted(specs, key=lambda name: bool(specs[name].by_method)):
            vars(self)[name] = self._settled(name, specs[name])

    @property
    def given(self) -> dict[str, Any]:
        """The options that were not left to their defaults."""
        return dict(vars(self)["_given"])

    @property
    def asked(self) -> set[str]:
        """The options that the user has chosen, in person or by a recipe."""
        return {*self.given, *RECIPES.get(self.given.get("recipe", ""), ())}

    def replace(self, **changes: Any) -> Self:
        return type(self)(**self.given | changes)

    def _settled(self, name: str, spec: Option) -> Any:
        if not spec.by_method:
            return self.given.get(name, spec.default)
        method = getattr(self, "method", "glove")  # Counting is GloVe's first stage.
        if method not in spec.by_method and self.given.get(name, False) is not False:
            takers = ", ".join(spec.by_method)
            raise SettingsError(f"{flag(name)} applies to {takers}; not to {method}.")
        return self.given.get(name, spec.by_method.get(method))

    def recorded(self, scope: type["Settings"] | None = None) -> dict[str, Any]:
        """The options that shape the result; or those of them that `scope` has."""
        specs = options_of(scope or self)
        names = [name for name in specs if specs[name].group != "Running" and name != "init"]
        return {name: getattr(self, name) for name in names if getattr(self, name) is not None}


@dataclass(frozen=True, kw_only=True)
class Scoring(Settings):
    """How a model meets a test set."""

    top: int = option(int, "Protocol", "Use only the most frequent words.", 300_000, least=1)
    case_sensitive: bool = option(bool, "Protocol", "Tell Paris from paris.", False)


@dataclass(frozen=True, kw_only=True)
class Reading(Settings):
    """From a source to word ids."""

    input_format: str | None = option(
        str, "Reading", "By default, a file's name tells.", choices=INPUT_FORMATS
    )
    column: str | int | None = option(
        str, "Reading", "The column to read, by name or by number from 1.", parse=str
    )
    token: str = option(
        str, "Reading", "What to read of an annotated token.", "word", choices=("word", "lemma")
    )
    pretokenized: bool = option(
        bool, "Reading", "Split on ASCII white space, and change nothing else.", False
    )
    keep_case: bool = option(bool, "Reading", "Do not lower-case the words.", False)
    segment: str | None = option(
        str,
        "Reading",
        "What a window never crosses: by default a line, or in a spreadsheet a paragraph. "
        "Choose paragraph for wrapped prose.",
        choices=("line", "paragraph"),
    )
    max_tokens: int | None = option(
        int, "Reading", "Read only this many tokens.", least=1, most=10**15
    )
    phrases: bool = option(bool, "Reading", "Join collocations, such as new_york.", False)
    min_count: int = option(
        int, "Vocabulary", "Leave out words that occur less often.", 5, least=1, most=10**15
    )
    max_vocab: int | None = option(int, "Vocabulary", "Keep only the most frequent words.", least=1)
    threads: int | None = option(
        int, "Running", "By default, one for each core. The result is the same.", least=1, most=1024
    )
    memory: int | str | None = option(
        str,
        "Running",
        "The most memory to use, such as 2GB. By default, 60% of what there is.",
        parse=parse_size,
    )
    quiet: bool = option(bool, "Running", "Show no progress.", False)


@dataclass(frozen=True, kw_only=True)
class Saving(Reading):
    """A job whose result can be kept in a folder."""

    output: Any = option(Path, "Running", "The folder to save the result in.", parse=_path)
    overwrite: bool = option(bool, "Running", "Replace the output if it exists.", False)


@dataclass(frozen=True, kw_only=True)
class Counting(Saving):
    """From a source to co-occurrence counts."""

    window: int | str = option(
        str,
        "Training",
        "How many words on each side are a word's context; or all, for the whole sequence.",
        by_method={"skipgram": 8, "cbow": 10, "glove": 40, "svd": 5},
        parse=_window,
    )


@dataclass(frozen=True, kw_only=True)
class Training(Counting):
    """From a source to a model."""

    method: str = option(str, "Training", "How to learn.", "cbow", choices=(*LEARNERS, "svd"))
    recipe: str | None = option(
        str, "Training", "Train as a classic PyTorch tutorial does.", choices=tuple(RECIPES)
    )
    dim: int = option(int, "Training", "Numbers in each vector.", 100, least=1, most=2048)
    epochs: int | None = option(
        int,
        "Training",
        "Passes over the corpus. By default, more for a smaller one.",
        by_method=dict.fromkeys(LEARNERS),
        least=1,
        most=100_000,
    )
    steps: int | None = option(
        int, "Training", "Stop a recipe after this many batches.", least=1, most=10**9
    )
    learning_rate: float = option(
        float,
        "Training",
        "The size of a row's first step.",
        by_method={"skipgram": 0.05, "cbow": 0.04, "glove": 0.175},
        least=0,
        most=1e12,
    )
    negatives: int = option(
        int,
        "Training",
        "Random words to tell each true one from.",
        by_method={"skipgram": 5, "cbow": 10},
        least=1,
        most=1000,
    )
    negative_exponent: float = option(
        float,
        "Training",
        "Negatives are drawn by their count to this power.",
        by_method={"skipgram": 0.75, "cbow": 0.5},
        least=-2,
        most=2,
    )
    subsample: float | None = option(
        float,
        "Training",
        "Thin out words that are more than this share of the corpus; 0 keeps all. By default "
        f"{SUBSAMPLE}, or more for a small corpus.",
        by_method=dict.fromkeys(WORD2VEC),
        least=0,
        most=1,
    )
    x_max: float = option(
        float,
        "Training",
        "The count at which a pair gets full weight.",
        by_method={"glove": 15.0},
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
    subwords: bool = option(
        bool,
        "Vocabulary",
        "Learn character n-grams too, so that unseen words get vectors.",
        by_method=dict.fromkeys(WORD2VEC, False),
    )
    seed: int = option(int, "Training", "The same seed gives the same bytes.", 1, least=0)
    init: Any = option(
        Path,
        "Training",
        "Start from this model or vector file, and add the new words.",
        by_method=dict.fromkeys(LEARNERS),
        parse=_model_or_path,
    )
    freeze: bool = option(bool, "Training", "Keep the vectors of --init as they are.", False)
    resamples: int | None = option(
        int, "Training", "Also train on this many draws of the documents.", least=2, most=1000
    )
    device: str = option(str, "Training", "Where to train.", "cpu", choices=("cpu", "cuda"))
    cluster: str | None = option(str, "Running", "A Ray cluster's address, or local.")
    workers: int | None = option(
        int, "Running", "By default, one for each node, or 2 on a local cluster.", least=1, most=512
    )
    resume: bool = option(bool, "Running", "Go on from the output's checkpoint.", False)
    callback: "Callback | None" = option(
        object, "Running", "In Python: a function to call after each epoch.", parse=_function
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        needs = {"freeze": "init", "steps": "recipe", "workers": "cluster", "resume": "output"}
        for name, needed in needs.items():
            if getattr(self, name) and getattr(self, needed) is None:
                raise SettingsError(f"{flag(name)} applies only with {flag(needed)}.")
        if self.method == "svd" and self.device != "cpu":
            raise SettingsError("--method svd runs only with --device cpu.")
        if self.recipe and (self.method == "glove") != (self.recipe == "glove-pytorch"):
            raise SettingsError(f"the recipe {self.recipe} has no --method {self.method}.")
        if self.recipe and (self.method == "svd" or self.window == WHOLE_SEGMENT):
            raise SettingsError("recipes take neither --method svd nor --window all.")

    def _settled(self, name: str, spec: Option) -> Any:
        recipe = RECIPES.get(self.recipe or "")
        if recipe is None:
            return super()._settled(name, spec)
        if name == "steps" and "epochs" in self.given:
            return self.given.get(name)
        if name in recipe:
            return self.given.get(name, recipe[name])
        if not spec.by_method and name not in ("resamples", "cluster"):
            return super()._settled(name, spec)
        if self.given.get(name, False) is not False:
            raise SettingsError(f"{flag(name)} does not apply to the recipe {self.recipe}.")
        return None


@dataclass(frozen=True, kw_only=True)
class Comparing(Training):
    """From two or more corpora to the words whose use differs."""

    by: str | None = option(str, "Comparing", "Slice one corpus by this column or attribute.")
    deals: int = option(
        int, "Comparing", "Random splits that make the control.", 4, least=1, most=100
    )

    NOT_TAKEN = (
        *("output", "overwrite", "resume", "callback", "cluster", "workers", "recipe", "steps"),
        *("init", "freeze", "resamples", "max_tokens"),
    )

    def __post_init__(self) -> None:
        for name in self.NOT_TAKEN:
            if getattr(self, name):
                raise SettingsError(f"{flag(name)} does not apply to a comparison.")
        super().__post_init__()

    def _settled(self, name: str, spec: Option) -> Any:
        # SVD is the steadiest, so it finds the most. An option that it lacks asks for a learner.
        takers = (options_of(self)[given].by_method for given in self.given)
        if (
            name == "method"
            and self.device != "cuda"
            and all("svd" in own for own in takers if own)
        ):
            return self.given.get(name, "svd")
        return super()._settled(name, spec)


def takes_options(
    settings: Callable[P, S],
) -> Callable[[Callable[[T, S], R]], Callable[Concatenate[T, P], R]]:
    """Strata `function(source, settings)` into `function(source, **options)`, with their types."""

    def decorate(function: Callable[[T, S], R]) -> Callable[Concatenate[T, P], R]:
        @functools.wraps(function, assigned=("__module__", "__name__", "__qualname__", "__doc__"))
        def with_options(source: T, *args: P.args, **options: P.kwargs) -> R:
            if args:
                raise TypeError(f"{function.__name__} takes one source; name every option")
            return function(source, cast(Any, settings).from_options(options))

        del with_options.__wrapped__  # Or help() would show the inner signature.
        return cast(Callable[Concatenate[T, P], R], with_options)

    return decorate
