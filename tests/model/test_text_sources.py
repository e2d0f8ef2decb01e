"""A text is never opened as a file, and a row of the input is a row of the output."""

import json
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

import firth
from firth.errors import FirthError, FirthWarning, InputError
from firth.sklearn import TextVectorizer

NAMES = ["a1.txt", "./a1.txt", "a1/", "a1/*.txt", "file://a1.txt"]  # As texts, most hold "a1".


@pytest.fixture(autouse=True)
def _secret_files():
    Path("a1").mkdir()
    for name in ("a1.txt", "a1/a1.txt"):
        Path(name).write_text("secret c1 c2")


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("container", [list, tuple, iter, pd.Series, np.array])
def test_a_string_that_names_a_file_is_a_text(model, name, container):
    as_text = model.embed([model.tokenizer.tokenize(name)])
    assert (model.embed(name) == as_text[0]).all()
    assert (model.embed(name, segment="line") == as_text[0]).all()
    assert (model.embed(container([name, name])) == as_text).all()
    vectorizer = TextVectorizer(model, normalize=False)
    assert (vectorizer.fit_transform(container([name, name])) == as_text).all()
    found = firth.search(model, container([name, name]), "a2", quiet=True)
    assert {match.excerpt for match in found} == ({name} if as_text.any() else set())
    with pytest.raises(InputError, match="does not occur"):
        firth.infer(model, "secret", container([name, name]))


def test_a_query_is_a_text_and_a_vectorizer_trains_on_texts(model):
    with pytest.warns(FirthWarning, match="skipped: txt"):
        assert firth.search(model, ["a2", "c3"], "a1.txt")[0].excerpt == "a2"
    vectorizer = TextVectorizer(dim=2, min_count=1, method="cbow", epochs=1).fit(["a1.txt"] * 9)
    assert sorted(vectorizer.model_.words) == ["a1", "txt"]


@pytest.mark.parametrize("corpus", ["a1.txt", "a1", Path("a1.txt"), [Path("a1.txt")]])
def test_a_path_is_a_file_and_so_is_a_lone_string_for_a_corpus(saved, corpus):
    assert firth.search(saved, corpus, "c3")[0].excerpt == "secret c1 c2"
    assert firth.infer(saved, "secret", corpus).uses == 1


def test_an_option_for_files_does_not_turn_a_text_into_one(model):
    with pytest.raises(FirthError, match=r"--encoding applies to files.*pathlib\.Path"):
        model.embed("a1.txt", encoding="latin-1")
    with pytest.raises(FirthError, match="mixes files with texts"):
        model.embed([Path("a1.txt"), "a1.txt"])


def test_infer_takes_ids_and_items_with_spaces():
    options = {"dim": 4, "epochs": 1, "quiet": True}
    ids = firth.train([[1, 2, 3, 4]] * 20, **options)
    names = firth.train([["a 1", "b 2", "c 3", "d 4"]] * 20, pretokenized=True, **options)
    by_id = firth.infer(ids, 9, [[1, 9, 3]])
    by_name = firth.infer(names, "z 9", [["a 1", "z 9", "c 3"]])
    assert by_id.uses == by_name.uses == 1
    assert (by_id.vector == by_name.vector).all()
    assert 2 not in [near.word for near in firth.infer(ids, 2, [[1, 2, 3]]).neighbours]


def write_workbook(frame):
    book = openpyxl.Workbook()
    for row in [list(frame), *frame.astype(object).where(frame.notna(), None).to_numpy().tolist()]:
        book.active.append(row)
    book.save("in.xlsx")


WRITERS = {
    "pandas.csv": lambda frame: frame.to_csv("pandas.csv", index=False),
    "polars.csv": lambda frame: pl.from_pandas(frame).write_csv("polars.csv"),
    "r.csv": lambda frame: frame.to_csv("r.csv", index=False, na_rep="NA"),
    "in.xlsx": write_workbook,
    "in.parquet": lambda frame: frame.to_parquet("in.parquet"),
    "in.json": lambda frame: frame.to_json("in.json"),
    "in.jsonl": lambda frame: frame.to_json("in.jsonl", orient="records", lines=True),
}


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("others", [{}, {"id": [None, 1, None, None, 2]}], ids=["alone", "with id"])
def test_a_missing_text_keeps_its_row(model, name, others):
    texts = [None, "a1 a2", None, None, "c1"]
    WRITERS[name](pd.DataFrame({**others, "text": texts}))
    np.testing.assert_array_equal(model.embed(Path(name)), model.embed(texts))


def test_a_record_without_a_text_keeps_its_row(model):
    records = [{"id": 1}, {"id": 2, "text": "a1"}, {"post": None}, {"text": "c1"}]
    Path("in.jsonl").write_text("\n".join(map(json.dumps, records)))
    with pytest.warns(FirthWarning, match="2 records"):
        found = model.embed("in.jsonl", column="text")
    np.testing.assert_array_equal(found, model.embed([None, "a1", None, "c1"]))


def test_the_fields_of_a_row_are_copied_unchanged(cli, saved):
    cells = {
        "Id": ["-5", "007"],
        "id": ["-0.5", "NA"],
        "note": ["x" * 1001, " two\nlines "],
        "empty": ["", ""],
        "document": ["a", "b"],
        "field_document": ["c", "d"],
    }
    pd.DataFrame(cells | {"text": ["a1", "c1"]}).to_csv("in.csv", index=False)
    for output in ("out.csv", "out.parquet"):
        cli("embed", saved, "in.csv", "-o", output, code=0)
    cells["field_field_document"] = cells.pop("document")
    as_csv = pd.read_csv("out.csv", dtype=str, keep_default_na=False)
    for table in (as_csv, pd.read_parquet("out.parquet").fillna({"empty": ""})):
        assert {name: table[name].tolist() for name in cells} == cells
        assert table["file"].tolist() == ["in.csv"] * 2


def test_a_cell_that_a_spreadsheet_would_run_stays_text(cli, saved):
    cells = ["-1+1", "=A1", "x;@y", "x\n=1", "\t+1-1"]
    pd.DataFrame({"cell": cells, "text": "a1"}).to_csv("in.csv", index=False)
    cli("embed", saved, "in.csv", "-o", "out.csv", code=0)
    guarded = ["'-1+1", "'=A1", "x;'@y", "x\n'=1", "\t'+1-1"]
    assert pd.read_csv("out.csv")["cell"].tolist() == guarded


def test_a_full_disk_is_reported_for_every_format(cli, saved, topics):
    resource = pytest.importorskip("resource")
    Path("in.csv").write_text("text\n" + Path(topics).read_text())
    cli("embed", saved, "in.csv", "-o", "first.npy", code=0)  # It compiles and caches the kernels.
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        outcomes = [
            cli("embed", saved, "in.csv", "-o", f"out.{suffix}")
            for suffix in ("parquet", "csv", "npy")
        ]
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert all(outcome.refused("cannot write") for outcome in outcomes)
    assert not list(Path().glob("*out*"))
