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

_TRAINING_OPTIONS = "method", "dim", "window", "epochs", "min_count", "seed"


class TextVectorizer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A scikit-learn transformer that gives each text a vector, from the vectors of its words.

    `fit` trains a model on the texts, unless you give one. An option that is None takes the default
    that it has in `firth.train` or `Model.embed`.

    Args:
        model: A model or its path, to use in place of training one.
        method: The method that learns the vectors.
        dim: How many numbers each vector has.
        window: How many words on each side of a word are its context.
        epochs: How many times to go through the texts.
        min_count: Words that occur fewer times than this are left out.
        seed: The seed of all random choices.
        options: Any other options of `firth.train`, by name.
        weights: "none" takes the plain mean of a text's words, in place of the weighted one.
        normalize: Whether to give each text's vector length 1.
        threads: How many threads to use.

    Attributes:
        model_: The model, after `fit`.

    Example:
        >>> from sklearn.linear_model import LogisticRegression
        >>> from sklearn.pipeline import make_pipeline
        >>> from firth.sklearn import TextVectorizer
        >>> classifier = make_pipeline(TextVectorizer(model), LogisticRegression())
        >>> classifier = classifier.fit(["army and navy", "wheat and corn"], ["war", "farming"])
        >>> classifier.predict(["cotton"]).tolist()
        ['farming']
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
        self.min_count = min_count
        self.seed = seed
        self.options = options
        self.weights = weights
        self.normalize = normalize
        self.threads = threads

    def fit(self, texts: Any, y: object = None) -> Self:
        """Train a model on the texts, or open the one that was given.

        Args:
            texts: Texts or lists of tokens: a list, an array, or a data frame's column.
            y: Ignored. Pipelines pass the labels to every step.

        Returns:
            This transformer.

        Example:
            >>> from firth.sklearn import TextVectorizer
            >>> TextVectorizer(dim=8, epochs=2).fit(["army and navy", "wheat and corn"] * 50).model_
            <firth.Model: 5 words, 8 dimensions>
        """
        values = {name: getattr(self, name) for name in _TRAINING_OPTIONS}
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
        """Do `fit` and then `transform`, on the same texts.

        Args:
            texts: The texts, as `fit` takes them.
            y: Ignored. Pipelines pass the labels to every step.

        Returns:
            A matrix with a row for each text.

        Example:
            >>> from firth.sklearn import TextVectorizer
            >>> TextVectorizer(dim=8, epochs=2).fit_transform(["army and navy"] * 50).shape
            (50, 8)
        """
        is_iterator = iter(texts) is texts
        if is_iterator:  # It can be read only once, and the texts are needed twice.
            texts = list(texts)
        return self.fit(texts).transform(texts)

    def transform(self, texts: Any) -> Floats:
        """Give each text its vector.

        Args:
            texts: The texts, as `fit` takes them.

        Returns:
            A matrix with a row for each text. A text with no known word gets zeros.

        Example:
            >>> from firth.sklearn import TextVectorizer
            >>> TextVectorizer(model).fit([]).transform(["The army marched."]).shape
            (1, 100)
        """
        check_is_fitted(self)
        options: Any = {"weights": self.weights, "threads": self.threads, "quiet": True}
        vectors = self.model_.embed(_texts(texts), **options)
        return unit(vectors) if self.normalize else vectors

    def get_feature_names_out(self, input_features: object = None) -> Any:
        """Name the columns of the matrix, for scikit-learn's data frames.

        Args:
            input_features: Ignored. Pipelines pass the names of the step before.

        Returns:
            An array with a name for each dimension.

        Example:
            >>> from firth.sklearn import TextVectorizer
            >>> TextVectorizer(model).fit([]).get_feature_names_out()[:2].tolist()
            ['textvectorizer0', 'textvectorizer1']
        """
        check_is_fitted(self)
        return np.array([f"textvectorizer{index}" for index in range(self.model_.dim)], object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags


def _texts(source: Any) -> Texts:
    if isinstance(source, str):
        raise InputError("expected a list of texts, not one text.")
    return Texts(texts_in(source))
