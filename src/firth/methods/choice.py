"""From the options that were given to one method, with all its values."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Self

from firth._runtime.arrays import Longs
from firth.config.options import Given, Option, flag, group_of, options_of, recorded
from firth.corpus.options import WHOLE_SEGMENT
from firth.corpus.vocabulary import Vocabulary
from firth.errors import SettingsError
from firth.methods.declarations import ByCorpus, CorpusProfile, Recipe
from firth.methods.method import Method
from firth.methods.neighbours import mean_neighbours
from firth.methods.registry import DEFAULT, METHODS
from firth.text.options import is_grouped

RECIPES = {recipe.name: recipe for method in METHODS.values() for recipe in method.recipes}
CPU = "cpu"

AnyMethod = Method[Any, Any]


@dataclass(frozen=True, kw_only=True)
class MethodChoiceOptions:
    HEADING = "Training"

    method: Annotated[str, Option("How to learn.", choices=METHODS)] = DEFAULT.name
    device: Annotated[str, Option("Where to train.", choices=(CPU, "cuda"))] = CPU


@dataclass(frozen=True, kw_only=True)
class RecipeOptions:
    HEADING = "Training"

    recipe: Annotated[
        str | None, Option("Train as a classic PyTorch tutorial does.", choices=RECIPES)
    ] = None
    steps: Annotated[
        int | None, Option("Stop a recipe after this many batches.", least=1, most=10**9)
    ] = None


def takers_of(name: str) -> list[AnyMethod]:
    return [method for method in METHODS.values() if name in options_of(method.options)]


def method_options() -> dict[str, Option]:
    """Of all the methods, with help that says which take each, and with what default."""
    options = {}
    for method in METHODS.values():
        for name, option in options_of(method.options).items():
            takers = takers_of(name)
            only = f" For {', '.join(own.name for own in takers)}." * (len(takers) < len(METHODS))
            defaults = {
                own.name: str(own.defaults.get(name, option.shown_default)) for own in takers
            }
            shown = defaults[method.name]
            if len(set(defaults.values())) > 1:
                only, shown = "", "; ".join(map(" ".join, defaults.items()))
            options[name] = dataclasses.replace(
                option, help=option.help + only, shown_default=shown
            )
    return options


@dataclass(frozen=True)
class Choice:
    """A method before it has met its corpus."""

    method: AnyMethod
    device: str
    recipe: Recipe | None
    values: Mapping[str, Any]  # Some may still be `ByCorpus`.

    def for_data(self, data: Vocabulary) -> "Setup":
        """Settle the defaults for a corpus, or for its co-occurrence counts."""
        neighbours = mean_neighbours(data, self.values["window"], self.method.learns_from_counts)
        return self.for_corpus(data.counts, neighbours)

    def for_corpus(self, counts: Longs, neighbours: float = 0) -> "Setup":
        """Settle the defaults from the words' counts and a token's mean number of neighbours."""
        corpus = CorpusProfile(counts, neighbours)
        values = {
            name: value.rule(corpus) if isinstance(value, ByCorpus) else value
            for name, value in self.values.items()
        }
        options = group_of(self.method.options, values)
        return Setup(self, options, self.method.constants(options, counts))


@dataclass(frozen=True)
class Setup:
    """A method with every value settled."""

    choice: Choice
    options: Any
    constants: Any

    def reseeded(self, seed: int, counts: Longs) -> Self:
        """With the same options, for another draw of the corpus."""
        options = dataclasses.replace(self.options, seed=seed)
        return type(self)(self.choice, options, self.choice.method.constants(options, counts))

    def recorded_settings(self) -> dict[str, Any]:
        choice = self.choice
        recipe = {"recipe": choice.recipe.name} if choice.recipe else {}
        return {
            "method": choice.method.name,
            **recipe,
            **recorded(self.options),
            "device": choice.device,
        }

    def recorded_constants(self) -> dict[str, Any]:
        recipe = self.choice.recipe
        return {"batch_size": recipe.batch_size} if recipe else dataclasses.asdict(self.constants)


def with_recipe(given: Given) -> Given:
    """A recipe's values count as given, unless they are overridden."""
    if "recipe" not in given:
        return given
    recipe = RECIPES[given["recipe"]]
    method = next(own for own in METHODS.values() if recipe in own.recipes)
    defaults = {"method": method.name, **recipe.defaults}
    if "epochs" in given:
        defaults.pop("steps", None)
    return {**{name: value for name, value in defaults.items() if value is not None}, **given}


def choose(given: Given, default: AnyMethod = DEFAULT) -> Choice:
    method = METHODS[given.get("method", default.name)]
    device, recipe = (
        group_of(MethodChoiceOptions, given).device,
        RECIPES.get(given.get("recipe", "")),
    )
    asked = {name: given[name] for name in method_options() if given.get(name, False) is not False}
    if recipe:
        _check_recipe(recipe, method, asked)
        return Choice(method, device, recipe, asked)
    for name in asked.keys() - options_of(method.options).keys():
        takers = ", ".join(own.name for own in takers_of(name))
        raise SettingsError(f"{flag(name)} applies to {takers}; not to {method.name}.")
    if device not in method.trainers:
        devices = " or ".join(method.trainers)
        raise SettingsError(f"--method {method.name} runs only with --device {devices}.")
    for_items = method.for_baskets if is_grouped(given) and "init" not in given else {}
    return Choice(method, device, None, {**method.defaults, **for_items, **asked})


def _check_recipe(recipe: Recipe, method: AnyMethod, asked: Given) -> None:
    if recipe not in method.recipes:
        raise SettingsError(f"the recipe {recipe.name} has no --method {method.name}.")
    for name in asked.keys() - {"seed", *recipe.defaults}:
        raise SettingsError(f"{flag(name)} does not apply to the recipe {recipe.name}.")
    if asked["window"] == WHOLE_SEGMENT:
        raise SettingsError(f"recipes do not take --window {WHOLE_SEGMENT}.")
