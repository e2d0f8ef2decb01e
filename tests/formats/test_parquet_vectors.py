"""Word vectors in Parquet files."""

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from corpora import same_model

import firth
from firth.errors import InputError
from firth.text.words.tokenizer import Tokenizer


def load_table(**columns):
    pq.write_table(pa.table(columns), "table.parquet")
    return firth.load("table.parquet")


def test_other_tools_load_our_table_and_ids_stay_integers():
    model = firth.Model([7, -3], [[1, 2], [3, 4]], counts=np.array([5, 4]))
    model.export("out.parquet", "parquet")
    expected = {"word": [7, -3], "count": [5, 4], "vector": [[1, 2], [3, 4]]}
    assert pq.read_table("out.parquet").to_pydict() == expected
    assert pl.read_parquet("out.parquet").to_dict(as_series=False) == expected
    assert same_model(firth.load("out.parquet"), model)


@pytest.mark.parametrize("ids", [[1, 2**64 - 1], [-(2**63), 2**63 - 1]])
def test_ids_of_64_bits_are_kept(ids):
    firth.Model(ids, np.eye(2)).export("out.parquet", "parquet")
    assert firth.load("out.parquet").words == ids


@pytest.mark.parametrize("ids", [[1, 2**64], [-1, 2**63]])
def test_wider_ids_are_refused(ids):
    with pytest.raises(InputError, match="over 64 bits"):
        firth.Model(ids, np.eye(2)).export("out.parquet", "parquet")


def test_a_table_keeps_the_counts_and_the_rules_for_words():
    tokenizer = Tokenizer(keep_case=True, phrases=(frozenset({("a", "b")}),), rules=2)
    model = firth.Model(["a", "b"], np.eye(2), counts=np.array([5, 4]), tokenizer=tokenizer)
    model.export("out.parquet", "parquet")
    loaded = firth.load("out.parquet")
    assert loaded.tokenizer == tokenizer
    assert loaded.counts.tolist() == [5, 4]


@pytest.mark.parametrize(
    "kind",
    [pa.list_(pa.float64()), pa.large_list(pa.int8()), pa.list_(pa.float32(), 2)],
    ids=str,
)
def test_any_kind_of_list_of_numbers_is_a_vector(kind):
    model = load_table(vector=pa.array([[1, 2], [3, 4]], kind), word=["a", "b"], count=[7, None])
    assert same_model(model, firth.Model(["a", "b"], [[1, 2], [3, 4]]))
    assert model.counts.tolist() == [7, 0]


@pytest.mark.parametrize(
    ("vectors", "message"),
    [
        ([[1.0, 2.0], [3.0]], "row 2: expected a word and 2 numbers"),
        ([[1.0, 2.0], None], "row 2: expected a word and 2 numbers"),
        (pa.array([[1, 2], None], pa.list_(pa.float32(), 2)), "row 2: expected a word and 2"),
        ([[1.0, 2.0], [3.0, None]], "row 2: a number is infinite, or NaN"),
        ([1.0, 2.0], "holds no lists"),
    ],
)
def test_a_faulty_vector_is_refused(vectors, message):
    with pytest.raises(InputError, match=message):
        load_table(word=["a", "b"], vector=vectors)
