"""Following words along an axis through a corpus's periods.

The axis is drawn once, in a model of the whole corpus, so the poles are the same in every period.
A use's *score* is its à la carte vector's projection on the axis, over the length of the word's
mean vector in the whole corpus. The mean score of all its uses is then the word's cosine with the
axis. A cosine within each period would be lower wherever the word is rare, as noise lengthens a
vector, and a word that merely grew commoner would seem to move.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from firth._io.messages import some_of, warn
from firth._runtime.arrays import Doubles
from firth.analysis.bins import periods, read_field
from firth.analysis.concepts.association import line_between
from firth.analysis.concepts.cells import (
    Cell,
    Estimate,
    cells_of,
    estimate,
    trend_weights,
    weighted_sum,
)
from firth.analysis.concepts.trends import EFFECT_SIZE, POSITION, PeriodValue, Trend, Trends
from firth.analysis.retrieval.passages import frequent
from firth.analysis.retrieval.uses import UseVectors, ids_of, positions_of
from firth.analysis.shared_space import SharedSpace, placebo_percentiles, word_scale
from firth.analysis.statistics.false_discovery import FALSE_DISCOVERY_RATE, benjamini_hochberg
from firth.analysis.statistics.placebo import (
    FEWEST_PLACEBO_WORDS,
    PLACEBO_WORDS,
    placebo_ranks,
    stands_out,
    verdict_of,
)
from firth.corpus.groups import find_groups
from firth.errors import InputError
from firth.text.fields.field_types import Kind
from firth.training.resampling import generator

FEWEST_USES = 5  # Of a word in a period, for a value.
FEWEST_GROUPS = 3  # That use it there, for an interval.
_ENOUGH = f"{FEWEST_USES} uses in {FEWEST_GROUPS}"  # A message goes on with the kind of group.

CellsByWord = dict[int, list[Cell]]  # For each word's id, its cell in each period.


class PeriodStudy:
    """A corpus that is cut into periods, and the axis on which its words are placed."""

    def __init__(
        self,
        space: SharedSpace,
        by: str,
        cluster_by: str | None,
        poles: tuple[Sequence[str], Sequence[str]],
    ) -> None:
        self._space, self._by = space, by
        self._corpus = corpus = space.corpus
        self._periods = periods(corpus, by)
        slicing, _, field = read_field(corpus, by)
        self._groups = find_groups(corpus, cluster_by, [self._periods.labels], [slicing.field])
        self._notes = [self._groups.describe(), *self._periods.notes]
        names = self._periods.names
        self._has_order = slicing.has_bins or field.kind is not Kind.TEXT or len(names) == 2
        if not self._has_order:
            self._notes.append(
                f"The values of {slicing.field} have no order, so there is no trend."
            )

        self._model = space.model()
        self._axis, self._poles = line_between(self._model, *poles)
        self._use_vectors = UseVectors(corpus, self._model, space.pool)
        self._known_cells: CellsByWord = {}

    def axis_trends(self, words: Sequence[str]) -> Trends:
        """Give each word's position in each period, and test its trend."""
        cells_by_word = self._cells(self._ids(words))
        estimates = {
            word_id: estimate(*terms)
            for word_id, cells in cells_by_word.items()
            if (terms := self._trend_terms(cells))
        }
        sizes = {word_id: abs(trend.value) for word_id, trend in estimates.items()}
        percentiles = placebo_percentiles(self._corpus, sizes, self._sizes_of_trends)
        p_values = np.array([trend.p_value for trend in estimates.values()])
        q_values = dict(zip(estimates, benjamini_hochberg(p_values).tolist(), strict=True))

        trends = []
        for word_id, cells in cells_by_word.items():
            values = list(map(_position_in_period, self._periods.names, cells))
            trend = Trend(str(self._corpus.words[word_id]), values)
            if word_id in estimates:
                trend = _judged(trend, estimates[word_id], q_values[word_id], percentiles[word_id])
            trends.append(trend)
        thin = [trend.word for trend in trends if any(cell.low is None for cell in trend.periods)]
        if thin:
            self._notes.append(
                f"An interval needs {_ENOUGH} {self._groups.plural}, and a trend needs two periods "
                f"with intervals. Some periods have fewer for: {some_of(thin, 10)}."
            )
        return self._result(trends, POSITION)

    def weat_trend(self, x: Sequence[str], y: Sequence[str]) -> Trends:
        """Give the effect size in each period, and test its trend."""
        x_ids, y_ids = self._ids(x), self._ids(y)
        if shared := [str(self._corpus.words[word_id]) for word_id in x_ids if word_id in y_ids]:
            raise InputError(f"X and Y both have {some_of(shared)}. Give them different words.")
        x_cells, y_cells = self._targets(x_ids, "X"), self._targets(y_ids, "Y")
        targets = x_cells | y_cells
        # One deviation serves all periods. Each period's own would grow with its noise.
        deviation = np.std([_overall_mean(cells) for cells in targets.values()], ddof=1)
        if not deviation > 1e-6:
            raise InputError("every target has the same association, so there is no effect size.")
        shares = [1 / len(x_cells)] * len(x_cells) + [-1 / len(y_cells)] * len(y_cells)
        target_weights = np.array(shares) / deviation

        values, variances = [], []
        for period, name in enumerate(self._periods.names):
            cells = [word_cells[period] for word_cells in targets.values()]
            value, low, high, _ = estimate(cells, target_weights)
            values.append(PeriodValue(name, value, low, high, sum(cell.uses for cell in cells)))
            variances.append(target_weights**2 @ [cell.variance for cell in cells])
        trend = Trend(f"{self._listed(x_cells)} v {self._listed(y_cells)}", values)
        if self._has_order:
            period_weights = trend_weights(range(len(variances)), variances)
            all_cells = [cell for word_cells in targets.values() for cell in word_cells]
            change = estimate(all_cells, np.outer(target_weights, period_weights).ravel())
            placebos = self._placebo_changes(list(targets), target_weights, period_weights)
            percentile = None
            if placebos is not None:
                percentile = 100 * float(np.mean(np.abs(placebos) < abs(change.value)))
            trend = _judged(trend, change, change.p_value, percentile)
        return self._result([trend], EFFECT_SIZE)

    def _ids(self, words: Sequence[str]) -> list[int]:
        return ids_of(self._corpus, frequent(words, self._corpus))

    def _listed(self, cells_by_word: CellsByWord) -> str:
        return ", ".join(str(self._corpus.words[word_id]) for word_id in cells_by_word)

    def _cells(self, word_ids: Sequence[int]) -> CellsByWord:
        new_ids = [word_id for word_id in word_ids if word_id not in self._known_cells]
        for word_id, positions in zip(new_ids, positions_of(self._corpus, new_ids), strict=True):
            _, documents, vectors = self._use_vectors.at(positions)
            self._known_cells[word_id] = cells_of(
                vectors @ self._axis / word_scale(vectors),
                self._periods.labels[documents],
                self._groups.labels[documents],
                len(self._periods.names),
            )
        return {word_id: self._known_cells[word_id] for word_id in word_ids}

    def _trend_terms(self, cells: list[Cell]) -> tuple[list[Cell], Doubles] | None:
        """Give the cells that enter a word's trend and their weights, or None if it has none."""
        usable = {period: cell for period, cell in enumerate(cells) if _has_enough(cell)}
        if len(usable) < 2 or not self._has_order:
            return None
        variances = [cell.variance for cell in usable.values()]
        return list(usable.values()), trend_weights(list(usable), variances)

    def _sizes_of_trends(self, word_ids: list[int]) -> dict[int, float]:
        terms = {word: self._trend_terms(cells) for word, cells in self._cells(word_ids).items()}
        return {word: abs(weighted_sum(*trend)) for word, trend in terms.items() if trend}

    def _targets(self, word_ids: list[int], name: str) -> CellsByWord:
        """Keep the targets that every period has, so that all periods compare the same words."""
        kept, lacking = {}, []
        for word_id, cells in self._cells(word_ids).items():
            names = zip(self._periods.names, cells, strict=True)
            thin = [period for period, cell in names if not _has_enough(cell)]
            if thin:
                lacking.append(f'"{self._corpus.words[word_id]}" ({some_of(thin, 3)})')
            else:
                kept[word_id] = cells
        rule = f"a target needs {_ENOUGH} {self._groups.plural} in every period"
        if not kept:
            raise InputError(
                f"{rule}, and no word of {name} has them: {some_of(lacking, 10)}. Choose longer "
                "periods, or more frequent words."
            )
        if lacking:
            warn(f"{rule}, so these are left out of all periods: {some_of(lacking, 10)}.")
        return kept

    def _placebo_changes(
        self, target_ids: list[int], target_weights: Doubles, period_weights: Doubles
    ) -> Doubles | None:
        """Give the changes of many WEATs, whose targets are other words of like frequency."""
        ranks = [placebo_ranks(word_id, len(self._corpus.words)) for word_id in target_ids]
        others = sorted(set().union(*ranks) - set(target_ids))
        changes = {
            word_id: weighted_sum(cells, period_weights)
            for word_id, cells in self._cells(others).items()
            if all(map(_has_enough, cells))
        }
        pools = [[changes[rank] for rank in near if rank in changes] for near in ranks]
        if min(map(len, pools)) < FEWEST_PLACEBO_WORDS:
            return None
        random = generator(self._space.seed, "placebo targets")
        return np.asarray(target_weights @ [random.choice(pool, PLACEBO_WORDS) for pool in pools])

    def _result(self, trends: list[Trend], measure: str) -> Trends:
        return Trends(
            trends,
            measure=measure,
            poles=self._poles,
            model=self._model,
            corpus=self._corpus.facts,
            by=self._by,
            cluster_by=self._groups.field,
            notes=self._notes,
        )


def _has_enough(cell: Cell) -> bool:
    return cell.uses >= FEWEST_USES and len(cell.groups) >= FEWEST_GROUPS


def _overall_mean(cells: list[Cell]) -> float:
    return float(sum(cell.sums.sum() for cell in cells) / sum(cell.uses for cell in cells))


def _position_in_period(period: str, cell: Cell) -> PeriodValue:
    if not _has_enough(cell):
        value = cell.mean if cell.uses >= FEWEST_USES else None
        return PeriodValue(period, value, None, None, cell.uses)
    value, low, high, _ = estimate([cell], np.ones(1))
    return PeriodValue(period, value, low, high, cell.uses)


def _judged(trend: Trend, change: Estimate, q_value: float, percentile: float | None) -> Trend:
    significant = q_value <= FALSE_DISCOVERY_RATE
    return replace(
        trend,
        change=change.value,
        low=change.low,
        high=change.high,
        p_value=change.p_value,
        q_value=q_value,
        percentile=percentile,
        significant=significant,
        stands_out=stands_out(significant, percentile),
        verdict=verdict_of(significant, percentile),
    )
