"""Testing many words for `regress`, and placing each among its placebo words."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from firth._io.messages import warn
from firth.analysis.change.fitting import Fit, WordUses, regress_term
from firth.analysis.change.terms import Design
from firth.analysis.retrieval.uses import UseVectors
from firth.analysis.statistics.false_discovery import FALSE_DISCOVERY_RATE, benjamini_hochberg
from firth.analysis.statistics.placebo import percentiles, placebos_of
from firth.analysis.word_tests import FEWEST_USES, MOST_REASONS_SHOWN, report_untested
from firth.corpus.corpus import Corpus

_FLIPS = 20_000
_FLIPS_IN_A_SCREEN = 1000
_MARGIN_OF_FLIPS = 10  # A p-value is trusted once it is this many times the least possible.
_WORDS_AT_ONCE = 500


class Finding(NamedTuple):
    """A fit, and how it stands among the others."""

    fit: Fit
    q_value: float
    percentile: float | None


class Screen:
    """The words of a corpus that are frequent enough to test, and the terms to test them on."""

    def __init__(
        self, corpus: Corpus, use_vectors: UseVectors, design: Design, seed: int, passages: int
    ) -> None:
        self._use_vectors, self._design = use_vectors, design
        self._seed, self._passages = seed, passages
        rows = np.argsort(-corpus.counts, kind="stable")[: np.sum(corpus.counts >= FEWEST_USES)]
        self._counts = corpus.counts[rows]
        self._vocabulary = [str(corpus.words[row]) for row in rows]
        self._ranks = {word: rank for rank, word in enumerate(self._vocabulary)}

    def findings(self, asked: Sequence[str] | None) -> list[Finding]:
        """Test the words that were asked for, in their order; or with None, all the words."""
        words = self._vocabulary if asked is None else asked
        flips = _FLIPS_IN_A_SCREEN if asked is None else _FLIPS
        terms = self._design.terms
        effects = {term.name: np.full(len(self._vocabulary), np.nan) for term in terms}
        fits = []
        reasons: dict[str, list[str]] = {word: [] for word in words}
        for uses in self._uses_of([*words, *self._placebo_words(words)]):
            for term in terms:
                regression = regress_term(uses, term, self._design, self._seed)
                if isinstance(regression, str):
                    reasons.get(uses.word, []).append(regression)
                    continue
                effects[term.name][self._ranks[uses.word]] = regression.effect
                if uses.word in reasons:
                    fits.append(regression.test(flips, self._passages))
        if asked is not None or not fits:
            _tell_untested(reasons, len(terms), has_fits=bool(fits))

        self._lower_the_floor(fits, flips)
        places = {name: percentiles(values, self._counts) for name, values in effects.items()}
        findings = []
        for fit, q_value in zip(fits, _q_values(fits), strict=True):
            place = float(places[fit.term.name][self._ranks[fit.word]])
            findings.append(Finding(fit, q_value, None if np.isnan(place) else place))
        return findings

    def _placebo_words(self, words: Sequence[str]) -> list[str]:
        """List the other words whose effects these are placed among."""
        ranks = {self._ranks[word] for word in words if word in self._ranks}
        return [self._vocabulary[rank] for rank in placebos_of(ranks, len(self._vocabulary))]

    def _uses_of(self, words: Sequence[str]) -> Iterator[WordUses]:
        for start in range(0, len(words), _WORDS_AT_ONCE):
            batch = words[start : start + _WORDS_AT_ONCE]
            for word, positions in self._use_vectors.positions(batch).items():
                uses = self._use_vectors.at(positions)
                yield WordUses(word, uses.subset(self._design.is_complete[uses.documents]))

    def _lower_the_floor(self, fits: list[Fit], flips: int) -> None:
        """Test again, with more flips, each word that may lack its star only for want of them.

        With n flips no p-value is under 1/n, and a lone finding among m tests needs 0.05/m. If many
        words are at that floor, they are significant already. So few are ever tested again.
        """
        while flips < _MARGIN_OF_FLIPS * len(fits) / FALSE_DISCOVERY_RATE:
            doubtful = [
                index
                for index, (fit, q_value) in enumerate(zip(fits, _q_values(fits), strict=True))
                if fit.p_value < _MARGIN_OF_FLIPS / flips and q_value > FALSE_DISCOVERY_RATE
            ]
            if not doubtful:
                return
            flips *= _MARGIN_OF_FLIPS
            indices_by_word: dict[str, list[int]] = {}
            for index in doubtful:
                indices_by_word.setdefault(fits[index].word, []).append(index)
            for uses in self._uses_of(list(indices_by_word)):
                for index in indices_by_word[uses.word]:
                    regression = regress_term(uses, fits[index].term, self._design, self._seed)
                    assert not isinstance(regression, str)
                    fits[index] = regression.test(flips, self._passages)


def _q_values(fits: list[Fit]) -> list[float]:
    return list(benjamini_hochberg(np.array([fit.p_value for fit in fits])).tolist())


def _tell_untested(reasons: dict[str, list[str]], terms: int, has_fits: bool) -> None:
    """Name the words that were not tested on all of the terms, each with its reasons."""
    untested = {}
    for word, reasons_of_word in reasons.items():
        why = "; ".join(list(dict.fromkeys(reasons_of_word))[:MOST_REASONS_SHOWN])
        if len(reasons_of_word) == terms:
            untested[word] = why
        elif reasons_of_word:
            tested = terms - len(reasons_of_word)
            warn(f'"{word}" is tested in only {tested} of {terms} comparisons: {why}.')
    report_untested(untested, has_fits)
