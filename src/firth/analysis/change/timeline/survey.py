"""Scanning, dating and testing many words, on all of a job's threads."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from firth._kernels.counter_rng import key_for
from firth._runtime.arrays import Doubles, Longs
from firth.analysis.change.timeline.dating import Dating, Size, date_change, measure_change
from firth.analysis.change.timeline.scan import (
    FEWEST_GROUPS,
    FEWEST_ON_A_SIDE,
    Scan,
    allowed_splits,
)
from firth.analysis.change.timeline.series import Series, SeriesMaker
from firth.analysis.retrieval.uses import positions_of
from firth.analysis.shared_space import SharedSpace
from firth.analysis.statistics.false_discovery import FALSE_DISCOVERY_RATE, benjamini_hochberg
from firth.analysis.word_tests import FEWEST_USES, too_few_uses
from firth.corpus.groups import Groups

T = TypeVar("T")

_FEWEST_FLIPS = 300
_USUAL_FLIPS = 20_000
_MOST_FLIPS = 300_000
_FLIPPED_DOCUMENTS = 50_000_000  # In the first round, over all the words.
_GROWTH_OF_FLIPS = 10


class Finding(NamedTuple):
    """What is kept of one word's series."""

    when: int  # These are ranks of dates.
    low: int
    high: int
    first: int
    last: int
    size: Size
    uses: int
    documents: int
    p_value: float
    is_settled: bool


class Analysis(NamedTuple):
    """One word's positions, with all that follows from them but the test."""

    positions: Longs
    series: Series
    scan: Scan
    dating: Dating


class Survey:
    """Analyses words, which it knows by their ids."""

    def __init__(self, space: SharedSpace, maker: SeriesMaker, groups: Groups) -> None:
        self._space, self.maker, self._groups = space, maker, groups

    def map(self, job: Callable[[int, Analysis], T], word_ids: Sequence[int]) -> dict[int, T | str]:
        """Give each word the result of `job`, or else the reason why it cannot be tested."""

        def run(word: tuple[int, Longs]) -> T | str:
            word_id, positions = word
            analysis = self._analyse(positions)
            return analysis if isinstance(analysis, str) else job(word_id, analysis)

        words = zip(word_ids, positions_of(self._space.corpus, word_ids), strict=True)
        results: Iterator[T | str] = self._space.pool.map(run, words, 4 * self._space.pool.size)
        return dict(zip(word_ids, results, strict=True))

    def effects(self, word_ids: Sequence[int]) -> dict[int, float]:
        """Measure the words that can be tested, but do not test them."""
        sizes = self.map(
            lambda _, found: measure_change(found.series, found.dating.split), word_ids
        )
        return {word: size.effect for word, size in sizes.items() if not isinstance(size, str)}

    def test(self, word_ids: Sequence[int]) -> tuple[dict[int, Finding], dict[int, str]]:
        """Give the findings, and the reason for each word that has none.

        Among thousands of words, one change needs a tiny p-value, and so very many flips. Only the
        words whose verdict hangs on it get them.
        """
        corpus = self._space.corpus
        documents = np.minimum(corpus.counts[list(word_ids)], len(corpus.document_ends)).sum()
        flips = int(np.clip(_FLIPPED_DOCUMENTS // documents, _FEWEST_FLIPS, _USUAL_FLIPS))
        findings: dict[int, Finding] = {}
        reasons: dict[int, str] = {}
        pending = list(word_ids)
        while pending and flips <= _MOST_FLIPS:
            for word_id, outcome in self._test_once(pending, flips).items():
                if isinstance(outcome, str):
                    reasons[word_id] = outcome
                else:
                    findings[word_id] = outcome
            pending = [
                word_id
                for (word_id, finding), q_value in zip(
                    findings.items(), q_values(findings), strict=True
                )
                if q_value > FALSE_DISCOVERY_RATE and not finding.is_settled
            ]
            flips *= _GROWTH_OF_FLIPS
        return findings, reasons

    def _test_once(self, word_ids: Sequence[int], flips: int) -> dict[int, Finding | str]:
        def finding(word_id: int, analysis: Analysis) -> Finding:
            _, series, scan, dating = analysis
            key = key_for(self._space.seed, "timeline", str(self._space.corpus.words[word_id]))
            p_value, is_settled = scan.p_value(key, flips)
            return Finding(
                when=dating.when,
                low=dating.low,
                high=dating.high,
                first=int(series.ranks[0]),
                last=int(series.ranks[-1]),
                size=measure_change(series, dating.split),
                uses=int(series.counts.sum()),
                documents=len(series.ranks),
                p_value=p_value,
                is_settled=is_settled,
            )

        return self.map(finding, word_ids)

    def _analyse(self, positions: Longs) -> Analysis | str:
        series = self.maker.series(positions)
        uses = int(series.counts.sum()) if series else 0
        if not series or uses < FEWEST_USES:
            return too_few_uses(uses)
        splits = allowed_splits(series.ranks, series.groups)
        if len(splits):
            scan = Scan(series, splits)
            return Analysis(positions, series, scan, date_change(series, splits, scan.best_split))
        if len(series.ranks) == 1:
            return "all its uses are in one document"
        return reason_without_splits(series.groups, self._groups)


def reason_without_splits(labels: Longs, groups: Groups) -> str:
    """Say why documents of these groups have no allowed split."""
    count = len(np.unique(labels))
    if count < FEWEST_GROUPS:
        return f"too few {groups.plural}: {count}, where a test needs {FEWEST_GROUPS}"
    return (
        f"no date has enough on each side of it: {FEWEST_ON_A_SIDE} {groups.plural}, and a "
        "twentieth of the documents"
    )


def q_values(findings: dict[int, Finding]) -> Doubles:
    """Give the q-value of each finding, in their order."""
    return benjamini_hochberg(np.array([finding.p_value for finding in findings.values()]))
