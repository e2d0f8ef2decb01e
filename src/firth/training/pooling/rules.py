"""Telling a rule of the language from an accident of spelling, by the words' vectors.

Every sum here is NumPy's `sum`, which adds in one order on every CPU, as BLAS does not.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from firth._runtime.arrays import Floats, Longs
from firth.model.search import unit
from firth.training.pooling.spec import PoolingConstants
from firth.training.pooling.spelling import Change, Splits

_UNRELATED_PAIRS = 4000
_SCATTERING_PRIME = 7919


class Space:
    """Trained vectors, as the pooling sees them. A bootstrap sample's may lack some words.

    Attributes:
        mean: The mean vector of the words that occur.
        spread: The standard deviation of the cosines of unrelated words.
    """

    def __init__(self, matrix: Floats, counts: Longs) -> None:
        self.matrix = matrix
        self.counts = counts
        seen = np.flatnonzero(counts)
        # The rows of words that do not occur are zeros.
        self.mean = (np.sum(matrix, axis=0, dtype=np.float64) / len(seen)).astype(np.float32)
        steps = np.arange(_UNRELATED_PAIRS)
        evenly_spaced = seen[steps * len(seen) // _UNRELATED_PAIRS]
        scattered = seen[steps * _SCATTERING_PRIME % len(seen)]
        cosines = _dots(self.directions(evenly_spaced), self.directions(scattered))
        self.spread = float(np.sqrt(np.mean(np.square(cosines), dtype=np.float64)))

    def directions(self, rows: Longs | slice) -> Floats:
        """Return some words' centred unit vectors."""
        return unit(self.matrix[rows] - self.mean)


class Evidence(NamedTuple):
    """What the vectors say of a regular change of ending, in the terms of `spec`."""

    change: Change  # With only the pairs whose fit is beyond their gate.
    margins: Floats  # For each of those, its fit less its gate.
    weights: Floats  # For each, its weight in the rule's means.
    quality: float


def weigh_change(change: Change, space: Space, constants: PoolingConstants) -> Evidence | None:
    """Measure how regular a change is. Return None if it has too few pairs or too low a quality."""
    uses = np.minimum(space.counts[change.firsts], space.counts[change.seconds])
    change, uses = change.only(uses > 0), uses[uses > 0]
    if len(uses) < constants.fewest_stems or not space.spread:
        return None
    weights = np.sqrt(np.minimum(uses, constants.most_uses_weighed)).astype(np.float32)
    shares = (weights / weights.sum())[:, None]

    firsts, seconds = space.directions(change.firsts), space.directions(change.seconds)
    differences = shares * (seconds - firsts)
    # Each pair is judged by the offset of the others, or a small rule would confirm itself.
    offsets = (np.sum(differences, axis=0) - differences) / (1 - shares)
    forwards = _fits(firsts + offsets, seconds, shares)
    backwards = _fits(seconds - offsets, firsts, shares)
    fits = (forwards + backwards) / np.float32(2 * space.spread)
    quality = float(np.sum(shares[:, 0] * fits))

    gates = constants.gate + constants.gate_rise * quality * uses / (uses + constants.gate_uses)
    margins = fits - gates.astype(np.float32)
    does_fit = margins > 0
    least_quality = min(constants.least_quality, constants.sufficient_cosine / space.spread)
    if quality < least_quality or not does_fit.any():
        return None
    return Evidence(change.only(does_fit), margins[does_fit], weights[does_fit], quality)


def _fits(predictions: Floats, targets: Floats, shares: Floats) -> Floats:
    """Return each prediction's cosine with its target, less the mean cosine of mismatched ones."""
    predictions = unit(predictions)
    mismatched = np.roll(targets, len(targets) // 2, axis=0)
    chance = np.sum(shares[:, 0] * _dots(predictions, mismatched))
    return np.asarray(_dots(predictions, targets) - chance)


def _dots(left: Floats, right: Floats) -> Floats:
    return np.asarray(np.sum(left * right, axis=1))


def find_rules(words: Sequence[str], space: Space, constants: PoolingConstants) -> list[Change]:
    """Return the regular changes of ending with all their pairs; none if words do not inflect."""
    splits = Splits(words, constants)
    strengths: list[tuple[float, Change]] = []
    for change in splits.common_changes():
        evidence = weigh_change(change, space, constants)
        if evidence:
            strengths.append((evidence.quality * len(evidence.margins), change))
    strengths.sort(key=lambda strength_and_change: strength_and_change[0], reverse=True)
    regular = [change for _, change in strengths[: constants.most_rules]]
    if not _shows_inflection(regular, len(words), constants):
        return []
    return splits.with_all_pairs(regular)


def _shows_inflection(regular: list[Change], word_count: int, constants: PoolingConstants) -> bool:
    """Whether a few rules join many of the commonest words, as plurals and tenses do."""
    judged = min(word_count, constants.words_to_judge_by)
    pairs = [np.sum(np.maximum(change.firsts, change.seconds) < judged) for change in regular]
    of_leading_rules = sum(sorted(pairs, reverse=True)[: constants.rules_to_judge_by])
    return bool(of_leading_rules >= constants.least_pairs_for_a_word * judged)
