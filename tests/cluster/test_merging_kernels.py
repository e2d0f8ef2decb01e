"""The parts of an exchange between replicas, each against its plain formula."""

import numpy as np
import pytest

from firth._kernels.rows import Table
from firth.cluster.changes import add_changes, changes_between
from firth.cluster.merging import Curvature, merge
from firth.cluster.timetable import Timetable

DIM = 13
ROWS = np.arange(5)
FIRST_ACCUMULATOR = 100


def as_changes(values, growth):
    changed = Table(len(ROWS), DIM)
    changed.values[:] = values
    changed.accumulators[:] = growth
    return changes_between(Table(len(ROWS), DIM), changed, ROWS)


def merged(values_of_replicas, growth_of_replicas, partners, stiffness=0.5):
    accumulators = np.full(len(ROWS), FIRST_ACCUMULATOR, np.float32)
    curvature = Curvature(accumulators, np.ones_like(accumulators), partners, stiffness)
    changes = list(map(as_changes, values_of_replicas, growth_of_replicas))
    table = Table(len(ROWS), DIM)
    add_changes(table, ROWS, merge(changes, curvature))
    return table


def test_a_change_of_any_size_survives_its_16_bits():
    rng = np.random.default_rng(0)
    old, new, rebuilt = Table(6, DIM), Table(6, DIM), Table(6, DIM)
    sizes = np.array([0, 1e-9, 1, 1, 1e9, 1])[:, None]
    new.values[:] = sizes * rng.normal(size=(6, DIM))
    new.values[3, 1:] = 0  # All of its length is in one number.
    new.accumulators[:] = 7
    changes = changes_between(old, new, ROWS[::-1].copy())
    add_changes(rebuilt, ROWS[::-1].copy(), changes)
    assert sum(array.nbytes for array in changes) == len(ROWS) * (2 * DIM + 8)
    assert (abs(rebuilt.values - new.values)[ROWS] <= 2e-4 * sizes[ROWS]).all()
    assert rebuilt.accumulators.tolist() == [7, 7, 7, 7, 7, 0]
    assert not rebuilt.values[5].any()


@pytest.mark.parametrize("partner_count", [3, 50])  # Three leave most axes unused.
def test_a_merge_follows_its_formula(partner_count):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(4, len(ROWS), DIM))
    growth = rng.uniform(0, 1000, (4, len(ROWS)))
    partners = rng.normal(1, 1, (partner_count, DIM)).astype(np.float32)
    result = merged(values, growth, partners)

    shares = partners.T @ partners / np.sum(partners**2)
    progress = np.sqrt(FIRST_ACCUMULATOR + growth) - np.sqrt(FIRST_ACCUMULATOR)
    identity = np.eye(DIM)
    for row in ROWS:
        of_replicas = zip(progress[:, row], values[:, row], strict=True)
        pull = sum((identity + x * shares) @ change for x, change in of_replicas)
        expected = np.linalg.solve(identity + progress[:, row].sum() * shares, pull)
        np.testing.assert_allclose(result.values[row], expected, atol=5e-3)
    np.testing.assert_allclose(result.accumulators, growth.sum(axis=0), rtol=1e-6)


def test_changes_are_averaged_along_a_stiff_axis_and_summed_across_it():
    along_first_axis = np.eye(1, DIM, dtype=np.float32)
    result = merged([1, 1, 1, 1], [1e6] * 4, along_first_axis)
    np.testing.assert_allclose(result.values[0, :3], [1, 4, 4], atol=0.01)


def test_a_word_that_one_replica_met_keeps_its_whole_change():
    result = merged([0, 1, 0], [0, 1e4, 0], np.ones((1, DIM), np.float32))
    np.testing.assert_allclose(result.values, 1, atol=1e-3)


def test_changes_are_summed_while_the_other_matrix_is_zero():
    result = merged([1, 2], [50, 50], np.zeros((4, DIM), np.float32))
    np.testing.assert_allclose(result.values, 3, atol=1e-3)


def test_frequent_words_are_exchanged_more_often_within_the_budget():
    words = 50_000
    timetable = Timetable(1e5 / np.arange(1, words + 1) + 4, steps=32, replicas=2)
    exchanges = np.zeros(words)
    last_exchange = np.full(words, -1)
    for step in range(32):
        due = timetable.words_due(step)
        assert np.array_equal(timetable.steps_apart(step, due), step - last_exchange[due])
        last_exchange[due] = step
        exchanges[due] += 1
    assert (last_exchange == 31).all()
    assert exchanges[0] == 32
    assert exchanges[100] > exchanges[5000] > exchanges[-1]
    assert 3 < exchanges.mean() < 3.51


@pytest.mark.parametrize("steps", [1, 2, 32])
def test_a_small_vocabulary_is_exchanged_after_every_step(steps):
    timetable = Timetable(np.array([1000.0, 3, 0]), steps, replicas=2)
    assert all(timetable.words_due(step).tolist() == [0, 1, 2] for step in range(steps))
