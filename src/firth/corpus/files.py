"""Finding the files of a corpus, and a reader for each."""

import glob
import os
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from firth import downloads
from firth.corpus.document import Document
from firth.corpus.readers import korp, plain, records, tables, vertical
from firth.corpus.readers.request import Request
from firth.errors import FirthWarning, InputError
from firth.folders import is_unfinished, kind_of
from firth.text import reading
from firth.unpacking import Member, is_hidden, unpack

STDIN = "-"
_READERS = {
    "text": plain.read_text,
    "csv": tables.read_csv,
    "tsv": tables.read_tsv,
    "excel": tables.read_excel,
    "jsonl": records.read_jsonl,
    "parquet": records.read_parquet,
    "korp": korp.read_korp,
    "vrt": vertical.read_vrt,
    "conllu": vertical.read_conllu,
}
_SUFFIXES = {
    **{f".{name}": name for name in ("csv", "tsv", "jsonl", "parquet", "vrt", "conllu")},
    **{".xlsx": "excel", ".xlsm": "excel", ".json": "jsonl", ".ndjson": "jsonl", ".xml": "korp"},
}
_UNREADABLE = frozenset(
    ".7z .bmp .doc .docx .epub .gif .htm .html .jpeg .jpg .mp3 .mp4 .npy .ods .odt .pdf .pkl .png "
    ".ppt .pptx .pyc .rar .rtf .safetensors .svg .tif .tiff .wav .webp .xls".split()
)


def format_of(suffix: str, request: Request) -> str | None:
    default = None if suffix in _UNREADABLE else _SUFFIXES.get(suffix, "text")
    return request.settings.input_format or default


def is_address(name: str) -> bool:
    scheme, separator, _ = name.partition("://")
    return bool(separator) and scheme.isalnum()


def as_path(name: str | os.PathLike[str]) -> Any:
    if not is_address(str(name)):
        return Path(name)
    from upath import UPath

    try:
        path = UPath(str(name))
        path.exists()
    except Exception as error:  # Each store has errors of its own.
        raise InputError(f"cannot reach {name}: {error}.") from None
    return path


def find_files(names: list[str], request: Request) -> list[Any]:
    files = []
    for name in names:
        if name == STDIN:
            files.append(name)
            continue
        for path in _matches(name, request):
            if path.is_dir():
                files += _files_in(path, request)
            elif format_of(path.suffix.lower(), request) is None:
                raise InputError(f"{path} is not plain text. Save it as .txt, .csv or .xlsx.")
            else:
                files.append(path)
    return files


def _matches(name: str, request: Request) -> list[Any]:
    path = as_path(name)
    if path.exists() if is_address(name) else os.path.exists(name):
        return [path]
    if name == "text8":
        return [downloads.fetch("text8.zip", request.settings.quiet)]
    if glob.has_magic(name) and is_address(name):
        found = [path.with_segments(f"{path.protocol}://{at}") for at in path.fs.glob(path.path)]
    else:
        found = [Path(match) for match in glob.glob(os.path.expanduser(name), recursive=True)]
    if not found:
        hint = ' To train on a text itself, pass it in a list: ["..."].' * (" " in name)
        raise InputError(f"there is no file or folder {name[:200]}.{hint}")
    # A pattern with ** matches folders and also the files in them.
    found = [path for path in found if "**" not in name or not path.is_dir()]
    return sorted(found, key=lambda path: path.parts)


def _files_in(folder: Any, request: Request) -> list[Any]:
    """In the order of their names, on every system."""
    files: list[Any] = []
    left_out: list[Any] = []
    for path in _walk(folder, frozenset()):
        is_text = path.is_file() and path.suffix.lower() not in _UNREADABLE
        (files if is_text else left_out).append(path)
    _name_left_out(left_out)
    if not files:
        raise InputError(f"there are no text files in {folder}.")
    return files


def _name_left_out(names: list[Any]) -> None:
    if names:
        message = f"left out, as not text: {', '.join(map(str, names))}"
        warnings.warn(message, FirthWarning, stacklevel=1)


def _walk(folder: Any, ancestors: frozenset[Any]) -> Iterator[Any]:
    real = folder.resolve()
    if real in ancestors:  # A link that leads back up.
        return
    if isinstance(folder, Path) and (kind_of(folder) or is_unfinished(folder)):
        yield folder  # A model that was saved beside its corpus is not more text.
        return
    for path in sorted(folder.iterdir(), key=lambda path: path.name):
        if not is_hidden(path.name):
            yield from _walk(path, ancestors | {real}) if path.is_dir() else [path]


def read_file(path: Any, request: Request) -> Iterator[Document]:
    if path == STDIN:
        with open(sys.stdin.fileno(), "rb", closefd=False) as stream:
            yield from read_member(Member("stdin", "", stream), request)
        return
    with reading(path), path.open("rb") as stream:
        for member in unpack(str(path), path.name, stream, path.stat().st_size):
            yield from read_member(member, request)


def read_member(file: Member, request: Request) -> Iterator[Document]:
    name = format_of(file.suffix, request)
    if name is None:
        _name_left_out([file.origin])
        return
    encoding = request.settings.encoding

    def guarded(parts: Any) -> Iterator[Any]:
        with reading(file.origin, encoding):
            yield from parts

    with reading(file.origin, encoding):
        for document in _READERS[name](file, request):
            is_lazy = isinstance(document.parts, Iterator)
            yield document._replace(parts=guarded(document.parts)) if is_lazy else document
