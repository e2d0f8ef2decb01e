"""What lets a reader judge a change: its curve, and the passages on each side."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from firth.analysis.change.timeline.dates import Dates
from firth.analysis.change.timeline.results import SIDES, CurvePoint
from firth.analysis.change.timeline.series import SeriesMaker
from firth.analysis.change.timeline.survey import Analysis, Survey
from firth.analysis.retrieval.options import PASSAGE_WIDTH
from firth.analysis.retrieval.uses import quoted
from firth.analysis.shared_space import SharedSpace, copies_last
from firth.text.quoting.concordance import Passage

_MOST_STRETCHES = 24
_FEWEST_DOCUMENTS_IN_A_STRETCH = 3


class Evidence(NamedTuple):
    """The curve and the passages of one word."""

    curve: list[CurvePoint]
    passages: list[Passage]


def gather_evidence(
    space: SharedSpace, survey: Survey, dates: Dates, word_ids: Sequence[int], passages: int
) -> dict[int, Evidence]:
    """Draw each word's curve, and quote its passages in one pass over the text."""

    def curve_and_uses(_: int, analysis: Analysis) -> tuple[list[CurvePoint], dict[int, str]]:
        return _curve(analysis, dates), _typical_uses(survey.maker, analysis, passages)

    outcomes = survey.map(curve_and_uses, word_ids)
    found = {word: outcome for word, outcome in outcomes.items() if not isinstance(outcome, str)}
    if not space.transcript or not passages:
        return {word_id: Evidence(curve, []) for word_id, (curve, _) in found.items()}

    spellings = {word_id: str(space.corpus.words[word_id]) for word_id in found}
    wanted = {spellings[word_id]: sides for word_id, (_, sides) in found.items()}
    quotations = quoted(space.transcript, space.corpus, wanted, PASSAGE_WIDTH)
    evidence = {}
    for word_id, (curve, sides) in found.items():
        word = spellings[word_id]
        chosen = [replace(quotations[word, number], slice=side) for number, side in sides.items()]
        evidence[word_id] = Evidence(curve, chosen)
    return evidence


def _typical_uses(maker: SeriesMaker, analysis: Analysis, count: int) -> dict[int, str]:
    """Choose the uses that are like their own side and unlike the other. Give each one's side."""
    if not count:
        return {}
    positions, series, _, dating = analysis
    uses = maker.uses(positions)
    is_after = maker.ranks[uses.documents] >= series.ranks[dating.split]
    before, after = uses.subset(~is_after), uses.subset(is_after)
    difference = after.vectors.mean(axis=0) - before.vectors.mean(axis=0)
    chosen: dict[int, str] = {}
    for side, side_uses, sign in zip(SIDES, (before, after), (-1, 1), strict=True):
        direction = side_uses.vectors.mean(axis=0) + sign * difference
        scores = copies_last(side_uses.vectors @ direction, side_uses.vectors)
        chosen |= dict.fromkeys(side_uses.best(scores, count), side)
    return chosen


def _curve(analysis: Analysis, dates: Dates) -> list[CurvePoint]:
    """Average the documents' positions in stretches with about as many documents in each.

    The stretches take no notice of the split, so that a gradual change does not look sudden.
    """
    _, series, _, dating = analysis
    count = len(series.ranks)
    stretches = min(_MOST_STRETCHES, count // _FEWEST_DOCUMENTS_IN_A_STRETCH)
    even_cuts = np.arange(1, stretches) * count // stretches
    # The documents of one date stay together.
    cuts = {0, count}
    cuts.update(np.searchsorted(series.ranks, series.ranks[even_cuts]).tolist())
    if len(cuts) == 2:
        cuts.add(dating.split)
    edges = sorted(cuts)
    points = []
    for start, stop in itertools.pairwise(edges):
        ranks = series.ranks[start:stop].tolist()
        position = np.average(dating.positions[start:stop], weights=series.weights[start:stop])
        points.append(
            CurvePoint(
                when=dates.at(ranks[len(ranks) // 2]),
                first=dates.at(ranks[0]),
                last=dates.at(ranks[-1]),
                position=float(position),
                uses=int(series.counts[start:stop].sum()),
            )
        )
    return points
