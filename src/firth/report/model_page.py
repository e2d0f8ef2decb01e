"""The contents of the page about a model, for its template and its script."""

import dataclasses
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from firth._io.files import StrPath
from firth.analysis.evaluate.evaluation import Score, evaluate
from firth.analysis.methods_text import describe_methods
from firth.model.model import Model
from firth.report.drawing.curve import loss_points
from firth.report.packing import pack_vectors
from firth.report.page_parts import spelling_rules
from firth.report.word_map import word_map

WORDS_ON_MAP = 3000
# These two keep the page to about 12 MB.
MOST_NUMBERS = 7_000_000
MOST_WORDS = 100_000
_CURVE_WIDTH = 380
_CURVE_HEIGHT = 180
_LONGEST_VALUE = 16  # It shortens fingerprints.


def model_contents(
    model: Model, sets: Iterable[StrPath], scoring: dict[str, Any]
) -> dict[str, Any]:
    """Gather what the page shows. The model is scored on `sets`, with the options `scoring`."""
    scores = _scores(model, sets, scoring)
    kept = min(len(model), MOST_NUMBERS // model.dim, MOST_WORDS)
    words = list(map(str, model.words[:kept]))
    on_map = min(kept, WORDS_ON_MAP)
    return {
        "kind": "model",
        "title": "Word vectors",
        "summary": _summary(model, kept),
        "data": {
            "words": words,
            "counts": model.counts[:kept].tolist(),
            "dim": model.dim,
            "rules": spelling_rules(model.tokenizer),
            "map": word_map(words[:on_map], model.matrix[:on_map]),
        },
        "vectors": pack_vectors(model.matrix[:kept]),
        "scores": scores,
        "curve": _loss_chart(model) if model.loss_curve else None,
        "tables": {"Settings": _table(model.settings), "Corpus": _table(model.corpus)},
        "methods": describe_methods(model) if model.corpus and "method" in model.settings else "",
    }


def _summary(model: Model, kept: int) -> list[str]:
    size = f"{len(model):,} words in {model.dim} dimensions"
    if "new_words" in model.corpus:
        size += f", last updated with {model.corpus['tokens_read']:,} tokens"
    elif model.corpus:
        size += f", learned from {model.corpus['tokens_read']:,} tokens"
    sentences = [f"{size}."]
    if kept < len(model):
        sentences.append(f"This page keeps the {kept:,} most frequent.")
    return sentences


def _scores(model: Model, sets: Iterable[StrPath], options: dict[str, Any]) -> list[Score]:
    scores = []
    for number, path in enumerate(sets, 1):
        score = evaluate(model, path, **options)
        if not Path(path).is_file():  # Baskets may come in a folder, which a page does not name.
            score = dataclasses.replace(score, name=f"set {number}")
        scores.append(score)
    return scores


def _table(facts: Mapping[str, Any]) -> dict[str, str]:
    # The conditions of --where may name folders. The methods paragraph gives those that do not.
    return {name.replace("_", " "): _cell(facts[name]) for name in facts if name != "where"}


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    return str(value)[:_LONGEST_VALUE]


def _loss_chart(model: Model) -> dict[str, Any]:
    """Scale the loss curve to an SVG's coordinates, in which y grows downwards."""
    steps, losses = loss_points(model.loss_curve)
    lowest = losses.min()
    span = max(np.ptp(losses), 1e-9)
    xs = steps / len(model.loss_curve) * _CURVE_WIDTH
    ys = (1 - (losses - lowest) / span) * _CURVE_HEIGHT
    return {
        "width": _CURVE_WIDTH,
        "height": _CURVE_HEIGHT,
        "points": " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs, ys, strict=True)),
        "ticks": [
            (_CURVE_HEIGHT * (1 - share), f"{lowest + share * span:.3g}") for share in (0, 0.5, 1)
        ],
        "steps": len(model.loss_curve),
        "losses": model.losses,
    }
