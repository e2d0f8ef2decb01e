"""The contents of the page about a timeline, for its template and its script."""

from datetime import datetime, timedelta
from typing import Any

from firth.analysis.change.timeline.dates import When, as_number
from firth.analysis.change.timeline.results import SIDES, Shift, Timeline
from firth.analysis.methods_text import describe_methods
from firth.analysis.retrieval.uses import MOST_USES
from firth.analysis.statistics.placebo import VERDICTS
from firth.report import findings
from firth.report.page_parts import (
    quotations_by_group,
    rounded,
    spelling_rules,
    two_significant_digits,
    whole_percentile,
)

MOST_SHIFTS = 25_000  # It keeps the page to about 12 MB.
_FEWEST_YEARS_AS_TICKS = 3
_FEWEST_DAYS_AS_TICKS = 6
_PLACES_OF_TICKS = (1 / 6, 1 / 2, 5 / 6)  # As shares of the axis.


def timeline_contents(result: Timeline, passages: int) -> dict[str, Any]:
    """Gather what the page shows, with up to `passages` quotations for each side of a change."""
    shifts = sorted(result, key=_place_in_list)
    subject = f"from {result.first} to {result.last}"
    verdicts = {f"{findings.quoted(shift.word)} ({shift.when})": shift.verdict for shift in shifts}
    summary = findings.finding(verdicts, f"over time, {subject}")
    summary.append(
        f"The texts are {findings.corpus_size(result.corpus)}, in order of {result.by}. A word has "
        "changed if it comes to stand among other words than before. That may mean a new sense, or "
        "only a new topic. Its date is the one that best divides the earlier uses from the later."
    )
    if len(shifts) > MOST_SHIFTS:
        summary.append(f"This page keeps the first {MOST_SHIFTS:,} of {len(shifts):,} words.")
    return {
        "kind": "timeline",
        "title": f"When words changed, {subject}",
        "summary": summary,
        "data": {
            "shifts": [_shift_data(shift, passages) for shift in shifts[:MOST_SHIFTS]],
            "subject": subject,
            "mostUses": MOST_USES,
            "axis": _axis(result),
            "verdictNames": findings.verdict_names(),
            "rules": spelling_rules(result.model.tokenizer),
            "whyAbsent": findings.why_untested(len(shifts), result.is_screen),
        },
        "limits": findings.limits(result.notes),
        "methods": describe_methods(result),
    }


def _place_in_list(shift: Shift) -> tuple[int, float]:
    """Order by verdict, and then changes by their size and the rest by their p-value."""
    return VERDICTS.index(shift.verdict), -shift.effect if shift.significant else shift.p_value


def _shift_data(shift: Shift, passages: int) -> dict[str, Any]:
    data = {
        "word": shift.word,
        "verdict": VERDICTS.index(shift.verdict),
        "effect": rounded(shift.effect),
        "pValue": two_significant_digits(shift.p_value),
        "percentile": whole_percentile(shift.percentile),
        "uses": shift.uses,
        "documents": shift.documents,
        "note": shift.note,
    }
    # Even noise has a best date, with other words before it than after. They would mean nothing.
    if not shift.significant:
        return data | {"change": None}
    change = {
        "when": _moment(shift.when),
        "low": _moment(shift.low),
        "high": _moment(shift.high),
        "neighbours": {side: list(map(str, shift.neighbours[side])) for side in SIDES},
        "quotations": quotations_by_group(shift.passages, SIDES, passages),
        "curve": [
            {
                "x": as_number(point.when),
                "first": point.first,
                "last": point.last,
                "position": rounded(point.position),
                "uses": point.uses,
            }
            for point in shift.curve
        ],
    }
    return data | {"change": change}


def _moment(when: When) -> dict[str, Any]:
    return {"value": as_number(when), "text": str(when)}


def _axis(result: Timeline) -> dict[str, Any]:
    """Describe the axis of time. Its script chooses round numbers, unless it is given ticks."""
    start, end = as_number(result.first), as_number(result.last)
    ticks = None
    if isinstance(result.first, str) and end - start < _FEWEST_YEARS_AS_TICKS:
        ticks = _ticks_of_dates(result.first, str(result.last))
    return {
        "title": result.by.capitalize(),
        "ends": [start, end],
        "ticks": ticks,
        "isWhole": not isinstance(result.first, float),
    }


def _ticks_of_dates(first: str, last: str) -> list[dict[str, Any]]:
    start = datetime.fromisoformat(first)
    span = datetime.fromisoformat(last) - start
    pattern = "%Y-%m-%d" if span >= timedelta(days=_FEWEST_DAYS_AS_TICKS) else "%m-%d %H:%M"
    times = [start + share * span for share in _PLACES_OF_TICKS]
    return [{"value": as_number(time.isoformat()), "text": f"{time:{pattern}}"} for time in times]
