"""Opening a vector file, whose format is told by its first bytes."""

import os
import re
from collections.abc import Generator
from contextlib import closing
from pathlib import Path

from firth._io.archives import Member, members_of
from firth._io.decoding import reading
from firth._io.options import EncodingOptions
from firth.config.options import parsed
from firth.errors import InputError, SettingsError
from firth.formats import fasttext, parquet, table, word2vec
from firth.formats.rows import VectorFile
from firth.formats.vectors import WordVectors
from firth.text.outputs import (
    CONTROL,
    FASTTEXT_MAGIC,
    WORD2VEC_HEADER,
    holds_vectors,
    nlpl_models,
    trailing_numbers,
)

READERS = {
    "word2vec": word2vec.read_text,
    "word2vec-binary": word2vec.read_binary,
    "glove": word2vec.read_glove,
    "fasttext": fasttext.read,
    "parquet": parquet.read,
    "csv": table.read,
}
_PICKLE = re.compile(rb"\x80[\x02-\x05]|\([dl]p\d+\n|c[\w.]+\n\w+\n|\}q.\(|\]q.\(", re.DOTALL)
_SPARSE_ROW = re.compile(rb"\S+([ \t]+\d+:[-+]?[\d.][-+\w.]*)+\s*")


def load_file(path: Path, format: str | None, limit: int | None, encoding: str) -> WordVectors:
    """Read the first `limit` vectors, or all, from a file or from an archive that holds one."""
    if format is not None and format.lower() not in READERS:
        raise SettingsError(f"format must be one of {', '.join(READERS)}, not {format!r}.")
    encoding = parsed(EncodingOptions, {"encoding": encoding}).codec
    size = path.stat().st_size
    nlpl_model = _nlpl_model(path, format)
    with closing(_members(path, nlpl_model)) as members:
        member = next(members, None)
        if member is None:
            raise InputError(f"{path} holds no file.")
        with reading(member.origin):
            read = READERS[_format_of(member.origin, member.head(), format)]
            may_cut_words = nlpl_model is not None
            vectors = read(
                VectorFile(member.origin, member.stream, size, limit, encoding, may_cut_words)
            )
        other = next(members, None)
        if other is not None:
            raise InputError(f"{path} holds several files, such as {other.origin}. Unpack one.")
        return vectors


def is_vector_file(path: Path) -> bool:
    """Whether a file holds vectors, and not text to train on."""
    if not os.path.isfile(path):
        return False
    with closing(_members(path, _nlpl_model(path, None))) as members:
        member = next(members, None)
        head = member.head() if member else b""
    if head.startswith(parquet.MAGIC):
        return parquet.has_vectors(path)
    cells = re.sub(rb"[,;|]", b" ", head.partition(b"\n")[2])  # A table's, under its headings.
    return holds_vectors(head) or (table.is_table(head) and holds_vectors(cells))


def _nlpl_model(path: Path, format: str | None) -> str | None:
    """Name the file to read, if this is a zip from the NLPL repository."""
    models = nlpl_models(path)
    if not models:
        return None
    return models[-1] if format and format.lower() == "word2vec" else models[0]


def _members(path: Path, only_name: str | None) -> Generator[Member, None, None]:
    with closing(members_of(path)) as members:
        yield from (member for member in members if only_name in (None, member.name))


def _refuse_other_kinds(origin: str, head: bytes) -> None:
    """Name the kinds of file that are often mistaken for ones that can be read."""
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
    if any(map(_SPARSE_ROW.fullmatch, head.splitlines()[:2])):
        raise InputError(
            f"{origin} is in a sparse format, with cells such as 3:0.25. Only dense vectors are "
            "read: write every number of each row."
        )


def _format_of(origin: str, head: bytes, asked: str | None) -> str:
    _refuse_other_kinds(origin, head)
    if asked:
        return asked.lower()
    if head.startswith(FASTTEXT_MAGIC):
        return "fasttext"
    if head.startswith(parquet.MAGIC) and CONTROL.search(head):
        return "parquet"
    header = WORD2VEC_HEADER.match(head)
    if not header:
        return "csv" if table.is_table(head) else "glove"
    # Both of word2vec's formats have the same header.
    body = head[header.end() :]
    first_row = body.lstrip().partition(b"\n")[0]
    is_text = trailing_numbers(first_row) == int(header[2]) and not CONTROL.search(first_row)
    is_utf8 = "\ufffd" not in body[:4096].decode(errors="replace")[:-1]  # The last may be cut.
    looks_binary = CONTROL.search(body) or not is_utf8
    return "word2vec-binary" if looks_binary and not is_text else "word2vec"
