"""Turning one model's space to lie on another's (orthogonal Procrustes)."""

import copy
import dataclasses

import numpy as np
from numpy.typing import NDArray

from firth._io.files import StrPath
from firth._runtime.arrays import Floats
from firth.errors import InputError
from firth.model.loading import as_model
from firth.model.model import Model
from firth.model.search import read_only, unit

_MOST_ANCHORS = 10_000
_FEWEST_SHARED = 10


def shared_rows(first: Model, second: Model) -> NDArray[np.intp]:
    """Two lists of rows with the same words, the most frequent in both first."""
    if first.dim != second.dim:
        raise InputError(
            f"the models have {first.dim} and {second.dim} dimensions. They must match."
        )
    rows = {word: row for row, word in enumerate(second.words)}
    pairs = [(row, rows[word]) for row, word in enumerate(first.words) if word in rows]
    if len(pairs) < (needed := max(first.dim, _FEWEST_SHARED)):
        raise InputError(
            f"the two sides share only {len(pairs):,} words, and aligning {first.dim} dimensions "
            f"takes {needed}. Give more text or wider bins, lower --dim or --min-count, or "
            "test chosen words with `firth regress`."
        )
    return np.array(sorted(pairs, key=max)).T


def align(model: Model | StrPath, target: Model | StrPath) -> Model:
    """A copy of `model`, rotated so that the frequent words that both have lie closest."""
    model, target = as_model(model), as_model(target)
    own, others = shared_rows(model, target)[:, :_MOST_ANCHORS]
    left, _, right = np.linalg.svd(
        unit(model.matrix[own]).T.astype(np.float64) @ unit(target.matrix[others])
    )
    rotation: Floats = (left @ right).astype(np.float32)
    aligned = copy.copy(model)
    aligned.matrix = read_only(model.matrix @ rotation)
    if model.subwords:
        aligned.subwords = dataclasses.replace(model.subwords, rows=model.subwords.rows @ rotation)
    if model.context_moments is not None:
        halves = np.hsplit(model.context_moments, 2)
        aligned.context_moments = np.hstack([rotation.T @ own @ rotation for own in halves])
    if model.contexts is not None:
        aligned.contexts = model.contexts @ rotation
    aligned.text_weights = model.text_weights and model.text_weights.rotated(rotation)
    return aligned
