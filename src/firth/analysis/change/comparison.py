"""How the use of words differs between corpora or models."""

import dataclasses
import functools
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from firth._io.folders import kind_of
from firth._io.messages import note, warn
from firth.analysis.change.alignment import align, shared_rows
from firth.analysis.change.changes import Comparison, Step, Verdict, distance
from firth.analysis.change.options import ComparisonOptions, labelled
from firth.analysis.change.titles import reveals_paths
from firth.analysis.retrieval.options import PASSAGE_WIDTH
from firth.analysis.statistics.control import Distances, Numbers, judge, pooled, typical
from firth.analysis.statistics.sensitivity import sensitivity
from firth.config.options import Given, flag, group_of
from firth.errors import InputError, SettingsError
from firth.formats.load import is_vector_file
from firth.model.folder import MODEL
from firth.model.loading import as_model
from firth.model.model import Model
from firth.text.documents import Word
from firth.training.settings import Settings, method_for_comparing, resolve

if TYPE_CHECKING:
    from firth.analysis.change.slices import Side, Slices
    from firth.training.backend import Backend

_DEALS_FOR_A_BAND = 2
_TOO_SMALL = (
    "The slices are too small: chance alone moves nearly every word as far as a new meaning would. "
    "Take wider bins, as --by year/50, or test chosen words with `firth regress`."
)


def compare_sides(sides: Sequence[Any], given: Given) -> Comparison:
    result = _compared(sides, given)
    if "labels" in given:
        return result
    if "by" in given:
        are_paths = reveals_paths(given["by"], result.names)
    else:
        are_paths = not isinstance(sides[0], Mapping)
    return dataclasses.replace(result, are_paths=are_paths)


def _compared(sides: Sequence[Any], given: Given) -> Comparison:
    comparing = group_of(ComparisonOptions, given)
    named = dict(sides[0]) if len(sides) == 1 and isinstance(sides[0], Mapping) else _named(sides)
    if len(named) < 2 and not (named and comparing.by):
        raise SettingsError("a comparison needs two corpora or models, or one corpus and --by.")
    are_models = list(map(_is_model, named.values()))
    if not any(are_models):
        from firth.corpus.stages import stage_of

        stage = stage_of(next(iter(named.values())))
        settings = resolve(stage.adopted(given) if stage else given, method_for_comparing(given))
        return _compare_corpora(named, comparing, settings)
    if not all(are_models):
        raise InputError("a model cannot be compared with a corpus. Give models alone, or corpora.")
    for name in given.keys() - {"quiet", "labels"}:
        raise SettingsError(f"{flag(name)} applies to comparing corpora, not models.")
    return _compare_models(
        labelled(list(named), comparing), [as_model(side) for side in named.values()]
    )


def _named(sides: Sequence[Any]) -> dict[str, Any]:
    names = [
        str(side) if isinstance(side, str | os.PathLike) else f"side {at}"
        for at, side in enumerate(sides, 1)
    ]
    return {
        f"{name} ({at})" if names.count(name) > 1 else name: side
        for at, (name, side) in enumerate(zip(names, sides, strict=True), 1)
    }


def _is_model(side: Any) -> bool:
    if isinstance(side, str | os.PathLike):
        return kind_of(Path(side)) == MODEL or is_vector_file(Path(side))
    return isinstance(side, Model)


def _aligned(models: list[Model]) -> list[Model]:
    return [align(model, models[-1]) for model in models[:-1]] + models[-1:]


def _measured(first: Model, last: Model, *traits: tuple[Any, Any]) -> tuple[list[Word], Distances]:
    """The shared words' distances. The rarer side decides most about a trait."""
    own, others = shared_rows(first, last)
    combined = [-np.log(1 / before[own] + 1 / after[others]) for before, after in traits]
    values = distance(align(first, last).matrix[own], last.matrix[others])
    return [first.words[row] for row in own], Distances(values, np.stack(combined, axis=1))


def _ranked(words: list[Word], scores: Numbers, *rest: Sequence[Any]) -> dict[Word, Any]:
    verdicts = list(zip(scores.tolist(), *rest, strict=True))
    return {words[at]: verdicts[at] for at in np.argsort(-scores, kind="stable")}


def _untested(words: list[Word], distances: Distances) -> dict[Word, Verdict]:
    """With no control, a word is judged by how far it has moved beyond words like it."""
    scores = distances.values - typical(distances, distances.traits).medians
    unknown = [None] * len(words)
    return _ranked(words, scores, unknown, unknown)


def _step(words: list[Word], distances: Distances, deals: list[Distances]) -> Step:
    limits = (
        typical(pooled(deals), distances.traits).limits.tolist() if deals else [None] * len(words)
    )
    return dict(zip(words, zip(distances.values.tolist(), limits, strict=True), strict=True))


def _compare_models(names: list[str], models: list[Model]) -> Comparison:
    first, *others = (
        own.counts if own.counts.all() else 1 / np.arange(1, len(own) + 1) for own in models
    )
    pairs = zip(models[1:], others, strict=True)
    measured = [_measured(models[0], model, (first, own)) for model, own in pairs]
    counts = [
        {word: count for word, count in zip(own.words, own.counts.tolist(), strict=True) if count}
        for own in models
    ]
    steps = [_step(*own, []) for own in measured]
    caveat = "To test for significance, compare the corpora themselves."
    return Comparison(names, _aligned(models), _untested(*measured[-1]), counts, 0, steps, caveat)


def _between(first: "Side", last: "Side") -> tuple[list[Word], Distances]:
    counts = first.model.counts, last.model.counts
    return _measured(first.model, last.model, counts, (first.spread, last.spread))


def _controls(slices: "Slices", backend: "Backend", deals: int) -> list[list[Distances]]:
    """For each slice after the first, what its documents and the first's give by chance."""
    last = len(slices.names) - 1
    jobs = [(last, deal) for deal in range(deals)] + [
        (other, deal)
        for other in filter(slices.can_have_band, range(1, last))
        for deal in range(min(deals, _DEALS_FOR_A_BAND))
    ]

    def control(backend: "Backend", number: int) -> Distances:
        note(f"control {number + 1} of {len(jobs)}", backend.resources.quiet)
        halves = enumerate(slices.dealt(*jobs[number]))
        return _between(
            *(slices.train(backend, "control", own, f"{number} {at}") for at, own in halves)
        )[1]

    found: list[list[Distances]] = [[] for _ in range(last)]
    results = backend.side_by_side(control, range(len(jobs)), slices.corpus)
    for (other, _), distances in zip(jobs, results, strict=True):
        found[other - 1].append(distances)
    return found


def _compare_corpora(
    sources: dict[str, Any], comparing: ComparisonOptions, settings: Settings
) -> Comparison:
    from firth.analysis.change.slices import Slices
    from firth.analysis.retrieval.passages import typical_passages
    from firth.analysis.retrieval.uses import UseVectors
    from firth.training.backend import Backend

    def side(backend: Backend, at: int) -> "Side":
        note(f"training on {slices.names[at]}", settings.resources.quiet)
        return slices.train(backend, slices.names[at], slices.units[at], at)

    with Backend(settings.choice, settings.resources) as backend:
        slices = Slices(sources, comparing, settings, backend)
        sides = list(backend.side_by_side(side, range(len(slices.names)), slices.corpus))
        models = _aligned([own.model for own in sides])
        controls = _controls(slices, backend, 0 if slices.caveat else comparing.deals)
        quote = (
            None
            if slices.transcript is None
            else functools.partial(
                typical_passages,
                names=slices.names,
                labels=slices.labels,
                vectors=UseVectors(slices.corpus, models[-1], backend.pool),
                transcript=slices.transcript,
                corpus=slices.corpus,
                count=comparing.passages,
                width=PASSAGE_WIDTH,
            )
        )
    measured = [_between(sides[0], own) for own in sides[1:]]
    steps = [_step(*own, deals) for own, deals in zip(measured, controls, strict=True)]
    result = Comparison(
        slices.names,
        models,
        _untested(*measured[-1]),
        [own.counts for own in sides],
        len(controls[-1]),
        steps,
        slices.caveat,
        documents=slices.sizes,
        quote=quote,
    )
    if controls[-1]:
        result = _tested(result, *measured[-1], controls[-1])
    if result.caveat:
        warn(result.caveat)
    return result


def _tested(
    result: Comparison, words: list[Word], observed: Distances, deals: list[Distances]
) -> Comparison:
    scores, p_values, flags, findable = judge(observed, deals)
    uses = np.array([min(result.counts[0][word], result.counts[-1][word]) for word in words])
    first, last = (result.models[at][words] for at in (0, -1))
    unrelated = float(np.median(distance(first, np.roll(last, len(words) // 2, axis=0))))
    verdicts = _ranked(words, scores, p_values.tolist(), flags.tolist())
    result = dataclasses.replace(
        result, verdicts=verdicts, sensitivity=sensitivity(findable, uses, unrelated)
    )
    return dataclasses.replace(result, caveat=_TOO_SMALL) if result.is_too_small else result
