"""The words of a corpus, and its facts."""

import dataclasses
import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from firth._runtime.arrays import Longs
from firth.text.documents import Source, Word
from firth.text.words.tokenizer import Tokenizer


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """What is known of a corpus without its ids."""

    name: str
    words: list[Word]  # Most frequent first; ties in the order of their code points.
    counts: Longs
    tokenizer: Tokenizer
    facts: dict[str, Any]
    made_with: dict[str, Any]  # The settings.

    def known(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(Vocabulary)}

    @cached_property
    def tokens(self) -> int:
        return int(self.counts.sum())


def corpus_facts(
    words: list[Word], tokens: int, tokens_read: int, size: int, documents: int, ids_sum: int
) -> dict[str, Any]:
    digest = hashlib.sha256(json.dumps([words, size, ids_sum % 2**64]).encode())
    return {
        "fingerprint": digest.hexdigest(),
        "tokens_read": tokens_read,  # Before rare words were left out.
        "tokens": tokens,
        "segments": size - tokens - 1,
        "documents": documents,
    }


SourceOrStage = Source | Vocabulary  # A stage is the result of `encode` or `count`.
