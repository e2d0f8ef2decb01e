"""What the page about a model holds."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from firth.analysis.methods_text import describe_methods
from firth.model.model import Model
from firth.report.curve import loss_points
from firth.report.packing import packed
from firth.report.page_parts import rules_of, word_map

WORDS_ON_MAP = 3000
MOST_NUMBERS, MOST_WORDS = 7_000_000, 100_000  # They keep the page to about 12 MB.
_CURVE = 380, 180  # Its size in the page's own units.


def about_model(model: Model) -> dict[str, Any]:
    kept = min(len(model), MOST_NUMBERS // model.dim, MOST_WORDS)
    words, on_map = list(map(str, model.words[:kept])), min(kept, WORDS_ON_MAP)
    learned = f", learned from {model.corpus['tokens_read']:,} tokens" if model.corpus else ""
    summary = [f"{len(model):,} words in {model.dim} dimensions{learned}."]
    summary += [f"This page keeps the {kept:,} most frequent."] * (kept < len(model))
    return {
        "kind": "model",
        "title": "Word vectors",
        "summary": summary,
        "data": {
            "words": words,
            "counts": model.counts[:kept].tolist(),
            "dim": model.dim,
            "rules": rules_of(model.tokenizer),
            "map": word_map(words[:on_map], model.matrix[:on_map]),
        },
        "vectors": packed(model.matrix[:kept]),
        "curve": _curve(model) if model.loss_curve else None,
        "tables": {"Settings": _facts(model.settings), "Corpus": _facts(model.corpus)},
        "methods": describe_methods(model) if model.corpus and "method" in model.settings else "",
    }


def _facts(facts: Mapping[str, Any]) -> dict[str, str]:
    def shown(value: Any) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        return f"{value:,}" if isinstance(value, int) else str(value)[:16]

    return {
        name.replace("_", " "): shown(value) for name, value in facts.items() if name != "where"
    }


def _curve(model: Model) -> dict[str, Any]:
    steps, losses = loss_points(model.loss_curve)
    low, span = losses.min(), max(np.ptp(losses), 1e-9)
    xs, ys = steps / len(model.loss_curve) * _CURVE[0], (1 - (losses - low) / span) * _CURVE[1]
    return {
        "size": _CURVE,
        "points": " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs, ys, strict=True)),
        "ticks": [(_CURVE[1] * (1 - share), f"{low + share * span:.3g}") for share in (0, 0.5, 1)],
        "steps": len(model.loss_curve),
        "losses": model.losses,
    }
