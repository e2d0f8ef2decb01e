"""Telling what a vector file is, by its first bytes."""

import io
import itertools
import os
import re
from pathlib import Path

from firth.errors import InputError, SettingsError
from firth.formats import fasttext, parquet, word2vec
from firth.formats.rows import VectorFile
from firth.model.model import Model
from firth.settings import Settings
from firth.text import reading
from firth.unpacking import unpack

READERS = {
    "word2vec": word2vec.read_text,
    "word2vec-binary": word2vec.read_binary,
    "glove": word2vec.read_glove,
    "fasttext": fasttext.read,
    "parquet": parquet.read,
}
_PICKLE = re.compile(rb"\x80[\x02-\x05]|\([dl]p\d+\n|c[\w.]+\n\w+\n|\}q.\(|\]q.\(", re.DOTALL)
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_HEAD = 1 << 18


def load_file(path: Path, format: str | None, limit: int | None, encoding: str) -> Model:
    if format is not None and format.lower() not in READERS:
        raise SettingsError(f"format must be one of {', '.join(READERS)}, not {format!r}.")
    encoding, size = Settings(encoding=encoding).encoding, path.stat().st_size
    with reading(path), path.open("rb") as raw:
        members = unpack(str(path), path.name, raw, size)
        for member in itertools.islice(members, 1):
            stream = io.BufferedReader(member.stream, _HEAD)  # type: ignore[type-var]
            name = _format_of(member.origin, stream.peek(_HEAD), format)
            model = READERS[name](VectorFile(member.origin, stream, size, limit, encoding))
            if (other := next(members, None)) is None:
                return model
            raise InputError(f"{path} holds several files, such as {other.origin}. Unpack one.")
    raise InputError(f"{path} holds no file.")


def is_vector_file(path: Path) -> bool:
    """Whether a file holds vectors, and not text to train on."""
    if not os.path.isfile(path):
        return False
    with reading(path), path.open("rb") as raw:
        members = unpack(str(path), path.name, raw, path.stat().st_size)
        heads = [member.stream.read(_HEAD) for member in itertools.islice(members, 1)]
    for head in heads:
        if head.startswith(parquet.MAGIC):
            return parquet.has_vectors(path)
        if head.startswith(fasttext.MAGIC) or (
            word2vec.HEADER.match(head) and _CONTROL.search(head)
        ):
            return True
        rows = head.splitlines()[1:-1][:5]
        sizes = set(map(word2vec.trailing_numbers, rows))
        return len(sizes) == 1 and min(sizes) > 1 and all(b"." in row for row in rows)
    return False


def _format_of(origin: str, head: bytes, asked: str | None) -> str:
    if _PICKLE.match(head):
        raise InputError(
            f"{origin} is a pickle, which could run any code, so it is not opened. If it is a "
            "gensim model that you trust, convert it with its save_word2vec_format."
        )
    if head.startswith((b"\x93NUMPY", b"PK\x03\x04")):
        raise InputError(
            f"{origin} is a .npy array or a zip, which may hold a pickle. It is not a vector file."
        )
    if head.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise InputError(f"{origin} is in UTF-16. Save it as UTF-8.")
    if asked:
        return asked.lower()
    if head.startswith(fasttext.MAGIC):
        return "fasttext"
    if head.startswith(parquet.MAGIC) and _CONTROL.search(head):
        return "parquet"
    if not (header := word2vec.HEADER.match(head)):
        return "glove"
    body = head[header.end() :]
    first_row = body.lstrip().partition(b"\n")[0]
    is_text = word2vec.trailing_numbers(first_row) == int(header[2]) and not _CONTROL.search(
        first_row
    )
    looks_binary = _CONTROL.search(body) or "\ufffd" in body[:4096].decode(errors="replace")[:-1]
    return "word2vec-binary" if looks_binary and not is_text else "word2vec"
