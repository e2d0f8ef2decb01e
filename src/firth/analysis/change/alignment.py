"""Rotating one model's vectors onto another's (orthogonal Procrustes).

Training fixes the angles between words, but not the axes. So a word's vectors in two models can be
compared only after one model has been rotated to fit the other.
"""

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

_MOST_ANCHORS = 10_000  # The words to which the rotation is fitted.
_FEWEST_SHARED = 10


def align(model: Model | StrPath, target: Model | StrPath) -> Model:
    """Rotate a model so that its vectors can be compared with another model's.

    The rotation is the one that brings the 10,000 most frequent shared words closest. It changes
    no cosine within the model.

    Args:
        model: The model to rotate, or its path. It is left as it is.
        target: The model to fit it to, or its path. It must have as many dimensions.

    Returns:
        A rotated copy of `model`.

    Example:
        >>> reversed_axes = firth.Model(model.words, model.matrix[:, ::-1])
        >>> aligned = firth.align(reversed_axes, model)
        >>> bool(abs(aligned["army"] - model["army"]).max() < 1e-4)
        True
    """
    model, target = as_model(model), as_model(target)
    rows, target_rows = shared_rows(model, target)[:, :_MOST_ANCHORS]
    covariance = unit(model.matrix[rows]).T.astype(np.float64) @ unit(target.matrix[target_rows])
    left, _, right = np.linalg.svd(covariance)
    return _rotate(model, (left @ right).astype(np.float32))


def shared_rows(first: Model, second: Model) -> NDArray[np.intp]:
    """Find the words that both models have, and return their rows in the first and in the second.

    The words that are frequent in both come first.
    """
    if first.dim != second.dim:
        raise InputError(
            f"the models have {first.dim} and {second.dim} dimensions, so they cannot be aligned. "
            "Train both with the same --dim."
        )
    second_rows = {word: row for row, word in enumerate(second.words)}
    pairs = [
        (row, second_rows[word]) for row, word in enumerate(first.words) if word in second_rows
    ]
    needed = max(first.dim, _FEWEST_SHARED)
    if len(pairs) < needed:
        raise InputError(
            f"the two sides share only {len(pairs):,} words, and aligning {first.dim} dimensions "
            f"takes {needed}. Give more text or wider bins, lower --dim or --min-count, or "
            "test chosen words with `firth regress`."
        )
    return np.array(sorted(pairs, key=max)).T


def _rotate(model: Model, rotation: Floats) -> Model:
    """Copy a model, and rotate everything in it that lives in the vectors' space."""
    rotated = copy.copy(model)
    rotated.matrix = read_only(model.matrix @ rotation)
    if model.subwords:
        rotated.subwords = dataclasses.replace(model.subwords, rows=model.subwords.rows @ rotation)
    if model.context_moments is not None:
        moments = np.hsplit(model.context_moments, 2)  # Two square matrices, side by side.
        rotated.context_moments = np.hstack([rotation.T @ moment @ rotation for moment in moments])
    if model.contexts is not None:
        rotated.contexts = model.contexts @ rotation
    if model.text_weights:
        rotated.text_weights = model.text_weights.rotated(rotation)
    return rotated
