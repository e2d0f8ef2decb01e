"""Passages that are found in the corpus's order and given out word by word."""

import json
from array import array
from collections.abc import Iterable, Iterator

import numpy as np

from firth._io.spool import Spool
from firth.text.quoting.concordance import Passage


class PassageStore:
    """A common word has millions of passages. So they lie in a spool, and their places here."""

    def __init__(self, spool: Spool) -> None:
        self._spool = spool
        self._places: dict[str, array[int]] = {}  # For each word: offsets and sizes, in turn.

    def add(self, passage: Passage) -> None:
        data = np.frombuffer(json.dumps(list(vars(passage).values())).encode(), np.uint8)
        places = self._places.setdefault(passage.word, array("q"))
        places.extend((self._spool.write(data), len(data)))

    def count(self, word: str) -> int:
        return len(self._places.get(word, ())) // 2

    def passages_of(self, word: str) -> Iterator[Passage]:
        places = iter(self._places.get(word, ()))
        for offset, size in zip(places, places, strict=True):
            yield Passage(*json.loads(self._spool.read(offset, size, np.uint8).tobytes()))

    def by_word(self, words: Iterable[str]) -> Iterable[Passage]:
        return _PassagesByWord(self, list(dict.fromkeys(words)))


class _PassagesByWord:
    """Unlike a generator, it can be gone through again."""

    def __init__(self, store: PassageStore, words: list[str]) -> None:
        self._store, self._words = store, words

    def __iter__(self) -> Iterator[Passage]:
        for word in self._words:
            yield from self._store.passages_of(word)
