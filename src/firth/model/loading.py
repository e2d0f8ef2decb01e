"""Opening a model, from its folder or from another tool's vector file."""

import os

import numpy as np

from firth._io.files import StrPath
from firth.config.paths import usable_path
from firth.errors import SettingsError
from firth.model.folder import read_model
from firth.model.model import Model
from firth.model.search import read_only


def load(
    path: StrPath, *, format: str | None = None, limit: int | None = None, encoding: str = "utf-8"
) -> Model:
    """Open a saved model, whose vectors are then mapped read-only, or another tool's vector file.

    `limit` keeps only the first words. `format` settles what a file is, and `encoding` how its
    words are spelled.
    """
    if limit is not None and (not isinstance(limit, int | np.integer) or limit < 1):
        raise SettingsError(f"limit must be a whole number from 1, not {limit!r}.")
    path = usable_path(path)
    if os.path.exists(path) and not os.path.isdir(path):
        from firth.formats.load import load_file

        words, matrix, counts, tokenizer, subwords = load_file(path, format, limit, encoding)
        return Model(
            words, read_only(matrix), counts=counts, tokenizer=tokenizer, subwords=subwords
        )
    return read_model(Model, path, limit)


def as_model(model: Model | StrPath) -> Model:
    return model if isinstance(model, Model) else load(model)
