"""The contents of the page about a regression, for its template and its script."""

from typing import TYPE_CHECKING, Any

from firth._io.messages import counted, some_of
from firth.analysis.change.titles import effects_without_paths
from firth.analysis.methods_text import describe_methods, listed
from firth.analysis.statistics.false_discovery import FALSE_DISCOVERY_RATE
from firth.report.page_parts import quotation, spelling_rules, two_significant_digits

if TYPE_CHECKING:
    from firth.analysis.change.regression import Effect, Regression

_MOST_WORDS_NAMED = 8


def regression_contents(result: "Regression", passages: int) -> dict[str, Any]:
    """Gather what the page shows, with up to `passages` quotations for each group."""
    effects = effects_without_paths(result)
    effects.sort(key=lambda effect: (effect.p_value, -effect.effect))
    return {
        "kind": "regression",
        "title": f"How words differ by {listed(result.by)}",
        "summary": [
            _finding(result, effects),
            f"Of such findings, about {FALSE_DISCOVERY_RATE:.0%} are expected to be false alarms. "
            f"The corpus has {counted(result.corpus['documents'], 'documents')}.",
        ],
        "data": {
            "effects": [_effect_data(effect, passages) for effect in effects],
            "rules": spelling_rules(result.model.tokenizer),
        },
        "methods": describe_methods(result),
    }


def _finding(result: "Regression", effects: list["Effect"]) -> str:
    tested = {effect.word for effect in effects}
    differing = list(dict.fromkeys(effect.word for effect in effects if effect.significant))
    verb = "is" if len(differing) == 1 else "are"
    text = (
        f"Of {counted(len(tested), 'words')} tested, {len(differing):,} {verb} used differently "
        f"by {listed(result.by)}"
    )
    if result.adjust:
        text += f", with {listed(result.adjust)} held constant"
    if differing:
        text += f": {some_of(differing, _MOST_WORDS_NAMED)}"
    return f"{text}."


def _effect_data(effect: "Effect", passages: int) -> dict[str, Any]:
    quotations = []
    for group in effect.neighbours:
        of_group = [passage for passage in effect.passages if passage.slice == group]
        quotations += [quotation(passage, group) for passage in of_group[:passages]]
    return {
        "word": effect.word,
        "term": effect.term,
        "effect": round(effect.effect, 4),
        "low": round(effect.low, 4),
        "high": round(effect.high, 4),
        "p_value": two_significant_digits(effect.p_value),
        "significant": effect.significant,
        "uses": effect.uses,
        "documents": effect.documents,
        "neighbours": [[group, list(map(str, near))] for group, near in effect.neighbours.items()],
        "quotations": quotations,
    }
