"""How the use of words differs between corpora or models."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from firth.analysis.alignment import align, shared_rows
from firth.analysis.control import Distances, Numbers, judge, typical
from firth.corpus.document import Word
from firth.errors import InputError, SettingsError, UnknownWordError
from firth.folders import kind_of
from firth.formats.load import is_vector_file
from firth.model import storage
from firth.model.model import Model, Words, as_list
from firth.model.search import unit
from firth.options import flag
from firth.progress import note
from firth.settings import Comparing

if TYPE_CHECKING:
    from firth.analysis.slices import Side

NEIGHBOURS = 5


@dataclass(frozen=True)
class Change:
    """A word from the first slice to the last. The lists have an item for each slice."""

    word: Word
    score: float | None  # None if the first slice or the last lacks the word.
    p_value: float | None  # These two need corpora, not models.
    significant: bool | None
    counts: list[int]
    distances: list[float | None]  # Cosine distances from the first slice that has the word.
    neighbours: list[list[Word]]


Verdict = tuple[float | None, float | None, bool | None]


@dataclass(frozen=True, eq=False)
class Comparison:
    names: list[str]
    models: list[Model]  # Aligned with the last.
    verdicts: dict[Word, Verdict]  # For each word of both the first and the last, by falling score.
    deals: int  # 0 if there was no control.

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
                [
                    int(model.counts[model.index(word)]) if word in model else 0
                    for model in self.models
                ],
                self._distances(word),
                [[near for near, _ in own.get(word, ())] for own in nearby],
            )
            for word in spelled
        ]

    def _spelling(self, word: Word) -> Any:
        for model in self.models:
            if word in model:
                return model.words[model.index(word)]
        raise UnknownWordError(f'"{word}" is not frequent in any slice.')

    def _distances(self, word: Word) -> list[float | None]:
        vectors = [None if model.find(word) is None else model[word] for model in self.models]
        first = next(vector for vector in vectors if vector is not None)
        return [None if own is None else float(_distance(first, own)) for own in vectors]


def _distance(first: Any, second: Any) -> Any:
    """1 less the cosine, in a form that is exactly 0 for equal vectors."""
    return np.sum((unit(first) - unit(second)).astype(np.float64) ** 2, axis=-1) / 2


def compare(*sides: Any, **options: Any) -> Comparison:
    """Compare corpora, or models; or with `by`, the slices of one corpus.

    One dict of sides gives them names. For corpora, the options are those of `train`.
    """
    settings = Comparing.from_options(options)
    named = dict(sides[0]) if len(sides) == 1 and isinstance(sides[0], Mapping) else _named(sides)
    if len(named) < 2 and not (named and settings.by):
        raise SettingsError("a comparison needs two corpora or models, or one corpus and --by.")
    are_models = list(map(_is_model, named.values()))
    if not any(are_models):
        return _compare_corpora(named, settings)
    if not all(are_models):
        raise InputError("a model cannot be compared with a corpus. Give models alone, or corpora.")
    for name in settings.given.keys() - {"quiet"}:
        raise SettingsError(f"{flag(name)} applies to comparing corpora, not models.")
    return _compare_models(list(named), [storage.as_model(side) for side in named.values()])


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
        return kind_of(Path(side)) == storage.KIND or is_vector_file(Path(side))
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


def _compare_models(names: list[str], models: list[Model]) -> Comparison:
    """With no control, a word is judged by how far it has moved beyond words of like frequency."""
    first, last = models[0], models[-1]
    frequencies = [
        own.counts if own.counts.all() else 1 / np.arange(1, len(own) + 1) for own in (first, last)
    ]
    words, distances = _measured(first, last, (frequencies[0], frequencies[1]))
    scores, unknown = (
        distances.values - typical(distances, distances.traits)[0],
        [None] * len(words),
    )
    return Comparison(names, _aligned(models), _ranked(words, scores, unknown, unknown), deals=0)


def _compare_corpora(sources: dict[str, Any], settings: Comparing) -> Comparison:
    from firth.analysis.slices import Slices
    from firth.training.run import site_for

    def measured(first: "Side", last: "Side") -> tuple[list[Word], Distances]:
        counts = first.model.counts, last.model.counts
        return _measured(first.model, last.model, counts, (first.spread, last.spread))

    with site_for(settings) as site:
        slices, sides, deals = Slices(sources, settings, site), [], []
        for at, (name, units) in enumerate(zip(slices.names, slices.units, strict=True)):
            note(f"training on {name}", settings.quiet)
            sides.append(slices.train(name, units, at))
        models = _aligned([side.model for side in sides])
        for deal in range(settings.deals):
            note(f"control {deal + 1} of {settings.deals}", settings.quiet)
            halves = enumerate(slices.dealt(deal))
            deals.append(
                measured(*(slices.train("control", own, f"{deal} {at}") for at, own in halves))[1]
            )
    words, observed = measured(sides[0], sides[-1])
    scores, p_values, flags = judge(observed, deals)
    return Comparison(
        slices.names,
        models,
        _ranked(words, scores, p_values.tolist(), flags.tolist()),
        settings.deals,
    )
