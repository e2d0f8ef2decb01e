"""From a graph to a corpus of walks."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from firth._io.messages import counted, some_of, warn
from firth._io.options import OutputOptions
from firth._io.spool import Spool
from firth._kernels.counter_rng import coprime_strides, key_for
from firth._runtime.arrays import Ids, Longs
from firth._runtime.memory import Budget
from firth._runtime.options import ResourceOptions
from firth._runtime.threads import ThreadPool
from firth.config.options import Given, group_of, recorded
from firth.corpus.corpus import ID_BYTES, Corpus
from firth.corpus.encoding.encode import keep_words
from firth.corpus.graphs.graph import Graph
from firth.corpus.graphs.sources import read_graph
from firth.corpus.graphs.walks import Neighbours, fill_walks
from firth.corpus.id_kernels import tally
from firth.corpus.options import CorpusSettings, GraphOptions
from firth.corpus.sentinels import BREAK, DOCUMENT_END
from firth.corpus.vocabulary import Vocabulary
from firth.text.words.tokenizer import Tokenizer

# Nodes keep their names, and none is left out.
WHOLE_NAMES = {"pretokenized": True, "keep_case": True, "min_count": 1}
_STEPS_AT_ONCE = 1 << 18
# Walks can be far larger than their graph, so more than this waits on the disk.
_MOST_BYTES_IN_MEMORY = 100_000_000
_SHARE_OF_MEMORY = 0.25


def encode_graph(source: Any, given: Given, seed: int) -> Corpus:
    """Read a graph and walk on it. Every node is a word, and each walk is a segment."""
    options = group_of(GraphOptions, given)
    resources = group_of(ResourceOptions, given)
    settings = CorpusSettings.of({**given, **WHOLE_NAMES})
    budget = Budget(resources.memory, group_of(OutputOptions, given).folder)
    name, graph = read_graph(source, settings.reading, options.directed, resources.quiet)
    walker = Walker(graph, options, seed)
    nodes = graph.nodes
    made_with = settings.recorded() | recorded(options) | {"directed": graph.is_directed}
    edge_count = graph.edge_count
    del graph

    size = len(nodes) * options.walks * (options.walk_length + 1) * ID_BYTES
    if size > _MOST_BYTES_IN_MEMORY:
        budget.require_disk(size, "the walks (see --walks and --walk-length)")
    ids = budget.spool(_SHARE_OF_MEMORY if size <= _MOST_BYTES_IN_MEMORY else 0)
    counts = np.zeros(len(nodes), np.int64)
    _write_walks(walker, ids, counts, resources.threads)
    _warn_of_nodes_without_edges(name, [nodes[node] for node in np.flatnonzero(counts == 0)])

    all_nodes = Vocabulary(name, list(nodes), counts, Tokenizer(pretokenized=True), {}, made_with)
    most_visited_first = np.argsort(-counts, kind="stable").tolist()
    corpus = keep_words(all_nodes, most_visited_first, ids, field_writer=None)
    corpus.facts["edges"] = edge_count
    return corpus


class Walker:
    """It makes a graph's walks in batches, each of which depends only on the seed."""

    def __init__(self, graph: Graph, options: GraphOptions, seed: int) -> None:
        self._options = options
        self._seed = seed
        self._forward = Neighbours.of(graph.matrix)
        # A walk round a lone loop says nothing of its node, whose vector would be noise.
        has_neighbours = graph.has_neighbours()
        can_leave = np.diff(self._forward.starts) > 0
        self._first_nodes = np.flatnonzero(has_neighbours & can_leave).astype(np.int32)
        # No walk can start at a dead end, and few may reach it. So it gets walks that end there,
        # which are made backwards.
        self._dead_ends = np.flatnonzero(has_neighbours & ~can_leave).astype(np.int32)
        self._backward = Neighbours.of(graph.matrix.T.tocsr()) if len(self._dead_ends) else None

    def batches(self) -> Iterator[tuple[Ids, int, bool]]:
        """For each batch: its nodes, the key of its random numbers, and whether it runs back."""
        batch_size = max(_STEPS_AT_ONCE // self._options.walk_length, 1)
        for number in range(self._options.walks):
            key = key_for(self._seed, "walks", number)
            for nodes, is_backward in ((self._first_nodes, False), (self._dead_ends, True)):
                (stride,) = coprime_strides(key, np.array([len(nodes)]))
                shuffled = nodes[np.arange(len(nodes)) * stride % max(len(nodes), 1)]
                for start in range(0, len(nodes), batch_size):
                    yield shuffled[start : start + batch_size], key, is_backward

    def walk(self, batch: tuple[Ids, int, bool]) -> Ids:
        """A row for each of the batch's nodes, with its walk and at least one break."""
        nodes, key, is_backward = batch
        options = self._options
        graph = self._backward if is_backward else self._forward
        assert graph
        rows = np.full((len(nodes), options.walk_length + 1), BREAK, np.int32)
        walks = rows[:, :-1]
        fill_walks(graph, nodes, options.p, options.q, key, walks)
        if is_backward:
            walks[:] = np.flip(walks, axis=1)
        return rows


def _write_walks(walker: Walker, ids: Spool, counts: Longs, threads: int | None) -> None:
    """Write all the walks as one document, and count each node's visits."""
    ids.write(np.array([BREAK], np.int32))
    with ThreadPool(threads) as pool:
        for rows in pool.map(walker.walk, walker.batches(), at_once=2 * pool.size):
            tally(rows.ravel(), counts, rows.size)
            ids.write(rows)
    ids.write(np.array([DOCUMENT_END], np.int32))


def _warn_of_nodes_without_edges(name: str, nodes: list[str]) -> None:
    if nodes:
        warn(
            f"{name} has {counted(len(nodes), 'nodes')} without edges to others, whose vectors "
            f"are zeros: {some_of(nodes, 10)}"
        )
