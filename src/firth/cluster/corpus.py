"""Encoding a corpus in parallel, so that its word ids stay on the cluster, in shards.

It takes two passes of map and reduce. First each task reads a shard with a vocabulary of its own,
and the driver adds up their word counts and chooses the words to keep. Then each task renumbers its
shard by that vocabulary, and the driver works out where the shards lie in the whole corpus. Laid
end to end, they are exactly the ids that one machine would have made.
"""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import ray

from firth._io.messages import warn
from firth._runtime.arrays import Ids, Longs
from firth._runtime.options import ResourceOptions
from firth.cluster.connection import Cluster, Reference
from firth.cluster.shards import (
    Shard,
    ShardOutline,
    ShardVocabulary,
    cut_shards,
    first_unreadable_path,
    read_shard,
    renumber_shard,
)
from firth.corpus.corpus import sum_of_ids
from firth.corpus.encoding.encode import check_words, choose_words, reader_for, tokenizer_for
from firth.corpus.options import CorpusSettings
from firth.corpus.sentinels import BREAK
from firth.corpus.vocabulary import Vocabulary, corpus_facts
from firth.errors import InputError
from firth.text.documents import Word
from firth.text.sources.files import name_of
from firth.text.sources.reader import CorpusReader

_MOST_PATHS_TO_CHECK = 50


class EncodedShard(NamedTuple):
    """A shard's ids, and their place in the whole corpus."""

    ids: Reference
    skip: int  # 1 if the first id is left out, as a break that would follow another. Otherwise 0.
    start: int  # The position of `ids[skip]` in the whole corpus.
    size: int  # The length of `ids[skip:]`.
    # The nearest ids of the shards on either side, for the windows that reach across a cut.
    before: Ids
    after: Ids


@dataclass(frozen=True, eq=False)
class ShardedCorpus(Vocabulary):
    """An encoded corpus whose ids are in the cluster's object store."""

    shards: list[EncodedShard]
    size: int  # The number of ids, breaks included.
    id_of_word: Reference  # Only kept alive here. Ray needs it to remake a lost shard.


class _WordTotals(NamedTuple):
    """The vocabularies of all shards, added up."""

    words: list[Word]
    counts: Longs
    saw_text: bool
    has_segmented: bool


def encode_on_cluster(
    cluster: Cluster,
    paths: list[str],
    settings: CorpusSettings,
    resources: ResourceOptions,
    margin: int,
) -> ShardedCorpus:
    """Encode these files. Each shard is told `margin` ids of its neighbours on each side."""
    name = name_of(paths)
    reader = reader_for(settings, resources)
    file_shards = cut_shards(reader.find_files(paths), cluster.workers, reader)
    _check_that_nodes_can_read(cluster, file_shards)

    read = cluster.task(read_shard, results=2)
    first_pass = [read(shard, settings, resources, reader) for shard in file_shards]
    totals = _add_vocabularies(cluster, [vocabulary for vocabulary, _ in first_pass], reader)
    reader.report(name)
    check_words(name, totals.words, totals.counts, totals.saw_text, reader)
    kept = choose_words(name, totals.words, totals.counts, settings.limits)
    words = [totals.words[index] for index in kept]
    counts = totals.counts[kept]

    id_of_word = ray.put({word: word_id for word_id, word in enumerate(words)})
    renumber = cluster.task(renumber_shard, results=2)
    # An outline has one id more than the margin, since its first may be skipped.
    second_pass = [
        renumber(vocabulary, local_ids, id_of_word, margin + 1)
        for vocabulary, local_ids in first_pass
    ]
    outlines = cluster.get([outline for outline, _ in second_pass])
    shards = _lay_end_to_end(outlines, [ids for _, ids in second_pass], margin)

    size = shards[-1].start + shards[-1].size
    documents = _count_documents(outlines, shards)
    checksum = _checksum(cluster, shards)
    facts = corpus_facts(
        words, int(counts.sum()), int(totals.counts.sum()), size, documents, checksum
    )
    tokenizer = tokenizer_for(settings.tokenizing, totals.saw_text, totals.has_segmented)
    return ShardedCorpus(
        name, words, counts, tokenizer, facts, settings.recorded(), shards, size, id_of_word
    )


def _check_that_nodes_can_read(cluster: Cluster, shards: list[Shard]) -> None:
    """Try a sample of the files on every node, so that a wrong path fails before any work."""
    ranges = [file_range for shard in shards for file_range in shard]
    stride = len(ranges) // _MOST_PATHS_TO_CHECK + 1
    for node, path in cluster.on_every_node(first_unreadable_path, ranges[::stride]):
        if path:
            raise InputError(
                f"the node {node} cannot read {path}. Put the corpus where every node has it "
                "under one name: on a shared path, or at a URL such as s3://."
            )


def _add_vocabularies(
    cluster: Cluster, references: list[Reference], reader: CorpusReader
) -> _WordTotals:
    """Add up the shards' word counts, and pass on what their readers had to report."""
    counts: Counter[Word] = Counter()
    saw_text = has_segmented = False
    for reference in references:  # One at a time, so that the driver never holds them all.
        vocabulary: ShardVocabulary = cluster.get(reference)
        counts.update(dict(zip(vocabulary.words, vocabulary.counts.tolist(), strict=True)))
        saw_text |= vocabulary.saw_text
        has_segmented |= vocabulary.has_segmented
        reader.merge(vocabulary.reader)
        for message in vocabulary.warnings:
            warn(message)
    totals = np.array(list(counts.values()), np.int64)
    return _WordTotals(list(counts), totals, saw_text, has_segmented)


def _lay_end_to_end(
    outlines: list[ShardOutline], ids_of_shards: list[Reference], margin: int
) -> list[EncodedShard]:
    """Give each shard its position in the whole corpus, and the ids on either side of it."""
    breaks = np.full(margin, BREAK, np.int32)  # What a window sees beyond the ends of the corpus.

    shards = []
    start = 1  # Every corpus opens with a break, which belongs to no shard.
    before = breaks
    for outline, ids in zip(outlines, ids_of_shards, strict=True):
        repeats_break = outline.size > 0 and outline.head[0] == BREAK and before[-1] == BREAK
        skip = 1 if repeats_break else 0
        size = outline.size - skip
        shards.append(EncodedShard(ids, skip, start, size, before, after=breaks))
        start += size
        if size > 0:
            before = np.append(before, outline.tail[-size:])[-margin:]

    after = breaks
    for index in reversed(range(len(shards))):
        shards[index] = shards[index]._replace(after=after)
        head = outlines[index].head[shards[index].skip :]
        after = np.append(head, after)[:margin]
    return shards


def _count_documents(outlines: list[ShardOutline], shards: list[EncodedShard]) -> int:
    """Count the documents that hold any id. An empty one ends where the one before it did."""
    documents = 0
    previous_end = 1
    for outline, shard in zip(outlines, shards, strict=True):
        ends = np.append(previous_end, outline.document_ends + shard.start - shard.skip)
        documents += int(np.count_nonzero(np.diff(ends)))
        previous_end = int(ends[-1])
    return documents


def _checksum(cluster: Cluster, shards: list[EncodedShard]) -> int:
    """Return the checksum of the whole corpus, which is the sum of those of its parts."""
    task = cluster.task(_checksum_of_shard)
    of_shards: list[int] = cluster.get(
        [task(shard.ids, shard.skip, shard.start) for shard in shards]
    )
    of_opening_break = sum_of_ids([np.array([BREAK], np.int32)])
    return of_opening_break + sum(of_shards)


def _checksum_of_shard(ids: Ids, skip: int, start: int) -> int:
    return sum_of_ids([ids[skip:]], start)
