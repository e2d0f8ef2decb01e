"""One web page, which needs no network, about a model, a comparison or a regression."""

import base64
import dataclasses
import os
from collections.abc import Iterable
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2

from firth._io.files import StrPath, check_output_file, whole_file
from firth.analysis.change.changes import Comparison
from firth.analysis.evaluate.evaluation import Score, evaluate
from firth.model.loading import as_model
from firth.model.model import Model, Words
from firth.report.comparison_page import about_comparison
from firth.report.model_page import about_model
from firth.report.regression_page import about_regression
from firth.version import __version__

if TYPE_CHECKING:
    from firth.analysis.change.regression import Regression


def write_report(
    subject: "Model | StrPath | Comparison | Regression",
    path: StrPath,
    sets: Iterable[StrPath] = (),
    *,
    title: str | None = None,
    words: Words = (),
    passages: int | None = None,
    overwrite: bool = False,
    **scoring: Any,
) -> None:
    """Write a page about a model, with its scores on `sets`; or about a comparison or a regression.

    A comparison's page opens with `words`, and lists the `top` words at first. It has quotations if
    `compare` was asked for them. A regression's has up to `passages` for each group.
    """
    check_output_file(Path(path), overwrite)
    if isinstance(subject, str | os.PathLike):
        subject = as_model(subject)
    if isinstance(subject, Model):
        scores = _scores(subject, sets, scoring)
        parts = about_model(subject) | {"scores": scores}
    elif isinstance(subject, Comparison):
        parts = about_comparison(subject, words, scoring.get("top"))
    else:
        parts = about_regression(subject, passages)
    loader = jinja2.PackageLoader("firth.report")
    templates = jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    parts |= {"title": title or parts["title"], "version": __version__, "scripts": _scripts()}
    page = templates.get_template(f"{parts['kind']}.html").render(parts)
    with whole_file(path, overwrite) as partial:
        partial.write_bytes(page.encode(errors="backslashreplace"))


def _scores(model: Model, sets: Iterable[StrPath], options: dict[str, Any]) -> list[Score]:
    scores = []
    for number, path in enumerate(sets, 1):
        score = evaluate(model, path, **options)
        if not Path(path).is_file():  # Baskets may come in a folder, which a page does not name.
            score = dataclasses.replace(score, name=f"set {number}")
        scores.append(score)
    return scores


def _scripts() -> dict[str, str]:
    """An import map, in which each module is its own address."""
    files = sorted(
        (resources.files("firth.report") / "scripts").iterdir(), key=lambda own: own.name
    )
    return {
        f"firth/{own.name.removesuffix('.js')}": "data:text/javascript;base64,"
        + base64.b64encode(own.read_bytes()).decode()
        for own in files
    }
