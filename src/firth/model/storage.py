"""A model's folder."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from firth._io.files import StrPath
from firth._io.folders import Contents, read_folder, write_folder
from firth.corpus.subwords import Subwords
from firth.errors import SettingsError
from firth.model.model import Model
from firth.text.tokenizer import Tokenizer

KIND = "model"


def save(model: Model, folder: Path, overwrite: bool) -> None:
    tokenizer, phrases = model.tokenizer.stored()
    config = {
        "settings": model.settings,
        "tokenizer": tokenizer,
        "corpus": model.corpus,
        "losses": model.losses,
    }
    arrays: dict[str, Any] = {
        "vectors": model.matrix,
        "counts": model.counts,
        "loss_curve": np.array(model.loss_curve, np.float64),
        **(model.subwords.as_arrays() if model.subwords else {}),
        **({} if model.resamples is None else {"resamples": model.resamples}),
    }
    lists = {"words": model.words, "phrases": phrases}
    write_folder(folder, KIND, Contents(config, lists, arrays), overwrite)


def load(
    path: StrPath, *, format: str | None = None, limit: int | None = None, encoding: str = "utf-8"
) -> Model:
    """Open a saved model, whose vectors are then mapped read-only, or another tool's vector file.

    `limit` keeps only the first words. `format` settles what a file is, and `encoding` how its
    words are spelled.
    """
    if limit is not None and (not isinstance(limit, int | np.integer) or limit < 1):
        raise SettingsError(f"limit must be a whole number from 1, not {limit!r}.")
    if os.path.exists(path) and not os.path.isdir(path):
        from firth.formats.load import load_file

        return load_file(Path(path), format, limit, encoding)
    with read_folder(Path(path), KIND) as (config, lists, arrays, _):
        return Model(
            lists["words"][:limit],
            arrays["vectors"][:limit],
            counts=arrays["counts"][:limit],
            tokenizer=Tokenizer.restored(config["tokenizer"], lists["phrases"]),
            settings=config["settings"],
            corpus=config["corpus"],
            losses=config["losses"],
            loss_curve=arrays["loss_curve"].tolist(),
            subwords=Subwords.from_arrays(arrays),
            resamples=arrays["resamples"][:, :limit] if "resamples" in arrays else None,
        )


def as_model(model: Model | StrPath) -> Model:
    return model if isinstance(model, Model) else load(model)
