"""Event tables, and what goes with a basket."""

import datetime
import json
import random
from pathlib import Path

import numpy as np
import polars
import pytest
from corpora import same_model, segments

import firth
from firth.errors import FirthError, FirthWarning

GROUPING = {"column": "item", "group_by": "basket"}
SMALL = {"dim": 16, "epochs": 5, "quiet": True}


def baskets(count=600, seed=0):
    """A torch goes with its battery, and one of each is like the others."""
    rng = random.Random(seed)
    noise = [f"Thing {number}" for number in range(40)]
    kinds = rng.choices(range(20), k=count)
    return [[f"Torch-{kind}", f"Battery/{kind}", *rng.sample(noise, 2)] for kind in kinds]


def events(**options):
    rows = [(index, item) for index, basket in enumerate(baskets(**options)) for item in basket]
    return polars.DataFrame(rows, ["basket", "item"], orient="row")


@pytest.fixture(scope="module")
def items():
    return firth.train(events(), **GROUPING, **SMALL)


def test_an_item_s_partner_comes_first(items):
    assert [items.recommend([f"Torch-{kind}", "Thing 1"])[0][0] for kind in range(20)] == [
        f"Battery/{kind}" for kind in range(20)
    ]
    assert "Torch-1" not in dict(items.recommend("Torch-1", topn=1000))
    assert (items.settings["negative_exponent"], items.contexts.shape) == (0, (80, 16))


def test_strengths_equal_their_formula(items):
    holds = np.array([[item in basket for item in items] for basket in baskets()], float)
    together = holds.T @ (holds / holds.sum(axis=1, keepdims=True))
    expected = together**2 / np.outer(together.diagonal(), together.diagonal() ** 0.75)
    np.fill_diagonal(expected, 0)
    partners, strengths = items.partners
    np.testing.assert_allclose(strengths, -np.sort(-expected)[:, :50], rtol=1e-5)
    np.testing.assert_allclose(
        strengths * (strengths > 0),
        np.take_along_axis(expected, partners, 1) * (strengths > 0),
        rtol=1e-5,
    )


def test_neither_the_order_of_rows_nor_the_format_matters(items):
    table = polars.concat([events(), events()[:50]]).sample(fraction=1, shuffle=True, seed=0)
    table.write_csv("events.csv", separator=";")
    table.write_parquet("events.parquet")
    for name in ("events.csv", "events.parquet"):
        assert same_model(firth.train(name, column="ITEM", group_by="Basket", **SMALL), items)


def test_a_sequence_is_in_the_order_of_its_times():
    times = ["2011-10-02", "2011-09-30 23:59", "2011-10-01T00:00Z", "2011-10-02"]
    rows = [
        {"s": 1, "item": item, "t": time} for item, time in zip([7, 8, 9, 8.0], times, strict=True)
    ]
    assert segments(rows, column="item", group_by="s", order_by="t") == [[8, 9, 7, 8]]


@pytest.mark.parametrize(
    "form",
    ["%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M %p", "%d.%m.%Y %H:%M", "%Y/%m/%d %H:%M", "%d %b %Y %X"],
)
def test_times_may_be_written_in_any_usual_way(form):
    times = [(2011, 2, 1, 13), (2011, 1, 2, 9), (2011, 2, 1, 2), (2010, 12, 25, 9)]
    rows = [
        {"s": 1, "item": index, "t": datetime.datetime(*time).strftime(form)}
        for index, time in enumerate(times)
    ]
    assert segments(rows, column="item", group_by="s", order_by="t") == [[3, 1, 2, 0]]


def test_baskets_may_be_lists_and_of_any_length():
    model = firth.train(
        [*baskets(), [f"Thing {number % 3000}" for number in range(20_000)]], baskets=True, **SMALL
    )
    assert model.recommend("Torch-3")[0][0] == "Battery/3"


def test_unknown_items(items, model):
    with pytest.warns(FirthWarning, match="skipped: nothing"):
        first, second = items.recommend_batch([["nothing", "Torch-1"], ["nothing"]])
    assert (dict(first), second) == (pytest.approx(dict(items.recommend("Torch-1")), abs=1e-6), [])
    with pytest.raises(KeyError, match="none of the items nothing"):
        items.recommend(["nothing"])
    with pytest.warns(FirthWarning, match="not trained on baskets"):
        assert model.recommend("a1")[0][0][0] == "a"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"column": "item"}, "--group-by"),
        ({}, "--group-by"),
        ({"column": "item", "group_by": "order"}, 'no column "order"'),
        ({"column": "item", "order_by": "day"}, "only with --group-by"),
        ({"column": "item", "group_by": "item"}, "holds the items"),
        (GROUPING | {"order_by": "day"}, "the day '1/2/2011' may have its day or"),
        (
            GROUPING | {"group_by": "day", "column": "basket", "order_by": "item"},
            "'a' has no certain",
        ),
        (GROUPING | {"order_by": "blank"}, "30 rows with no blank"),
    ],
    ids=str,
)
def test_faults_in_a_table_are_named(options, message):
    Path("in.csv").write_text("basket,item,blank,day\n" + "1,a,,1/2/2011\n1,b,,2/1/2011\n" * 15)
    with pytest.raises(FirthError, match=message):
        firth.train("in.csv", **options, **SMALL)


def test_rows_without_a_key_are_counted(topics):
    Path("in.csv").write_text("basket,item\n1,a\n1,b\n,c\n2,\n")
    with pytest.warns(FirthWarning, match="1 row with no basket and 1 row with no item"):
        assert firth.vocab("in.csv", min_count=1, **GROUPING) == {"a": 1, "b": 1}
    with pytest.raises(FirthError, match="applies to tables"):
        firth.vocab(topics, group_by="basket")


def test_the_hit_rate(items):
    pairs = [[f"Torch-{kind}", f"Battery/{kind}", "unknown"] for kind in range(20)] + [["Thing 1"]]
    found = firth.hit_rate(items, pairs, topn=1)
    assert (found.hit_rate, found.ndcg, found.answered, found.total) == (1, 1, 20, 21)
    rows = [{"s": 1, "item": items.words[row], "t": index} for index, row in enumerate([1, 3])]
    found = firth.hit_rate(items, rows, column="item", group_by="s", order_by="t")
    assert (found.popularity_hit_rate, found.popularity_ndcg) == (1, 1 / 2)  # It is third.


def test_the_commands(cli):
    events().write_csv("early.csv")
    events(count=100, seed=1).write_csv("late.csv")
    grouping = "--column", "item", "--group-by", "basket"
    cli("train", "early.csv", *grouping, "-o", "items", "--dim", 16, "--epochs", 5, code=0)
    said = cli("recommend", "items", "Torch-2", "nothing", "--json", code=0)
    assert (json.loads(said.out)[0]["item"], "nothing" in said.err) == ("Battery/2", True)
    assert cli("recommend", "items", "nothing").refused("none of the items")
    (score,) = json.loads(cli("evaluate", "items", "late.csv", *grouping, "--json", code=0).out)
    assert score["score"] > 0.5 > score["sections"][1]["score"]
    assert len(firth.load("items", limit=30).recommend("Thing 1", topn=99)) == 29


def test_a_last_item_that_is_a_repeat_is_a_miss_as_it_is_never_recommended(items):
    def score(sequence):
        rows = [{"s": 1, "item": item, "t": time} for time, item in enumerate(sequence)]
        found = firth.hit_rate(items, rows, column="item", group_by="s", order_by="t", topn=80)
        return found.hit_rate, found.popularity_hit_rate

    assert score(["Torch-1", "Battery/1"]) == (1, 1)
    assert score(["Battery/1", "Torch-1", "Battery/1"]) == (0, 0)
