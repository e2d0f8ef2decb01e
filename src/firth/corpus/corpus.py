"""An encoded corpus."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firth.corpus.document import Word
from firth.corpus.tokenizer import Tokenizer


@dataclass(frozen=True, eq=False)
class Corpus:
    name: str
    words: list[Word]  # Most frequent first; ties in the order of their code points.
    counts: NDArray[np.int64]
    ids: NDArray[np.int32]  # A break comes first, last and between segments; never two in a row.
    document_ends: NDArray[np.int64]  # The position in `ids` after each document's last break.
    tokens_read: int  # Before rare words were left out.
    tokenizer: Tokenizer

    @cached_property
    def tokens(self) -> int:
        return int(self.counts.sum())

    @property
    def segments(self) -> int:
        return len(self.ids) - self.tokens - 1

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256(json.dumps(self.words).encode())
        digest.update(self.ids.data)
        return digest.hexdigest()

    def facts(self) -> dict[str, Any]:
        return {
            "fingerprint": self.fingerprint,
            "tokens_read": self.tokens_read,
            "tokens": self.tokens,
            "segments": self.segments,
            "documents": len(self.document_ends),
        }
