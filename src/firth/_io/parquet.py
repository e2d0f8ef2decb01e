"""Reading and writing Parquet files, and reading Arrow files, a batch of rows at a time.

arro3 does the work. Polars would hold a whole row group in memory, and its pool of threads hangs in
a forked child. A damaged file can make arro3 abort its process, so another process decodes each
file, and passes on the rows as a well-formed Arrow stream.
"""

import io
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple, Self, cast

import numpy as np
from numpy.typing import NDArray

from firth._io.archives import check_expansion
from firth._io.decoding import UnreadableError, peek
from firth.errors import InputError

VECTOR_COLUMN = "vector"
_ROWS_IN_GROUP = 4096
_ARROW_FILE, _ARROW_STREAM = b"ARROW1", b"\xff\xff\xff\xff"  # How they start.
# The decoding process. It starts quickly, as it imports neither firth nor NumPy.
_DECODE = """
import sys
kind, rows_at_once, *sys.path = sys.argv[1:]
import arro3.io
options = {"batch_size": int(rows_at_once)} if kind == "parquet" else {}
batches = getattr(arro3.io, "read_" + kind)(sys.stdin.buffer, **options)
arro3.io.write_ipc_stream(batches, sys.stdout.buffer, compression=None)
"""

# Some rows to write: a list of values for each ordinary column, and the rows' vectors.
VectorBatch = tuple[Sequence[Sequence[Any]], NDArray[np.float32]]


def write_parquet(
    path: Path,
    columns: Mapping[str, type],
    dim: int,
    batches: Iterable[VectorBatch],
    metadata: Mapping[str, str] | None = None,
) -> None:
    """Write a table whose last column, "vector", has `dim` float32 numbers in each row.

    `columns` gives the name of each other column, and its type: `str`, `int` (of 64 bits) or
    `np.uint64`. A value of None is written as null. A full disk raises OSError.
    """
    import arro3.io
    from arro3.core import RecordBatchReader

    schema = _arrow_schema(columns, dim, metadata or {})
    # arro3 answers any error, of a file or of its input, with a panic in Rust. So it writes only
    # to memory, which is emptied into the file between batches, and an error waits until it ends.
    encoded = io.BytesIO()
    errors: list[BaseException] = []

    def arrow_batches(file: IO[bytes]) -> Iterator[Any]:
        try:
            for values, vectors in batches:
                yield _arrow_batch(schema, values, vectors)
                file.write(encoded.getvalue())
                encoded.seek(0)
                encoded.truncate()
        except BaseException as error:
            errors.append(error)

    with path.open("wb") as file:
        arro3.io.write_parquet(
            RecordBatchReader.from_batches(schema, arrow_batches(file)),
            encoded,
            compression="zstd(3)",
            dictionary_enabled=False,  # Hardly any word or number is there twice.
            key_value_metadata=dict(metadata or {}),
            max_row_group_size=_ROWS_IN_GROUP,
        )
        if errors:
            raise errors[0]
        file.write(encoded.getvalue())


def _arrow_schema(columns: Mapping[str, type], dim: int, metadata: Mapping[str, str]) -> Any:
    from arro3.core import DataType, Field, Schema

    arrow_types = {
        str: DataType.large_string(),
        int: DataType.int64(),
        np.uint64: DataType.uint64(),
    }
    fields = [Field(name, arrow_types[kind]) for name, kind in columns.items()]
    vector_type = DataType.list(Field("element", DataType.float32()), dim)
    return Schema([*fields, Field(VECTOR_COLUMN, vector_type)], metadata=dict(metadata))


def _arrow_batch(schema: Any, values: Sequence[Sequence[Any]], vectors: NDArray[np.float32]) -> Any:
    from arro3.core import Array, RecordBatch, fixed_size_list_array

    *types, vector_type = schema.types
    arrays = [Array(column, kind) for column, kind in zip(values, types, strict=True)]
    numbers = Array.from_numpy(np.ascontiguousarray(vectors, np.float32).reshape(-1))
    arrays.append(fixed_size_list_array(numbers, vector_type.list_size, type=vector_type))
    return RecordBatch.from_arrays(arrays, schema=schema)


class _Column(NamedTuple):
    """A column of the file, or a field of a struct in one."""

    names: tuple[str, ...]  # From the file's column down to the field.
    indices: tuple[int, ...]  # The same path, by position.
    field: Any


class ArrowTable:
    """An open Parquet or Arrow file, whose rows can be read once.

    The field b of a struct a counts as a column of its own, which is called a.b.
    """

    def __init__(self, schema: Any, batches: Iterator[Any], described: str) -> None:
        self._batches = batches
        self._described = described
        self._columns = list(_flat_columns(map(schema.field, range(len(schema)))))
        self.names = [".".join(column.names) for column in self._columns]
        self.metadata: dict[bytes, bytes] = schema.metadata

    def is_nested(self, position: int) -> bool:
        """Whether this column holds lists or maps, and not single values."""
        from arro3.core import DataType

        return DataType.is_nested(self._columns[position].field.type)

    def batches(self, positions: Sequence[int]) -> Iterator[list[list[Any]]]:
        """For each batch of rows, a list of Python values for each of these columns."""
        for batch in self._batches:
            with _reading(self._described):
                values = [_python_values(batch, self._columns[position]) for position in positions]
            yield values

    def vector_batches(
        self, positions: Sequence[int], vector_position: int
    ) -> Iterator[tuple[list[list[Any]], NDArray[np.int64], NDArray[np.float32]]]:
        """Like `batches`, with one more column, of lists of numbers, as two arrays.

        They are the length of each list, and all the numbers end to end. A null list has the
        length 0, and a null number is NaN.
        """
        for batch in self._batches:
            with _reading(self._described):
                values = [_python_values(batch, self._columns[position]) for position in positions]
                lengths, numbers = _number_lists(_array(batch, self._columns[vector_position]))
            yield values, lengths, numbers


@contextmanager
def open_parquet_table(stream: IO[bytes], origin: str, rows_at_once: int) -> Iterator[ArrowTable]:
    """Open the Parquet file in `stream`. Errors name it as `origin`."""
    described = f"{origin} as Parquet"
    with _on_disk(stream) as file, _Decoder(file, "parquet", rows_at_once, described) as decoder:
        yield ArrowTable(decoder.schema, decoder.batches(), described)


@contextmanager
def open_arrow_table(stream: IO[bytes], origin: str, rows_at_once: int) -> Iterator[ArrowTable]:
    """Open an Arrow file, which Feather's also are, or a stream as Hugging Face saves one."""

    def small_batches(batches: Iterator[Any], packed: int) -> Iterator[Any]:
        unpacked = 0
        for batch in batches:
            unpacked += batch.nbytes
            check_expansion(origin, packed, unpacked)
            for start in range(0, batch.num_rows, rows_at_once):
                yield batch.slice(start, min(rows_at_once, batch.num_rows - start))

    described = f"{origin} as Arrow"
    start = peek(stream, len(_ARROW_FILE))
    if not start.startswith((_ARROW_FILE, _ARROW_STREAM)):
        raise UnreadableError(f"{origin} does not start as an Arrow file does.")
    kind = "ipc" if start.startswith(_ARROW_FILE) else "ipc_stream"
    with _on_disk(stream) as file, _Decoder(file, kind, rows_at_once, described) as decoder:
        size = os.fstat(file.fileno()).st_size
        yield ArrowTable(decoder.schema, small_batches(decoder.batches(), size), described)


@contextmanager
def _on_disk(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    """A file that another process can read from its start: this one, or a temporary copy."""
    if isinstance(getattr(stream, "raw", None), io.FileIO) and stream.seekable():
        os.lseek(stream.fileno(), 0, os.SEEK_SET)  # The stream would only move in its buffer.
        yield stream
        return
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        copy.seek(0)
        yield copy


class _Decoder:
    """The process that decodes one file, as `arro3.io.read_<kind>` does. Use it in a `with`."""

    def __init__(self, file: IO[bytes], kind: str, rows_at_once: int, described: str) -> None:
        self._described = described
        self._interruption: BaseException | None = None
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _DECODE, kind, str(rows_at_once), *sys.path],
            stdin=file,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # Rust reports its panics there.
        )

    def __enter__(self) -> Self:
        from arro3.io import read_ipc_stream

        try:
            with self._blaming_file(UnreadableError):
                self._reader = read_ipc_stream(cast(IO[bytes], self))
        except BaseException:
            self.__exit__()
            raise
        self.schema = self._reader.schema
        return self

    def __exit__(self, *_: object) -> None:
        with self._process:
            self._process.kill()

    def read(self, size: int) -> bytes:
        """Give arro3 the next bytes of the stream."""
        try:
            return cast(io.BufferedReader, self._process.stdout).read1(size)
        except BaseException as error:  # arro3 would report Ctrl-C as a fault of the file.
            self._interruption = error
            raise

    def seek(self, *_: int) -> int:
        """arro3 asks that a file has this method, but does not call it on a stream."""
        raise io.UnsupportedOperation("seek")

    def batches(self) -> Iterator[Any]:
        failure: type[InputError] = UnreadableError  # Until rows have been passed on.
        batches = iter(self._reader)
        while True:
            with self._blaming_file(failure):
                batch = next(batches, None)
                if batch is None and self._process.wait() != 0:
                    raise EOFError
            if batch is None:
                return
            yield batch
            failure = InputError

    @contextmanager
    def _blaming_file(self, failure: type[InputError]) -> Iterator[None]:
        try:
            yield
        except (KeyboardInterrupt, SystemExit, MemoryError):
            raise
        except BaseException:  # A panic in Rust is not an Exception.
            if self._interruption:
                raise self._interruption from None
            raise failure(
                f"cannot read {self._described}: it is damaged or cut short, or of a rare kind. "
                "If another program opens it, save it again from there."
            ) from None


@contextmanager
def _reading(described: str) -> Iterator[None]:
    """Report a failure inside as one to read the file, `described` as in "a.arrow as Arrow"."""
    try:
        yield
    except (KeyboardInterrupt, SystemExit, MemoryError, InputError):
        raise
    except BaseException as error:  # A panic in Rust is not an Exception.
        raise InputError(f"cannot read {described}: {error}") from None


def _flat_columns(
    fields: Iterable[Any], names: tuple[str, ...] = (), indices: tuple[int, ...] = ()
) -> Iterator[_Column]:
    from arro3.core import DataType

    for index, field in enumerate(fields):
        column = _Column((*names, field.name), (*indices, index), field)
        if DataType.is_struct(field.type):
            yield from _flat_columns(field.type.fields, column.names, column.indices)
        else:
            yield column


def _array(batch: Any, column: _Column) -> Any:
    from arro3.core import struct_field

    array = batch.column(column.indices[0])
    for index in column.indices[1:]:
        array = struct_field(array, index)
    return array


def _python_values(batch: Any, column: _Column) -> list[Any]:
    from arro3.core import DataType

    if len(column.indices) > 1 and not column.field.nullable:
        # Where its struct is null, such a field has a stand-in, such as 0. Only the struct knows.
        values: list[Any] = batch.column(column.indices[0]).to_pylist()
        for name in column.names[1:]:
            values = [None if struct is None else struct[name] for struct in values]
        return values
    array = _array(batch, column)
    values = array.to_pylist()
    if DataType.is_temporal(array.type) and values.count(None) > array.null_count:
        raise ValueError(f"its column {'.'.join(column.names)} has a date that is out of range.")
    if DataType.is_map(array.type):
        return [None if pairs is None else dict(pairs) for pairs in values]
    return values


def _number_lists(array: Any) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    from arro3.core import DataType, Field, list_flatten, list_offsets

    lists = array.cast(DataType.large_list(Field("item", DataType.float32())))
    lengths = np.diff(list_offsets(lists).to_numpy())
    if lists.null_count:  # A null list of fixed size still takes up room.
        lengths[[vector is None for vector in lists.to_pylist()]] = 0
    numbers = list_flatten(lists)
    if numbers.null_count:
        return lengths, np.array(numbers.to_pylist(), np.float32)
    return lengths, numbers.to_numpy()
