"""From the options that a user gave to one method with all its settings.

It takes two stages, as some defaults depend on the corpus. `choose` checks the options before
anything is read, and returns a `Choice`. Given the corpus, that becomes a `Setup`.
"""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Self

from firth._runtime.arrays import Longs
from firth.config.options import Given, Option, flag, group_of, options_of, recorded
from firth.config.other_names import advice_for
from firth.corpus.options import WHOLE_SEGMENT
from firth.corpus.vocabulary import Vocabulary
from firth.errors import SettingsError
from firth.methods.declarations import ByCorpus, CorpusProfile, MethodOptions, Recipe
from firth.methods.method import Method
from firth.methods.registry import DEFAULT, METHODS
from firth.text.options import is_grouped

RECIPES = {recipe.name: recipe for method in METHODS.values() for recipe in method.recipes}
CPU = "cpu"

AnyMethod = Method[Any, Any]


@dataclass(frozen=True, kw_only=True)
class MethodChoiceOptions:
    """The options that pick a method and a device."""

    HEADING = "Training"

    method: Annotated[str, Option("The method that learns the vectors.", choices=METHODS)] = (
        DEFAULT.name
    )
    device: Annotated[
        str, Option("Whether to train on the CPU or on a GPU.", choices=(CPU, "cuda"))
    ] = CPU


@dataclass(frozen=True, kw_only=True)
class RecipeOptions:
    """The options that pick a recipe, which trains in PyTorch."""

    HEADING = "PyTorch recipes"

    recipe: Annotated[
        str | None, Option("Train as a classic PyTorch tutorial does.", choices=RECIPES)
    ] = None
    steps: Annotated[
        int | None, Option("Stop a recipe after this many batches.", least=1, most=10**9)
    ] = None


def _methods_with_option(name: str) -> list[AnyMethod]:
    return [method for method in METHODS.values() if name in options_of(method.options)]


def _names_of(methods: list[AnyMethod]) -> str:
    return ", ".join(method.name for method in methods)


def method_options() -> dict[str, Option]:
    """Return the options of all methods, with help that says who takes each, and its defaults."""
    options: dict[str, Option] = {}
    for method in METHODS.values():
        options |= options_of(method.options)
    return {name: _with_help_for_all_methods(name, option) for name, option in options.items()}


def _with_help_for_all_methods(name: str, option: Option) -> Option:
    methods = _methods_with_option(name)
    defaults = [str(method.defaults.get(name, option.shown_default)) for method in methods]
    if len(set(defaults)) > 1:
        labelled = [
            f"{method.name} {default}" for method, default in zip(methods, defaults, strict=True)
        ]
        return dataclasses.replace(option, shown_default="; ".join(labelled))
    help_text = option.help
    if len(methods) < len(METHODS):
        help_text += f" For {_names_of(methods)}."
    return dataclasses.replace(option, help=help_text, shown_default=defaults[0])


@dataclass(frozen=True)
class Choice:
    """A method and the values of its options, before the corpus is known."""

    method: AnyMethod
    device: str
    recipe: Recipe | None
    values: Mapping[str, Any]  # Some may still be `ByCorpus` rules.

    def for_data(self, data: Vocabulary) -> "Setup":
        """Settle the defaults for a corpus, or for its co-occurrence counts."""
        from firth.methods.neighbours import mean_neighbours  # It loads the compiler.

        neighbours = mean_neighbours(data, self.values["window"], self.method.learns_from_counts)
        return self.for_corpus(data.counts, neighbours)

    def for_corpus(self, counts: Longs, neighbours: float = 0) -> "Setup":
        """Settle the defaults from the words' counts and a token's mean number of neighbours."""
        dim, has_subwords = self.values.get("dim", MethodOptions.dim), self.values.get("subwords")
        corpus = CorpusProfile(counts, neighbours, dim, bool(has_subwords))
        values = {
            name: value.rule(corpus) if isinstance(value, ByCorpus) else value
            for name, value in self.values.items()
        }
        options = group_of(self.method.options, values)
        return Setup(self, options, self.method.constants(options, counts))


@dataclass(frozen=True)
class Setup:
    """A method with a value for each of its options and constants."""

    choice: Choice
    options: Any
    constants: Any

    def reseeded(self, seed: int, counts: Longs) -> Self:
        """Return the setup for a bootstrap sample with these counts: the same but for the seed."""
        options = dataclasses.replace(self.options, seed=seed)
        return type(self)(self.choice, options, self.choice.method.constants(options, counts))

    def recorded_settings(self) -> dict[str, Any]:
        """Return what a model stores of this setup in its `settings`."""
        settings = {"method": self.choice.method.name}
        if self.choice.recipe:
            settings["recipe"] = self.choice.recipe.name
        return {**settings, **recorded(self.options), "device": self.choice.device}

    def recorded_constants(self) -> dict[str, Any]:
        """Return what a model stores in its `constants`."""
        if self.choice.recipe:
            return {"batch_size": self.choice.recipe.batch_size}
        return dataclasses.asdict(self.constants)


def with_recipe(given: Given) -> Given:
    """Return the options, with a recipe's values for those that the user did not give."""
    if "recipe" not in given:
        return given
    recipe = RECIPES[given["recipe"]]
    method = next(method for method in METHODS.values() if recipe in method.recipes)
    defaults = {name: value for name, value in recipe.defaults.items() if value is not None}
    if "epochs" in given:
        defaults.pop("steps", None)
    return {"method": method.name, **defaults, **given}


def choose(given: Given, default: AnyMethod = DEFAULT) -> Choice:
    """Pick the method that the options name, and refuse any option that it does not take."""
    method = METHODS[given.get("method", default.name)]
    device = group_of(MethodChoiceOptions, given).device
    # A flag that is switched off asks for nothing, so every method accepts it.
    asked = {name: given[name] for name in method_options() if given.get(name, False) is not False}
    if "recipe" in given:
        recipe = RECIPES[given["recipe"]]
        _check_recipe(recipe, method, asked)
        return Choice(method, device, recipe, asked)
    _check_method(method, device, asked, is_named="method" in given)
    defaults = dict(method.defaults)
    if is_grouped(given) and "init" not in given:
        defaults |= method.for_baskets
    return Choice(method, device, None, defaults | asked)


def _check_method(method: AnyMethod, device: str, asked: Given, is_named: bool) -> None:
    # A method that the user did not name gives way to one that takes the advised option.
    advisable = options_of(method.options) if is_named else method_options()
    for name in asked:
        if name not in options_of(method.options):
            takers = _names_of(_methods_with_option(name))
            message = f"{flag(name)} applies to {takers}; not to {method.name}."
            raise SettingsError(f"{message} {advice_for(name, advisable, flag)}".strip())
    if device not in method.trainers:
        devices = " or ".join(method.trainers)
        raise SettingsError(f"--method {method.name} runs only with --device {devices}.")


def _check_recipe(recipe: Recipe, method: AnyMethod, asked: Given) -> None:
    if recipe not in method.recipes:
        raise SettingsError(f"the recipe {recipe.name} has no --method {method.name}.")
    for name in asked:
        if name != "seed" and name not in recipe.defaults:
            raise SettingsError(f"{flag(name)} does not apply to the recipe {recipe.name}.")
    if asked["window"] == WHOLE_SEGMENT:
        raise SettingsError(f"recipes do not take --window {WHOLE_SEGMENT}.")
