"""Telling vectors and firth's other results from text, as they often lie beside their corpus."""

import itertools
import re
import struct
import zipfile
from pathlib import PurePosixPath
from typing import Any

from firth._io.archives import HEAD
from firth._io.decoding import reading
from firth._io.folders import DATA_FILE

BOM = b"\xef\xbb\xbf"
FASTTEXT_MAGIC = struct.pack("<i", 793712314)
WORD2VEC_HEADER = re.compile(
    rb"(?:%b)?(?![ \t]+0\s)\s*(\d{1,18})[ \t]+(\d{1,18})[ \t]*(?:\r\n?|\n|$)" % BOM
)
CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
NUMBER = re.compile(rb"[-+]?((\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?|nan|inf(inity)?)", re.IGNORECASE)
DEMO_NOTE = "The next `firth demo` replaces the model and the page in this folder.\n"
PLOT_CREATOR = "firth"
_ROWS = 5
_NLPL_MODELS = ("model.bin", "model.txt")  # The first is quicker to read.
_START_OF_OUR_FILES = re.compile(
    rb'\{\s*"format": "firth-|word\tcount\n|word,(cosine|before,match|term,effect|score,p_value)\b'
    rb'|embeddings \{ tensor_name: "words"'
    rb'|\{"version": "1.0", "(normalizer|pre_tokenizer)"|\{"model_type": "model2vec"'
    rb'|\[\{"idx": 0, "name": "0", "path": "."|' + re.escape(DEMO_NOTE.strip().encode())
)
_START_OF_OUR_PAGES = re.compile(
    rb"""<!doctype html>\s*<html lang="en">[^"]*"utf-8">.{0,200}default-src 'none'""", re.S
)
_LISTED_WORD = re.compile(rb"\S+ {2,}-?[\d.]+\r?")  # As `vocab` and `similar` print it.


def trailing_numbers(line: bytes) -> int:
    """How many numbers end the line, not counting its first token, which is the key."""
    return sum(1 for _ in itertools.takewhile(NUMBER.fullmatch, line.split()[:0:-1]))


def _first_lines(head: bytes) -> list[bytes]:
    """The first few lines, without a last one that the head may have cut short."""
    lines = head.split(b"\n", _ROWS)
    return [line for line in lines[: _ROWS if len(head) < HEAD else -1] if line.strip()]


def holds_vectors(head: bytes) -> bool:
    """Whether the file starts as word vectors do. Baskets of ids have only whole numbers."""
    header = WORD2VEC_HEADER.match(head)
    if head.startswith(FASTTEXT_MAGIC) or (header and CONTROL.search(head)):
        return True
    rows = _first_lines(head[header.end() if header else 0 :])
    if not rows or not all(b"." in row and row.rstrip()[-1:].isdigit() for row in rows):
        return False
    sizes = set(map(trailing_numbers, rows))
    if header:
        return int(header[2]) in sizes
    is_mostly_numbers = all(2 * min(sizes) > len(row.split()) for row in rows)
    return len(sizes) == 1 and len(rows) > 1 and is_mostly_numbers


def is_output(name: str, head: bytes) -> bool:
    """Whether the file with this name and start is vectors, or another of our results."""
    if (
        DATA_FILE.fullmatch(name)
        or _START_OF_OUR_FILES.match(head)
        or _START_OF_OUR_PAGES.match(head)
        or holds_vectors(head)
    ):
        return True
    lines = _first_lines(head)
    return len(lines) == _ROWS and all(map(_LISTED_WORD.fullmatch, lines))


def nlpl_models(path: Any) -> list[str]:
    """Name the model's files in a zip from the NLPL repository, which holds it twice."""
    if path.suffix.lower() != ".zip" or not path.is_file():  # A pipe can be read only once.
        return []
    with reading(path), path.open("rb") as file, zipfile.ZipFile(file) as archive:
        names = {PurePosixPath(name).name for name in archive.namelist()}
    return [name for name in _NLPL_MODELS if name in names and "meta.json" in names]
