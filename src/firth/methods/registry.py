"""The only list of methods."""

from dataclasses import dataclass
from typing import Any

from firth.methods.glove.method import GLOVE
from firth.methods.glove.spec import GloveOptions
from firth.methods.hybrid.method import HYBRID
from firth.methods.method import Method
from firth.methods.svd.method import SVD
from firth.methods.word2vec.method import CBOW, SKIPGRAM
from firth.methods.word2vec.spec import Word2VecOptions

_ALL: list[Method[Any, Any]] = [HYBRID, SKIPGRAM, CBOW, GLOVE, SVD]
METHODS = {method.name: method for method in _ALL}

DEFAULT = HYBRID
PLAIN_DEFAULT = CBOW  # Where that cannot serve.
DEFAULT_FOR_COUNTS = GLOVE
DEFAULT_FOR_COMPARING = SVD  # It is the steadiest, so it finds the most.


@dataclass(frozen=True, kw_only=True)
class EveryMethodsOptions(GloveOptions, Word2VecOptions):
    """For type checkers and editors, which cannot read the list above."""
