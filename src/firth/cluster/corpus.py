"""A corpus whose ids lie in the cluster's object store, a shard here and a shard there."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from firth._io.messages import warn
from firth._runtime.arrays import Ids
from firth._runtime.options import ResourceOptions
from firth.cluster import shards
from firth.cluster.connection import Cluster
from firth.corpus.corpus import sum_of_ids
from firth.corpus.encode import check_words, choose_words, reader_for, tokenizer_for
from firth.corpus.options import CorpusSettings
from firth.corpus.sentinels import BREAK
from firth.corpus.vocabulary import Vocabulary, corpus_facts
from firth.errors import InputError
from firth.text.documents import Word
from firth.text.sources.files import name_of

_PATHS_TO_CHECK = 50


class Part(NamedTuple):
    ids: Any  # A reference.
    skip: int  # 1 if it starts with a break that would follow another.
    start: int  # In the whole corpus.
    size: int
    before: Ids  # The neighbouring ids.
    after: Ids


@dataclass(frozen=True, eq=False)
class SpreadCorpus(Vocabulary):
    parts: list[Part]
    size: int
    rows: Any  # A reference to each word's id, which Ray needs to remake a lost part.


def encode_on(
    cluster: Cluster,
    paths: list[str],
    settings: CorpusSettings,
    resources: ResourceOptions,
    margin: int,
) -> SpreadCorpus:
    name, reader = name_of(paths), reader_for(settings, resources)
    cut = shards.cut_shards(reader.find_files(paths), cluster.workers, reader)
    pieces = [piece for shard in cut for piece in shard]
    sample = pieces[:: len(pieces) // _PATHS_TO_CHECK + 1]
    for node, missing in cluster.on_every_node(shards.check_readable, sample):
        if missing:
            raise InputError(
                f"the node {node} cannot read {missing}. Put the corpus where every node has it "
                "under one name: on a shared path, or at a URL such as s3://."
            )
    read = [cluster.task(shards.read_shard, 2)(shard, settings, resources, reader) for shard in cut]
    seen: Counter[Word] = Counter()
    saw_text = has_segmented = False
    for reference, _ in read:
        vocabulary = cluster.get(reference)
        seen.update(dict(zip(vocabulary.words, vocabulary.counts.tolist(), strict=True)))
        saw_text |= vocabulary.saw_text
        has_segmented |= vocabulary.has_segmented
        reader.merge(vocabulary.reader)
        for message in vocabulary.warnings:
            warn(message)
    reader.report(name)
    all_words, all_counts = list(seen), np.array(list(seen.values()), np.int64)
    check_words(name, all_words, all_counts, saw_text, reader)
    kept = choose_words(name, all_words, all_counts, settings.limits)
    words, counts = [all_words[at] for at in kept], all_counts[kept]

    rows = cluster.ray.put({word: row for row, word in enumerate(words)})
    final = [cluster.task(shards.renumber_shard, 2)(*own, rows, margin + 1) for own in read]
    parts, documents = _joined(
        cluster.get([own[0] for own in final]), [own[1] for own in final], margin
    )
    sums = cluster.get(
        [cluster.task(_sum_of_part)(part.ids, part.skip, part.start) for part in parts]
    )
    size = parts[-1].start + parts[-1].size
    ids_sum = sum(sums) + sum_of_ids([np.array([BREAK], np.int32)])
    facts = corpus_facts(words, int(counts.sum()), int(all_counts.sum()), size, documents, ids_sum)
    tokenizer = tokenizer_for(settings.tokenizing, saw_text, has_segmented)
    return SpreadCorpus(
        name, words, counts, tokenizer, facts, settings.recorded(), parts, size, rows
    )


def _sum_of_part(ids: Ids, skip: int, start: int) -> int:
    return sum_of_ids([ids[skip:]], start)


def _joined(
    all_edges: list[shards.ShardEdges], ids: list[Any], margin: int
) -> tuple[list[Part], int]:
    """The shards as one machine's stream of ids, and its number of documents."""
    breaks = np.full(margin, BREAK, np.int32)
    parts, start, before = [], 1, breaks
    documents, last_end = 0, 1
    for edges, own in zip(all_edges, ids, strict=True):
        skip = int(edges.size > 0 and edges.head[0] == before[-1] == BREAK)
        size = edges.size - skip
        parts.append(Part(own, skip, start, size, before, breaks))
        ends = np.append(last_end, edges.document_ends + start - skip)
        documents, last_end = documents + int(np.count_nonzero(np.diff(ends))), int(ends[-1])
        start, before = start + size, np.append(before, edges.tail[-size:][:size])[-margin:]
    after = breaks
    for at in reversed(range(len(parts))):
        parts[at] = parts[at]._replace(after=after)
        after = np.append(all_edges[at].head[parts[at].skip :], after)[:margin]
    return parts, documents
