"""Provisional ids for words, and for the words of each piece that a scanner finds."""

import itertools
from array import array
from collections import defaultdict
from typing import cast

import numpy as np

from firth._runtime.arrays import Ids
from firth.corpus.scanner import Scan, Scanner
from firth.corpus.scanner_kernels import expand_pieces
from firth.corpus.sentinels import BREAK
from firth.text.documents import Word
from firth.text.words.tokenizer import Tokenizer


class WordIds:
    """In order of appearance. Words stay in a scanner's table until a dictionary is asked for."""

    def __init__(self) -> None:
        self._table = Scanner(Tokenizer(pretokenized=True))
        self._by_word: defaultdict[Word, int] | None = None

    def __len__(self) -> int:
        return self._table.known if self._by_word is None else len(self._by_word)

    def words(self) -> list[Word]:
        if self._by_word is None:
            return cast(list[Word], self._table.pieces())
        return list(self._by_word)

    @property
    def by_word(self) -> dict[Word, int]:
        """Looking up a new word gives it the next id."""
        if self._by_word is None:
            known = zip(self.words(), itertools.count())
            self._by_word = defaultdict(itertools.count(len(self)).__next__, known)
        return self._by_word

    def in_text(self, text: str) -> Ids:
        """Of words and line ends, with spaces between them."""
        if self._by_word is None:
            return self._table.numbers(text.encode())
        ids, words = self._by_word, filter(None, text.split(" "))
        return np.array([BREAK if word == "\n" else ids[word] for word in words], np.int32)


class PieceWords:
    """The Unicode rules run once for each distinct piece."""

    def __init__(self, tokenizer: Tokenizer, word_ids: WordIds) -> None:
        self._tokenizer, self._word_ids = tokenizer, word_ids
        self._meanings, self._lists = array("i"), array("i")

    def ids(self, scan: Scan) -> Ids:
        """Scans must come in the order in which they were made."""
        if len(scan.is_plain):
            self._learn(scan)
        meanings, lists = (np.frombuffer(ints, np.int32) for ints in (self._meanings, self._lists))
        ids = np.empty(scan.size, np.int32)
        return ids[: expand_pieces(scan.numbers, meanings, lists, ids)]

    def _learn(self, scan: Scan) -> None:
        text = self._tokenizer.plain_words(scan.plain) + self._tokenizer.word_lines(scan.others)
        found, plain = self._word_ids.in_text(text), np.count_nonzero(scan.is_plain)
        lists, meanings = found[plain:], np.empty(len(scan.is_plain), np.int32)
        edges = np.append(0, np.flatnonzero(lists == BREAK) + 1)
        starts, is_one_word = edges[:-1], np.diff(edges) == 2
        meanings[scan.is_plain] = found[:plain]
        meanings[~scan.is_plain] = np.where(
            is_one_word, lists[starts], ~(len(self._lists) + starts)
        )
        self._meanings.frombytes(meanings.tobytes())
        self._lists.frombytes(lists.tobytes())
