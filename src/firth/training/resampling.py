"""The bootstrap: drawing documents with replacement, to see how much a result owes to chance."""

import itertools
from typing import NamedTuple

import numpy as np

from firth._io.messages import counted, note, warn
from firth._kernels.counter_rng import key_for
from firth._runtime.arrays import Longs
from firth._runtime.memory import Budget
from firth.corpus.corpus import Corpus
from firth.corpus.groups import Groups, find_groups
from firth.corpus.sentinels import BREAK
from firth.model.intervals import FEWEST_UNITS

_BLOCKS = 20  # They are long, so that what is alike in neighbouring parts of a text stays together.
_SHORTEST_BLOCK = 8
_SHARE_OF_MEMORY = 0.2


class Units(NamedTuple):
    """What the bootstrap draws: groups of documents, documents, or the blocks of a lone one."""

    ranges: Longs  # Starts and stops in the corpus.
    groups: Groups  # The ranges that are drawn together.
    are_blocks: bool

    @property
    def effective_count(self) -> int:
        """How many units of equal length would tell as much as these."""
        lengths = np.bincount(self.groups.labels, np.diff(self.ranges).ravel())
        return round(float(lengths.sum() ** 2 / np.sum(lengths**2)))

    def tell(self, quiet: bool) -> None:
        """Say what is drawn, and what the intervals can then bear."""
        count = len(np.unique(self.groups.labels))
        if self.effective_count < FEWEST_UNITS:
            plural = "blocks of segments" if self.are_blocks else self.groups.plural
            text = f"there are too few {plural} for intervals, so queries will give none: {count}"
            if self.effective_count < count:
                text += f", whose unequal lengths tell as much as {self.effective_count} equal ones"
            text += f", where {FEWEST_UNITS} are needed."
            if self.groups.field:
                text += " To draw single documents, pass --cluster-by none."
            warn(text)
        elif self.are_blocks:
            warn(
                f"there is only one document, so {counted(count, 'blocks')} of segments are drawn. "
                "The intervals then hold for this very text, and not for others like it."
            )
        else:
            note(self.groups.describe(), quiet)


def units_of(corpus: Corpus, cluster_by: str | None) -> Units:
    """Choose what to draw from a corpus."""
    groups = find_groups(corpus, cluster_by)
    if len(groups.labels) > 1:
        return Units(corpus.documents, groups, are_blocks=False)
    blocks = blocks_of(corpus, corpus.documents, _BLOCKS)
    return Units(blocks, Groups(None, np.arange(len(blocks)), []), are_blocks=True)


def blocks_of(corpus: Corpus, documents: Longs, count: int) -> Longs:
    """Cut the documents into about `count` ranges in all."""
    length = max(int(np.diff(documents).sum()) // count, _SHORTEST_BLOCK)
    blocks: list[tuple[int, int]] = []
    for start, stop in documents.tolist():
        blocks += itertools.pairwise(_cuts(corpus, start, stop, length))
    return np.array(blocks)


def _cuts(corpus: Corpus, start: int, stop: int, length: int) -> list[int]:
    """Where to cut a document: about every `length` ids, and after a segment if one ends near."""
    cuts = [start]
    while cuts[-1] + 2 * length <= stop:
        earliest = cuts[-1] + length
        breaks = np.flatnonzero(corpus.read(earliest, earliest + length // 2) == BREAK)
        cuts.append(earliest + int(breaks[0]) + 1 if len(breaks) else earliest)
    return [*cuts, stop]


def excerpt(corpus: Corpus, units: Longs, budget: Budget) -> Corpus:
    """A corpus whose documents are these ranges of ids."""
    return corpus.excerpt(units.tolist(), budget.spool(_SHARE_OF_MEMORY))


def generator(*purpose: int | str) -> np.random.RandomState:
    """Random numbers for one purpose. NumPy keeps `RandomState`'s the same in every version."""
    return np.random.RandomState(key_for(*purpose) % 2**32)


def resample(corpus: Corpus, units: Units, seed: int, number: int, budget: Budget) -> Corpus:
    """The bootstrap sample with this number: as many units as there are, drawn at random."""
    drawn = units.groups.drawn(generator(seed, "resample", number))
    return excerpt(corpus, units.ranges[drawn], budget)
