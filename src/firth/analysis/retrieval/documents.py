"""Searching a corpus by its documents' vectors, and saving those."""

import csv
import itertools
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from firth._io.cells import as_cell
from firth._io.files import PARTIAL_PREFIX, StrPath, check_output_file, whole_file
from firth._io.messages import some_of
from firth._runtime.arrays import Floats
from firth.analysis.records import Records, with_fields
from firth.config.options import checked, options_of
from firth.errors import InputError, SettingsError
from firth.model.embedding import Embedded
from firth.model.loading import as_model
from firth.model.model import NEIGHBOURS, Model
from firth.model.options import TextOptions
from firth.model.search import best, unit


@dataclass(frozen=True)
class Match:
    document: str
    cosine: float
    excerpt: str
    fields: dict[str, str]


def search(
    model: Model | StrPath,
    corpus: Any,
    query: str | None = None,
    *,
    like: str | None = None,
    topn: int = NEIGHBOURS,
    **options: Any,
) -> Records[Match]:
    """The documents nearest to a text, or to the one named `like`. It takes `embed`'s options."""
    if (query is None) == (like is None):
        raise SettingsError("give a query or --like, and not both.")
    if topn < 1:
        raise SettingsError(f"topn must be at least 1, not {topn}.")
    model, given = as_model(model), checked(options, options_of(TextOptions))
    if (
        query is not None
        and not (
            vector := model.embed(iter([query]), weights=given.get("weights"), quiet=True)[0]
        ).any()
    ):
        raise InputError(f"the model has no word of {query!r:.60}.")
    embedded, own = Embedded(model, corpus, given, keeps_names=True), None
    embedded.tell_empty()
    if like is not None:
        own = _place_of(like, embedded)
        vector = next(
            itertools.islice(itertools.chain.from_iterable(embedded.batches()), own, None)
        )
        if not vector.any():
            raise InputError(f"the model has no word of {like}.")
    parts = (
        np.where(rows.any(axis=1), unit(rows) @ unit(vector), -np.inf)
        for rows in embedded.batches()
    )
    cosines = np.concatenate([np.empty(0, np.float32), *parts])
    cosines[[] if own is None else own] = -np.inf
    count = min(topn, int(np.isfinite(cosines).sum()))
    places = dict.fromkeys(best(cosines, count).tolist() if count else [])
    names = {at: named for at, named in enumerate(embedded.names()) if at in places}
    return Records(
        Match(names[at].document, min(float(cosines[at]), 1), names[at].excerpt, names[at].fields)
        for at in places
    )


def _place_of(like: str, embedded: Embedded) -> int:
    """By the document's name, or the end of that; or else by a field's value, such as an id."""
    by_name, by_field, examples = dict[int, str](), dict[int, str](), []
    for at, (document, fields, _) in enumerate(embedded.names()):
        path = PurePath(document)
        examples += [path.name] * (at < 2)
        if (
            like in (document, path.stem, path.name.rpartition(", ")[2])
            or path.as_posix().endswith(f"/{like}")
            or like == path.name
        ):
            by_name[at] = document
        elif like in fields.values():
            by_field[at] = document
    if len(found := by_name or by_field) == 1:
        return next(iter(found))
    if found:
        raise InputError(f"--like {like} fits several documents: {some_of(found.values(), 3)}.")
    raise InputError(
        f"no document is called {like}. Their names are such as: {'; '.join(examples)}."
    )


def save_embedded(model: Model, corpus: Any, path: Path, overwrite: bool, **options: Any) -> int:
    """Returns the number of documents."""
    if (write := _WRITERS.get(path.suffix.lower())) is None:
        raise SettingsError(f"{path} should end in .parquet, .csv or .npy.")
    # An array has no room for names, so they go beside it.
    names = path.with_suffix(".documents.csv") if write is _write_array else None
    for own in filter(None, (path, names)):
        check_output_file(own, overwrite)
    given = {**checked(options, options_of(TextOptions)), "output": path}
    embedded = Embedded(model, corpus, given, keeps_names=True)
    if not len(embedded):
        raise InputError("there are no documents to embed.")
    with whole_file(path, overwrite) as partial:
        write(embedded, model.dim, partial)
        if names:
            with whole_file(names, overwrite) as other:
                _write_csv(embedded, 0, other)
    embedded.tell_empty()
    return len(embedded)


def _tables(embedded: Embedded, taken: list[str]) -> Iterator[tuple[list[dict[str, Any]], Floats]]:
    fields = dict.fromkeys(name for own in embedded.names() for name in own.fields)
    names = embedded.names()
    for batch in embedded.batches():
        rows = (
            with_fields(
                {"document": own.document, **dict.fromkeys(taken), "fields": fields | own.fields}
            )
            for own in itertools.islice(names, len(batch))
        )
        yield [{name: own for name, own in row.items() if name not in taken} for row in rows], batch


def _write_parquet(embedded: Embedded, dim: int, path: Path) -> None:
    import polars

    with tempfile.TemporaryDirectory(prefix=PARTIAL_PREFIX, dir=path.parent) as folder:
        parts: list[Path] = []  # Polars cannot add to a file, but it can join files as a stream.
        for rows, batch in _tables(embedded, ["vector"]):
            parts.append(Path(folder, str(len(parts))))
            table = polars.DataFrame(rows, dict.fromkeys(rows[0], polars.String))
            table.with_columns(polars.Series("vector", batch)).write_parquet(
                parts[-1], compression="uncompressed"
            )
        polars.scan_parquet(parts, glob=False).sink_parquet(path)


def _write_csv(embedded: Embedded, dim: int, path: Path) -> None:
    numbers = [f"v{at}" for at in range(dim)]
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        writer = csv.writer(file)
        for at, (rows, batch) in enumerate(_tables(embedded, numbers)):
            writer.writerows([[*map(as_cell, rows[0]), *numbers]] * (at == 0))
            cells = zip(rows, batch[:, :dim].astype(str).tolist(), strict=True)
            writer.writerows([*map(as_cell, row.values()), *vector] for row, vector in cells)


def _write_array(embedded: Embedded, dim: int, path: Path) -> None:
    with path.open("wb") as file:
        header = {"descr": "<f4", "fortran_order": False, "shape": (len(embedded), dim)}
        np.lib.format.write_array_header_1_0(file, header)
        file.writelines(batch.tobytes() for batch in embedded.batches())


_WRITERS = {".parquet": _write_parquet, ".csv": _write_csv, ".npy": _write_array}
