"""Writing a model in another tool's format."""

from pathlib import Path

from firth.errors import SettingsError
from firth.files import whole_file
from firth.formats import text
from firth.model.model import Model

WRITERS = {"word2vec": text.write_word2vec}


def export(model: Model, path: Path, format: str, overwrite: bool) -> None:
    if format.lower() not in WRITERS:
        raise SettingsError(f"--format must be one of {', '.join(WRITERS)}, not {format!r}.")
    with whole_file(path, overwrite) as partial:
        WRITERS[format.lower()](model, partial)
