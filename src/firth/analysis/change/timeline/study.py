"""From a corpus to its timeline: choosing the words, judging them, and putting them in order."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from firth._io.messages import counted
from firth._runtime.blas import one_thread
from firth.analysis.change.timeline.dates import Dates
from firth.analysis.change.timeline.evidence import gather_evidence
from firth.analysis.change.timeline.options import TimelineOptions
from firth.analysis.change.timeline.results import SIDES, Shift, Timeline
from firth.analysis.change.timeline.scan import allowed_splits
from firth.analysis.change.timeline.series import SeriesMaker
from firth.analysis.change.timeline.survey import Finding, Survey, q_values, reason_without_splits
from firth.analysis.change.titles import reveals_paths
from firth.analysis.retrieval.contexts import Contexts
from firth.analysis.retrieval.passages import frequent
from firth.analysis.retrieval.uses import ids_of
from firth.analysis.shared_space import SharedSpace, placebo_percentiles
from firth.analysis.statistics.false_discovery import FALSE_DISCOVERY_RATE
from firth.analysis.statistics.placebo import stands_out, verdict_of
from firth.analysis.word_tests import neighbours_by_group, place_in_list, report_untested
from firth.corpus.corpus import Corpus
from firth.corpus.groups import Groups, find_groups
from firth.errors import InputError

WORDS_WITH_EVIDENCE = 100  # Of a screen.


def date_words(
    space: SharedSpace, by: str, words: Sequence[str] | None, options: TimelineOptions
) -> Timeline:
    """Date the words, or all the frequent ones if `words` is None."""
    corpus = space.corpus
    dates = Dates(corpus, by)
    groups = _groups_in_time(corpus, dates, options.cluster_by)
    if words:
        word_ids = ids_of(corpus, frequent(words, corpus))
    else:
        word_ids = _frequent_ids(corpus, options.min_uses)
    model = space.model()

    with one_thread():
        maker = SeriesMaker(corpus, Contexts(corpus, model), dates.ranks, groups.labels)
        survey = Survey(space, maker, groups)
        findings, reasons = survey.test(word_ids)
        if words or not findings:
            by_word = {str(corpus.words[word_id]): why for word_id, why in reasons.items()}
            report_untested(by_word, is_any_tested=bool(findings))
        shifts = _judge(corpus, findings, survey, dates, groups)
        if not words:
            shifts = dict(sorted(shifts.items(), key=lambda pair: _rank(pair[1])))
        detailed = list(shifts) if words else list(shifts)[:WORDS_WITH_EVIDENCE]
        evidence = gather_evidence(space, survey, dates, detailed, options.passages)
        for word_id, (curve, passages) in evidence.items():
            shifts[word_id] = replace(shifts[word_id], curve=curve, passages=passages)
        spellings = [shift.word for shift in shifts.values()]
        means = [findings[word_id].size.means for word_id in shifts]
        neighbours = neighbours_by_group(model, spellings, [SIDES] * len(shifts), means)

    notes = [groups.describe(), dates.describe_gaps(0, len(dates))]
    if reasons and not words:
        notes.append(
            f"Left out, as too few {groups.plural} use them: {counted(len(reasons), 'words')}."
        )
    return Timeline(
        (
            replace(shift, neighbours=near)
            for shift, near in zip(shifts.values(), neighbours, strict=True)
        ),
        model=model,
        corpus=corpus.facts,
        by=dates.field,
        span=(dates.at(0), dates.at(len(dates) - 1)),
        groups=groups,
        notes=[note for note in notes if note],
        is_screen=not words,
    )


def _groups_in_time(corpus: Corpus, dates: Dates, cluster_by: str | None) -> Groups:
    """Find the independent units, and refuse a corpus with too few for any test."""
    is_dated = dates.ranks >= 0
    groups = find_groups(
        corpus, cluster_by, [np.where(is_dated, dates.ranks, np.nan)], [dates.field]
    )
    ranks, labels = dates.ranks[is_dated], groups.labels[is_dated]
    in_order = np.lexsort((labels, ranks))
    if not len(allowed_splits(ranks[in_order], labels[in_order])):
        reason = reason_without_splits(labels, groups)
        message = f"a change cannot be told from chance in {corpus.name}: {reason}."
        if groups.field:
            message += (
                f" Any difference could be the habits of one {groups.field}. If you mean to study "
                "just these, pass --cluster-by none."
            )
        raise InputError(message)
    return groups


def _frequent_ids(corpus: Corpus, min_uses: int) -> list[int]:
    word_ids: list[int] = np.flatnonzero(corpus.counts >= min_uses).tolist()
    if not word_ids:
        raise InputError(
            f"no word has {min_uses:,} uses in {corpus.name}. Lower --min-uses, or add text."
        )
    return word_ids


def _judge(
    corpus: Corpus, findings: dict[int, Finding], survey: Survey, dates: Dates, groups: Groups
) -> dict[int, Shift]:
    """Give each finding its verdict. The shifts still lack their evidence."""
    effects = {word_id: finding.size.effect for word_id, finding in findings.items()}
    percentiles = placebo_percentiles(corpus, effects, survey.effects)
    shifts = {}
    for (word_id, finding), q_value in zip(
        findings.items(), q_values(findings).tolist(), strict=True
    ):
        significant = q_value <= FALSE_DISCOVERY_RATE
        low, high = finding.low, finding.high
        if not significant:  # There may be no change to date.
            low, high = finding.first + 1, finding.last
        shifts[word_id] = Shift(
            word=str(corpus.words[word_id]),
            when=dates.at(finding.when),
            low=dates.earliest(low),
            high=dates.at(high),
            effect=finding.size.effect,
            percentile=percentiles[word_id],
            p_value=finding.p_value,
            q_value=q_value,
            significant=significant,
            stands_out=stands_out(significant, percentiles[word_id]),
            verdict=verdict_of(significant, percentiles[word_id]),
            uses=finding.uses,
            documents=finding.documents,
            note=_note(finding, dates, groups) if significant else "",
            neighbours={},
            passages=[],
            curve=[],
        )
    return shifts


def _note(finding: Finding, dates: Dates, groups: Groups) -> str:
    """Warn of a gap in the word's interval, and of one group that carries its change."""
    sentences = [dates.describe_gaps_in_interval(finding.low, finding.high)]
    group = finding.size.carrying_group
    if group is not None:
        name = groups.name_of(group)
        if not groups.field or name is None:
            carrier = "one document"
        elif reveals_paths(groups.field, [name]):  # The note is shown on pages too.
            carrier = f"one {groups.field}"
        else:
            carrier = f"the {groups.field} {name}"
        sentences.append(f"Most of the difference comes from {carrier}.")
    return " ".join(filter(None, sentences))


def _rank(shift: Shift) -> tuple[int, float, float]:
    return place_in_list(shift.verdict, shift.effect, shift.p_value, shift.significant)
