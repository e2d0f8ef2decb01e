"""How the use of words differs between corpora or models."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from firth._io.folders import kind_of
from firth._io.messages import note, warn
from firth.analysis.alignment import align, shared_rows
from firth.analysis.bins import labelled
from firth.analysis.control import Distances, Numbers, judge, typical
from firth.config.groups import Comparing
from firth.config.options import Given, flag, group_of, options_of
from firth.errors import InputError, SettingsError, UnknownWordError
from firth.formats.load import is_vector_file
from firth.methods.choice import AnyMethod, Choosing, method_options
from firth.methods.registry import DEFAULT_FOR_COMPARING
from firth.model.folder import MODEL
from firth.model.loading import as_model
from firth.model.model import Model, Words, as_list
from firth.model.search import unit
from firth.text.documents import Word
from firth.training.settings import Settings, default_method, resolve

if TYPE_CHECKING:
    from firth.analysis.slices import Side

NEIGHBOURS = 5


@dataclass(frozen=True)
class Change:
    """A word from the first slice to the last. The lists have an item for each slice."""

    word: Word
    score: float | None  # None if the first slice or the last lacks the word.
    p_value: float | None  # These two need a control.
    significant: bool | None
    counts: list[int | None]  # None where a model lacks the word, or has no counts.
    distances: list[float | None]  # Cosine distances from the first slice that has the word.
    neighbours: list[list[Word]]
    too_rare: list[bool]  # For a vector of its own in that slice.

    def described(self, most_neighbours: int = NEIGHBOURS) -> list[tuple[str, list[str]]]:
        """Each slice's count and neighbours, for a reader."""
        return [
            (
                "" if count is None else f"{count:,}",
                ["(too rare)"] if is_rare else list(map(str, near[:most_neighbours])),
            )
            for count, near, is_rare in zip(
                self.counts, self.neighbours, self.too_rare, strict=True
            )
        ]


Verdict = tuple[float | None, float | None, bool | None]


@dataclass(frozen=True, eq=False)
class Comparison:
    names: list[str]
    models: list[Model]  # Aligned with the last.
    verdicts: dict[Word, Verdict]  # For each word of both the first and the last, by falling score.
    counts: list[dict[Word, int]]  # For each slice, those that are known.
    deals: int  # 0 if there was no control.
    caveat: str | None = None  # Why there was none.

    def __repr__(self) -> str:
        return f"<Comparison of {', '.join(self.names)}: {len(self.verdicts):,} words>"

    @property
    def significant(self) -> list[Word]:
        return [word for word, (*_, is_significant) in self.verdicts.items() if is_significant]

    def changes(self, top: int | None = None) -> list[Change]:
        """The shared words, most changed first."""
        return self.paths(list(self.verdicts)[:top])

    def paths(self, words: Words) -> list[Change]:
        """These words' ways through the slices."""
        spelled = [self._spelling(word) for word in as_list(words)]
        nearby = []
        for model in self.models:
            known = [word for word in spelled if word in model]
            nearby.append(
                dict(zip(known, model.most_similar_batch(known, NEIGHBOURS), strict=True))
            )
        return [
            Change(
                word,
                *self.verdicts.get(word, (None, None, None)),
                [counts.get(word) for counts in self.counts],
                self._distances(word),
                [[near for near, _ in own.get(word, ())] for own in nearby],
                [word not in own for own in nearby],
            )
            for word in spelled
        ]

    def _spelling(self, word: Word) -> Any:
        for model in self.models:
            if word in model:
                return model.words[model.index(word)]
        spelling = self.models[-1].tokenizer.normalize(word) if isinstance(word, str) else word
        if any(spelling in counts for counts in self.counts):
            return spelling
        raise UnknownWordError(f'"{word}" is not frequent in any slice.')

    def _distances(self, word: Word) -> list[float | None]:
        vectors = [None if model.find(word) is None else model[word] for model in self.models]
        first = next((vector for vector in vectors if vector is not None), None)
        return [None if own is None else float(_distance(first, own)) for own in vectors]


def _distance(first: Any, second: Any) -> Any:
    """1 less the cosine, in a form that is exactly 0 for equal vectors."""
    return np.sum((unit(first) - unit(second)).astype(np.float64) ** 2, axis=-1) / 2


def compare_sides(sides: Sequence[Any], given: Given) -> Comparison:
    comparing = group_of(Comparing, given)
    named = dict(sides[0]) if len(sides) == 1 and isinstance(sides[0], Mapping) else _named(sides)
    if len(named) < 2 and not (named and comparing.by):
        raise SettingsError("a comparison needs two corpora or models, or one corpus and --by.")
    are_models = list(map(_is_model, named.values()))
    if not any(are_models):
        from firth.corpus.stages import stage_of

        stage = stage_of(next(iter(named.values())))
        settings = resolve(stage.adopted(given) if stage else given, _default_method(given))
        return _compare_corpora(named, comparing, settings)
    if not all(are_models):
        raise InputError("a model cannot be compared with a corpus. Give models alone, or corpora.")
    for name in given.keys() - {"quiet", "labels"}:
        raise SettingsError(f"{flag(name)} applies to comparing corpora, not models.")
    return _compare_models(
        labelled(list(named), comparing), [as_model(side) for side in named.values()]
    )


def _default_method(given: Given) -> AnyMethod:
    """An option or a device that the usual method lacks asks for training's."""
    usual = DEFAULT_FOR_COMPARING
    lacked = method_options().keys() - options_of(usual.options).keys()
    fits = not lacked & given.keys() and group_of(Choosing, given).device in usual.trainers
    return usual if fits else default_method(given)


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
    values = _distance(align(first, last).matrix[own], last.matrix[others])
    return [first.words[row] for row in own], Distances(values, np.stack(combined, axis=1))


def _ranked(words: list[Word], scores: Numbers, *rest: Sequence[Any]) -> dict[Word, Any]:
    verdicts = list(zip(scores.tolist(), *rest, strict=True))
    return {words[at]: verdicts[at] for at in np.argsort(-scores, kind="stable")}


def _untested(words: list[Word], distances: Distances) -> dict[Word, Verdict]:
    """With no control, a word is judged by how far it has moved beyond words like it."""
    scores, unknown = (
        distances.values - typical(distances, distances.traits)[0],
        [None] * len(words),
    )
    return _ranked(words, scores, unknown, unknown)


def _compare_models(names: list[str], models: list[Model]) -> Comparison:
    first, last = (
        own.counts if own.counts.all() else 1 / np.arange(1, len(own) + 1)
        for own in (models[0], models[-1])
    )
    verdicts = _untested(*_measured(models[0], models[-1], (first, last)))
    counts = [
        {word: count for word, count in zip(own.words, own.counts.tolist(), strict=True) if count}
        for own in models
    ]
    caveat = "To test for significance, compare the corpora themselves."
    return Comparison(names, _aligned(models), verdicts, counts, 0, caveat)


def _compare_corpora(
    sources: dict[str, Any], comparing: Comparing, settings: Settings
) -> Comparison:
    from firth.analysis.slices import Slices
    from firth.training.backend import Backend

    def measured(first: "Side", last: "Side") -> tuple[list[Word], Distances]:
        counts = first.model.counts, last.model.counts
        return _measured(first.model, last.model, counts, (first.spread, last.spread))

    def side(backend: Backend, at: int) -> "Side":
        note(f"training on {slices.names[at]}", settings.resources.quiet)
        return slices.train(backend, slices.names[at], slices.units[at], at)

    def control(backend: Backend, deal: int) -> Distances:
        note(f"control {deal + 1} of {comparing.deals}", settings.resources.quiet)
        halves = enumerate(slices.dealt(deal))
        trained = (slices.train(backend, "control", own, f"{deal} {at}") for at, own in halves)
        return measured(*trained)[1]

    with Backend(settings.choice, settings.resources) as backend:
        slices = Slices(sources, comparing, settings, backend)
        sides = list(backend.side_by_side(side, range(len(slices.names)), slices.corpus))
        models = _aligned([own.model for own in sides])
        numbers = range(0 if slices.caveat else comparing.deals)
        deals = list(backend.side_by_side(control, numbers, slices.corpus))
    words, observed = measured(sides[0], sides[-1])
    if deals:
        scores, p_values, flags = judge(observed, deals)
        verdicts = _ranked(words, scores, p_values.tolist(), flags.tolist())
    else:
        warn(str(slices.caveat))
        verdicts = _untested(words, observed)
    counts = [side.counts for side in sides]
    return Comparison(slices.names, models, verdicts, counts, len(deals), slices.caveat)
