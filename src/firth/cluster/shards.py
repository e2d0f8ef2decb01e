"""Cutting a corpus's files into shards, and what a task does with one."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from firth._io.archives import Member, is_packed, members_of
from firth._io.decoding import reading
from firth._runtime.arrays import Ids, Longs
from firth._runtime.memory import Budget
from firth._runtime.options import ResourceOptions
from firth.corpus.encode import read_documents
from firth.corpus.encoder import LONGEST_TOKEN
from firth.corpus.id_kernels import renumber
from firth.corpus.options import CorpusSettings
from firth.corpus.sentinels import DOCUMENT_END, DROPPED
from firth.errors import FirthWarning
from firth.text.documents import Document, Word
from firth.text.readers.plain import TEXT, read_prose
from firth.text.readers.registry import format_of
from firth.text.sources.files import as_path
from firth.text.sources.reader import CorpusReader

_LARGEST_SHARD, _SMALLEST_SHARD = 1 << 28, 1 << 12  # Bytes.
_SPACE = re.compile(rb"\s")


class Piece(NamedTuple):
    path: str
    size: int
    start: int
    stop: int


Shard = list[Piece]


class ShardVocabulary(NamedTuple):
    """What a shard held."""

    words: list[Word]
    counts: Longs
    saw_text: bool
    has_segmented: bool
    reader: CorpusReader  # With what it met in this shard.
    warnings: list[str]  # A worker's own would not be seen.


def cut_shards(files: list[Any], workers: int, reader: CorpusReader) -> list[Shard]:
    sizes = [file.stat().st_size for file in files]
    target = min(max(sum(sizes) // workers + 1, _SMALLEST_SHARD), _LARGEST_SHARD)
    shards: list[Shard] = [[]]
    room = target
    for file, size in zip(files, sizes, strict=True):
        name = str(file.absolute() if isinstance(file, Path) else file)
        start = 0
        while start < size:
            if room <= 0:
                shards.append([])
                room = target
            is_cut = start + room < size and _can_be_cut(file, reader)
            stop = start + room if is_cut else size
            shards[-1].append(Piece(name, size, start, stop))
            start, room = stop, room - (stop - start)
    return shards


def _can_be_cut(file: Any, reader: CorpusReader) -> bool:
    """Whether its pieces, each read by line, give what the whole file would."""
    if reader.options.codec != "utf-8" or reader.settings.keeps_fields or is_packed(file.name):
        return False
    with closing(members_of(file)) as members:
        member = next(members)
        if format_of(member, reader.options.input_format) is not TEXT or reader.why_left_out(
            member
        ):
            return False
        head = member.head().decode(errors="ignore")
    return "".join(map(str, read_prose(member.origin, [head], reader.settings).parts)) == head


def check_readable(pieces: list[Piece]) -> str | None:
    """The first of these paths that is not here as it is on the driver."""
    for piece in pieces:
        try:
            with as_path(piece.path).open("rb") as file:
                if file.seek(0, 2) == piece.size:
                    continue
        except (OSError, ValueError):
            pass
        return piece.path
    return None


def read_shard(
    shard: Shard, settings: CorpusSettings, resources: ResourceOptions, reader: CorpusReader
) -> tuple[ShardVocabulary, Ids]:
    """The ids are the shard's own. It leaves open a document that the next shard goes on with."""
    documents = reader.selection.apply(
        document for piece in shard for document in _documents(piece, reader)
    )
    with warnings.catch_warnings(record=True, action="always", category=FirthWarning) as caught:
        encoder = read_documents(documents, settings, resources.threads, Budget(resources.memory))
    said = [str(own.message) for own in caught if own.category is FirthWarning]
    ids = encoder.ids.read(0, encoder.ids.size // 4, np.int32)[1:]
    while shard and shard[-1].stop < shard[-1].size and len(ids) and ids[-1] == DOCUMENT_END:
        ids = ids[:-1]
    return ShardVocabulary(
        encoder.word_ids.words(),
        encoder.counts,
        encoder.saw_text,
        encoder.has_segmented,
        reader,
        said,
    ), ids


def _documents(piece: Piece, reader: CorpusReader) -> Iterator[Document]:
    path = as_path(piece.path)
    if piece.stop - piece.start == piece.size:
        return reader.read_file(path)
    with reading(piece.path), path.open("rb") as file:
        start, stop = (_next_space(file, at, piece.size) for at in (piece.start, piece.stop))
        file.seek(start)
        text = io.BytesIO(file.read(stop - start))
    return reader.read_lines(Member(piece.path, path.name.lower(), text))


def _next_space(file: IO[bytes], at: int, size: int) -> int:
    """Both shards at a cut move it to the same place."""
    if at in (0, size):
        return at
    file.seek(at)
    ahead = file.read(LONGEST_TOKEN)
    while not (space := _SPACE.search(ahead)):
        if not ahead:
            return size
        at, ahead = at + len(ahead), file.read(LONGEST_TOKEN)
    return at + space.start()


class ShardEdges(NamedTuple):
    """What the driver needs to know of a shard's final ids."""

    size: int
    head: Ids
    tail: Ids
    document_ends: Longs


def renumber_shard(
    vocabulary: ShardVocabulary, own: Ids, rows: dict[Word, int], edge: int
) -> tuple[ShardEdges, Ids]:
    new_ids = np.array([rows.get(word, DROPPED) for word in vocabulary.words], np.int32)
    ids, ends = own.copy(), np.empty(np.count_nonzero(own == DOCUMENT_END), np.int64)
    ids = ids[: renumber(ids, new_ids, DROPPED, ends)]
    return ShardEdges(len(ids), ids[:edge].copy(), ids[-edge:].copy(), ends), ids
