"""`compare`: which words are used differently in one corpus than in another?

The corpora, or the parts of one corpus, are called slices. The steps are:

1. Train a model on each slice (`slices.py`).
2. Align the models with the last one. Measure each word's cosine distance between neighbouring
   slices, and between the earlier and the later slices at each split (`distances.py`).
3. Shuffle the documents, or groups of them, between the slices, and repeat steps 1 and 2. A few
   such permutations show how far words move by chance alone.
4. Find the words that moved significantly further than that (`judging.py`).
5. Rank the words by how far they moved beyond chance, and place each among words of like frequency.

Models that are trained already have no documents to shuffle, so their words are ranked and not
tested.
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
from firth.analysis.change.changes import Comparison
from firth.analysis.change.distances import (
    NO_GROUP,
    Contrast,
    Usage,
    cosine_distance,
    measure_movements,
)
from firth.analysis.change.judging import Judge, Movements, Strongest
from firth.analysis.change.options import ComparisonOptions, labelled
from firth.analysis.change.titles import reveals_paths
from firth.analysis.change.word_change import Step, Verdict
from firth.analysis.retrieval.options import PASSAGE_WIDTH
from firth.analysis.statistics.permutation import PermutationTest
from firth.analysis.statistics.placebo import VERDICTS, percentiles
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

_OPTIONS_FOR_MODELS = {"quiet", "labels"}
_TOO_SMALL = (
    "The slices are too small: chance alone moves nearly every word as far as a new meaning would."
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

    words = slices.corpus.words
    observed = measure_movements(models, [side.usage for side in trained], _rows_of(words))
    judge = Judge(observed, permutations, slices.can_test)
    test = judge.test() if permutations else None
    result = Comparison(
        names=slices.names,
        models=models,
        verdicts=_verdicts(words, judge.strongest, test, slices.groups.names),
        counts=[side.counts for side in trained],
        deals=len(permutations),
        steps=_steps(words, observed, judge, slices.can_test if test else lambda _: False),
        caveat=slices.caveat,
        documents=slices.sizes,
        quote=quote,
        cluster_by=slices.groups.field,
        has_blocks=slices.has_blocks,
        notes=slices.notes,
    )
    if test:
        result = _with_sensitivity(result, judge.strongest, test)
    if result.caveat:
        warn(result.caveat)
    return result


def _compare_models(names: list[str], models: list[Model]) -> Comparison:
    aligned = _align_with_last(models)
    words = list(dict.fromkeys(word for model in models for word in model.words))
    usages = [Usage.of_counts(_frequencies(model)) for model in models]
    observed = measure_movements(aligned, usages, _rows_of(words))
    judge = Judge(observed, permutations=[], can_test=lambda _: False)
    return Comparison(
        names=names,
        models=aligned,
        verdicts=_verdicts(words, judge.strongest, test=None, group_names=[]),
        counts=[_known_counts(model) for model in models],
        deals=0,
        steps=_steps(words, observed, judge, has_chance=lambda _: False),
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
        return slices.train(worker, slices.names[index], slices.parts[index], index)

    return list(backend.side_by_side(train_slice, range(len(slices.names)), slices.corpus))


def _permutations(slices: "Slices", backend: "Backend", count: int) -> list[Movements]:
    """Sample the null distribution of all the distances."""
    rows_of_words = _rows_of(slices.corpus.words)

    def run_permutation(worker: "Backend", number: int) -> Movements:
        note(f"permutation {number + 1} of {count}", worker.resources.quiet)
        trained = [
            slices.train(worker, "of shuffled documents", part, f"{number} {index}")
            for index, part in enumerate(slices.permute(number))
        ]
        models = _align_with_last([side.model for side in trained])
        return measure_movements(models, [side.usage for side in trained], rows_of_words)

    return list(backend.side_by_side(run_permutation, range(count), slices.corpus))


def _rows_of(words: Sequence[Word]) -> dict[Word, int]:
    return {word: row for row, word in enumerate(words)}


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


def _verdicts(
    words: Sequence[Word],
    strongest: Strongest,
    test: PermutationTest | None,
    group_names: list[str],
) -> dict[Word, Verdict]:
    """Give each word its verdict. Those that stand out come first, and the most changed of them."""
    effects = strongest.distances - strongest.medians
    places = percentiles(effects, strongest.frequencies)
    verdicts = {}
    for index, row in enumerate(strongest.rows.tolist()):
        carrier = int(strongest.carriers[index])
        has_name = NO_GROUP < carrier < len(group_names)
        verdicts[words[row]] = Verdict(
            score=float(strongest.scores[index]),
            p_value=float(test.p_values[index]) if test else None,
            significant=bool(test.is_significant[index]) if test else None,
            effect=float(effects[index]),
            percentile=None if np.isnan(places[index]) else float(places[index]),
            split=int(strongest.splits[index]),
            carried_by=group_names[carrier] if has_name else None,
            has_too_few_units=bool(test and not strongest.is_testable[index]),
        )

    def place_in_list(word: Word) -> tuple[int, float]:
        verdict = verdicts[word]
        # A rare word gets a large effect by chance. So one without a star goes by its evidence.
        measure = verdict.effect if verdict.significant else verdict.score
        return VERDICTS.index(verdict.level), -(measure or 0)

    return {word: verdicts[word] for word in sorted(verdicts, key=place_in_list)}


def _with_sensitivity(
    result: Comparison, strongest: Strongest, test: PermutationTest
) -> Comparison:
    """Add how large a change the test could have found."""
    first, last = result.models[0], result.models[-1]
    shared = [word for word in first.words if word in last]
    vectors_of_other_words = np.roll(last[shared], len(shared) // 2, axis=0)
    unrelated = float(np.median(cosine_distance(first[shared], vectors_of_other_words)))
    detectable = strongest.medians + test.least_score * strongest.deviations
    uses = strongest.fewest_uses.astype(np.int64)
    result = dataclasses.replace(result, sensitivity=sensitivity(detectable, uses, unrelated))
    if result.is_too_small:
        return dataclasses.replace(result, caveat=_TOO_SMALL)
    return result


def _steps(
    words: Sequence[Word], observed: Movements, judge: Judge, has_chance: Callable[[Contrast], bool]
) -> list[dict[Word, Step]]:
    """For each later slice, give each word's distances from the first slice and the previous."""

    def distances_and_limits(contrast: Contrast) -> dict[int, tuple[float, float | None]]:
        movement = observed[contrast]
        limits = judge.matched[contrast].chance_limits.tolist()
        if not has_chance(contrast):
            limits = [None] * len(limits)
        pairs = zip(movement.distances.values.tolist(), limits, strict=True)
        return dict(zip(movement.rows.tolist(), pairs, strict=True))

    unknown = None, None
    steps = []
    for index in range(1, max(contrast.after.stop for contrast in observed)):
        from_first = distances_and_limits(Contrast.of_pair(0, index))
        from_previous = distances_and_limits(Contrast.of_pair(index - 1, index))
        steps.append(
            {
                words[row]: Step(*from_first.get(row, unknown), *from_previous.get(row, unknown))
                for row in from_first | from_previous
            }
        )
    return steps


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
