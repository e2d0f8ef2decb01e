"""`compare`: which words are used differently in one corpus than in another?

The corpora, or the parts of one corpus, are called slices. The steps are:

1. Train a model on each slice (`slices.py`).
2. Align the first model with the last, and measure the cosine distance between each word's two
   vectors (`distances.py`).
3. Shuffle the documents between those two slices, and repeat steps 1 and 2. A few such
   permutations show how far words move by chance alone.
4. Report the words that moved significantly further than that (`statistics/permutation.py`).

A slice between the first and the last is measured from the first in the same way, to show when a
word moved, but it has no part in the test. Models that are trained already have no documents to
shuffle, so their words are ranked and not tested.
"""

import dataclasses
import functools
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from firth._io.folders import kind_of
from firth._io.messages import note, warn
from firth.analysis.change.alignment import align
from firth.analysis.change.changes import Comparison, Step, Verdict
from firth.analysis.change.distances import Movement, cosine_distance, measure_movement
from firth.analysis.change.options import ComparisonOptions, labelled
from firth.analysis.change.titles import reveals_paths
from firth.analysis.retrieval.options import PASSAGE_WIDTH
from firth.analysis.statistics.permutation import (
    Distances,
    concatenate,
    matched_distances,
    permutation_test,
)
from firth.analysis.statistics.sensitivity import sensitivity
from firth.config.options import Given, flag, group_of
from firth.errors import InputError, SettingsError
from firth.formats.load import is_vector_file
from firth.model.folder import MODEL
from firth.model.loading import as_model
from firth.model.model import Model
from firth.text.documents import Word
from firth.text.quoting.concordance import Passage
from firth.training.settings import Settings, method_for_comparing, resolve

if TYPE_CHECKING:
    from firth.analysis.change.slices import Slices, TrainedSlice
    from firth.training.backend import Backend

_PERMUTATIONS_OF_A_MIDDLE_SLICE = 2  # It needs only a 95th percentile, and no far tail.
_OPTIONS_FOR_MODELS = {"quiet", "labels"}
_TOO_SMALL = (
    "The slices are too small: chance alone moves nearly every word as far as a new meaning would. "
    "Take wider bins, such as --by year/50, or test chosen words with `firth regress`."
)


def compare_sides(sides: Sequence[Any], given: Given) -> Comparison:
    """Compare corpora or models. `sides` may hold one mapping, from names to the sides."""
    options = group_of(ComparisonOptions, given)
    has_names = len(sides) == 1 and isinstance(sides[0], Mapping)
    sources = dict(sides[0]) if has_names else _by_name(sides)
    if len(sources) < (1 if options.by else 2):
        raise SettingsError("a comparison needs two corpora or models, or one corpus and --by.")

    are_models = [_is_model(source) for source in sources.values()]
    if all(are_models):
        _refuse_options_for_corpora(given)
        models = [as_model(source) for source in sources.values()]
        result = _compare_models(labelled(list(sources), options), models)
    elif any(are_models):
        raise InputError("a model cannot be compared with a corpus. Give models alone, or corpora.")
    else:
        result = _compare_corpora(sources, options, _training_settings(sources, given))

    if options.labels:
        return result
    are_paths = reveals_paths(options.by, result.names) if options.by else not has_names
    return dataclasses.replace(result, are_paths=are_paths)


def _compare_corpora(
    sources: dict[str, Any], options: ComparisonOptions, settings: Settings
) -> Comparison:
    from firth.analysis.change.slices import Slices
    from firth.training.backend import Backend

    with Backend(settings.choice, settings.resources) as backend:
        slices = Slices(sources, options, settings, backend)
        trained = _train_slices(slices, backend)
        models = _align_with_last([side.model for side in trained])
        permutations = _permutations(slices, backend, 0 if slices.caveat else options.deals)
        quote = _passage_finder(slices, models[-1], backend, options.passages)

    movements = [_movement(trained[0], side) for side in trained[1:]]
    result = Comparison(
        names=slices.names,
        models=models,
        verdicts=_untested_verdicts(movements[-1]),
        counts=[side.counts for side in trained],
        deals=len(permutations[-1]),
        steps=list(map(_steps, movements, permutations)),
        caveat=slices.caveat,
        documents=slices.sizes,
        quote=quote,
    )
    if result.deals:
        result = _with_test(result, movements[-1], permutations[-1])
    if result.caveat:
        warn(result.caveat)
    return result


def _compare_models(names: list[str], models: list[Model]) -> Comparison:
    first = models[0]
    movements = [
        measure_movement(first, model, [(_frequencies(first), _frequencies(model))])
        for model in models[1:]
    ]
    return Comparison(
        names=names,
        models=_align_with_last(models),
        verdicts=_untested_verdicts(movements[-1]),
        counts=[_known_counts(model) for model in models],
        deals=0,
        steps=[_steps(movement, permutations=[]) for movement in movements],
        caveat="To test for significance, compare the corpora themselves.",
    )


# Reading the arguments


def _by_name(sides: Sequence[Any]) -> dict[str, Any]:
    """Name each side by its path, or else by its number."""
    names = [
        str(side) if isinstance(side, str | os.PathLike) else f"side {number}"
        for number, side in enumerate(sides, 1)
    ]
    sources = {}
    for number, (name, side) in enumerate(zip(names, sides, strict=True), 1):
        is_repeated = names.count(name) > 1
        sources[f"{name} ({number})" if is_repeated else name] = side
    return sources


def _is_model(side: Any) -> bool:
    if isinstance(side, str | os.PathLike):
        return kind_of(Path(side)) == MODEL or is_vector_file(Path(side))
    return isinstance(side, Model)


def _refuse_options_for_corpora(given: Given) -> None:
    misplaced = sorted(given.keys() - _OPTIONS_FOR_MODELS)
    if misplaced:
        raise SettingsError(
            f"{flag(misplaced[0])} applies to comparing corpora, not models. Leave it out."
        )


def _training_settings(sources: dict[str, Any], given: Given) -> Settings:
    """Resolve the options, together with those that an encoded corpus was made with."""
    from firth.corpus.stages import stage_of

    stage = stage_of(next(iter(sources.values())))
    return resolve(stage.complete_options(given) if stage else given, method_for_comparing(given))


# Training and measuring


def _train_slices(slices: "Slices", backend: "Backend") -> list["TrainedSlice"]:
    def train_slice(worker: "Backend", index: int) -> "TrainedSlice":
        note(f"training on {slices.names[index]}", backend.resources.quiet)
        return slices.train(worker, slices.names[index], slices.units[index], index)

    return list(backend.side_by_side(train_slice, range(len(slices.names)), slices.corpus))


def _permutations(slices: "Slices", backend: "Backend", count: int) -> list[list[Distances]]:
    """Sample the null distribution of each later slice's distances from the first slice."""
    last = len(slices.names) - 1
    jobs = [(last, permutation) for permutation in range(count)]  # A slice, and a number.
    for middle in range(1, last):
        if slices.can_permute_middle(middle):
            middle_count = min(count, _PERMUTATIONS_OF_A_MIDDLE_SLICE)
            jobs += [(middle, permutation) for permutation in range(middle_count)]

    def run_permutation(worker: "Backend", job: int) -> Distances:
        note(f"permutation {job + 1} of {len(jobs)}", worker.resources.quiet)
        first_units, second_units = slices.permute(*jobs[job])
        first = slices.train(worker, "of shuffled documents", first_units, f"{job} 0")
        second = slices.train(worker, "of shuffled documents", second_units, f"{job} 1")
        return _movement(first, second).distances

    by_slice: dict[int, list[Distances]] = {index: [] for index in range(1, last + 1)}
    results = backend.side_by_side(run_permutation, range(len(jobs)), slices.corpus)
    for (index, _), distances in zip(jobs, results, strict=True):
        by_slice[index].append(distances)
    return list(by_slice.values())


def _movement(first: "TrainedSlice", second: "TrainedSlice") -> Movement:
    frequencies = first.model.counts, second.model.counts
    spreads = first.spread, second.spread
    return measure_movement(first.model, second.model, [frequencies, spreads])


def _align_with_last(models: list[Model]) -> list[Model]:
    *earlier, last = models
    return [*(align(model, last) for model in earlier), last]


def _frequencies(model: Model) -> np.ndarray:
    """Give the words' counts, or for a vector file that has none, a guess by Zipf's law."""
    if model.counts.all():
        return model.counts
    return 1 / np.arange(1, len(model) + 1)


def _known_counts(model: Model) -> dict[Word, int]:
    counts = zip(model.words, model.counts.tolist(), strict=True)
    return {word: count for word, count in counts if count}


# Making the result


def _with_test(result: Comparison, movement: Movement, permutations: list[Distances]) -> Comparison:
    """Add the permutation test's verdicts, and how large a change it could have found."""
    words = movement.words
    test = permutation_test(movement.distances, permutations)
    verdicts = map(
        Verdict, test.scores.tolist(), test.p_values.tolist(), test.is_significant.tolist()
    )

    uses = np.array([min(result.counts[0][word], result.counts[-1][word]) for word in words])
    vectors_of_other_words = np.roll(result.models[-1][words], len(words) // 2, axis=0)
    unrelated = float(np.median(cosine_distance(result.models[0][words], vectors_of_other_words)))

    result = dataclasses.replace(
        result,
        verdicts=_highest_score_first(words, list(verdicts)),
        sensitivity=sensitivity(test.detectable, uses, unrelated),
    )
    if result.is_too_small:
        return dataclasses.replace(result, caveat=_TOO_SMALL)
    return result


def _untested_verdicts(movement: Movement) -> dict[Word, Verdict]:
    """Score each word by how much further it moved than the median word of like frequency."""
    distances = movement.distances
    scores = distances.values - matched_distances(distances, distances.covariates).medians
    return _highest_score_first(movement.words, [Verdict(score) for score in scores.tolist()])


def _highest_score_first(words: list[Word], verdicts: list[Verdict]) -> dict[Word, Verdict]:
    scores = np.array([verdict.score for verdict in verdicts])
    return {words[index]: verdicts[index] for index in np.argsort(-scores, kind="stable")}


def _steps(movement: Movement, permutations: list[Distances]) -> dict[Word, Step]:
    """Pair each word's distance with the most that chance would give, if that is known."""
    chance_limits = [None] * len(movement.words)
    if permutations:
        null = matched_distances(concatenate(permutations), movement.distances.covariates)
        chance_limits = null.chance_limits.tolist()
    steps = map(Step, movement.distances.values.tolist(), chance_limits)
    return dict(zip(movement.words, steps, strict=True))


def _passage_finder(
    slices: "Slices", model: Model, backend: "Backend", count: int
) -> Callable[[list[str]], list[Passage]] | None:
    """Make a function that quotes words' most typical uses in each slice, if the text was kept."""
    from firth.analysis.retrieval.passages import typical_passages
    from firth.analysis.retrieval.uses import UseVectors

    if slices.transcript is None:
        return None
    return functools.partial(
        typical_passages,
        names=slices.names,
        labels=slices.slice_of_document,
        vectors=UseVectors(slices.corpus, model, backend.pool),
        transcript=slices.transcript,
        corpus=slices.corpus,
        count=count,
        width=PASSAGE_WIDTH,
    )
