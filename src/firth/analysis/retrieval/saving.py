"""Saving the vectors of a corpus's documents, each beside its name and its fields."""

import csv
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from firth._io.cells import without_formulas
from firth._io.files import check_output_file, whole_file
from firth._io.parquet import VECTOR_COLUMN, write_parquet
from firth._runtime.arrays import Floats
from firth.analysis.records import free_name
from firth.analysis.retrieval.indexing import make_index
from firth.config.options import checked, options_of
from firth.errors import InputError, SettingsError
from firth.model.embedding import DocumentVectors, Label
from firth.model.model import Model
from firth.model.options import TextOptions
from firth.model.text_sources import resolve_source
from firth.text.tables.layout import folded

INDEX_SUFFIX = ".index"

Cells = list[str | None]


def save_vectors(model: Model, corpus: Any, path: Path, overwrite: bool, **options: Any) -> int:
    """Write a row for each document, in the format of the path's suffix. Returns their number."""
    if path.suffix.lower() == INDEX_SUFFIX:
        return len(make_index(model, corpus, output=path, overwrite=overwrite, **options))
    if (write := _WRITERS.get(path.suffix.lower())) is None:
        raise SettingsError(f"{path} should end in .parquet, .csv, .npy or {INDEX_SUFFIX}.")
    if options.pop("language", None):
        raise SettingsError(f"--language applies to an output that ends in {INDEX_SUFFIX}.")
    check_output_file(path, overwrite)
    # An array has no room for names, so they go beside it.
    labels_path = path.with_suffix(".documents.csv") if write is _write_array else None
    if labels_path:
        check_output_file(labels_path, overwrite)
    given = {**checked(options, options_of(TextOptions)), "output": path}
    source = resolve_source(corpus, given)
    vectors = DocumentVectors(model, source, given, keeps_labels=True, keeps_rows=True)
    if not len(vectors):
        raise InputError("there are no documents to embed.")
    with whole_file(path, overwrite) as partial:
        write(vectors, model.dim, partial)
        if labels_path:
            with whole_file(labels_path, overwrite) as partial_labels:
                _write_csv(vectors, 0, partial_labels)
    vectors.report_empty()
    return len(vectors)


def _cells_of(label: Label) -> dict[str, str | None]:
    """A table's own cells are copied as they stand. Other fields come from the file."""
    copied = set(map(folded, label.row))
    return {name: cell for name, cell in label.fields.items() if name not in copied} | label.row


class _LabelTable:
    """The columns that go before the vectors: the document's name, and every field."""

    def __init__(self, vectors: DocumentVectors, vector_headings: list[str]) -> None:
        self._vectors = vectors
        self._names = list({name: None for label in vectors.labels() for name in _cells_of(label)})
        reserved = {"document", *vector_headings}
        taken = reserved.union(self._names)
        self.headings = ["document"]
        self.headings += [
            free_name(name, taken) if name in reserved else name for name in self._names
        ]

    def batches(self) -> Iterator[tuple[list[Cells], Floats]]:
        labels = self._vectors.labels()
        for batch in self._vectors.batches():
            yield list(map(self._row, itertools.islice(labels, len(batch)))), batch

    def _row(self, label: Label) -> Cells:
        return [label.document, *map(_cells_of(label).get, self._names)]


def _write_parquet(vectors: DocumentVectors, dim: int, path: Path) -> None:
    table = _LabelTable(vectors, [VECTOR_COLUMN])
    batches = ((list(zip(*rows, strict=True)), batch) for rows, batch in table.batches())
    write_parquet(path, dict.fromkeys(table.headings, str), dim, batches)


def _write_csv(vectors: DocumentVectors, dim: int, path: Path) -> None:
    vector_headings = [f"v{index}" for index in range(dim)]
    table = _LabelTable(vectors, vector_headings)
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([*map(without_formulas, table.headings), *vector_headings])
        for rows, batch in table.batches():
            for cells, numbers in zip(rows, batch[:, :dim].astype(str).tolist(), strict=True):
                writer.writerow([*(without_formulas(cell or "") for cell in cells), *numbers])


def _write_array(vectors: DocumentVectors, dim: int, path: Path) -> None:
    with path.open("wb") as file:
        header = {"descr": "<f4", "fortran_order": False, "shape": (len(vectors), dim)}
        np.lib.format.write_array_header_1_0(file, header)
        file.writelines(batch.tobytes() for batch in vectors.batches())


_WRITERS = {".parquet": _write_parquet, ".csv": _write_csv, ".npy": _write_array}
