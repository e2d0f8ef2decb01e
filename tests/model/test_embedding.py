"""Vectors for documents."""

import csv
import json
import random
from pathlib import Path

import joblib
import numpy as np
import pandas
import polars
import pytest
from corpora import TOPICS, topic_lines
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import firth
from firth.corpus import corpus as corpus_module
from firth.model import embedding
from firth.model.search import unit
from firth.sklearn import TextVectorizer

TEXTS = ["a1 a2 A2 b1", "", "zzz", "c1, c2!", "d1 " * 30 + "e1"]


def plainly(model, text, rows):
    found = [model.find(word) for word in model.tokenizer.tokenize(text)]
    found = [row for row in found if row is not None]
    return rows[found].sum(axis=0) / max(len(found), 1)


def long_documents(count=240):
    rng = random.Random(0)
    topics = rng.choices(TOPICS, k=count)
    return [
        " ".join(topic_lines(9, index, topic * 9 + TOPICS)) for index, topic in enumerate(topics)
    ], topics


def test_the_statistics_equal_a_plain_count():
    texts, _ = long_documents()
    model = firth.train(texts, dim=16, output="model", quiet=True)
    holds = np.array([[text.split().count(word) for word in model] for text in texts])
    weights = np.sqrt(np.log((len(texts) + 2) / (np.sum(holds > 0, axis=0) + 1)))
    rows = unit(model.matrix) - model.counts @ unit(model.matrix) / model.counts.sum()
    topics = 2 * (holds > 0).T @ unit(holds @ (rows * weights[:, None]))
    rows = (rows + topics / (np.sum(holds > 0, axis=0) + 2)[:, None]) * weights[:, None]
    expected = [plainly(model, text, rows) for text in TEXTS]
    np.testing.assert_allclose(firth.load("model").embed(TEXTS), expected, atol=1e-4)
    turned = firth.align(model, firth.train(texts, dim=16, seed=2, quiet=True)).embed(TEXTS)
    np.testing.assert_allclose(turned @ turned.T, expected @ np.transpose(expected), atol=1e-3)


def test_none_and_a_foreign_model_take_the_plain_mean(model):
    foreign = firth.Model(model.words, model.matrix, tokenizer=model.tokenizer)
    expected = [plainly(model, text, model.matrix) for text in TEXTS]
    for found in (model.embed(TEXTS, weights="none"), foreign.embed(TEXTS)):
        np.testing.assert_allclose(found, expected, atol=1e-6)


def test_a_text_s_bytes_owe_nothing_to_its_batch(model, monkeypatch):
    monkeypatch.setattr(embedding, "_LONGEST_SUM", 7)
    monkeypatch.setattr(corpus_module, "IDS_AT_ONCE", 20)
    texts = [*TEXTS, *topic_lines(40), "", "\n".join(topic_lines(30))]
    together = model.embed(texts, threads=3)
    assert together.tobytes() == np.array([model.embed(text) for text in texts]).tobytes()
    rows = model.text_weights.rows(model.matrix)
    np.testing.assert_allclose(together, [plainly(model, text, rows) for text in texts], atol=1e-5)


def test_every_kind_of_source_gives_the_same_rows(model, capsys):
    table = polars.DataFrame({"id": range(5), "body": [text or None for text in TEXTS]})
    table.write_parquet("in.parquet")
    table.write_csv("in.csv")
    table.write_ndjson("in.jsonl")
    expected = model.embed(iter(TEXTS))
    assert "2 of 5 texts had no known word" in capsys.readouterr().err
    for source in (table, "in.parquet", Path("in.csv"), ["in.jsonl"]):
        assert (model.embed(source, column="body") == expected).all()
    assert (model.embed(firth.encode(TEXTS, min_count=1)) == expected[[0, 2, 3, 4]]).all()
    Path("a1.txt").write_text("c1 c2")
    for source in (Path("a1.txt"), Path("*.txt"), [Path("a1.txt")], Path().glob("*.txt")):
        assert (model.embed(source) == expected[3:4]).all()


def test_phrases_are_joined_as_in_training():
    model = firth.train(
        [f"{line} new york" for line in topic_lines()], phrases=True, dim=16, quiet=True
    )
    np.testing.assert_allclose(model.embed("New York", weights="none"), model["new_york"])


@pytest.fixture
def reviews():
    with open("in.csv", "w", newline="") as file:
        rows = [(f"={index}", "x", text) for index, text in enumerate([*TEXTS, "c3 c4"])]
        csv.writer(file).writerows([("id", "vector", "body"), *rows])
    return "in.csv", "--column", "body"


def test_the_embed_command(cli, model, saved, reviews):
    expected = model.embed([*TEXTS, "c3 c4"])
    for name in ("out.parquet", "out.csv", "out.npy"):
        assert "2 of 6" in cli("embed", saved, *reviews, "-o", name, code=0).err
    table, cells = polars.read_parquet("out.parquet"), pandas.read_csv("out.csv")
    assert (table["vector"].to_numpy() == expected).all()
    assert (np.load("out.npy") == expected).all()
    assert (cells.iloc[:, -16:].to_numpy(np.float32) == expected).all()
    assert (table["document"][0], table["id"][0], table["field_vector"][0]) == (
        "in.csv, line 2",
        "=0",
        "x",
    )
    assert cells["id"][0] == pandas.read_csv("out.documents.csv")["id"][0] == "'=0"
    assert cli("embed", saved, *reviews, "-o", "out.npy").refused("exists")
    assert cli("embed", saved, *reviews, "-o", "out.xyz").refused(".parquet")


def test_the_search_command(cli, saved, reviews):
    def ids(*args):
        return [
            match["fields"]["id"] for match in json.loads(cli("search", saved, *args, "--json").out)
        ]

    assert set(ids("in.csv", "C5 c6", *reviews[1:])[:2]) == {"=3", "=5"}
    assert ids(*reviews, "--like", "=3")[0] == ids(*reviews, "--like", "line 5")[0] == "=5"
    assert len(ids(*reviews, "--like", "=3")) == 3
    assert cli("search", saved, *reviews, "qqq").refused("no word of")
    assert cli("search", saved, *reviews, "--like", "x").refused("several documents")
    assert cli("search", saved, *reviews, "--like", "nobody").refused("no document is called")
    assert cli("search", saved, *reviews).refused("give a query")


@pytest.mark.parametrize(
    ("heading", "row"), [("", "{},{}\n"), ("Score,Sentence1,Sentence2,Note\n", "{1},{0},seen\n")]
)
def test_sentence_pairs_are_scored(cli, saved, heading, row):
    pairs = {'"a1 a2, a3 a4",a5 a6 a7': 5, "a1 a2 a3 b1,b5 b6 a7": 3, "c1 c2 c3 c4,d1 d2 d3": 0}
    Path("set.csv").write_text(heading + "".join(row.format(*pair) for pair in pairs.items()))
    (score,) = json.loads(cli("evaluate", saved, "set.csv", "--json", code=0).out)
    assert (score["measure"], score["score"]) == ("spearman of sentences", pytest.approx(1))


def test_the_transformer_works_in_scikit_learn(model):
    texts, topics = long_documents(90)
    pipeline = make_pipeline(TextVectorizer(method="svd"), LogisticRegression())
    grid = GridSearchCV(pipeline, {"textvectorizer__dim": [1, 16]}, cv=2).fit(texts, topics)
    assert (grid.best_params_["textvectorizer__dim"], grid.best_score_ > 0.9) == (16, True)
    joblib.dump(grid, "grid.joblib")
    assert (joblib.load("grid.joblib").predict(texts) == grid.predict(texts)).all()
    given = clone(TextVectorizer(model, normalize=False)).set_output(transform="pandas")
    table = given.fit_transform(pandas.DataFrame({"body": TEXTS}, index=list("vwxyz")))
    assert (list(table.index), table.columns[0]) == (list("vwxyz"), "textvectorizer0")
    assert (table.to_numpy() == model.embed(TEXTS)).all()
