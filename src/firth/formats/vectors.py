"""What a vector file can hold. The formats know nothing of models, so that a model can use them."""

from typing import Any, NamedTuple

from firth._runtime.arrays import Floats, Longs
from firth.corpus.subwords import Subwords
from firth.text.words.tokenizer import Tokenizer


class WordVectors(NamedTuple):
    """Words with their vectors, and what else a file may say of them."""

    words: list[Any]
    matrix: Floats
    counts: Longs  # Zeros where they are not known.
    tokenizer: Tokenizer
    subwords: Subwords | None = None

    @property
    def dim(self) -> int:
        return int(self.matrix.shape[1])
