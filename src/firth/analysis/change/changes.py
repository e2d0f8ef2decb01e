"""The results of `compare`: a `Comparison` of the slices, and a `Change` for each word."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from firth._io.notebooks import IN_A_NOTEBOOK, html_table
from firth.analysis.change.distances import cosine_distance
from firth.analysis.records import Records
from firth.analysis.statistics.false_discovery import FALSE_DISCOVERY_RATE
from firth.analysis.statistics.sensitivity import Sensitivity
from firth.errors import UnknownWordError
from firth.model.model import Model, Words, as_list
from firth.text.documents import Word
from firth.text.quoting.concordance import Passage

NEIGHBOURS = 5


@dataclass(frozen=True)
class Change:
    """How one word's use differs from the first slice of a comparison to the last.

    Each list has an item for each slice.

    Attributes:
        word: The word, as training spells it.
        score: How far the word moved, in standard deviations above the median of its null
            distribution. Without a test, it is the distance less the median for words of like
            frequency. It is None if the first slice or the last has no vector for the word.
        p_value: The probability of so high a score by chance, or None if there was no test.
        significant: Whether the word changed, at a false discovery rate of 5%, or None likewise.
        counts: The word's uses, or None where they are unknown.
        distances: Its cosine distance from itself in the first slice that has it.
        neighbours: Its five nearest words.
        too_rare: Whether it has too few uses for a vector.
        chance: The 95th percentile of the distance's null distribution, where there is one.
        beyond_chance: Whether the distance is above that. Unlike `significant`, this makes no
            allowance for testing many words.
        slices: The names of the slices.

    Example:
        >>> (change,) = comparison.paths("economy")
        >>> change.significant, change.beyond_chance
        (True, [None, True])
    """

    word: Word
    score: float | None
    p_value: float | None
    significant: bool | None
    counts: list[int | None]
    distances: list[float | None]
    neighbours: list[list[Word]]
    too_rare: list[bool]
    chance: list[float | None]
    beyond_chance: list[bool | None]
    slices: list[str]

    def rows(self) -> list[dict[str, Any]]:
        """Flatten the change into a row for each slice, as `--csv` prints it."""
        return [
            {
                "word": self.word,
                "score": self.score,
                "p_value": self.p_value,
                "significant": self.significant,
                "slice": name,
                "count": self.counts[index],
                "distance": self.distances[index],
                "chance": self.chance[index],
                "beyond_chance": self.beyond_chance[index],
                "neighbours": " ".join(map(str, self.neighbours[index])),
            }
            for index, name in enumerate(self.slices)
        ]

    def described(self, most_neighbours: int = NEIGHBOURS) -> list[tuple[str, list[str]]]:
        """Format the word's count and neighbours in each slice, for a table or a picture."""
        texts = []
        for count, near, too_rare in zip(self.counts, self.neighbours, self.too_rare, strict=True):
            count_text = "" if count is None else f"{count:,}"
            near_texts = ["(too rare)"] if too_rare else list(map(str, near[:most_neighbours]))
            texts.append((count_text, near_texts))
        return texts


class Verdict(NamedTuple):
    """A word's score from the first slice to the last, and the test's outcome if there was one."""

    score: float | None = None
    p_value: float | None = None
    significant: bool | None = None


class Step(NamedTuple):
    """A word's distance from the first slice to another, and the most that chance would give."""

    distance: float | None = None
    chance: float | None = None


@dataclass(frozen=True, eq=False)
class Comparison:
    """The result of `firth.compare`: which words are used differently in the last slice.

    Start with `summary()`. Then `changes()` lists the words that changed most, and `paths()`
    follows words of your choice. A slice is one of the corpora or models, or one part of a corpus.

    Attributes:
        names: The slices' names, in order.
        models: A model for each slice, aligned with the last one.
        verdicts: The score, p-value and significance of each word that the first slice and the
            last share, highest score first.
        counts: For each slice, the uses of each word whose count is known.
        deals: The number of permutations in the test. It is 0 if there was no test.
        steps: For each slice after the first, each word's distance from the first slice, and the
            95th percentile of that distance's null distribution.
        caveat: Why there was no test, or why the test shows nothing.
        sensitivity: How large a change the test could have found.
        documents: The number of documents in each slice, or None if models were compared.
        are_paths: Whether `names` are those of files or folders, which pages do not show.
        quote: A function from words to their typical passages, if `passages` was given.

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

    def __repr__(self) -> str:
        return f"<Comparison of {', '.join(self.names)}: {len(self.verdicts):,} words>"

    def _repr_html_(self) -> str:
        if self.is_too_small:
            return html_table(self.summary(), [])
        rows = []
        for change in self.changes(IN_A_NOTEBOOK):
            row = {"word": change.word, "score": change.score, "significant": change.significant}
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
        """The words that changed by more than chance, highest score first."""
        return [word for word, verdict in self.verdicts.items() if verdict.significant]

    @property
    def is_too_small(self) -> bool:
        """Whether the test found nothing, and had too little text to find anything."""
        return bool(self.sensitivity and self.sensitivity.is_blind and not self.significant)

    def summary(self, names: list[str] | None = None) -> str:
        """State the finding in plain words.

        Args:
            names: What to call the slices. By default they have their `titles`.

        Returns:
            How many words changed and how large a change could have been found, or else why
            nothing can be said.

        Example:
            >>> "differ by more than chance" in comparison.summary()
            True
        """
        names = names or self.titles
        shared = f"{len(self.verdicts):,} words that {names[0]} and {names[-1]} share"
        if not self.sensitivity:
            return f"The {shared} can be ranked, but not tested. {self.caveat}"
        if self.is_too_small:
            return f"Nothing can be concluded about the {shared}. {self.caveat}"
        return (
            f"{len(self.significant):,} of the {shared} differ by more than chance, at a false "
            f"discovery rate of {FALSE_DISCOVERY_RATE:.0%}.\n{self.sensitivity.describe()}"
        )

    def changes(self, top: int | None = None) -> Records[Change]:
        """List the words that the first slice and the last share, most changed first.

        Args:
            top: How many words to list. By default, all of them.

        Returns:
            A `Change` for each word, in a list that also has `to_pandas()` and `to_polars()`.

        Example:
            >>> first, second = comparison.changes(top=2)
            >>> first.score > second.score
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
        steps = [Step(0.0), *(slice_steps.get(word, Step()) for slice_steps in self.steps)]
        return [step.distance for step in steps], [step.chance for step in steps]

    def _change(self, word: Word, neighbours_by_slice: list[dict[Word, list[Word]]]) -> Change:
        verdict = self.verdicts.get(word, Verdict())
        distances, chance = self.path(word)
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
            beyond_chance=[
                None if distance is None or limit is None else distance > limit
                for distance, limit in zip(distances, chance, strict=True)
            ],
            slices=self.names,
        )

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
            None if vector is None else float(cosine_distance(first, vector)) for vector in vectors
        ]


def _neighbours(model: Model, words: list[Word]) -> dict[Word, list[Word]]:
    """Find the nearest words to each of these that the model has."""
    known = [word for word in words if word in model]
    rankings = model.most_similar_batch(known, NEIGHBOURS)
    return {
        word: [near for near, _ in ranking] for word, ranking in zip(known, rankings, strict=True)
    }
