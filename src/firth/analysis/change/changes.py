"""The result of `compare`: a `Comparison` of the slices, which gives a `Change` for any word."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from firth._io.notebooks import IN_A_NOTEBOOK, html_table
from firth.analysis.change.distances import cosine_distance
from firth.analysis.change.word_change import NEIGHBOURS, Change, Step, Verdict
from firth.analysis.records import Records
from firth.analysis.statistics.placebo import describe_verdicts
from firth.analysis.statistics.sensitivity import Sensitivity
from firth.errors import UnknownWordError
from firth.model.model import Model, Words, as_list
from firth.text.documents import Word
from firth.text.quoting.concordance import Passage

_ONLY_LEADS = (
    "The ranking still shows which words moved furthest. Take them as leads, and read their "
    "passages: any of them may be there by chance."
)


@dataclass(frozen=True, eq=False)
class Comparison:
    """The result of `firth.compare`: which words are used differently in some slices.

    Start with `summary()`. Then `changes()` lists the words that changed most, and `paths()`
    follows words of your choice. A slice is one of the corpora or models, or one part of a corpus.

    Attributes:
        names: The slices' names, in order.
        models: A model for each slice, aligned with the last one.
        verdicts: The score, test and effect of each word that two slices share. Those that stand
            out come first, then the other significant ones, each by the size of the effect. The
            rest follow by score.
        counts: For each slice, the uses of each word whose count is known.
        deals: The number of permutations in the test. It is 0 if there was no test.
        steps: For each slice after the first, each word's distances from the first slice and the
            previous one, and the 95th percentiles of their null distributions.
        caveat: Why there was no test, or why the test shows nothing.
        sensitivity: How large a change the test could have found.
        documents: The number of documents in each slice, or None if models were compared.
        are_paths: Whether `names` are those of files or folders, which pages do not show.
        quote: A function from words to their typical passages, if `passages` was given.
        cluster_by: The field whose documents were permuted together, or None.
        has_blocks: Whether blocks of a lone document were permuted.
        notes: Sentences on those units, and on any bins that were joined.

    Example:
        >>> comparison.names[0]
        '1790-1899'
        >>> "economy" in comparison.significant
        True
    """

    names: list[str]
    models: list[Model]
    verdicts: dict[Word, Verdict]
    counts: list[dict[Word, int]]
    deals: int
    steps: list[dict[Word, Step]]
    caveat: str | None = None
    sensitivity: Sensitivity | None = None
    documents: list[int] | None = None
    are_paths: bool = False
    quote: Callable[[list[str]], list[Passage]] | None = None
    cluster_by: str | None = None
    has_blocks: bool = False
    notes: list[str] = field(default_factory=list)

    def __repr__(self) -> str:
        return f"<Comparison of {', '.join(self.names)}: {len(self.verdicts):,} words>"

    def _repr_html_(self) -> str:
        rows = []
        for change in self.changes(IN_A_NOTEBOOK):
            row = {"word": change.word, "effect": change.effect, "verdict": change.verdict}
            for title, near in zip(self.titles, change.neighbours, strict=True):
                row[f"near, in {title}"] = " ".join(map(str, near))
            rows.append(row)
        return html_table(self.summary(), rows)

    @property
    def titles(self) -> list[str]:
        """What pages and pictures call the slices: "side 1" and so on, if `names` are paths."""
        if self.are_paths:
            return [f"side {number}" for number in range(1, len(self.names) + 1)]
        return self.names

    @property
    def significant(self) -> list[Word]:
        """The words that changed by more than chance, in the order of `verdicts`."""
        return [word for word, verdict in self.verdicts.items() if verdict.significant]

    @property
    def standing_out(self) -> list[Word]:
        """Those of them that changed more than 95% of the words of like frequency."""
        return [word for word, verdict in self.verdicts.items() if verdict.stands_out]

    @property
    def is_too_small(self) -> bool:
        """Whether the test found nothing, and had too little text to find anything."""
        return bool(self.sensitivity and self.sensitivity.is_blind and not self.significant)

    def summary(self, names: list[str] | None = None) -> str:
        """State the finding in plain words.

        Args:
            names: What to call the slices. By default they have their `titles`.

        Returns:
            How many words changed and how large a change could have been found, or else what the
            ranking can bear without a test. The `notes` follow, each on a line.

        Example:
            >>> "differ by more than chance" in comparison.summary()
            True
        """
        names = names or self.titles
        sharers = " and ".join(names) if len(names) == 2 else "two or more of the slices"
        shared = f"{len(self.verdicts):,} words that {sharers} share"
        if not self.sensitivity:
            lines = [f"The {shared} can be ranked, but not tested. {self.caveat}", _ONLY_LEADS]
        elif self.is_too_small:
            lines = [f"None of the {shared} can be shown to differ. {self.caveat}", _ONLY_LEADS]
        else:
            levels = [verdict.level for verdict in self.verdicts.values()]
            place = sharers if len(names) == 2 else f"the {len(names)} slices"
            lines = [
                describe_verdicts(levels, f"words tested in {place}"),
                self.sensitivity.describe(),
            ]
            if not self.significant:
                lines.append(_ONLY_LEADS)
        return "\n".join([*lines, *self.notes])

    def changes(self, top: int | None = None) -> Records[Change]:
        """List the words that two slices share: first those that stand out, most changed first.

        Args:
            top: How many words to list. By default, all of them.

        Returns:
            A `Change` for each word, in a list that also has `to_pandas()` and `to_polars()`.

        Example:
            >>> first, second = comparison.changes(top=2)
            >>> first.effect > second.effect
            True
        """
        return self.paths(list(self.verdicts)[:top])

    def paths(self, words: Words) -> Records[Change]:
        """Follow words through the slices, even if some slices have too few uses of them.

        Args:
            words: A word, or several.

        Returns:
            A `Change` for each word, in a list that also has `to_pandas()` and `to_polars()`.

        Example:
            >>> [change.word for change in comparison.paths(["Economy", "war"])]
            ['economy', 'war']
        """
        spellings = [self._spelling(word) for word in as_list(words)]
        neighbours_by_slice = [_neighbours(model, spellings) for model in self.models]
        return Records(self._change(word, neighbours_by_slice) for word in spellings)

    def path(self, word: Word) -> tuple[list[float | None], list[float | None]]:
        """Give the `distances` and `chance` of a word's `Change`, without seeking neighbours.

        Args:
            word: A word, as training spells it.

        Returns:
            Its distance from the first slice in each slice, and the most that chance would give.

        Example:
            >>> distances, chance = comparison.path("economy")
            >>> distances[-1] > chance[-1]
            True
        """
        if word not in self.models[0]:
            return self._distances_from_first_use(word), [None] * len(self.names)
        steps = self._steps_of(word)
        distances = [step.distance for step in steps]
        if any(distance is not None for distance in distances):
            distances[0] = 0.0
        return distances, [step.chance for step in steps]

    def _steps_of(self, word: Word) -> list[Step]:
        return [Step(), *(slice_steps.get(word, Step()) for slice_steps in self.steps)]

    def _change(self, word: Word, neighbours_by_slice: list[dict[Word, list[Word]]]) -> Change:
        verdict = self.verdicts.get(word, Verdict())
        distances, chance = self.path(word)
        steps = self._steps_of(word)
        step_distances = [step.from_previous for step in steps]
        step_chance = [step.chance_from_previous for step in steps]
        return Change(
            word=word,
            score=verdict.score,
            p_value=verdict.p_value,
            significant=verdict.significant,
            counts=[counts.get(word) for counts in self.counts],
            distances=distances,
            neighbours=[neighbours.get(word, []) for neighbours in neighbours_by_slice],
            too_rare=[word not in neighbours for neighbours in neighbours_by_slice],
            chance=chance,
            beyond_chance=_beyond(distances, chance),
            slices=self.names,
            effect=verdict.effect,
            percentile=verdict.percentile,
            stands_out=verdict.stands_out,
            verdict=verdict.level,
            when=None if verdict.split is None else self.names[verdict.split],
            carried_by=verdict.carried_by,
            note=self._why_untested(word),
            step_distances=step_distances,
            step_chance=step_chance,
            step_beyond_chance=_beyond(step_distances, step_chance),
        )

    def _why_untested(self, word: Word) -> str | None:
        if word not in self.verdicts:
            return "Fewer than two slices have enough uses of it, so there is no distance."
        if not self.verdicts[word].has_too_few_units:
            return None
        source = self.cluster_by or "document"
        if len(self.names) == 2:
            return f"On a side, all its uses are from one {source}, so chance cannot be judged."
        return f"Its uses are from one {source}, or from too few slices, to judge chance by."

    def _spelling(self, word: Word) -> Any:
        """Spell a word that the user typed as training spelled it."""
        for model in self.models:
            if word in model:
                return model.words[model.index(word)]
        spelling = self.models[-1].tokenizer.normalize(word) if isinstance(word, str) else word
        if any(spelling in counts for counts in self.counts):
            return spelling
        raise UnknownWordError(
            f'"{word}" is in the vocabulary of no slice. Check its spelling, or lower --min-count.'
        )

    def _distances_from_first_use(self, word: Word) -> list[float | None]:
        """Measure a word that the first slice lacks from the first slice that has it."""
        vectors = [None if model.find(word) is None else model[word] for model in self.models]
        first = next((vector for vector in vectors if vector is not None), None)
        return [
            None if vector is None or vector is first else float(cosine_distance(first, vector))
            for vector in vectors
        ]


def _beyond(distances: list[float | None], limits: list[float | None]) -> list[bool | None]:
    return [
        None if distance is None or limit is None else distance > limit
        for distance, limit in zip(distances, limits, strict=True)
    ]


def _neighbours(model: Model, words: list[Word]) -> dict[Word, list[Word]]:
    """Find the nearest words to each of these that the model has."""
    known = [word for word in words if word in model]
    rankings = model.most_similar_batch(known, NEIGHBOURS)
    return {
        word: [near for near, _ in ranking] for word, ranking in zip(known, rankings, strict=True)
    }
