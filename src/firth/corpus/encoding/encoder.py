"""From documents to provisional word ids, in one pass.

Text is gathered into batches of UTF-8, which the compiled `Scanner` cuts into pieces and numbers.
Python then finds the words of each distinct piece only once. Lists of tokens skip the scanner.
"""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor, Future

import numpy as np
from numpy.typing import NDArray

from firth._io.decoding import refuse_nul
from firth._runtime.memory import Budget
from firth.corpus.encoding.scanner import DOCUMENT_END_BYTE, Scan, Scanner, with_room
from firth.corpus.encoding.word_ids import PieceWords, WordIds
from firth.corpus.id_kernels import tally
from firth.corpus.sentinels import BREAK, DOCUMENT_END, DROPPED
from firth.errors import InputError
from firth.text.cleaning.markup import without_markup
from firth.text.documents import Annotated, Document, Word, check_tokens
from firth.text.words.segmenter import needs_segmenting, segmented
from firth.text.words.tokenizer import Tokenizer

LONGEST_TOKEN = 1_000_000  # Bytes.
_BATCH = 1 << 18  # Bytes of text, or tokens.
# Bytes. The helper thread must wait for Python's lock after each kernel, so its tasks are long.
_LONGEST_SCAN = 1 << 21
_SHARE_IN_SCAN = 1 / 12  # A scan takes this share of the bytes that were scanned before it.
_LONGEST_LINK = 1 << 16  # Bytes.
# The byte 255 ends a document, so like white space it is left out of this.
_NOT_WHITE_SPACE = bytes(set(range(255)) - set(b" \t\n\r"))
_SCANS_AHEAD = 2  # How many scans the helper thread may hold.
IDS_SHARE_OF_MEMORY = 0.25
_BYTES_TO_GROW = 100  # For each distinct word, while its tables double.


class _AnnotatedIds(dict[str | None, int]):
    """The id of each token of an annotated corpus, which is normalised when it is first met."""

    def __init__(self, tokenizer: Tokenizer, word_ids: WordIds) -> None:
        super().__init__({None: BREAK})
        self._tokenizer = tokenizer
        self._word_ids = word_ids

    def __missing__(self, token: str) -> int:
        word = self._tokenizer.normalize_annotated(token)
        return self.setdefault(token, DROPPED if word is None else self._word_ids.by_word[word])


class Encoder:
    """It numbers words in the order in which they first appear, and counts them.

    Text and tokens wait in separate batches. To keep their order, only one batch at a time is ever
    filled: adding to one flushes the other.

    Attributes:
        word_ids: The id of each word.
        ids: The ids of the tokens so far, with breaks and the ends of documents.
        tokens: How many tokens those are.
        saw_text: Whether any document was text, as against a list of tokens.
        has_segmented: Whether any text had to be segmented into words.
    """

    def __init__(
        self,
        tokenizer: Tokenizer,
        max_tokens: int | None,
        helper: Executor | None,
        budget: Budget,
        needs_segmenting: Callable[[str], bool] = needs_segmenting,
    ) -> None:
        """`helper` is one more thread, which scans while this one reads and looks up words."""
        self.word_ids = WordIds()
        self.ids = budget.spool(IDS_SHARE_OF_MEMORY)
        self.ids.write(np.array([BREAK], np.int32))
        self.tokens = 0
        self.saw_text = False
        self.has_segmented = False
        self._counts = np.zeros(1, np.int64)
        self._max_tokens = max_tokens or sys.maxsize
        self._scanner = Scanner(tokenizer)
        self._piece_words = PieceWords(tokenizer, self.word_ids)
        self._annotated_ids = _AnnotatedIds(tokenizer, self.word_ids)
        self._helper = helper
        self._budget = budget
        self._words_at_last_check = 1 << 16
        self._scans: deque[Future[Scan]] = deque()
        self._tokenizer = tokenizer
        self._needs_segmenting = needs_segmenting
        self._word_bytes = bytes(set(range(255)) - set(tokenizer.separators.encode()))
        self._bytes_scanned = 0
        self._text_to_scan: list[bytes] = []  # Batches that end between words.
        self._pending_text = bytearray()  # What follows them.
        self._pending_ids: list[int] = []

    @property
    def counts(self) -> NDArray[np.int64]:
        """How often each word has occurred, by its id."""
        return self._counts[: len(self.word_ids)]

    def read(self, documents: Iterable[Document]) -> None:
        """Encode the documents, up to the limit on tokens."""
        for document in documents:
            self._read_document(document)
            if self.tokens == self._max_tokens:
                break
        self._flush_text()
        self._pending_ids.append(DOCUMENT_END)
        self._flush_ids()

    def recount(self) -> None:
        """Count the words anew, after the ids have been rewritten."""
        self._counts = np.zeros(len(self.word_ids), np.int64)
        for chunk in self.ids.chunks(np.int32):
            tally(chunk, self._counts, len(chunk))

    def _read_document(self, document: Document) -> None:
        for part in document.parts:
            if isinstance(part, str):
                self._add_text(part, document.origin)
            elif isinstance(part, Annotated):
                self._add_annotated(part.tokens)
            else:
                self._add_tokens(part, document.origin)
            if self.tokens == self._max_tokens:
                return
        if self._pending_ids:
            self._pending_ids.append(DOCUMENT_END)
        else:
            self._pending_text += DOCUMENT_END_BYTE + b" "  # Or two in a row would count as one.

    def _add_text(self, text: str, origin: str) -> None:
        self.saw_text = True
        self._flush_ids()
        if self._tokenizer.reads_untidy_text:
            text = without_markup(text)
            if self._needs_segmenting(text):
                text = segmented(text, origin, keeps_tags=self._tokenizer.social)
                self.has_segmented = True
        step = 2 * _BATCH  # So that a reader's block is taken whole, and not copied.
        for start in range(0, len(text), step):
            try:
                utf8 = text[start : start + step].encode()
            except UnicodeEncodeError:
                raise InputError(f"{origin} holds a lone surrogate, which is not text.") from None
            if 0 in utf8:  # Far quicker to find among bytes.
                refuse_nul(text, origin)
            self._pending_text += utf8
            if len(self._pending_text) >= _BATCH:
                self._queue_whole_words(origin)

    def _queue_whole_words(self, origin: str) -> None:
        """Queue the pending text, but for a last word that the next block may go on with."""
        # Unlike a bytearray, this is not copied if nothing is stripped.
        text = bytes(self._pending_text)
        whole = text.rstrip(_NOT_WHITE_SPACE)  # A number or a link may hold other separators.
        if len(text) - len(whole) > _LONGEST_LINK:
            whole = text.rstrip(self._word_bytes)
        unfinished = self._pending_text[len(whole) :]
        if len(unfinished) > LONGEST_TOKEN:
            raise InputError(
                f"{origin} has over {LONGEST_TOKEN:,} bytes without a space. If its language is "
                "written so, segment it into words first, and pass --pretokenized."
            )
        self._pending_text = unfinished
        self._text_to_scan.append(whole)
        if sum(map(len, self._text_to_scan)) >= self._bytes_in_scan():
            self._start_scan()

    def _bytes_in_scan(self) -> int:
        """Scans grow with the corpus, so that a small one takes little memory and time."""
        return min(_LONGEST_SCAN, int(_SHARE_IN_SCAN * self._bytes_scanned))

    def _take_text_to_scan(self) -> bytes:
        text = b"".join(self._text_to_scan)
        self._text_to_scan.clear()
        self._bytes_scanned += len(text)
        return text

    def _start_scan(self) -> None:
        text = self._take_text_to_scan()
        if self._helper is None:
            self._keep(self._piece_words.ids(self._scanner.scan(text)))
        else:
            self._scans.append(self._helper.submit(self._scanner.scan, text))
            self._await_scans(_SCANS_AHEAD)

    def _await_scans(self, most_left: int) -> None:
        while len(self._scans) > most_left:
            self._keep(self._piece_words.ids(self._scans.popleft().result()))

    def _add_tokens(self, tokens: Sequence[Word], origin: str) -> None:
        self._flush_text()
        check_tokens(tokens, origin)
        self._pending_ids.extend(map(self.word_ids.by_word.__getitem__, tokens))
        self._pending_ids.append(BREAK)
        if len(self._pending_ids) >= _BATCH:
            self._flush_ids()

    def _add_annotated(self, tokens: Sequence[str | None]) -> None:
        self.saw_text = True
        self._flush_text()
        self._pending_ids.extend(
            word for word in map(self._annotated_ids.__getitem__, tokens) if word != DROPPED
        )
        if len(self._pending_ids) >= _BATCH:
            self._flush_ids()

    def _flush_text(self) -> None:
        self._await_scans(0)
        if self._text_to_scan or self._pending_text:
            text = self._take_text_to_scan() + self._pending_text
            self._pending_text.clear()
            self._keep(self._piece_words.ids(self._scanner.scan(text)))

    def _flush_ids(self) -> None:
        if self._pending_ids:
            self._keep(np.array(self._pending_ids, np.int32))
            self._pending_ids.clear()

    def _keep(self, ids: NDArray[np.int32]) -> None:
        """Count a batch of ids and store it, as far as the limit on tokens allows."""
        self._counts = with_room(self._counts, len(self.word_ids))
        size, tokens = tally(ids, self._counts, self._max_tokens - self.tokens)
        self.tokens += tokens
        self.ids.write(ids[:size])
        if len(self.word_ids) > 1.2 * self._words_at_last_check:
            words = len(self.word_ids)
            self._words_at_last_check = words
            advice = "read less with --max-tokens"
            self._budget.require(words * _BYTES_TO_GROW, f"over {words:,} distinct words", advice)
