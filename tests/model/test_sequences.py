"""A model of sequences heeds their order."""

import numpy as np
import pytest

import firth
from firth.cooccurrence import partner_tables, sequences
from firth.errors import FirthWarning, InputError

COLUMNS = {"column": "item", "group_by": "user", "order_by": "time"}
QUICK = {"dim": 16, "epochs": 1, "min_count": 1, "quiet": True}
EPISODES = 60


def viewings(seed, count=150):
    """Each viewer watches some episodes of a series in turn. The last is followed by the first."""
    random = np.random.RandomState(seed)
    starts, lengths = random.randint(EPISODES, size=count), random.randint(1, 30, size=count)
    return [
        [(start + step) % EPISODES for step in range(length)]
        for start, length in zip(starts.tolist(), lengths.tolist(), strict=True)
    ]


def events(histories):
    return [
        {"user": user, "item": item, "time": time}
        for user, history in enumerate(histories)
        for time, item in enumerate(history)
    ]


def strengths_of(model):
    """A matrix whose rows and columns are the episodes' numbers."""
    episodes = np.array(model.words)
    matrix = np.zeros((EPISODES, EPISODES))
    np.add.at(matrix, (episodes[:, None], episodes[model.partners.items]), model.partners.strengths)
    return matrix


def plain_counts(histories):
    counts = np.zeros((EPISODES, EPISODES))
    for history in histories:
        for position, item in enumerate(history):
            for distance, follower in enumerate(history[position + 1 : position + 21], 1):
                counts[item, follower] += distance**-0.5
    np.fill_diagonal(counts, 0)
    return counts + counts.T / 2, np.bincount(np.concatenate(histories))


def plain_strengths(histories):
    counts, uses = plain_counts(histories)
    return counts / np.outer(uses**0.75, uses**0.25)


@pytest.fixture(scope="module")
def series():
    return firth.train(events(viewings(0)), **COLUMNS, **QUICK)


def test_strengths_equal_their_formula_in_blocks_of_any_size(monkeypatch):
    monkeypatch.setattr(sequences, "_USES_AT_ONCE", 50)
    monkeypatch.setattr(partner_tables, "_PAIRS_AT_ONCE", 500)
    histories = [*viewings(0), [3, 3, 9, 3]]
    model = firth.train(events(histories), **COLUMNS, **QUICK)
    np.testing.assert_allclose(strengths_of(model), plain_strengths(histories), rtol=1e-5)


def test_what_came_last_decides(series):
    series.save("series")
    for model in (series, firth.load("series")):
        assert model.recommend([10, 40], topn=1)[0][0] == 41
        assert model.recommend([40, 10], topn=1)[0][0] == 11
        assert model.recommend([40, 10, 40], topn=1)[0][0] == 41
    assert len(firth.load("series", limit=9).recommend(series.words[0], topn=None)) == 8


def test_no_item_of_a_long_history_is_recommended(series):
    assert {item for item, _ in series.recommend(range(58))} == {58, 59}


def test_an_update_adds_its_sequences(series):
    updated = firth.train(events(viewings(1, 40)), init=series, **QUICK)
    updated = firth.train(viewings(2, 40), init=updated, **QUICK)
    expected = plain_strengths(viewings(0) + viewings(1, 40) + viewings(2, 40))
    np.testing.assert_allclose(strengths_of(updated), expected, rtol=1e-4)
    assert updated.recommend([40, 10], topn=1)[0][0] == 11


def test_the_baselines_equal_their_formulas(series):
    random = np.random.RandomState(0)
    tests = [random.permutation(EPISODES)[:8].tolist() for _ in range(100)]
    counts, uses = plain_counts(viewings(0))
    cosines = counts / np.sqrt(np.outer(uses, uses))

    def hit_rate(score):
        hits = []
        for *history, last in tests:
            scores = score(history)
            scores[history] = -1
            hits.append(last in np.argsort(-scores)[:20])
        return np.mean(hits)

    found = firth.hit_rate(series, events(tests), **COLUMNS, topn=20)
    decays = 0.7 ** np.arange(6, -1, -1)
    assert found.counts_hit_rate == hit_rate(lambda history: decays @ counts[history])
    assert found.knn_hit_rate == hit_rate(lambda history: cosines[history[-5:]].sum(axis=0))


def test_an_unknown_last_item_is_a_miss_and_lists_are_sequences(series):
    found = firth.hit_rate(series, [[5, 6, 7], [5, 6, 7, 999], [999, 5]], topn=1)
    assert (found.hit_rate, found.answered, found.total) == (0.5, 2, 3)


def test_scoring_sequences_without_their_order_is_pointed_out(series):
    with pytest.warns(FirthWarning, match="give --order-by"):
        firth.hit_rate(series, events([[5, 6]]), column="item", group_by="user")


def test_a_history_may_be_floats_as_in_pandas_but_not_a_set(series):
    assert series.recommend(np.array([3.0, 4.0])) == series.recommend([3, 4])
    with pytest.raises(InputError, match="a set has no order"):
        series.recommend({3, 4})


def test_a_test_with_no_known_item_shows_one_of_the_model_s(series):
    with pytest.raises(InputError, match=r"no sequence has .* Check --column: .* such as \d"):
        firth.hit_rate(series, events([[100, 101]]), **COLUMNS, quiet=True)
