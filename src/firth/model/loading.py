"""Opening a model, from its folder or from another tool's vector file."""

import os
from pathlib import Path

import numpy as np

from firth._io.files import StrPath
from firth.config.paths import parse_path, usable_path
from firth.errors import InputError, SettingsError
from firth.model.folder import read_model
from firth.model.model import Model
from firth.model.search import read_only


def load(
    path: StrPath, *, format: str | None = None, limit: int | None = None, encoding: str = "utf-8"
) -> Model:
    """Open a saved model, or another tool's file of vectors.

    Args:
        path: A model's folder; or a file in word2vec's, GloVe's or fastText's format, or a table.
        format: The file's format, where its first bytes do not tell: word2vec, word2vec-binary,
            glove, fasttext, parquet or csv.
        limit: How many words to keep, from the first, which are the most frequent.
        encoding: The encoding of the file's words.

    Returns:
        The model. A folder's vectors are mapped read-only, so processes share their memory.

    Example:
        >>> model.save("speeches-model", overwrite=True)
        >>> firth.load("speeches-model", limit=1000)
        <firth.Model: 1,000 words, 100 dimensions>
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
    """Return the model itself, or open the one that a path names."""
    if not isinstance(model, Model | str | os.PathLike):
        raise InputError(f"expected a firth.Model or its path, not {type(model).__name__}.")
    return model if isinstance(model, Model) else load(model)


def parse_model(value: object) -> Model | Path:
    """Check the value of an option that takes a model or its path."""
    if isinstance(value, Model):
        return value
    try:
        return parse_path(value)
    except ValueError:
        raise ValueError("a model or its path") from None
