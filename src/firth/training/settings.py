"""The options of a run, resolved once into the groups that its stages take."""

import os
from dataclasses import dataclass
from typing import Annotated, Any

from firth._io.messages import note
from firth._io.options import OutputOptions
from firth._runtime.options import ResourceOptions
from firth.config.options import Given, Option, checked, flag, group_of, options_of
from firth.config.paths import parse_path
from firth.corpus.options import CorpusSettings
from firth.errors import SettingsError
from firth.methods.choice import (
    CPU,
    AnyMethod,
    Choice,
    MethodChoiceOptions,
    RecipeOptions,
    choose,
    method_options,
)
from firth.methods.declarations import MethodOptions
from firth.methods.registry import DEFAULT, DEFAULT_FOR_COMPARING, METHODS, PLAIN_DEFAULT
from firth.model.loading import as_model
from firth.model.model import Model
from firth.text.options import is_grouped
from firth.training.callbacks import Callback


def _model_or_path(value: Any) -> Any:
    return value if isinstance(value, Model) else parse_path(value)


def _function(value: Any) -> Any:
    if not callable(value):
        raise ValueError("a function")
    return value


@dataclass(frozen=True, kw_only=True)
class UpdateOptions:
    HEADING = "Training"

    init: Annotated[
        Model | str | os.PathLike[str] | None,
        Option(
            "Start from this model or vector file, and add the new words.", parse=_model_or_path
        ),
    ] = None
    freeze: Annotated[bool, Option("Keep the vectors of --init as they are.")] = False


@dataclass(frozen=True, kw_only=True)
class BootstrapOptions:
    HEADING = "Training"

    resamples: Annotated[
        int | None, Option("Also train on this many draws of the documents.", least=2, most=1000)
    ] = None


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    HEADING = "Running"

    resume: Annotated[bool, Option("Go on from the output's checkpoint.")] = False
    callback: Annotated[
        Callback | None, Option("A function to call after each epoch.", parse=_function)
    ] = None


@dataclass(frozen=True, kw_only=True)
class ClusterOptions:
    HEADING = "Running"

    cluster: Annotated[str | None, Option("A Ray cluster's address, or local.")] = None
    workers: Annotated[
        int | None,
        Option("By default, one for each node, or 2 on a local cluster.", least=1, most=512),
    ] = None


@dataclass(frozen=True)
class Settings:
    corpus: CorpusSettings
    choice: Choice
    steps: int | None
    earlier: Model | None  # That of --init.
    freeze: bool
    resamples: int | None
    watching: RunOptions
    destination: OutputOptions
    resources: ResourceOptions
    distributing: ClusterOptions


_NOT_WITH_INIT = "subwords", "resamples", "vectors", "keep_contexts"
_NEEDS = {"freeze": "init", "steps": "recipe", "workers": "cluster", "resume": "output"}


def check_combinations(given: Given) -> None:
    for name, needed in _NEEDS.items():
        if given.get(name) and needed not in given:
            raise SettingsError(f"{flag(name)} applies only with {flag(needed)}.")
    for name in filter(given.get, ("init", "resamples", "cluster") if "recipe" in given else ()):
        raise SettingsError(f"{flag(name)} does not apply to the recipe {given['recipe']}.")
    for name in filter(given.get, _NOT_WITH_INIT if "init" in given else ()):
        raise SettingsError(f"{flag(name)} cannot be combined with --init.")


def with_earlier(given: Given) -> Given:
    """The options with the model of `--init` opened, and with what that model decides."""
    if "init" not in given:
        return given
    earlier = as_model(given["init"])
    if given.get("dim", earlier.dim) != earlier.dim:
        raise SettingsError(f"--init has {earlier.dim} dimensions, and --dim is {given['dim']}.")
    case = {"keep_case": True} if earlier.tokenizer.keep_case else {}
    return {
        **case,
        **given,
        **checked({"dim": earlier.dim}, options_of(MethodOptions)),
        "init": earlier,
    }


def default_method(given: Given) -> AnyMethod:
    """For a corpus. The hybrid needs all of it on this CPU, and has a space of its own."""
    if is_grouped(given):
        return PLAIN_DEFAULT
    causes = [flag(name) for name in ("cluster", "init", "vectors") if name in given]
    causes += [
        f"--device {own}" for own in [given.get("device", CPU)] if own not in DEFAULT.trainers
    ]
    if not causes or "method" in given:
        return DEFAULT
    message = f"with {causes[0]}, the method is {PLAIN_DEFAULT.name} and not {DEFAULT.name}"
    note(message, group_of(ResourceOptions, given).quiet)
    return PLAIN_DEFAULT


def resolve(given: Given, default: AnyMethod) -> Settings:
    choice = choose(given, default)
    if "init" in given and choice.method.adaptation is None:
        takers = ", ".join(name for name, method in METHODS.items() if method.adaptation)
        raise SettingsError(f"--init applies to {takers}; not to {choice.method.name}.")
    return Settings(
        corpus=CorpusSettings.of(given),
        choice=choice,
        steps=group_of(RecipeOptions, given).steps,
        earlier=given.get("init"),
        freeze=group_of(UpdateOptions, given).freeze,
        resamples=group_of(BootstrapOptions, given).resamples,
        watching=group_of(RunOptions, given),
        destination=group_of(OutputOptions, given),
        resources=group_of(ResourceOptions, given),
        distributing=group_of(ClusterOptions, given),
    )


def method_for_comparing(given: Given) -> AnyMethod:
    """An option or a device that the usual method lacks asks for training's."""
    usual = DEFAULT_FOR_COMPARING
    lacked = method_options().keys() - options_of(usual.options).keys()
    fits = (
        not lacked & given.keys() and group_of(MethodChoiceOptions, given).device in usual.trainers
    )
    return usual if fits else default_method(given)
