"""Parquet as a stream of Polars frames. Polars's own reader holds a whole row group at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from firth._io.archives import rewindable
from firth.errors import InputError

if TYPE_CHECKING:
    import polars


class Parquet(NamedTuple):
    empty: "polars.DataFrame"  # With the file's columns.
    metadata: dict[bytes, bytes]
    frames: Iterator["polars.DataFrame"]


@contextmanager
def _blaming(origin: str) -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException as error:  # A panic in Rust is not an Exception.
        raise InputError(f"cannot read {origin} as Parquet: {error}") from None


@contextmanager
def open_parquet(stream: IO[bytes], origin: str, rows_at_once: int) -> Iterator[Parquet]:
    import polars
    from arro3.io import read_parquet

    def frames(reader: Any) -> Iterator[polars.DataFrame]:
        while True:
            with _blaming(origin):
                if (batch := next(reader, None)) is None:
                    return
                frame = polars.DataFrame(batch)
            yield frame

    with rewindable(stream) as whole:
        with _blaming(origin):
            reader = read_parquet(whole, batch_size=rows_at_once)
            empty, metadata = polars.DataFrame(reader.schema.empty_table()), reader.schema.metadata
        yield Parquet(empty, metadata, frames(iter(reader)))
