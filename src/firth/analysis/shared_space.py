"""One model for a whole corpus, in whose space every use of a word can be placed.

An analysis that starts here needs no model for each period, and so no alignment.
"""

import dataclasses
import math
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np

from firth._runtime.arrays import Floats
from firth._runtime.options import ResourceOptions
from firth.analysis.statistics.placebo import percentiles, placebos_of
from firth.config.options import Given, Option, flag, group_of, options_of
from firth.corpus.options import VocabularyOptions
from firth.errors import InputError, SettingsError
from firth.methods.choice import MethodChoiceOptions, method_options
from firth.methods.declarations import MethodOptions
from firth.methods.registry import DEFAULT, DEFAULT_FOR_COMPARING, EveryMethodsOptions
from firth.model.loading import as_model, parse_model
from firth.model.model import Model
from firth.text.options import ReadingOptions, SelectionOptions
from firth.text.words.options import TokenizerOptions
from firth.training.settings import method_for_comparing, resolve

if TYPE_CHECKING:
    from firth.corpus.corpus import Corpus
    from firth.text.quoting.transcript import Transcript

_LEAST_SHARE_KNOWN = 0.5  # Of the corpus's tokens, by a model that the user gives.
_SHORTEST_MEAN = 0.15  # Of the length of a word's uses. Few but function words have less.


@dataclass(frozen=True, kw_only=True)
class ContextModelOptions:
    """The model that places the uses."""

    HEADING = "Contexts"

    model: Annotated[
        Model | str | os.PathLike[str] | None,
        Option(
            "The model that gives the contexts their vectors. By default, one is trained on the "
            "corpus.",
            parse=parse_model,
            placeholder="MODEL",
        ),
    ] = None


@dataclass(frozen=True, kw_only=True)
class SharedSpaceOptions(
    EveryMethodsOptions,
    MethodChoiceOptions,
    ResourceOptions,
    VocabularyOptions,
    TokenizerOptions,
    SelectionOptions,
    ReadingOptions,
    ContextModelOptions,
):
    """The options of reading a corpus, and of giving or training its model."""


# For `takes_options`: every method's options, and the default method of comparisons.
TRAINING_OPTIONS = method_options() | {
    "method": dataclasses.replace(
        options_of(MethodChoiceOptions)["method"],
        default=None,
        shown_default=f"{DEFAULT_FOR_COMPARING.name}, or {DEFAULT.name} if you give an option "
        f"that {DEFAULT_FOR_COMPARING.name} lacks",
    )
}


class SharedSpace:
    """A corpus with its text and fields. Its model is trained only once `model` is called."""

    def __init__(self, source: Any, given: Given, fields: Iterable[str] = ()) -> None:
        from firth.analysis.retrieval.uses import read_with_text
        from firth.corpus.stages import stage_of
        from firth.training.backend import Backend

        self._given_model = None
        if "model" in given:
            refuse_training_options(given)
            self._given_model = as_model(given["model"])
        stage = stage_of(source)
        complete = stage.complete_options(given) if stage else given
        self._settings = resolve(complete, method_for_comparing(given))
        self.seed = group_of(MethodOptions, self._settings.choice.values).seed
        self._backend = Backend(self._settings.choice, self._settings.resources)
        self.pool = self._backend.pool
        self.corpus: Corpus
        self.transcript: Transcript | None
        self.corpus, self.transcript = read_with_text(
            source, self._settings.corpus, self._settings.resources, self._backend.budget, fields
        )

    def __enter__(self) -> "SharedSpace":
        self._backend.__enter__()
        return self

    def __exit__(self, *details: Any) -> None:
        self._backend.__exit__(*details)

    def model(self) -> Model:
        """Train a model on the corpus, or check that the user's knows most of its words."""
        from firth.training.checkpoints import Checkpoints
        from firth.training.run import Run

        corpus, model = self.corpus, self._given_model
        if model is None:
            return Run(corpus, self._settings, self._backend, Checkpoints()).train()
        is_known = np.array([model.find(word) is not None for word in corpus.words])
        share_known = corpus.counts @ is_known / corpus.tokens
        if share_known < _LEAST_SHARE_KNOWN:
            raise InputError(
                f"--model has vectors for only {share_known:.0%} of the tokens of {corpus.name}. "
                "Leave it out, and a model is trained on the corpus itself."
            )
        return model


def refuse_training_options(given: Given) -> None:
    """Refuse any option of training but the seed, which also decides a test's permutations."""
    refused = [name for name in ("method", *method_options()) if name in given and name != "seed"]
    if refused:
        raise SettingsError(
            f"{flag(refused[0])} applies to training, and --model is trained already."
        )


def word_scale(vectors: Floats) -> float:
    """Give the length of a word's mean use, by which different words are put on one scale.

    The contexts of a word such as "the" all but cancel, and dividing by so short a mean would make
    any difference look large. So the scale has a floor, which is a share of the uses' length.
    """
    if not len(vectors):
        return 1
    mean_length = np.linalg.norm(vectors.mean(axis=0, dtype=np.float64))
    use_length = np.linalg.norm(vectors) / math.sqrt(len(vectors))
    return float(max(mean_length, _SHORTEST_MEAN * use_length)) or 1


def copies_last(scores: np.ndarray, vectors: Floats) -> np.ndarray:
    """Give the lowest score to each use that repeats an earlier one, as a web site's menu does."""
    checksums = vectors.sum(axis=1).round(4)  # Copies can differ in their last bits.
    _, originals = np.unique(checksums, return_index=True)
    lowered = np.full(len(scores), -np.inf)
    lowered[originals] = scores[originals]
    return lowered


def placebo_percentiles(
    corpus: "Corpus", effects: dict[int, float], measure: Callable[[list[int]], dict[int, float]]
) -> dict[int, float | None]:
    """Place the effects of some words, by their ids, among those of words of like frequency.

    `measure` gives the effects of further words, and leaves out any that have none.
    """
    # A word's id is its rank by frequency.
    known = effects | measure(placebos_of(effects.keys(), len(corpus.words)))
    values = np.full(len(corpus.words), np.nan)
    values[list(known)] = list(known.values())
    placed = percentiles(values, corpus.counts).tolist()
    return {
        word_id: None if math.isnan(placed[word_id]) else placed[word_id] for word_id in effects
    }
