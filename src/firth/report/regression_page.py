"""What the page about a regression holds."""

from typing import TYPE_CHECKING, Any

from firth._io.messages import counted, some_of
from firth.analysis.change.titles import effects_without_paths
from firth.analysis.methods_text import describe_methods, listed
from firth.analysis.statistics.control import FALSE_DISCOVERY_RATE
from firth.report.page_parts import quotation, rules_of, significant_digits

if TYPE_CHECKING:
    from firth.analysis.change.regression import Effect, Regression


def about_regression(result: "Regression", passages: int | None) -> dict[str, Any]:
    effects = sorted(effects_without_paths(result), key=lambda own: (own.p_value, -own.effect))
    words, differing = (
        {own.word: None for own in effects if own.significant or is_any} for is_any in (True, False)
    )
    verb = "is" if len(differing) == 1 else "are"
    held = f", with {listed(result.adjust)} held constant" * bool(result.adjust)
    return {
        "kind": "regression",
        "title": f"How words differ by {listed(result.by)}",
        "summary": [
            f"Of {counted(len(words), 'words')} tested, {len(differing):,} "
            f"{verb} used differently by {listed(result.by)}{held}"
            f"{f': {some_of(differing, 8)}' * bool(differing)}.",
            f"Of such findings, about {FALSE_DISCOVERY_RATE:.0%} are expected to be false alarms. "
            f"The corpus has {counted(result.corpus['documents'], 'documents')}.",
        ],
        "data": {
            "effects": [_effect(own, passages or 0) for own in effects],
            "rules": rules_of(result.model.tokenizer),
        },
        "methods": describe_methods(result),
    }


def _effect(effect: "Effect", passages: int) -> dict[str, Any]:
    shown = {
        name: getattr(effect, name) for name in ("word", "term", "significant", "uses", "documents")
    }
    groups = effect.neighbours.items()
    quoted = (
        [own for own in effect.passages if own.slice == group][:passages] for group, _ in groups
    )
    return {
        **shown,
        **{name: round(getattr(effect, name), 4) for name in ("effect", "low", "high")},
        "p_value": significant_digits(effect.p_value),
        "neighbours": [[group, list(map(str, near))] for group, near in groups],
        "quotations": [quotation(own) for some in quoted for own in some],
    }
