"""JSON, and lists that were printed into a cell."""

import json

import polars as pl
import pytest
from corpora import segments
from file_writers import write_text
from prose import paragraphs

from firth.errors import InputError

TEXTS = [*paragraphs(count=40), "Café naïve, the end."]


def test_nested_keys():
    records = [{"id": 1, "post": {"body": text}} for text in TEXTS] + [{"id": 2, "post": None}]
    write_text("a.json", json.dumps(records))
    write_text("b.json", json.dumps({"data": records}))
    pl.DataFrame(records).write_parquet("a.parquet")
    for source in ("a.json", "b.json", "a.parquet", records):
        assert segments(source, column="post.body") == segments(TEXTS)
    assert segments("b.json", column="data.post.body") == segments(TEXTS)


@pytest.mark.parametrize("printed", [repr, ascii, json.dumps])
def test_a_printed_list_is_a_list_of_tokens(printed):
    lists = [["New York", "don't", 'a"b', "å😀"], ["C++", "x\\y"]]
    pl.DataFrame({"tokens": list(map(printed, lists))}).write_csv("a.csv")
    assert segments("a.csv") == lists
    assert segments([printed(["One sentence.", "And two."])]) == [["one", "sentence", "and", "two"]]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.json", "[" * 100_000, "256 deep"),
        ("a.json", '[{"text": "a b"},', "broken JSON"),
        ("a.json", '[{"a": {"b": "c"}, "d": 1}]', "--column.*a.b"),
    ],
    ids=range(3),
)
def test_bad_files_are_refused(name, text, message):
    write_text(name, text, "latin-1")
    with pytest.raises(InputError, match=message):
        segments(name)
