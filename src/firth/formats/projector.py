"""A folder for TensorBoard's embedding projector."""

from pathlib import Path

from firth.formats.vectors import WordVectors
from firth.formats.word2vec import write_rows

_VECTORS = "vectors.tsv"
_LABELS = "metadata.tsv"
_CONFIG = "projector_config.pbtxt"
FILES = _VECTORS, _LABELS, _CONFIG


def write(source: WordVectors, folder: Path) -> None:
    with (folder / _VECTORS).open("wb") as file:
        write_rows(file, source.matrix, None, "\t")
    rows = [("word", "count"), *zip(source.words, source.counts.tolist(), strict=True)]
    (folder / _LABELS).write_bytes("".join(f"{word}\t{count}\n" for word, count in rows).encode())
    paths = f'tensor_path: "{_VECTORS}" metadata_path: "{_LABELS}"'
    (folder / _CONFIG).write_text(f'embeddings {{ tensor_name: "words" {paths} }}\n')
