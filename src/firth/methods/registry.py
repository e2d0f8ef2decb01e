"""The list of methods, and which of them is the default for each job."""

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
PLAIN_DEFAULT = CBOW  # For runs that the hybrid cannot do, such as those on a GPU.
DEFAULT_FOR_COUNTS = GLOVE
DEFAULT_FOR_COMPARING = SVD  # Its vectors vary least by chance, so it detects the most change.


@dataclass(frozen=True, kw_only=True)
class EveryMethodsOptions(GloveOptions, Word2VecOptions):
    """The options of all methods, for type checkers and editors, which cannot read the list."""
