"""From the distances of a comparison to a verdict on each word.

A word is scored across each step between neighbouring slices, and across its best split into an
earlier and a later run. Its highest score counts. The permutations are treated in the very same
way, so the p-value allows for that choice.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from firth._runtime.arrays import Doubles, Longs
from firth.analysis.change.distances import Contrast, Movement, splits_of, steps_of
from firth.analysis.statistics.permutation import (
    MatchedDistances,
    PermutationTest,
    concatenate,
    matched_distances,
    null_scores,
    permutation_test,
)

Movements = dict[Contrast, Movement]


class Strongest(NamedTuple):
    """For each word that has a contrast, what is known of the one where it scores highest."""

    rows: Longs
    scores: Doubles
    is_testable: np.ndarray
    splits: Longs  # The slice in which the later side starts.
    distances: Doubles
    medians: Doubles  # Of the null distribution,
    deviations: Doubles  # and its standard deviation.
    frequencies: Doubles
    fewest_uses: Doubles
    carriers: Longs


class Judge:
    """Scores the observed distances against those of the permutations.

    With no permutations, a word's score is only its distance less the median for like words.

    Attributes:
        matched: For each contrast, a summary of each word's null distribution.
        strongest: Each word's strongest contrast.
    """

    def __init__(
        self,
        observed: Movements,
        permutations: Sequence[Movements],
        can_test: Callable[[Contrast], bool],
    ) -> None:
        self._permutations, self._can_test = permutations, can_test
        self._slices = max(contrast.after.stop for contrast in observed)
        self.matched: dict[Contrast, MatchedDistances] = {}
        scores = {}
        for contrast, movement in observed.items():
            samples = [sample[contrast].distances for sample in permutations or [observed]]
            matched = matched_distances(concatenate(samples), movement.distances.covariates)
            self.matched[contrast] = matched
            excess = movement.distances.values - matched.medians
            scores[contrast] = excess / matched.deviations if permutations else excess

        contrasts, rows, places = self._choose(observed, scores)

        def at_strongest(column: Callable[[Contrast], np.ndarray]) -> np.ndarray:
            return np.concatenate([column(contrast) for contrast in contrasts])[places]

        self.strongest = Strongest(
            rows=rows,
            scores=at_strongest(scores.__getitem__),
            is_testable=at_strongest(lambda key: self._is_testable(key, observed[key])),
            splits=at_strongest(lambda key: np.full(len(scores[key]), key.after.start)),
            distances=at_strongest(lambda key: observed[key].distances.values),
            medians=at_strongest(lambda key: self.matched[key].medians),
            deviations=at_strongest(lambda key: self.matched[key].deviations),
            frequencies=at_strongest(lambda key: observed[key].distances.covariates[:, 0]),
            fewest_uses=at_strongest(lambda key: observed[key].fewest_uses),
            carriers=at_strongest(lambda key: observed[key].carrier),
        )

    def test(self) -> PermutationTest:
        """Test each word's highest score against the highest scores in the permutations."""
        scores_by_contrast = {
            contrast: null_scores([sample[contrast].distances for sample in self._permutations])
            for contrast in {*steps_of(self._slices), *splits_of(self._slices)}
        }
        highest = []
        for number, sample in enumerate(self._permutations):
            scores = {contrast: null[number] for contrast, null in scores_by_contrast.items()}
            contrasts, _, places = self._choose(sample, scores)
            chosen = np.concatenate([scores[key] for key in contrasts])[places]
            is_testable = np.concatenate([self._is_testable(key, sample[key]) for key in contrasts])
            highest.append(chosen[is_testable[places]])
        strongest = self.strongest
        return permutation_test(strongest.scores, np.concatenate(highest), strongest.is_testable)

    def _is_testable(self, contrast: Contrast, movement: Movement) -> np.ndarray:
        """A word that only one unit of a side uses tells of that unit, and not of the side."""
        return (movement.fewest_units > 1) & self._can_test(contrast)

    def _choose(
        self, movements: Movements, scores: dict[Contrast, Doubles]
    ) -> tuple[list[Contrast], Longs, Longs]:
        """Find each word's strongest contrast, preferring those in which it can be tested.

        Return the contrasts, the words' rows, and each word's place in the contrasts' arrays when
        those are laid end to end.
        """
        splits = splits_of(self._slices)
        contrasts = list(dict.fromkeys([*splits, *steps_of(self._slices)]))
        rows = np.concatenate([movements[key].rows for key in contrasts])
        is_testable = np.concatenate([self._is_testable(key, movements[key]) for key in contrasts])
        separations = np.concatenate([movements[key].separation for key in splits])
        all_scores = np.concatenate([scores[key] for key in contrasts])

        split_places = np.arange(len(separations))
        best_splits = _best_of_each_word(split_places, rows, is_testable, separations)
        candidates = np.concatenate([best_splits, np.arange(len(separations), len(rows))])
        places = _best_of_each_word(candidates, rows, is_testable, all_scores)
        return contrasts, rows[places], places


def _best_of_each_word(
    places: Longs, rows: Longs, is_testable: np.ndarray, merits: Doubles
) -> Longs:
    """Keep one place for each row: a testable one if it has any, and the best of those."""
    best_first = places[np.lexsort((-merits[places], ~is_testable[places]))]
    _, firsts = np.unique(rows[best_first], return_index=True)
    return np.asarray(best_first[firsts])
