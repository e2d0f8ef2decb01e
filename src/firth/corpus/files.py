"""Finding and reading the files of a corpus."""

import os
import warnings
from collections.abc import Iterator
from pathlib import Path

from firth.corpus.document import Document
from firth.errors import FirthWarning, InputError
from firth.settings import Reading
from firth.text import BOM, reading

_CHUNK = 1 << 18
_NOT_TEXT = frozenset(
    ".bmp .doc .docx .epub .gif .jpeg .jpg .mp3 .mp4 .npy .odt .pdf .png .ppt .pptx .pyc .rtf "
    ".safetensors .svg .tif .tiff .wav .webp".split()
)


def find_files(paths: list[Path]) -> list[Path]:
    files = []
    for path in paths:
        if os.path.isdir(path):
            files += _files_in(path)
        elif not os.path.exists(path):
            hint = ' To train on a text itself, pass it in a list: ["..."].' * (" " in str(path))
            raise InputError(f"there is no file or folder {str(path)[:200]}.{hint}")
        elif path.suffix.lower() in _NOT_TEXT:
            raise InputError(f"{path} is not plain text. Save its text as a .txt file.")
        else:
            files.append(path)
    return files


def _files_in(folder: Path) -> list[Path]:
    """In the order of their names, on every system."""
    files, left_out = [], []
    for path in _walk(folder, frozenset()):
        is_text = path.is_file() and path.suffix.lower() not in _NOT_TEXT
        (files if is_text else left_out).append(path)
    if left_out:
        names = ", ".join(map(str, left_out))
        warnings.warn(f"left out, as not text: {names}", FirthWarning, stacklevel=1)
    if not files:
        raise InputError(f"there are no text files in {folder}.")
    return files


def _walk(folder: Path, ancestors: frozenset[Path]) -> Iterator[Path]:
    real = folder.resolve()
    if real in ancestors:  # A link that leads back up.
        return
    for path in sorted(folder.iterdir(), key=lambda path: path.name):
        if not path.name.startswith("."):
            yield from _walk(path, ancestors | {real}) if path.is_dir() else [path]


def read_file(path: Path, settings: Reading) -> Iterator[Document]:
    yield Document(str(path), _text_chunks(path, settings.encoding))


def _text_chunks(path: Path, encoding: str) -> Iterator[str]:
    with reading(path, encoding), path.open(encoding=encoding, newline="") as file:
        yield file.read(_CHUNK).removeprefix(BOM)
        while chunk := file.read(_CHUNK):
            yield chunk
