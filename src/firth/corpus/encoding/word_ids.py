"""Provisional ids for words, and for the words of each piece that a scanner finds."""

import itertools
from array import array
from collections import defaultdict
from typing import cast

import numpy as np

from firth._runtime.arrays import Ids
from firth.corpus.encoding.scanner import Scan, Scanner
from firth.corpus.encoding.scanner_kernels import expand_pieces
from firth.corpus.sentinels import BREAK
from firth.text.documents import Word
from firth.text.words.tokenizer import Tokenizer


class WordIds:
    """Numbers words in order of appearance.

    At first the words are in a scanner's hash table, which is fast for running text. They move to a
    dictionary, for good, when `by_word` is first used.
    """

    def __init__(self) -> None:
        self._table = Scanner(Tokenizer(pretokenized=True))
        self._by_word: defaultdict[Word, int] | None = None

    def __len__(self) -> int:
        return self._table.known if self._by_word is None else len(self._by_word)

    def words(self) -> list[Word]:
        """Every word so far, by id."""
        if self._by_word is None:
            return cast(list[Word], self._table.pieces())
        return list(self._by_word)

    @property
    def by_word(self) -> dict[Word, int]:
        """The id of each word. Looking up a new word gives it the next id."""
        if self._by_word is None:
            known = zip(self.words(), itertools.count())
            self._by_word = defaultdict(itertools.count(len(self)).__next__, known)
        return self._by_word

    def in_text(self, text: str) -> Ids:
        """The ids of words and line ends that have spaces between them. A line end is a BREAK."""
        if self._by_word is None:
            return self._table.numbers(text.encode())
        ids = self._by_word
        words = filter(None, text.split(" "))
        return np.array([BREAK if word == "\n" else ids[word] for word in words], np.int32)


class PieceWords:
    """Remembers the words of each distinct piece, so that the tokenizer sees it only once."""

    def __init__(self, tokenizer: Tokenizer, word_ids: WordIds) -> None:
        self._tokenizer = tokenizer
        self._word_ids = word_ids
        # For each piece: the id of its one word; or, if it has none or several, ~offset of its list
        # in `_word_lists`, which is negative. Each list there ends with a BREAK.
        self._piece_words = array("i")
        self._word_lists = array("i")

    def ids(self, scan: Scan) -> Ids:
        """The ids of a scan's words. Scans must come in the order in which they were made."""
        if len(scan.is_plain):
            self._add_new_pieces(scan)
        piece_words = np.frombuffer(self._piece_words, np.int32)
        word_lists = np.frombuffer(self._word_lists, np.int32)
        ids = np.empty(scan.size, np.int32)
        return ids[: expand_pieces(scan.numbers, piece_words, word_lists, ids)]

    def _add_new_pieces(self, scan: Scan) -> None:
        text = self._tokenizer.plain_words(scan.plain) + self._tokenizer.word_lines(scan.others)
        ids = self._word_ids.in_text(text)
        # First comes an id for each plain piece, and then for each other a list and a break.
        plain_ids, word_lists = np.split(ids, [np.count_nonzero(scan.is_plain)])
        edges = np.append(0, np.flatnonzero(word_lists == BREAK) + 1)
        starts = edges[:-1]
        is_one_word = np.diff(edges) == 2  # The word and its BREAK.
        piece_words = np.empty(len(scan.is_plain), np.int32)
        piece_words[scan.is_plain] = plain_ids
        piece_words[~scan.is_plain] = np.where(
            is_one_word, word_lists[starts], ~(len(self._word_lists) + starts)
        )
        self._piece_words.frombytes(piece_words.tobytes())
        self._word_lists.frombytes(word_lists.tobytes())
