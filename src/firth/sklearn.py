"""firth as a step of a scikit-learn pipeline."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from firth import api
from firth._io.files import StrPath
from firth._runtime.arrays import Floats
from firth.errors import InputError, SettingsError
from firth.model.loading import as_model
from firth.model.model import Model
from firth.model.search import unit
from firth.text.documents import Texts
from firth.text.tables.values import texts_in

_OF_TRAINING = "method", "dim", "window", "epochs", "min_count", "seed"


class TextVectorizer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Texts to vectors, by a model that `fit` trains, or by the `model` that is given.

    The options mean what they do for `firth.train` and `Model.embed`, where None takes the default.
    `options` holds any others of training. `normalize` gives each vector length 1.
    """

    def __init__(
        self,
        model: Model | StrPath | None = None,
        *,
        method: str | None = None,
        dim: int | None = None,
        window: int | str | None = None,
        epochs: int | None = None,
        min_count: int | None = None,
        seed: int | None = None,
        options: Mapping[str, Any] | None = None,
        weights: str | None = None,
        normalize: bool = True,
        threads: int | None = None,
    ) -> None:
        self.model = model
        self.method = method
        self.dim = dim
        self.window = window
        self.epochs = epochs
        self.min_count, self.seed, self.options = min_count, seed, options
        self.weights, self.normalize, self.threads = weights, normalize, threads

    def fit(self, texts: Any, y: object = None) -> Self:
        values = {name: getattr(self, name) for name in _OF_TRAINING}
        asked = {name: value for name, value in values.items() if value is not None}
        asked |= self.options or {}
        if self.model is None:
            options: Any = {"quiet": True, "threads": self.threads} | asked
            self.model_ = api.train(_texts(texts), **options)
        elif asked:
            raise SettingsError(f"{', '.join(asked)} applies to training, and the model is given.")
        else:
            self.model_ = as_model(self.model)
        return self

    def fit_transform(self, texts: Any, y: object = None) -> Floats:
        texts = list(texts) if iter(texts) is texts else texts  # An iterator is read only once.
        return self.fit(texts).transform(texts)

    def transform(self, texts: Any) -> Floats:
        check_is_fitted(self)
        vectors = self.model_.embed(
            _texts(texts), weights=self.weights, threads=self.threads, quiet=True
        )
        return unit(vectors) if self.normalize else vectors

    def get_feature_names_out(self, input_features: object = None) -> Any:
        check_is_fitted(self)
        return np.array([f"textvectorizer{index}" for index in range(self.model_.dim)], object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


def _texts(source: Any) -> Texts:
    if isinstance(source, str):
        raise InputError("expected a list of texts, not one text.")
    return Texts(texts_in(source))
