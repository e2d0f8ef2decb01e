"""One web page, which needs no network, about a model or a comparison."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2
import numpy as np

from firth._io.files import StrPath, check_output_file, whole_file
from firth.analysis.evaluation import evaluate
from firth.model.model import Model
from firth.report import projection
from firth.report.curve import loss_points
from firth.version import __version__

if TYPE_CHECKING:
    from firth.analysis.changes import Comparison

_WORDS_ON_MAP = 3000
_CHANGES_IN_TABLE = 100
_LISTS_ON_MAP = 12_000  # Of neighbours, over all slices. It bounds the size of the page.
_LONGEST_WORD = 60
_CURVE = 600, 220  # Its size in the page's own units.


def write_report(
    subject: "Model | Comparison",
    path: StrPath,
    sets: Iterable[StrPath] = (),
    *,
    title: str | None = None,
    overwrite: bool = False,
    **scoring: Any,
) -> None:
    """Write a page about a model, with its scores on `sets`; or about a comparison."""
    check_output_file(Path(path), overwrite)
    if isinstance(subject, Model):
        scores = [evaluate(subject, own, **scoring) for own in sets]
        parts = _about_model(subject) | {"scores": scores, "title": title or "Word vectors"}
    else:
        parts = _about_comparison(subject) | {"title": title or "How the use of words differs"}
    loader = jinja2.PackageLoader("firth.report")
    templates = jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    page = templates.get_template("page.html").render(**parts, version=__version__)
    with whole_file(path, overwrite) as partial:
        partial.write_bytes(page.encode(errors="backslashreplace"))


def _short(word: object) -> str:
    return str(word) if len(str(word)) <= _LONGEST_WORD else str(word)[:_LONGEST_WORD] + "…"


def _facts(facts: Mapping[str, Any]) -> dict[str, str]:
    def shown(value: Any) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        return f"{value:,}" if isinstance(value, int) else str(value)[:16]

    return {name.replace("_", " "): shown(value) for name, value in facts.items()}


def _map(
    words: list[Any],
    names: list[str],
    models: list[Model],
    counts: list[dict[Any, int]],
    marked: set[Any] | None = None,
) -> dict[str, Any]:
    """The words in the last model's space, with their counts and neighbours in each."""
    points = projection.tsne(models[-1][words])
    points = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9)
    colours = (
        projection.colours(points)
        if marked is None
        else [1 if word in marked else 7 for word in words]
    )
    spellings = {word: at for at, word in enumerate(words)}  # The map's words come first.
    sides = []
    for name, model, own_counts in zip(names, models, counts, strict=True):
        known = [word for word in words if word in model]
        rankings = dict(zip(known, model.most_similar_batch(known), strict=True))
        lists = [
            [
                [spellings.setdefault(near, len(spellings)), round(cosine, 2)]
                for near, cosine in rankings.get(word, ())
            ]
            for word in words
        ]
        uses = [own_counts.get(word, 0) for word in words]
        sides.append({"name": name, "counts": uses, "neighbours": lists})
    return {
        "words": list(map(_short, spellings)),
        "points": points.round(4).tolist(),
        "colours": [projection.PALETTE[colour] for colour in colours],
        "sides": sides,
    }


def _about_model(model: Model) -> dict[str, Any]:
    counts = dict(zip(model.words[:_WORDS_ON_MAP], model.counts.tolist(), strict=False))
    summary = f"{len(model):,} words in {model.dim} dimensions"
    if "tokens_read" in model.corpus:
        summary += f", learned from {model.corpus['tokens_read']:,} tokens"
    return {
        "summary": summary,
        "map": _map(list(counts), [""], [model], [counts]),
        "curve": _curve(model) if model.loss_curve else None,
        "tables": {"Settings": _facts(model.settings), "Corpus": _facts(model.corpus)},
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


def _about_comparison(comparison: "Comparison") -> dict[str, Any]:
    names, models, flagged = comparison.names, comparison.models, comparison.significant
    changes = comparison.changes(_CHANGES_IN_TABLE)
    frequent = (word for word in models[-1].words if word in comparison.verdicts)
    words = list(dict.fromkeys([*(change.word for change in changes), *frequent]))
    summary = f"{len(comparison.verdicts):,} words that {names[0]} and {names[-1]} share"
    if comparison.deals:
        summary += f"; {len(flagged):,} differ significantly"
    sizes = {name: f"{len(own):,} words" for name, own in zip(names, models, strict=True)}
    return {
        "summary": summary,
        "comparison": comparison,
        "changes": changes,
        "map": _map(
            words[: min(_WORDS_ON_MAP, _LISTS_ON_MAP // len(names))],
            names,
            models,
            comparison.counts,
            set(flagged),
        ),
        "tables": {"Settings": _facts(models[-1].settings), "Slices": sizes},
    }
