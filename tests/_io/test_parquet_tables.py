"""Parquet files, checked against PyArrow."""

import datetime
import decimal
import io
import struct
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from firth._io.decoding import UnreadableError
from firth._io.parquet import open_arrow_table, open_parquet_table, write_parquet
from firth.errors import InputError

VECTORS = np.arange(6, dtype=np.float32).reshape(3, 2)


def read_columns(columns, names, rows_at_once=100):
    """Save the columns with PyArrow, and give our batches of those with these names."""
    pq.write_table(pa.table(columns), "table.parquet")
    with open("table.parquet", "rb") as file, open_parquet_table(file, "t", rows_at_once) as table:
        return list(table.batches([table.names.index(name) for name in names]))


def test_batches_become_one_table_with_nulls_and_vectors_of_one_width():
    batches = [([["é", None], [1, -2]], VECTORS[:2]), ([[""], [None]], VECTORS[2:])]
    write_parquet(Path("out"), {"a.b": str, "n": int}, 2, iter(batches), {"key": "value"})
    table = pq.read_table("out")
    assert table.to_pydict() == {
        "a.b": ["é", None, ""],
        "n": [1, -2, None],
        "vector": [[0, 1], [2, 3], [4, 5]],
    }
    assert table.schema.field("vector").type == pa.list_(pa.float32(), 2)
    assert table.schema.metadata[b"key"] == b"value"


def test_rows_reach_the_file_while_later_batches_are_still_to_come():
    vectors = np.random.RandomState(0).rand(5000, 8).astype(np.float32)
    sizes = []

    def batches():
        for _ in range(4):
            sizes.append(Path("out").stat().st_size)
            yield [], vectors

    write_parquet(Path("out"), {}, 8, batches())
    assert sizes[0] < sizes[1] < sizes[2] < sizes[3]
    written = pq.read_table("out")["vector"].combine_chunks().flatten().to_numpy()
    assert (written.reshape(4, 5000, 8) == vectors).all()


@pytest.mark.parametrize("error", [InputError("no more"), KeyboardInterrupt()])
def test_an_error_of_the_batches_reaches_the_caller_and_prints_nothing(error, capfd):
    def batches():
        yield [], VECTORS
        raise error

    with pytest.raises(type(error)):
        write_parquet(Path("out"), {}, 2, batches())
    assert capfd.readouterr().err == ""


def test_only_the_wanted_columns_come_in_batches_of_python_values():
    day, price = datetime.date(1850, 1, 2), decimal.Decimal("1.20")
    columns = {
        "text": pa.array(["a", None, "c"]).dictionary_encode(),
        "unwanted": [1, 2, 3],
        "day": [day, None, day],
        "price": [price, price, None],
        "tokens": [["a", "b"], [], None],
        "tags": pa.array([[("k", 1)], None, []], pa.map_(pa.string(), pa.int64())),
    }
    assert read_columns(columns, ["day", "text", "price", "tokens", "tags"], 2) == [
        [[day, None], ["a", None], [price, price], [["a", "b"], []], [{"k": 1}, None]],
        [[day], ["c"], [None], [None], [{}]],
    ]


@pytest.mark.parametrize("nullable", [True, False])
def test_the_fields_of_structs_are_columns_and_are_missing_where_the_struct_is(nullable):
    inner = pa.struct([pa.field("year", pa.int64(), nullable)])
    kind = pa.struct([pa.field("title", pa.string(), nullable), pa.field("date", inner)])
    books = [{"title": "a", "date": {"year": 1850}}, {"title": "b", "date": None}, None]
    assert read_columns({"book": pa.array(books, kind)}, ["book.title", "book.date.year"]) == [
        [["a", "b", None], [1850, None, None]]
    ]


def test_lists_count_as_nested_and_categories_do_not():
    columns = {"list": [["a"]], "category": pa.array(["a"]).dictionary_encode(), "s": [{"n": 1}]}
    pq.write_table(pa.table(columns), "table.parquet")
    with open("table.parquet", "rb") as file, open_parquet_table(file, "t", 1) as table:
        assert table.names == ["list", "category", "s.n"]
        assert [table.is_nested(position) for position in range(3)] == [True, False, False]


def test_a_date_out_of_range_is_refused_and_not_taken_for_missing():
    with pytest.raises(InputError, match="column day has a date that is out of range"):
        read_columns({"day": pa.array([2**30], pa.date32())}, ["day"])


def arrow_stream(*texts, compression=None):
    """An Arrow stream with a batch for each text."""
    table, content = pa.table({"text": texts}), io.BytesIO()
    options = pa.ipc.IpcWriteOptions(compression=compression)
    with pa.ipc.new_stream(content, table.schema, options=options) as stream:
        stream.write_table(table, max_chunksize=1)
    return content.getvalue()


def test_a_length_that_no_memory_can_hold_is_an_error_and_prints_nothing(capfd):
    length_and_zstd = struct.pack("<q", 1000) + b"\x28\xb5\x2f\xfd"
    sound = arrow_stream("a" * 1000, compression="zstd")
    damaged = sound.replace(length_and_zstd, struct.pack("<q", 2**60) + length_and_zstd[8:])
    with (
        pytest.raises(UnreadableError, match="cannot read t as Arrow: it is damaged"),
        open_arrow_table(io.BytesIO(damaged), "t", 10) as table,
    ):
        list(table.batches([0]))
    assert capfd.readouterr().err == ""


def test_a_fault_after_some_rows_is_not_taken_for_the_end():
    cut = arrow_stream("a" * 100_000, "b" * 100_000, "c" * 1000)[:-500]
    with open_arrow_table(io.BytesIO(cut), "t", 10) as table:
        batches = table.batches([0])
        assert next(batches) == [["a" * 100_000]]
        with pytest.raises(InputError, match="damaged or cut short") as raised:
            list(batches)
    assert raised.type is InputError  # A folder cannot leave out what it has partly read.


def test_an_empty_parquet_file_is_an_error_and_prints_nothing(capfd):
    with pytest.raises(UnreadableError, match="damaged"), open_parquet_table(io.BytesIO(), "t", 1):
        pass
    assert capfd.readouterr().err == ""
