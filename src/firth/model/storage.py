"""A model's folder."""

import dataclasses
from pathlib import Path

import numpy as np

from firth.corpus.tokenizer import Tokenizer
from firth.files import StrPath
from firth.folders import Contents, read_folder, write_folder
from firth.model.model import Model

KIND = "model"


def save(model: Model, folder: Path, overwrite: bool) -> None:
    config = {
        "settings": model.settings,
        "tokenizer": dataclasses.asdict(model.tokenizer),
        "corpus": model.corpus,
        "losses": model.losses,
    }
    arrays = {
        "vectors": model.matrix,
        "counts": model.counts,
        "loss_curve": np.array(model.loss_curve, np.float64),
    }
    write_folder(folder, KIND, Contents(config, model.words, arrays), overwrite)


def load(path: StrPath) -> Model:
    """Open a saved model. Its vectors are mapped from the file, read-only."""
    with read_folder(Path(path), KIND) as (config, words, arrays):
        return Model(
            words,
            arrays["vectors"],
            counts=arrays["counts"],
            tokenizer=Tokenizer(**config["tokenizer"]),
            settings=config["settings"],
            corpus=config["corpus"],
            losses=config["losses"],
            loss_curve=arrays["loss_curve"].tolist(),
        )
