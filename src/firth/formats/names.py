"""The formats that a model can be exported in, and the suffixes that name them."""

from pathlib import Path

from firth._io.archives import is_packed
from firth.errors import SettingsError

EXPORT_FORMATS = (
    "word2vec",
    "word2vec-binary",
    "glove",
    "fasttext",
    "parquet",
    "projector",
    "model2vec",
)
_FORMAT_OF_SUFFIX = {".bin": "word2vec-binary", ".parquet": "parquet", ".pq": "parquet"}
_SUFFIXES_OF_OTHER_FORMATS = (
    *(".csv", ".tsv", ".xls", ".xlsx", ".ods", ".json", ".jsonl", ".arrow", ".feather"),
    *(".kv", ".model", ".ftz", ".npy", ".npz", ".pkl", ".pickle", ".pt", ".safetensors"),
    *(".h5", ".hdf5", ".rds", ".rdata", ".mat", ".html", ".pdf"),
)


def format_for_path(path: Path) -> str:
    """Choose the format that a file's suffix names, or word2vec's text if it names none."""
    unpacked = Path(path.stem) if is_packed(path.name) else path
    suffix = unpacked.suffix.lower()
    if suffix in _SUFFIXES_OF_OTHER_FORMATS:
        raise SettingsError(
            f"firth cannot export vectors as {suffix}. End the name in .txt or .bin for word2vec's "
            "text or binary format, or in .parquet for a table. To keep the name, give --format."
        )
    return _FORMAT_OF_SUFFIX.get(suffix, "word2vec")
