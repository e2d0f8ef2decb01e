"""An index: all that a search needs of a corpus, and the folder in which that is saved."""

import functools
import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from firth._io.folders import Contents, read_config, read_folder, write_folder
from firth._io.lines import lines_in
from firth._io.messages import counted
from firth._io.spool import Spool
from firth._runtime.arrays import Floats, Longs
from firth.analysis.retrieval.keywords import Keywords
from firth.model.data import ModelData
from firth.model.embedding import Label

INDEX = "search index"  # The kind of its folder.
_ROWS_IN_FINGERPRINT = 256
_INDEXES_KEPT_OPEN = 4


@dataclass(frozen=True, eq=False)
class Index:
    """The result of `firth.make_index`, which `firth.search` takes in place of the corpus.

    Attributes:
        vectors: A row of length 1 for each document, or zeros if it has no known word.

    Example:
        >>> firth.make_index(model, ["Our navy.", "Our schools."]).vectors.shape
        (2, 100)
    """

    name: str  # What messages call it.
    vectors: Floats
    keywords: Keywords | None  # A search by vectors alone does without them.
    label_lines: Spool
    label_starts: Longs  # Where each document's line starts, and where the last one ends.
    model_fingerprint: str
    made_with: dict[str, Any]  # The options that shaped it.

    def __len__(self) -> int:
        return len(self.vectors)

    def __repr__(self) -> str:
        return f"<firth.Index: {counted(len(self), 'documents')}>"


def label_of(index: Index, document: int) -> Label:
    start, end = index.label_starts[document : document + 2].tolist()
    return Label.from_line(index.label_lines.read(start, end - start, "u1").tobytes())


def labels_of(index: Index) -> Iterator[Label]:
    return map(Label.from_line, lines_in(index.label_lines))


def fingerprint_of(model: ModelData) -> str:
    """A hash that tells models apart. Every query needs it, so it reads only some of the rows.

    That is enough, as training moves all of a model's vectors, or else adds words.
    """
    rows = slice(None, None, max(len(model.words) // _ROWS_IN_FINGERPRINT, 1))
    digest = hashlib.sha256(json.dumps([model.matrix.shape, model.words[rows]]).encode())
    digest.update(model.matrix[rows].tobytes())
    if model.text_weights:
        digest.update(model.text_weights.weights[rows].tobytes())
    return digest.hexdigest()[:16]


def save_index(index: Index, folder: Path, overwrite: bool) -> None:
    assert index.keywords
    lists, arrays = index.keywords.stored()
    config = {
        "model": index.model_fingerprint,
        "language": index.keywords.language,
        "settings": index.made_with,
    }
    arrays = {"vectors": index.vectors, "label_starts": index.label_starts, **arrays}
    write_folder(folder, INDEX, Contents(config, lists, arrays, None, index.label_lines), overwrite)


def open_index(folder: Path) -> Index:
    """Open a saved index. It stays open for later queries, until it is saved anew."""
    with read_config(folder, INDEX) as config:
        # The configuration names the other files by their hashes, so it stands for all of them.
        version = json.dumps([str(folder.absolute()), config])
    return _read_index(folder, version)


@functools.lru_cache(_INDEXES_KEPT_OPEN)
def _read_index(folder: Path, version: str) -> Index:
    with read_folder(folder, INDEX) as (config, lists, arrays, _, label_lines):
        vectors = arrays["vectors"]
        label_starts = arrays["label_starts"]
        if label_lines is None or vectors.ndim != 2 or len(label_starts) != len(vectors) + 1:
            raise ValueError("its parts belong to different corpora")
        return Index(
            name=str(folder),
            vectors=vectors,
            keywords=Keywords.restored(config["language"], len(vectors), lists, arrays),
            label_lines=label_lines,
            label_starts=label_starts,
            model_fingerprint=config["model"],
            made_with=dict(config["settings"]),
        )
