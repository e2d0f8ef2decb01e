"""The options of a run, resolved once into the groups that its stages take."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from firth._io.messages import note
from firth._io.options import OutputOptions
from firth._runtime.options import ResourceOptions
from firth.config.options import Given, Option, flag, group_of, options_of
from firth.config.other_names import advice_for
from firth.corpus.groups import GroupOptions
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
from firth.methods.registry import DEFAULT, DEFAULT_FOR_COMPARING, METHODS, PLAIN_DEFAULT
from firth.model.loading import parse_model
from firth.model.model import Model
from firth.text.options import is_grouped
from firth.training.callbacks import Callback
from firth.training.pooling.spec import PoolingOptions

if TYPE_CHECKING:  # It imports the compiler, which a command that only queries must not load.
    from firth.training.updating.inheritance import Inheritance


def _function(value: Any) -> Any:
    if not callable(value):
        raise ValueError("a function")
    return value


@dataclass(frozen=True, kw_only=True)
class UpdateOptions:
    """How training goes on from an earlier model."""

    HEADING = "Updating a model"

    init: Annotated[
        Model | str | os.PathLike[str] | None,
        Option(
            "Start from this model or file of vectors, and add the corpus's new words. The "
            "model's method and its options for reading become the defaults.",
            parse=parse_model,
            placeholder="MODEL",
        ),
    ] = None
    freeze: Annotated[
        bool,
        Option(
            "Learn only the new words. The words of --init keep their vectors, and `embed` gives "
            "what it did for texts that have only those words.",
        ),
    ] = False


@dataclass(frozen=True, kw_only=True)
class BootstrapOptions(GroupOptions):
    """How many more models are trained, to measure uncertainty."""

    HEADING = "Training"

    resamples: Annotated[
        int | None,
        Option(
            "Also train on this many bootstrap samples of the documents, so that queries give "
            "confidence intervals.",
            least=2,
            most=1000,
        ),
    ] = None


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """How a run is resumed and watched."""

    HEADING = "Running"

    resume: Annotated[
        bool, Option("Continue an interrupted run, from the checkpoint in its output folder.")
    ] = False
    callback: Annotated[
        Callback | None,
        Option("A function to call after each epoch, with a firth.Epoch.", parse=_function),
    ] = None


@dataclass(frozen=True, kw_only=True)
class ClusterOptions:
    """Where a run is spread over several machines."""

    HEADING = "Running on a cluster"

    cluster: Annotated[
        str | None,
        Option(
            "Train on the Ray cluster at this address. With local, start one on this machine.",
            placeholder="ADDRESS",
        ),
    ] = None
    workers: Annotated[
        int | None,
        Option(
            "How many of the cluster's processes train. By default, one for each node, or 2 on a "
            "local cluster. For the cores of one machine, see --threads.",
            least=1,
            most=512,
        ),
    ] = None


@dataclass(frozen=True)
class Settings:
    """All the options of a run, in the groups that its stages take."""

    corpus: CorpusSettings
    choice: Choice
    steps: int | None
    inheritance: "Inheritance | None"  # With --init.
    resamples: int | None
    pool_forms: bool
    cluster_by: str | None
    run: RunOptions
    output: OutputOptions
    resources: ResourceOptions
    cluster: ClusterOptions


_NEEDS = {
    "freeze": "init",
    "steps": "recipe",
    "workers": "cluster",
    "resume": "output",
    "cluster_by": "resamples",
}
_NOT_WITH_RECIPE = ("init", "resamples", "cluster", "pool_forms")
_NOT_WITH_INIT = ("resamples", "pool_forms")


def check_combinations(given: Given) -> None:
    """Refuse an option that needs another, or cannot be combined with it."""
    for name, needed in _NEEDS.items():
        if given.get(name) and needed not in given:
            advice = advice_for(name, options_of(ResourceOptions), flag)
            raise SettingsError(f"{flag(name)} applies only with {flag(needed)}. {advice}".strip())
    for name in _NOT_WITH_RECIPE:
        if given.get(name) and "recipe" in given:
            raise SettingsError(f"{flag(name)} does not apply to the recipe {given['recipe']}.")
    for name in _NOT_WITH_INIT:
        if given.get(name) and "init" in given:
            raise SettingsError(f"{flag(name)} cannot be combined with --init.")


def default_method(given: Given) -> AnyMethod:
    """The method for a corpus, if none is named.

    The hybrid needs the whole corpus on this machine's CPU, and has no raw vectors to give.
    """
    if is_grouped(given):
        return PLAIN_DEFAULT
    obstacles = [flag(name) for name in ("cluster", "vectors") if name in given]
    device = given.get("device", CPU)
    if device not in DEFAULT.trainers:
        obstacles.append(f"--device {device}")
    if not obstacles or "method" in given:
        return DEFAULT
    message = f"with {obstacles[0]}, the method is {PLAIN_DEFAULT.name} and not {DEFAULT.name}"
    note(message, group_of(ResourceOptions, given).quiet)
    return PLAIN_DEFAULT


def with_pooling(given: Given, default: AnyMethod) -> Given:
    """Return the options of `train`, with --pool-forms settled. `default` is as for `resolve`.

    Comparisons never pool, as one form's change would then show in the others.
    """
    if is_grouped(given) or given.get("graph"):
        if given.get("pool_forms"):
            raise SettingsError("--pool-forms applies to words, not to items or nodes.")
        return given
    if "method" in given:
        is_usual = METHODS[given["method"]].pools_forms
    else:
        is_usual = default in (DEFAULT, PLAIN_DEFAULT)
    must_stay_raw = "vectors" in given or "init" in given
    has_forms = given.get("token") != "lemma"
    return {"pool_forms": is_usual and has_forms and not must_stay_raw, **given}


def resolve(given: Given, default: AnyMethod, inheritance: "Inheritance | None" = None) -> Settings:
    """Sort the options into their groups. `default` is the method, unless they name one."""
    return Settings(
        corpus=inheritance.corpus_settings() if inheritance else CorpusSettings.of(given),
        choice=choose(given, default),
        steps=group_of(RecipeOptions, given).steps,
        inheritance=inheritance,
        resamples=group_of(BootstrapOptions, given).resamples,
        pool_forms=bool(group_of(PoolingOptions, given).pool_forms),
        cluster_by=group_of(BootstrapOptions, given).cluster_by,
        run=group_of(RunOptions, given),
        output=group_of(OutputOptions, given),
        resources=group_of(ResourceOptions, given),
        cluster=group_of(ClusterOptions, given),
    )


def method_for_comparing(given: Given) -> AnyMethod:
    """The default method of comparisons; or training's, for an option or device that it lacks."""
    usual = DEFAULT_FOR_COMPARING
    lacked_options = method_options().keys() - options_of(usual.options).keys()
    device = group_of(MethodChoiceOptions, given).device
    if lacked_options & given.keys() or device not in usual.trainers:
        return default_method(given)
    return usual
