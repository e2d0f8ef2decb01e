"""The words of a corpus, their counts, and its sizes."""

import dataclasses
import hashlib
import json
from dataclasses import dataclass
from typing import Any

from firth._runtime.arrays import Longs
from firth.text.documents import Source, Word
from firth.text.words.tokenizer import Tokenizer


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """What is known of a corpus without its ids."""

    name: str  # What messages call it.
    words: list[Word]  # Most frequent first; ties in the order of their code points.
    counts: Longs
    tokenizer: Tokenizer
    facts: dict[str, Any]  # Those of `corpus_facts`.
    made_with: dict[str, Any]  # The options that shaped it.

    def as_keywords(self) -> dict[str, Any]:
        """The fields of this class, as keywords for a subclass."""
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(Vocabulary)}

    @property
    def tokens(self) -> int:
        return int(self.counts.sum())


def corpus_facts(
    words: list[Word], tokens: int, tokens_read: int, size: int, documents: int, ids_sum: int
) -> dict[str, Any]:
    """A corpus's sizes and a hash of its ids, as a model records them. `size` includes breaks."""
    digest = hashlib.sha256(json.dumps([words, size, ids_sum % 2**64]).encode())
    return {
        "fingerprint": digest.hexdigest(),
        "tokens_read": tokens_read,  # Before rare words were left out.
        "tokens": tokens,
        "segments": size - tokens - 1,
        "documents": documents,
    }


SourceOrStage = Source | Vocabulary  # A stage is the result of `encode` or `count`.
