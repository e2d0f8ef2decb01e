"""Writing and reading a model's folder."""

from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from firth._io.folders import Contents, read_folder, write_folder
from firth.corpus.subwords import Subwords
from firth.model.data import ModelData
from firth.model.partners import Partners
from firth.model.pooling import Pooling
from firth.model.tallies import Tallies
from firth.model.text_weights import TextWeights
from firth.text.words.tokenizer import Tokenizer

MODEL = "model"
_OPTIONAL_ARRAYS = ("resamples", "contexts", "context_moments")

ModelT = TypeVar("ModelT", bound=ModelData)


def save_model(model: ModelData, folder: Path, overwrite: bool) -> None:
    tokenizer, phrases = model.tokenizer.stored()
    config = {
        "settings": model.settings,
        "constants": model.constants,
        "tokenizer": tokenizer,
        "corpus": model.corpus,
        "losses": model.losses,
        "trained_by": model.trained_by,
    }
    if model.pooling:
        config |= model.pooling.as_config()
    arrays: dict[str, Any] = {
        "vectors": model.matrix,
        "counts": model.counts,
        "loss_curve": np.array(model.loss_curve, np.float64),
    }
    for name in _OPTIONAL_ARRAYS:
        if getattr(model, name) is not None:
            arrays[name] = getattr(model, name)
    for part in (model.subwords, model.text_weights, model.partners, model.tallies, model.pooling):
        if part:
            arrays |= part.as_arrays()
    lists = {"words": model.words, "phrases": phrases}
    write_folder(folder, MODEL, Contents(config, lists, arrays), overwrite)


def read_model(model_class: type[ModelT], folder: Path, limit: int | None) -> ModelT:
    """Open the first `limit` words of a saved model. Its arrays are mapped, not copied."""
    with read_folder(folder, MODEL) as (config, lists, arrays, *_):
        return model_class(
            lists["words"][:limit],
            arrays["vectors"][:limit],
            counts=arrays["counts"][:limit],
            tokenizer=Tokenizer.restored(config["tokenizer"], lists["phrases"]),
            settings=config["settings"],
            constants=config.get("constants"),
            corpus=config["corpus"],
            trained_by=config.get("trained_by", config["firth_version"]),
            losses=config["losses"],
            loss_curve=arrays["loss_curve"].tolist(),
            subwords=Subwords.from_arrays(arrays),
            resamples=arrays["resamples"][:, :limit] if "resamples" in arrays else None,
            contexts=arrays["contexts"][:limit] if "contexts" in arrays else None,
            context_moments=arrays.get("context_moments"),
            text_weights=TextWeights.from_arrays(arrays, limit),
            partners=Partners.from_arrays(arrays, limit),
            tallies=Tallies.from_arrays(arrays, limit),
            pooling=Pooling.from_folder(config, arrays, limit),
        )
