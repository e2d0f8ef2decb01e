"""One web page, which needs no network, about a model, a comparison or a regression.

Each kind of page has a module that gathers its contents, a template, and a script of the same name.
"""

import base64
import os
from collections.abc import Iterable
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2

from firth._io.files import StrPath, check_output_file, whole_file
from firth.analysis.change.changes import Comparison
from firth.model.loading import as_model
from firth.model.model import Model, Words
from firth.report.comparison_page import comparison_contents
from firth.report.model_page import model_contents
from firth.report.regression_page import regression_contents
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
    """Write a web page, in one file that needs no network, to explore or to send to others.

    The page names none of your folders. It quotes the corpus only if you ask for passages: here
    for a regression, and in `compare` for a comparison.

    Args:
        subject: A model or its path, or the result of `compare` or `regress`.
        path: The HTML file to write.
        sets: For a model, the test sets to score it on.
        title: The page's heading.
        words: For a comparison, the words to show first.
        passages: For a regression, the most passages to quote for each group.
        overwrite: Whether to replace a file that exists.
        **scoring: For a model, the options of `evaluate`. For a comparison, `top` is the number
            of rows that its table shows at first.

    Example:
        >>> frequent = firth.Model(model.words[:200], model.matrix[:200])
        >>> firth.write_report(frequent, "report.html", title="Frequent words")
        >>> with open("report.html", encoding="utf-8") as page:
        ...     "<h1>Frequent words</h1>" in page.read()
        True
    """
    check_output_file(Path(path), overwrite)
    if isinstance(subject, Model | str | os.PathLike):
        contents = model_contents(as_model(subject), sets, scoring)
    elif isinstance(subject, Comparison):
        contents = comparison_contents(subject, words, scoring.get("top"))
    else:
        contents = regression_contents(subject, passages or 0)
    if title:
        contents["title"] = title
    page = _render(contents)
    with whole_file(path, overwrite) as partial:
        partial.write_bytes(page.encode(errors="backslashreplace"))


def _render(contents: dict[str, Any]) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("firth.report"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    template = templates.get_template(f"{contents['kind']}.html")
    return template.render(contents, version=__version__, scripts=_import_map())


def _import_map() -> dict[str, str]:
    """Map each script's name to a data: URL that holds it, so that the page needs no other file."""
    imports = {}
    folder = resources.files("firth.report") / "scripts"
    for script in sorted(folder.iterdir(), key=lambda script: script.name):
        encoded = base64.b64encode(script.read_bytes()).decode()
        name = script.name.removesuffix(".js")
        imports[f"firth/{name}"] = f"data:text/javascript;base64,{encoded}"
    return imports
