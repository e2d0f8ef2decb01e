"""What `compare` tells of one word: its `Change`, its `Verdict`, and a `Step` for each slice."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from firth.analysis.statistics.placebo import NOT_TESTED, stands_out, verdict_of
from firth.text.documents import Word

NEIGHBOURS = 5


@dataclass(frozen=True)
class Change:
    """How one word's use differs between the slices of a comparison.

    Each list has an item for each slice.

    Attributes:
        word: The word, as training spells it.
        score: How far the word moved, in standard deviations above the median of its null
            distribution. Without a test, it is the distance less the median for words of like
            frequency. It is None unless two slices have a vector for the word.
        p_value: The probability of so high a score by chance, or None if there was no test.
        significant: Whether the word changed, at a false discovery rate of 5%, or None likewise.
        counts: The word's uses, or None where they are unknown.
        distances: Its cosine distance from itself in the first slice that has it, or None where
            there is nothing to measure.
        neighbours: Its five nearest words.
        too_rare: Whether it has too few uses for a vector.
        chance: The 95th percentile of the distance's null distribution, where there is one.
        beyond_chance: Whether the distance is above that. Unlike `significant`, this makes no
            allowance for testing many words.
        slices: The names of the slices.
        effect: How much the word changed: the distance where it scores highest, less the median
            of the null distribution. Significant words are ranked by this.
        percentile: Where that stands among the effects of words of like frequency, from 0 to 100.
        stands_out: Whether the change is significant, and its percentile is 95 or more.
        verdict: "stands out", "differs, but not unusually", "no difference found" or "not tested".
        when: The slice in which the changed use begins. Without a significant change, it is only
            where the word moved most.
        carried_by: The group, such as an author, that has most of the word's uses before that
            change or after it, or None.
        note: Why the word could not be tested, if others could.
        step_distances: Its distance from itself in the previous slice.
        step_chance: The 95th percentile of that distance's null distribution.
        step_beyond_chance: Whether the distance is above that.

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
    effect: float | None
    percentile: float | None
    stands_out: bool
    verdict: str
    when: str | None
    carried_by: str | None
    note: str | None
    step_distances: list[float | None]
    step_chance: list[float | None]
    step_beyond_chance: list[bool | None]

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
                "effect": self.effect,
                "percentile": self.percentile,
                "stands_out": self.stands_out,
                "verdict": self.verdict,
                "when": self.when,
                "carried_by": self.carried_by,
                "step_distance": self.step_distances[index],
                "step_chance": self.step_chance[index],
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
    """What is known of a word where it scores highest. `Change` explains the fields."""

    score: float | None = None
    p_value: float | None = None
    significant: bool | None = None
    effect: float | None = None
    percentile: float | None = None
    split: int | None = None  # The index of the slice in which the changed use begins.
    carried_by: str | None = None
    has_too_few_units: bool = False

    @property
    def stands_out(self) -> bool:
        return stands_out(self.significant, self.percentile)

    @property
    def level(self) -> str:
        """The verdict in words."""
        return (
            NOT_TESTED if self.has_too_few_units else verdict_of(self.significant, self.percentile)
        )


class Step(NamedTuple):
    """A word's distances from the first slice and the previous, and the most that chance gives."""

    distance: float | None = None
    chance: float | None = None
    from_previous: float | None = None
    chance_from_previous: float | None = None
