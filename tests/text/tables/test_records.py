"""Records and JSON as programs really write them."""

import json
from pathlib import Path

import pandas as pd
import pytest
from corpora import segments
from hypothesis import given
from hypothesis import strategies as st

import firth
from firth.analysis.bins import sliced
from firth.errors import FirthWarning, InputError
from firth.text.tables import json_values

TEXTS = ["one two", "three four"]
CLEAN = segments(TEXTS)


def write(name, text):
    Path(name).write_text(text, "utf-8")
    return name


def write_lines(records):
    return write("in.jsonl", "\n".join(map(json.dumps, records)))


@pytest.mark.parametrize("column", [None, "text"])
@pytest.mark.parametrize("position", [0, 1, 2])
def test_a_record_without_a_text_changes_nothing_for_the_others(position, column):
    records = [{"id": f"a{number}", "text": text} for number, text in enumerate(TEXTS)]
    records.insert(position, {"id": "odd"})
    for source in (write_lines(records), iter(records)):
        with pytest.warns(FirthWarning, match='has 1 record with no "text"'):
            assert segments(source, column=column) == CLEAN


def test_a_nested_key_may_be_absent_from_most_records():
    records = [{"text": "short"}, {"text": "cut", "extended": {"full_text": TEXTS[0]}}] * 2
    with pytest.warns(FirthWarning, match='2 records with no "extended.full_text"'):
        assert segments(write_lines(records), column="extended.full_text") == CLEAN[:1] * 2


def test_a_generator_may_refill_one_record():
    def records():
        record = {"words": []}
        for text in TEXTS:
            record["words"][:] = text.split()
            yield record

    assert segments(records()) == CLEAN


@pytest.mark.parametrize("orient", ["columns", "index", "records", "split", "table"])
@pytest.mark.parametrize("index", [[0, 1], ["a", "b"]])
def test_every_layout_of_pandas_is_a_table(orient, index):
    pd.DataFrame({"n": [1, 2], "text": TEXTS}, index).to_json("in.json", orient=orient)
    assert segments("in.json") == CLEAN
    assert segments("in.json", column="text", where="n=2") == CLEAN[1:]


@pytest.mark.parametrize("name", ["in.json", "in.jsonl"])
def test_nan_long_numbers_and_half_an_emoji_are_read(name):
    records = [{"text": "one two \ud83d", "x": float("nan")}, {"text": TEXTS[1], "x": 10**30}]
    text = json.dumps(records) if name == "in.json" else "\n".join(map(json.dumps, records))
    assert segments(write(name, text)) == CLEAN


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=60),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=6,
)


@given(st.lists(VALUES, max_size=5), st.integers(1, 50), st.sampled_from([None, 2]))
def test_an_array_is_read_alike_wherever_its_reads_are_cut(values, size, indent):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_values, "_CHARACTERS_AT_ONCE", size)
        with open(write("in.json", json.dumps(values, indent=indent))) as text:
            assert list(json_values._Stream("in.json", text).values()) == values


@pytest.mark.parametrize("text", ['["a b" "c"]', '["a b",]', '["a b"', '[{"text": "a b}]'])
def test_broken_json_is_refused(text):
    with pytest.raises(InputError, match=r"in\.json is broken JSON"):
        segments(write("in.json", text))


def test_gensim_s_tagged_documents_are_named_by_their_tags(model):
    doc2vec = pytest.importorskip("gensim.models.doc2vec")
    tagged = [doc2vec.TaggedDocument(["a1", "a2"], ["first"]), doc2vec.TaggedDocument(["b1"], [7])]
    assert segments(tagged) == [["a1", "a2"], ["b1"]]
    assert segments(tagged, where="tags=7") == [["b1"]]
    assert (model.embed(tagged) == model.embed(["a1 a2", "b1"])).all()
    assert firth.search(model, tagged, "a3")[0].document == "first"


def test_na_is_missing_in_a_csv_file_unless_it_is_asked_for():
    table = write("in.csv", "text,region\na b,EU\nc d,NA\ne f,AS\nNA,EU\n")
    with pytest.warns(FirthWarning, match="1 documents? ha(s|ve) no region"):
        assert sliced(firth.encode(table, min_count=1), "region")[0] == ["AS", "EU"]
    assert segments(table, where="region=NA") == [["c", "d"]]
    assert segments(table, where="region!=NA") == [["a", "b"], ["e", "f"]]


def test_na_is_a_value_where_the_format_has_null():
    records = [{"text": "a b", "region": region} for region in ("EU", "NA")]
    assert sliced(firth.encode(write_lines(records), min_count=1), "region")[0] == ["EU", "NA"]


def test_r_s_row_names_need_no_heading():
    table = write("in.tsv", '"text"\t"party"\n"1"\t"one two"\t"a"\n"2"\t"three four"\t"b"\n')
    assert segments(table, where="party=b") == CLEAN[1:]
