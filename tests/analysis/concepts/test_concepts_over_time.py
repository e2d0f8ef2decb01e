"""Axes and WEAT by period, on documents in which one word moves from one topic to another."""

import json
from pathlib import Path

import numpy as np
import pytest
from corpora import dated_documents
from scipy import stats

import firth
from firth.analysis.concepts.cells import cells_of, estimate, trend_weights
from firth.errors import FirthWarning, InputError

CHANGED = list(dated_documents(1, lambda year, group: "a" if year < 30 else "b", count=60))
A, B = ["a1", "a2"], ["b1", "b2"]


def test_the_interval_of_a_mean_is_that_of_a_t_test_of_the_groups():
    scores = np.random.RandomState(0).randn(6, 4) + 0.5
    cells = cells_of(scores.ravel(), np.zeros(24, int), np.arange(24) // 4, 1)
    value, low, high, _ = estimate(cells, np.ones(1))
    expected = stats.ttest_1samp(scores.mean(axis=1), 0).confidence_interval()
    assert value == pytest.approx(scores.mean())
    # The jackknife is not scaled by (G - 1) / G, which errs on the safe side.
    assert high - low == pytest.approx((expected.high - expected.low) * np.sqrt(6 / 5))


def test_a_trend_is_the_rise_of_the_fitted_line():
    periods, means, variances = [0, 1, 3], [1, 4, 5], np.array([1, 2, 0.5])
    slope, _ = np.polyfit(periods, means, 1, w=variances**-0.5)
    assert trend_weights(periods, variances) @ means == pytest.approx(3 * slope)


def test_a_word_that_moves_between_the_poles_stands_out(model):
    with pytest.warns(FirthWarning, match="left out of the poles: gone"):
        trends = firth.axis_over_time(
            CHANGED, [*A, "gone"], B, ["bank", "a5"], by="year:1915,1930,1945", model=model
        )
    bank, still = trends
    assert trends.poles == (A, B)
    assert [cell.high < 0 for cell in bank.periods] == [True, True, False, False]
    assert bank.periods[-1].low > 0
    assert (bank.verdict, bank.low > 0, still.verdict) == (
        "stands out",
        True,
        "no difference found",
    )
    assert all(cell.high < 0 for cell in still.periods)


def test_a_word_that_only_grows_commoner_does_not_move(model):
    documents = [
        document
        | {"text": document["text"] + "\na3 rare c4" * (20 if number >= 30 else number % 2)}
        for number, document in enumerate(CHANGED)
    ]
    (rare,) = firth.axis_over_time(documents, A, B, "rare", by="year:1930", model=model)
    assert rare.change == pytest.approx(0, abs=1e-5)
    assert not rare.significant


def test_a_weat_compares_the_same_targets_in_every_period(model):
    documents = [
        document | {"text": document["text"] + ("\nb3 late b4" if number >= 30 else "")}
        for number, document in enumerate(CHANGED)
    ]
    with pytest.warns(FirthWarning, match='left out of all periods: "late" .1900-1929'):
        (test,) = firth.weat_over_time(
            documents, ["bank", "late"], ["c1", "d1"], A, B, by="year:1930", model=model
        )
    early, late = test.periods
    assert (test.word, early.low > 0, late.high < 0) == ("bank v c1, d1", True, True)
    assert test.change == pytest.approx(late.value - early.value)
    assert test.stands_out


def test_one_author_to_a_period_gives_no_interval_and_no_star(model):
    documents = [row | {"author": "ann" if row["year"] < 1930 else "bo"} for row in CHANGED]
    trends = firth.axis_over_time(documents, A, B, "bank", by="year:1930", model=model)
    assert (trends[0].verdict, trends[0].periods[0].low) == ("not tested", None)
    assert "3 groups by author" in trends.summary()
    with pytest.raises(InputError, match="3 groups by author in every period"):
        firth.weat_over_time(documents, "bank", "c1", A, B, by="year:1930", model=model)


def test_categories_have_values_but_no_trend(model):
    documents = [row | {"genre": "xyz"[row["year"] % 3]} for row in CHANGED]
    trends = firth.axis_over_time(documents, A, B, "a5", by="genre", model=model)
    assert (trends[0].p_value, trends[0].periods[2].high < 0) == (None, True)
    assert "have no order" in trends.summary()


def test_the_commands_take_a_model_or_a_corpus(cli, saved):
    groups = ["--x", "a3,a4", "--y", "b3,b4", "--a", "a1", "--b", "b1"]
    result = json.loads(cli("weat", saved, *groups, "--json", code=0).out)
    assert (result["effect_size"] > 1.5, result["p_value"]) == (True, 1 / 6)
    assert cli("weat", saved, *groups, "-o", "weat.png").refused("needs --by")

    Path("dated.jsonl").write_text("\n".join(map(json.dumps, CHANGED)))
    corpus = ["dated.jsonl", "--by", "year:1930", "--model", saved]
    assert "1930-1959" in cli("weat", *corpus, *groups, "--methods", code=0).out
    poles = ["--from", "a1", "--to", "b1"]
    rows = cli("axis", *corpus, *poles, "--words", "bank", "--csv", "-o", "bank.svg", code=0).out
    assert [row.split(",")[1] for row in rows.splitlines()] == ["period", "1900-1929", "1930-1959"]
    assert "stands out" in Path("bank.svg").read_text()
    assert cli("axis", *corpus, *poles).refused("--words is needed")
    assert cli("axis", "dated.jsonl", "--by", "same", *poles, "bank").refused("1 different value")
