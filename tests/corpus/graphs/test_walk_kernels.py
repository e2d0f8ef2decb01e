"""The walks' steps have the chances of node2vec's formula."""

import numpy as np
import pytest
import scipy.sparse
import scipy.stats

from firth.corpus.graphs.reference import step_chances
from firth.corpus.graphs.walks import Neighbours, fill_walks
from firth.corpus.sentinels import BREAK

NODES = 8
STEPS = 20_000


def random_weights(is_weighted, is_directed):
    """A dense matrix with loops, in which each node has an edge to the next."""
    rng = np.random.RandomState(0)
    has_edge = (rng.rand(NODES, NODES) < 0.3) | np.roll(np.eye(NODES, dtype=bool), 1, axis=1)
    weights = has_edge * rng.uniform(0.2, 3, has_edge.shape)
    if not is_directed:
        weights += weights.T
    return weights if is_weighted else np.sign(weights)


def walks_on(weights, p, q, length, key=1):
    walks = np.empty((len(weights), length + 1), np.int32)[:, :-1]
    graph = Neighbours.of(scipy.sparse.csr_array(weights))
    fill_walks(graph, np.arange(len(weights), dtype=np.int32), p, q, key, walks)
    return walks


def assert_drawn_by(observed, chances):
    """A test of chi squared, over rows that are each a distribution."""
    assert not observed[chances == 0].any()
    expected = chances * observed.sum(axis=-1, keepdims=True)
    is_common = expected >= 5
    statistic = np.sum((observed - expected)[is_common] ** 2 / expected[is_common])
    assert scipy.stats.chi2.sf(statistic, is_common.sum()) > 1e-3
    assert observed[~is_common].sum() <= 10 + 2 * expected[~is_common].sum()


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("is_directed", [False, True])
# The last two reject so many draws that steps come to weigh all the neighbours.
@pytest.mark.parametrize(
    ("p", "q"), [(1, 1), (0.25, 4), (4, 0.25), (0.1, 0.5), (1, 0.002), (300, 200)]
)
def test_steps_follow_the_formula(is_weighted, is_directed, p, q):
    weights = random_weights(is_weighted, is_directed)
    walks = walks_on(weights, float(p), float(q), STEPS)
    observed = np.zeros((NODES, NODES, NODES))
    np.add.at(observed, (walks[:, :-2], walks[:, 1:-1], walks[:, 2:]), 1)
    chances = np.zeros_like(observed)
    for previous, current in np.argwhere(weights):
        chances[previous, current] = step_chances(weights, previous, current, p, q)
    assert_drawn_by(observed, chances)


def test_the_first_step_follows_the_weights_alone():
    weights = random_weights(is_weighted=True, is_directed=True)
    graph = Neighbours.of(scipy.sparse.csr_array(weights))
    first_nodes = np.arange(NODES, dtype=np.int32)
    walks = np.empty((NODES, 3), np.int32)[:, :-1]
    observed = np.zeros((NODES, NODES))
    for key in range(500):
        fill_walks(graph, first_nodes, 0.1, 10.0, key, walks)
        observed[first_nodes, walks[:, 1]] += 1
    chances = [step_chances(weights, None, node, 0.1, 10) for node in range(NODES)]
    assert_drawn_by(observed, np.array(chances))


def test_a_walk_stops_at_a_dead_end():
    walks = walks_on(np.eye(3, k=1), 0.5, 2.0, length=4)
    assert walks.tolist() == [[0, 1, 2, BREAK], [1, 2, BREAK, BREAK], [2, BREAK, BREAK, BREAK]]
