"""Finding the pairs of words that share a stem, and differ only in their endings."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from firth._runtime.arrays import Longs
from firth.text.patterns import compiled
from firth.text.scripts import UNSPACED
from firth.training.pooling.spec import PoolingConstants

# A word with a digit is a code or a number. In scripts without spaces, such as Chinese, a last
# character is part of a word's meaning, and not an ending.
_CANNOT_INFLECT = rf"[\p{{N}}{UNSPACED}]"


class Change(NamedTuple):
    """A change of ending, and the pairs of words that differ by it."""

    endings: tuple[str, str]  # The shorter comes first, and may be empty.
    firsts: Longs  # For each pair, the row of the word with the first ending.
    seconds: Longs

    def only(self, is_kept: NDArray[np.bool_]) -> "Change":
        """Return the change with only some of its pairs."""
        return Change(self.endings, self.firsts[is_kept], self.seconds[is_kept])


class Splits:
    """Every way to cut a vocabulary's words into an ending and a stem that another word shares.

    Stems and endings are numbered. The splits are in order of stem, and then of frequency.
    """

    def __init__(self, words: Sequence[str], constants: PoolingConstants) -> None:
        self._constants = constants
        self._rows, self._stems, endings = _cut(words, constants)
        self._spellings = sorted(set(endings), key=lambda ending: (len(ending), ending))
        self._number_of_ending = {ending: number for number, ending in enumerate(self._spellings)}
        self._endings = np.array([self._number_of_ending[ending] for ending in endings], np.int64)

    def common_changes(self) -> list[Change]:
        """Return the changes that enough stems share, with their pairs among the words searched."""
        firsts, seconds = self._pairs_to_search()
        keys = self._endings[firsts] * len(self._spellings) + self._endings[seconds]
        order = np.lexsort((self._rows[firsts], keys))
        _, starts, sizes = np.unique(keys[order], return_index=True, return_counts=True)
        is_common = sizes >= self._constants.fewest_stems
        changes = []
        for start, size in zip(starts[is_common], sizes[is_common], strict=True):
            pairs = order[start : start + size]
            changes.append(self._change(firsts[pairs], seconds[pairs]))
        return changes

    def _pairs_to_search(self) -> tuple[Longs, Longs]:
        """Return the pairs of splits that have one stem, each with its shorter ending first."""
        most_endings = self._constants.most_endings_of_stem
        rank_in_stem = np.arange(len(self._stems)) - np.searchsorted(self._stems, self._stems)
        is_searched = (self._rows < self._constants.words_searched) & (rank_in_stem < most_endings)
        splits = np.flatnonzero(is_searched)
        stems = self._stems[splits]
        initials = np.array([ord(ending[:1] or "\0") for ending in self._spellings], np.int64)
        initials = initials[self._endings[splits]]

        batches = []
        for gap in range(1, most_endings):
            # If the endings start alike, the pair is found again under its longer stem.
            is_pair = (stems[:-gap] == stems[gap:]) & (initials[:-gap] != initials[gap:])
            batches.append([splits[:-gap][is_pair], splits[gap:][is_pair]])
        pairs: Longs = np.hstack(batches)
        earlier, later = pairs
        is_in_order = self._endings[earlier] < self._endings[later]
        firsts, seconds = np.where(is_in_order, pairs, pairs[::-1])
        return firsts, seconds

    def with_all_pairs(self, changes: Iterable[Change]) -> list[Change]:
        """Return the same changes, each with its pairs in the whole vocabulary."""
        by_ending = np.argsort(self._endings, kind="stable")
        edges = np.searchsorted(self._endings[by_ending], np.arange(len(self._spellings) + 1))

        def splits_with(ending: str) -> Longs:
            number = self._number_of_ending[ending]
            return by_ending[edges[number] : edges[number + 1]]

        completed = []
        for change in changes:
            firsts, seconds = map(splits_with, change.endings)
            _, in_firsts, in_seconds = np.intersect1d(
                self._stems[firsts], self._stems[seconds], assume_unique=True, return_indices=True
            )
            order = np.argsort(self._rows[firsts[in_firsts]])
            completed.append(self._change(firsts[in_firsts[order]], seconds[in_seconds[order]]))
        return completed

    def _change(self, firsts: Longs, seconds: Longs) -> Change:
        first, second = self._endings[firsts[0]], self._endings[seconds[0]]
        endings = self._spellings[first], self._spellings[second]
        return Change(endings, self._rows[firsts], self._rows[seconds])


def _cut(words: Sequence[str], constants: PoolingConstants) -> tuple[Longs, Longs, list[str]]:
    """Return the word's row, the stem's number and the ending of each split."""
    cannot_inflect = compiled(_CANNOT_INFLECT).search
    may_inflect = np.array([not cannot_inflect(word) for word in words])
    word_lengths = np.array([len(word) for word in words])
    number_of_stem: dict[str, int] = {}
    batches = []
    for ending_length in range(constants.longest_ending + 1):
        rows = np.flatnonzero(
            may_inflect & (word_lengths - ending_length >= constants.shortest_stem)
        )
        stop = -ending_length or None
        numbers = [
            number_of_stem.setdefault(words[row][:stop], len(number_of_stem))
            for row in rows.tolist()
        ]
        batches.append([rows, np.array(numbers, np.int64), word_lengths[rows] - ending_length])
    rows, stems, cuts = np.hstack(batches)

    shared = np.flatnonzero(np.bincount(stems)[stems] > 1)
    kept = shared[np.lexsort((rows[shared], stems[shared]))]
    places = zip(rows[kept].tolist(), cuts[kept].tolist(), strict=True)
    return rows[kept], stems[kept], [words[row][cut:] for row, cut in places]
