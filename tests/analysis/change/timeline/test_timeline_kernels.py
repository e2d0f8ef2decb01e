"""The kernels behind `timeline` and `uses`, against their formulas in NumPy."""

import itertools

import numpy as np
import pytest

import firth
from firth.analysis.change.timeline import scan
from firth.analysis.change.timeline.dating import measure_change
from firth.analysis.change.timeline.series import Series
from firth.analysis.retrieval import contexts, uses


@pytest.mark.parametrize("most_held", [0, 100])
def test_a_use_s_vector_sums_its_weighted_neighbours_up_to_a_break(model, monkeypatch, most_held):
    monkeypatch.setattr(contexts, "_MOST_IDS_HELD", most_held)
    lines = ["a1 a2 b1 a1 c3 new d1 d2 e1 a1".split(), ["f1"], ["b1", "b2"]]
    corpus = firth.encode(lines, min_count=1)
    known = [word for word in corpus.words if word in model]
    shares = np.array([corpus.counts[corpus.words.index(word)] for word in known]) / corpus.tokens
    weights = 1e-3 / (1e-3 + shares)
    directions = model[known] / np.linalg.norm(model[known], axis=1, keepdims=True)
    directions -= np.average(directions, axis=0, weights=weights * shares)
    rows = directions * (weights / np.linalg.norm(directions, axis=1))[:, None]

    expected = []
    for line in lines:
        for index in range(len(line)):
            near = line[max(index - 6, 0) : index] + line[index + 1 : index + 7]
            total = rows[[known.index(word) for word in near if word in known]].sum(axis=0)
            expected.append(total / (np.linalg.norm(total) or 1))
    vectors = contexts.Contexts(corpus, model).at(np.flatnonzero(corpus.read() >= 0))
    np.testing.assert_allclose(vectors, expected, atol=1e-5)


def test_positions_are_the_same_in_several_passes(monkeypatch):
    monkeypatch.setattr(uses, "_POSITIONS_AT_ONCE", 3)
    corpus = firth.encode([list("abacabad"), list("dcba")], min_count=1)
    word_ids = [2, 0, 3, 1]
    for word_id, positions in zip(word_ids, uses.positions_of(corpus, word_ids), strict=True):
        assert positions.tolist() == np.flatnonzero(corpus.read() == word_id).tolist()


def test_the_effect_is_the_distance_less_its_noise_over_the_lengths():
    rng = np.random.RandomState(0)
    vectors = np.float32(rng.randn(12, 16) + (np.arange(12) >= 4)[:, None])
    ones, numbers = np.ones(12, np.float32), np.arange(12)
    series = Series(numbers, numbers, ones, ones, vectors, numbers + 100)
    before, after = vectors[:4], vectors[4:]
    noise = before.var(axis=0, ddof=1).sum() / 4 + after.var(axis=0, ddof=1).sum() / 8
    means = np.array([before.mean(axis=0), after.mean(axis=0)])
    expected = (np.sum(np.diff(means, axis=0) ** 2) - noise) / np.sum(means**2)
    size = measure_change(series, 4)
    assert (size.effect, size.carrying_group) == (pytest.approx(expected, rel=1e-4), None)
    vectors[9] += 30
    assert measure_change(series, 4).carrying_group == 109


def test_the_p_value_is_the_share_of_all_patterns_of_signs():
    rng = np.random.RandomState(0)
    count = 24
    groups = rng.permutation(count) % 8  # They overlap in time.
    vectors = rng.randn(count, 16).astype(np.float32) + 0.3 * (np.arange(count) > 11)[:, None]
    ones = np.ones(count, np.float32)
    series = Series(np.arange(count), groups, ones, ones, np.float32(vectors), np.arange(8))
    splits = scan.allowed_splits(series.ranks, groups)
    scanned = scan.Scan(series, splits)

    def statistic(residuals):
        sums = np.cumsum(residuals - residuals.mean(axis=0), axis=0)[splits - 1]
        return np.max(np.sum(sums**2, axis=1) * count / (splits * (count - splits)))

    residuals = scanned.residuals.values
    assert scanned.statistic == pytest.approx(statistic(residuals), rel=1e-4)
    flipped = [
        statistic(residuals * np.array(signs)[groups, None] / np.sqrt(1 - 1 / 8))
        for signs in itertools.product([-1, 1], repeat=8)
    ]
    exact = np.mean(np.array(flipped) >= scanned.statistic)
    assert 0.02 < exact < 0.9
    p_values = [scanned.p_value(key, 10)[0] for key in range(0, 1000 << 32, 1 << 32)]
    assert np.mean(p_values) == pytest.approx((10 * exact + 1) / 11, abs=0.015)
