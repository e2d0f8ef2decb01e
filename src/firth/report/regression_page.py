"""The contents of the page about a regression, for its template and its script."""

import re
from typing import TYPE_CHECKING, Any

from firth.analysis.change.titles import effects_without_paths
from firth.analysis.methods_text import describe_methods, listed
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

if TYPE_CHECKING:
    from firth.analysis.change.regression import Effect, Regression

MOST_EFFECTS = 25_000  # It keeps the page to about 12 MB.


def regression_contents(result: "Regression", passages: int) -> dict[str, Any]:
    """Gather what the page shows, with up to `passages` quotations for each group."""
    effects = effects_without_paths(result.ranked())
    terms = list(dict.fromkeys(map(findings.term_in_words, effects)))
    subject = terms[0] if len(terms) == 1 else f"by {_fields(result.by)}"
    title = f"How words differ {subject}"
    if result.adjust:
        subject += f", allowing for {_fields(result.adjust)}"

    best_verdicts: dict[str, str] = {}
    for effect in effects:
        best_verdicts.setdefault(findings.quoted(effect.word), effect.verdict)
    summary = findings.finding(best_verdicts, subject)
    summary.append(
        f"The texts are {findings.corpus_size(result.corpus)}. {findings.WHAT_DIFFERING_MEANS}"
    )
    why_no_result = "It was not tested for this, as too few of these texts use it."
    if len(effects) > MOST_EFFECTS:
        why_no_result = "It was not tested for this, or its result did not fit on this page."
        summary.append(f"This page keeps the first {MOST_EFFECTS:,} of {len(effects):,} results.")
    return {
        "kind": "regression",
        "title": title,
        "summary": summary,
        "data": {
            "effects": [_effect_data(effect, passages) for effect in effects[:MOST_EFFECTS]],
            "subject": subject,
            "numberFields": _number_fields(effects),
            "mostUses": MOST_USES,
            "whyNoResult": why_no_result,
            "verdictNames": findings.verdict_names(),
            "rules": spelling_rules(result.model.tokenizer),
            "whyAbsent": findings.why_untested(len(best_verdicts), result.is_screen),
        },
        "limits": findings.limits(result.notes),
        "methods": describe_methods(result),
    }


def _fields(typed: list[str]) -> str:
    """Name fields without the bins that may follow them, as in year:1900 or year/50."""
    return listed([re.split("[:/]", field)[0] for field in typed])


def _number_fields(effects: list["Effect"]) -> list[tuple[str, str]]:
    """Pair each term that is a rise in a number with its field."""
    fields = {findings.term_in_words(effect): findings.number_field(effect) for effect in effects}
    return [(term, field) for term, field in fields.items() if field]


def _effect_data(effect: "Effect", passages: int) -> dict[str, Any]:
    return {
        "word": effect.word,
        "term": findings.term_in_words(effect),
        "verdict": VERDICTS.index(effect.verdict),
        "effect": rounded(effect.effect),
        "low": rounded(effect.low),
        "high": rounded(effect.high),
        "pValue": two_significant_digits(effect.p_value),
        "percentile": whole_percentile(effect.percentile),
        "carriedBy": effect.carried_by,
        "uses": effect.uses,
        "documents": effect.documents,
        "neighbours": [[group, list(map(str, near))] for group, near in effect.neighbours.items()],
        "quotations": quotations_by_group(effect.passages, effect.neighbours, passages),
    }
