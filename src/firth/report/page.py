"""One web page, which needs no network, about a model or the result of a test.

Each kind of page has a module that gathers its contents, a template, and a script of the same name.
"""

import base64
import os
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2

from firth._io.files import StrPath, check_output_file, whole_file
from firth.analysis.change.changes import Comparison
from firth.analysis.evaluate.options import ScoringOptions
from firth.config.options import Given
from firth.config.signatures import takes_options
from firth.errors import InputError, SettingsError
from firth.model.loading import as_model
from firth.model.model import Model, Words
from firth.report.comparison_page import comparison_contents
from firth.report.model_page import model_contents
from firth.report.regression_page import regression_contents
from firth.version import __version__

if TYPE_CHECKING:
    from firth.analysis.change.regression import Regression
    from firth.analysis.change.timeline.results import Timeline

_SCRIPTS = Path(__file__).with_name("scripts")
_SUFFIXES_OF_OTHER_FORMATS = (
    *(".pdf", ".doc", ".docx", ".odt", ".rtf", ".pptx", ".tex", ".md", ".txt", ".ipynb"),
    *(".png", ".jpg", ".jpeg", ".gif", ".svg", ".eps"),
    *(".csv", ".tsv", ".xls", ".xlsx", ".json", ".parquet", ".zip", ".gz"),
)


@dataclass(frozen=True)
class _ReportParameters(ScoringOptions):
    subject: "Model | StrPath | Comparison | Regression | Timeline"
    path: StrPath
    sets: StrPath | Iterable[StrPath] = ()
    _: KW_ONLY
    title: str | None = None
    words: Words = ()
    top: int | None = None
    passages: int | None = None
    overwrite: bool = False


@takes_options(_ReportParameters)
def write_report(
    subject: "Model | StrPath | Comparison | Regression | Timeline",
    path: StrPath,
    sets: StrPath | Iterable[StrPath],
    *,
    title: str | None,
    words: Words,
    top: int | None,
    passages: int | None,
    overwrite: bool,
    given: Given,
) -> None:
    """Write a web page, in one file that needs no network, to explore or to send to others.

    The page names none of your folders. It quotes the corpus only if you ask for passages: here
    for a regression or a timeline, and in `compare` for a comparison.

    Args:
        subject: A model or its path, or the result of `compare`, `regress` or `timeline`.
        path: The HTML file to write.
        sets: For a model, the test set or sets to score it on, with the options of `evaluate`.
        title: The page's heading.
        words: For a comparison, the words to show first.
        top: For a comparison, how many rows its table shows at first.
        passages: For a regression or a timeline, the most passages to quote for each group.
        overwrite: Whether to replace a file that exists.

    Returns:
        Nothing. If the writing fails, an earlier page is intact.

    Example:
        >>> frequent = firth.Model(model.words[:200], model.matrix[:200])
        >>> firth.write_report(frequent, "report.html", title="Frequent words")
        >>> with open("report.html", encoding="utf-8") as page:
        ...     "<h1>Frequent words</h1>" in page.read()
        True
    """
    suffix = Path(path).suffix.lower()
    if suffix in _SUFFIXES_OF_OTHER_FORMATS:
        raise SettingsError(f"a report is a web page, not a {suffix} file. End its name in .html.")
    check_output_file(Path(path), overwrite)
    if isinstance(sets, str | os.PathLike):
        sets = [sets]
    if isinstance(subject, Model | str | os.PathLike):
        if top is not None:
            raise SettingsError(
                "top applies to a comparison's page. To score a model on only its most frequent "
                "words, give max_vocab."
            )
        contents = model_contents(as_model(subject), sets, dict(given))
    elif given:
        raise SettingsError(f"{next(iter(given))} applies only to a model's page.")
    elif isinstance(subject, Comparison):
        contents = comparison_contents(subject, words, top)
    else:
        contents = _contents_of_words_tested(subject, passages or 0)
    if title:
        contents["title"] = title
    page = _render(contents)
    with whole_file(path, overwrite) as partial:
        partial.write_bytes(page.encode(errors="backslashreplace"))


def _contents_of_words_tested(result: "Regression | Timeline", passages: int) -> dict[str, Any]:
    # A model's page does not need these, and they are slow to import.
    from firth.analysis.change.regression import Regression
    from firth.analysis.change.timeline.results import Timeline
    from firth.report.timeline_page import timeline_contents

    if isinstance(result, Regression):
        return regression_contents(result, passages)
    if isinstance(result, Timeline):
        return timeline_contents(result, passages)
    raise InputError(
        "write_report takes a model, its path, the result of compare or regress, or a timeline, "
        f"not {type(result).__name__}."
    )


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
    for script in sorted(_SCRIPTS.glob("*/*.js")):
        encoded = base64.b64encode(script.read_bytes()).decode()
        name = f"firth/{script.parent.name}/{script.stem}"
        imports[name] = f"data:text/javascript;base64,{encoded}"
    return imports
