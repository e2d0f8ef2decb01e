"""The result of a comparison."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from firth._io.notebooks import IN_A_NOTEBOOK, html_table
from firth.analysis.records import Records
from firth.analysis.statistics.control import FALSE_DISCOVERY_RATE
from firth.analysis.statistics.sensitivity import Sensitivity
from firth.errors import UnknownWordError
from firth.model.model import Model, Words, as_list
from firth.model.search import unit
from firth.text.documents import Word
from firth.text.quoting.concordance import Passage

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
    chance: list[float | None]  # 95% of the distances that chance alone gives are below this.
    beyond_chance: list[bool | None]
    slices: list[str]

    def rows(self) -> list[dict[str, Any]]:
        """One for each slice."""
        whole = {name: getattr(self, name) for name in ("word", "score", "p_value", "significant")}
        names = "slice", "count", "distance", "chance", "beyond_chance", "neighbours"
        near = [" ".join(map(str, own)) for own in self.neighbours]
        columns = self.slices, self.counts, self.distances, self.chance, self.beyond_chance, near
        return [whole | dict(zip(names, own, strict=True)) for own in zip(*columns, strict=True)]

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
Step = dict[Word, tuple[float, float | None]]  # From the first slice: each distance, and its band.


@dataclass(frozen=True, eq=False)
class Comparison:
    names: list[str]
    models: list[Model]  # Aligned with the last.
    verdicts: dict[Word, Verdict]  # For each word of both the first and the last, by falling score.
    counts: list[dict[Word, int]]  # For each slice, those that are known.
    deals: int  # 0 if there was no control.
    steps: list[Step]  # For each slice after the first.
    caveat: str | None = None  # Why there was no control, or why it shows nothing.
    sensitivity: Sensitivity | None = None
    documents: list[int] | None = None  # In each slice.
    are_paths: bool = False  # Whether the names are those of files and patterns.
    quote: Callable[[list[str]], list[Passage]] | None = None  # If passages were asked for.

    def __repr__(self) -> str:
        return f"<Comparison of {', '.join(self.names)}: {len(self.verdicts):,} words>"

    def _repr_html_(self) -> str:
        rows = [
            {"word": own.word, "score": own.score, "significant": own.significant}
            | {
                f"near, in {title}": " ".join(map(str, near))
                for title, near in zip(self.titles, own.neighbours, strict=True)
            }
            for own in ([] if self.is_too_small else self.changes(IN_A_NOTEBOOK))
        ]
        return html_table(self.summary(), rows)

    @property
    def titles(self) -> list[str]:
        """What pages and pictures call the slices: "side 1" and so on, if `names` are paths."""
        if self.are_paths:
            return [f"side {number}" for number in range(1, len(self.names) + 1)]
        return self.names

    @property
    def significant(self) -> list[Word]:
        return [word for word, (*_, is_significant) in self.verdicts.items() if is_significant]

    def changes(self, top: int | None = None) -> Records[Change]:
        """The shared words, most changed first."""
        return self.paths(list(self.verdicts)[:top])

    def paths(self, words: Words) -> Records[Change]:
        """These words' ways through the slices."""
        spelled = [self._spelling(word) for word in as_list(words)]
        nearby = []
        for model in self.models:
            known = [word for word in spelled if word in model]
            nearby.append(
                dict(zip(known, model.most_similar_batch(known, NEIGHBOURS), strict=True))
            )
        return Records(
            Change(
                word,
                *self.verdicts.get(word, (None, None, None)),
                [counts.get(word) for counts in self.counts],
                (path := self.path(word))[0],
                [[near for near, _ in own.get(word, ())] for own in nearby],
                [word not in own for own in nearby],
                path[1],
                [None if limit is None else own > limit for own, limit in zip(*path, strict=True)],
                self.names,
            )
            for word in spelled
        )

    def path(self, word: Word) -> tuple[list[Any], list[Any]]:
        """Its distance at each slice, and the end of the band."""
        if word not in self.models[0]:
            return self._distances(word), [None] * len(self.names)
        steps = [(0.0, None), *(step.get(word, (None, None)) for step in self.steps)]
        return [own[0] for own in steps], [own[1] for own in steps]

    @property
    def is_too_small(self) -> bool:
        """Whether no change at all could have stood out from chance."""
        return bool(self.sensitivity and self.sensitivity.is_blind and not self.significant)

    def summary(self, names: list[str] | None = None) -> str:
        """State the finding in plain words, calling the slices by `names` or else by `titles`."""
        names = names or self.titles
        shared = f"{len(self.verdicts):,} words that {names[0]} and {names[-1]} share"
        if not self.sensitivity:
            return f"The {shared} can be ranked, but not tested. {self.caveat}"
        if self.is_too_small:
            return f"Nothing can be concluded about the {shared}. {self.caveat}"
        return (
            f"{len(self.significant):,} of the {shared} differ by more than chance, at a false "
            f"discovery rate of {FALSE_DISCOVERY_RATE:.0%}.\n{self.sensitivity.described()}"
        )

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
        return [None if own is None else float(distance(first, own)) for own in vectors]


def distance(first: Any, second: Any) -> Any:
    """1 less the cosine, in a form that is exactly 0 for equal vectors."""
    return np.sum((unit(first) - unit(second)).astype(np.float64) ** 2, axis=-1) / 2
