"""Cutting a corpus's files into shards, and the two tasks that encode one shard.

A *shard* is a run of consecutive files, of about one worker's share of the bytes. It may begin or
end inside a file of plain text, so that even one large file is read in parallel.
"""

import io
import os
import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from firth._io.archives import Member, is_packed, members_of
from firth._io.decoding import marked_encoding, reading
from firth._runtime.arrays import Ids, Longs
from firth._runtime.memory import Budget
from firth._runtime.options import ResourceOptions
from firth.corpus.encoding.encode import read_documents
from firth.corpus.encoding.encoder import LONGEST_TOKEN
from firth.corpus.id_kernels import renumber
from firth.corpus.options import CorpusSettings
from firth.corpus.sentinels import DOCUMENT_END, DROPPED
from firth.errors import FirthWarning
from firth.text.documents import Document, Word
from firth.text.readers.plain import read_prose
from firth.text.readers.registry import TEXT, format_of
from firth.text.sources.files import as_path
from firth.text.sources.reader import CorpusReader

_FEWEST_BYTES_IN_SHARD = 1 << 12
_MOST_BYTES_IN_SHARD = 1 << 28
_SPACE = re.compile(rb"\s")


class FileRange(NamedTuple):
    """The bytes of a file from `start` to `stop`, which are often all of it."""

    path: str
    file_size: int
    start: int
    stop: int


Shard = list[FileRange]


class ShardVocabulary(NamedTuple):
    """The words of one shard, and what else the driver must learn from reading it."""

    words: list[Word]  # A word's index here is its local id.
    counts: Longs
    saw_text: bool
    has_segmented: bool
    reader: CorpusReader  # The task's copy, with its tallies of what it read and left out.
    warnings: list[str]  # The driver repeats them, as a worker's output is never shown.


class ShardOutline(NamedTuple):
    """What the driver must know of a shard's ids to join it to its neighbours."""

    size: int
    head: Ids  # The first few ids.
    tail: Ids  # The last few.
    document_ends: Longs


def cut_shards(files: list[Any], workers: int, reader: CorpusReader) -> list[Shard]:
    """Divide files, which are paths or URLs, into shards of about equal size, in order."""
    sizes = [file.stat().st_size for file in files]
    even_share = sum(sizes) // workers + 1
    shard_bytes = min(max(even_share, _FEWEST_BYTES_IN_SHARD), _MOST_BYTES_IN_SHARD)
    shards: list[Shard] = [[]]
    room = shard_bytes
    for file, size in zip(files, sizes, strict=True):
        path = str(file.absolute() if isinstance(file, Path) else file)
        start = 0
        while start < size:
            if room <= 0:
                shards.append([])
                room = shard_bytes
            is_cut = start + room < size and _can_be_cut(file, reader)
            stop = start + room if is_cut else size
            shards[-1].append(FileRange(path, size, start, stop))
            room -= stop - start
            start = stop
    return shards


def _can_be_cut(file: Any, reader: CorpusReader) -> bool:
    """Return whether the file's ranges, each read line by line, give what the whole file would."""
    if reader.options.codec != "utf-8" or reader.settings.keeps_fields or is_packed(file.name):
        return False
    with closing(members_of(file)) as members:
        member = next(members)
        is_plain_text = format_of(member, reader.options.input_format) is TEXT
        if not is_plain_text or reader.why_left_out(member):
            return False
        if marked_encoding(member.head()) in ("utf-16", "utf-32"):
            return False
        head = member.head().decode(errors="ignore")
    # Text that the reader would change, as by joining wrapped lines, must be read as a whole.
    as_read = read_prose(member.origin, [head], reader.settings)
    return "".join(map(str, as_read.parts)) == head


def first_unreadable_path(ranges: list[FileRange]) -> str | None:
    """Return a path that this node cannot open, or whose size here is not what the driver saw."""
    for file_range in ranges:
        try:
            with as_path(file_range.path).open("rb") as file:
                size = file.seek(0, os.SEEK_END)
        except (OSError, ValueError):
            return file_range.path
        if size != file_range.file_size:
            return file_range.path
    return None


def read_shard(
    shard: Shard, settings: CorpusSettings, resources: ResourceOptions, reader: CorpusReader
) -> tuple[ShardVocabulary, Ids]:
    """The first task: tokenize a shard. Return its vocabulary, and its text in local ids."""
    documents = reader.selection.apply(
        document for file_range in shard for document in _read_range(file_range, reader)
    )
    with warnings.catch_warnings(record=True, action="always", category=FirthWarning) as caught:
        encoder = read_documents(documents, settings, resources.threads, Budget(resources.memory))
    vocabulary = ShardVocabulary(
        words=encoder.word_ids.words(),
        counts=encoder.counts,
        saw_text=encoder.saw_text,
        has_segmented=encoder.has_segmented,
        reader=reader,
        warnings=[str(warning.message) for warning in caught if warning.category is FirthWarning],
    )

    id_count = encoder.ids.size // np.dtype(np.int32).itemsize
    local_ids = encoder.ids.read(0, id_count, np.int32)[1:]  # Without the opening break.
    if shard and shard[-1].stop < shard[-1].file_size:
        # The next shard goes on with the last document, so that must be left open.
        while len(local_ids) and local_ids[-1] == DOCUMENT_END:
            local_ids = local_ids[:-1]
    return vocabulary, local_ids


def _read_range(file_range: FileRange, reader: CorpusReader) -> Iterator[Document]:
    path = as_path(file_range.path)
    if file_range.stop - file_range.start == file_range.file_size:
        return reader.read_file(path)
    with reading(file_range.path), path.open("rb") as file:
        start = _move_cut_to_space(file, file_range.start, file_range.file_size)
        stop = _move_cut_to_space(file, file_range.stop, file_range.file_size)
        file.seek(start)
        text = io.BytesIO(file.read(stop - start))
    return reader.read_lines(Member(file_range.path, path.name.lower(), text))


def _move_cut_to_space(file: IO[bytes], position: int, file_size: int) -> int:
    """Return the position of the next white space, so that the cut splits no word.

    The shards on both sides of a cut do this, and find the same position.
    """
    if position in (0, file_size):
        return position
    file.seek(position)
    while block := file.read(LONGEST_TOKEN):
        if space := _SPACE.search(block):
            return position + space.start()
        position += len(block)
    return file_size


def renumber_shard(
    vocabulary: ShardVocabulary, local_ids: Ids, id_of_word: dict[Word, int], edge_length: int
) -> tuple[ShardOutline, Ids]:
    """The second task: turn local ids into the corpus's, and drop the words that were not kept.

    The outline holds `edge_length` ids from each end.
    """
    new_ids = np.array([id_of_word.get(word, DROPPED) for word in vocabulary.words], np.int32)
    document_ends = np.empty(np.count_nonzero(local_ids == DOCUMENT_END), np.int64)
    ids = local_ids.copy()  # What comes from the object store is read-only.
    size = renumber(ids, new_ids, DROPPED, document_ends)
    ids = ids[:size]
    head = ids[:edge_length].copy()
    tail = ids[-edge_length:].copy()
    return ShardOutline(len(ids), head, tail, document_ends), ids
