"""Training on graphs."""

import itertools
import random
from pathlib import Path

import networkx
import numpy as np
import pytest
from corpora import TOPICS, WORDS_IN_TOPIC, purity

import firth
from firth.corpus.graphs import encode
from firth.corpus.graphs.encode import encode_graph
from firth.errors import FirthWarning, InputError, SettingsError
from firth.training import graphs

SMALL = {"graph": True, "dim": 16, "quiet": True}


def community_edges():
    """Each node has six edges to nodes of its own letter. One in five has one to any node."""
    rng = random.Random(0)
    nodes = [f"{topic}{digit}" for topic in TOPICS for digit in range(WORDS_IN_TOPIC)]
    inner = [(node, f"{node[0]}{rng.randrange(WORDS_IN_TOPIC)}") for node in nodes * 6]
    return inner + [(node, rng.choice(nodes)) for node in nodes[::5]]


EDGES = community_edges()


def walks_of(edges, seed=1, **options):
    corpus = encode_graph(edges, {"graph": True, "quiet": True, **options}, seed)
    names = [corpus.words[node] if node >= 0 else "|" for node in corpus.read()]
    return [walk.split() for walk in " ".join(names).strip("|").split("|")]


@pytest.mark.parametrize("method", ["svd", "skipgram"])
def test_nodes_of_one_community_come_close(method):
    assert purity(firth.train(EDGES, method=method, p=0.5, q=2, **SMALL)) > 0.95


def test_the_method_follows_the_graph_s_size_and_the_options(monkeypatch):
    assert firth.train(EDGES, **SMALL).settings["method"] == "svd"
    assert firth.train(EDGES, epochs=2, **SMALL).settings["method"] == "skipgram"
    monkeypatch.setattr(graphs, "MOST_NODES_FOR_SVD", 59)
    settings = firth.train(EDGES, **SMALL).settings
    assert (settings["method"], settings["epochs"], settings["window"]) == ("skipgram", 1, 10)


def test_the_names_of_nodes_are_never_pooled_as_forms():
    _, options = graphs.with_walks(EDGES, {"method": "hybrid", **SMALL})
    assert options["pool_forms"] is False


def test_each_node_starts_its_walks_and_they_follow_the_edges():
    walks = walks_of(EDGES, walks=3, walk_length=7, directed=True, q=0.5)
    assert sorted(walk[0] for walk in walks) == sorted([*{source for source, _ in EDGES}] * 3)
    assert {len(walk) for walk in walks} == {7}
    assert {step for walk in walks for step in itertools.pairwise(walk)} <= set(EDGES)
    assert len(set(map(tuple, walks))) == len(walks)


def test_a_dead_end_gets_walks_that_lead_to_it():
    edges = [("root", "hub"), *(("hub", f"leaf{number}") for number in range(50))]
    walks = walks_of(edges, walks=1, directed=True)
    assert all(["root", "hub", f"leaf{number}"] in walks for number in range(50))


def test_only_the_graph_and_the_seed_decide_the_walks(monkeypatch):
    options = {"p": 2.0, "q": 0.5, "walks": 2, "walk_length": 9}
    expected = walks_of(EDGES, threads=1, **options)
    assert walks_of(EDGES, seed=2, **options) != expected
    monkeypatch.setattr(encode, "_STEPS_AT_ONCE", 50)
    monkeypatch.setattr(encode, "_MOST_BYTES_IN_MEMORY", 0)
    assert walks_of([edge[::-1] for edge in EDGES[::-1]], threads=3, **options) == expected


def test_threads_do_not_change_the_vectors():
    one, three = (firth.train(EDGES, q=2, epochs=1, threads=n, **SMALL) for n in (1, 3))
    assert one.matrix.tobytes() == three.matrix.tobytes()


@pytest.mark.parametrize("method", ["svd", "skipgram"])
@pytest.mark.parametrize("target", [None, "alone"])
def test_a_node_without_edges_to_others_gets_zeros(method, target):
    with pytest.warns(FirthWarning, match="1 node without edges.*: alone"):
        model = firth.train([*EDGES, ("alone", target)], method=method, **SMALL)
    assert not model["alone"].any()
    assert np.isfinite(model.matrix).all()
    assert model.matrix[:-1].any(axis=1).all()


def test_the_command_keeps_names_as_they_are(cli):
    Path("edges.csv").write_text("source,target\n007,7\n7,Ann Lee\nAnn Lee,ann\nann,007\n7,7\n")
    outcome = cli("train", "edges.csv", "--graph", "--q", "0.5", "-o", "nodes", code=0)
    assert "4 nodes, 5 undirected edges" in outcome.err
    model = firth.load("nodes")
    assert sorted(model.words) == ["007", "7", "Ann Lee", "ann"]
    assert (model.settings["q"], model.settings["directed"], model.corpus["edges"]) == (
        0.5,
        False,
        5,
    )
    assert "Ann Lee" in cli("similar", "nodes", "007", code=0).out


@pytest.mark.parametrize(
    "options",
    [{"min_count": 5}, {"subwords": True}, {"phrases": True}, {"baskets": True}, {"resamples": 3}],
)
def test_options_for_texts_are_refused(options):
    with pytest.raises(SettingsError, match="with --graph"):
        firth.train(EDGES, **SMALL, **options)


def test_a_graph_is_not_taken_for_a_text():
    with pytest.raises(SettingsError, match="--q applies only with --graph"):
        firth.train(EDGES, q=2)
    with pytest.raises(InputError, match="graph=True"):
        firth.train(networkx.Graph(EDGES))
