"""Finding the files of a corpus, and a reader for each."""

import glob
import os
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from firth._io import downloads
from firth._io.archives import Member, is_hidden, members_of
from firth._io.decoding import reading
from firth._io.folders import is_unfinished, kind_of
from firth._io.messages import warn
from firth.config.paths import usable_path
from firth.errors import InputError
from firth.text import outputs
from firth.text.documents import Document
from firth.text.readers import (
    plain,
)
from firth.text.readers.registry import UNREADABLE, format_of
from firth.text.readers.support.packages import UnreadableError
from firth.text.request import Request
from firth.text.sources.paths import (
    HOW_TO_PASS_FILES,
    SAMPLE,
    checked_for_paths,
    is_address,
    is_list_of_paths,
)
from firth.text.sources.selection import with_file_fields

STDIN = "-"


def as_path(name: str | os.PathLike[str]) -> Any:
    if not is_address(str(name)):
        return usable_path(name)
    from upath import UPath

    try:
        path = UPath(str(name))
        path.exists()
    except Exception as error:  # Each store has errors of its own.
        raise InputError(f"cannot reach {name}: {error}.") from None
    return path


def find_files(names: list[str], request: Request) -> list[Any]:
    """A file that several patterns, folders or links lead to is read once."""
    files, seen = [], set()
    for name in names:
        if name == STDIN:
            files.append(name)
            continue
        for path in _matches(name, request):
            is_unreadable = path.suffix.lower() in UNREADABLE and not request.reading.input_format
            if is_unreadable and not path.is_dir():
                raise InputError(
                    f"{path} is not plain text. Save it as .txt, .docx, .csv or .xlsx."
                )
            is_named = not path.is_dir() and not glob.has_magic(name)
            request.named_files |= {str(path)} if is_named else set()
            for file in _files_in(path) if path.is_dir() else [path]:
                if is_named or identity(file) not in seen:
                    seen.add(identity(file))
                    files.append(file)
    return files


def identity(path: Any) -> str:
    return str(path) if is_address(str(path)) else os.path.realpath(path)


def _glob(pattern: str) -> Iterator[str]:
    """As `glob.glob`, whose ** would follow a link that leads back up, again and again."""
    parts = Path(pattern).parts
    if "**" not in parts:
        yield from glob.iglob(pattern)
        return
    above, below = parts[: parts.index("**")], parts[parts.index("**") + 1 :] or ("*",)
    for top in glob.iglob(os.path.join(*above, "") if above else os.curdir):
        seen = set()
        for folder, inner, _ in os.walk(top, followlinks=True):
            is_new = identity(folder) not in seen
            seen.add(identity(folder))
            inner[:] = sorted(name for name in inner if is_new and not is_hidden(name))
            if is_new:
                yield from _glob(os.path.join(glob.escape(folder), *below))


def _matches(name: str, request: Request) -> list[Any]:
    path = as_path(name)
    if path.exists() if is_address(name) else name and os.path.exists(path):
        return [path]
    if name == "text8":
        return [downloads.fetch("text8.zip", request.quiet)]
    if glob.has_magic(name) and is_address(name):
        found = [path.with_segments(f"{path.protocol}://{at}") for at in path.fs.glob(path.path)]
    else:
        found = list(map(usable_path, _glob(os.path.expanduser(name))))
    if not found:
        hint = ' To train on a text itself, pass it in a list: ["..."].' * (" " in name)
        raise InputError(f"there is no file or folder {name[:200]}.{hint}")
    # A pattern with ** matches folders and also the files in them.
    found = [path for path in found if "**" not in name or not path.is_dir()]
    return sorted(found, key=lambda path: path.parts)


def _files_in(folder: Any) -> list[Any]:
    """In the order of their names, on every system."""
    files: list[Any] = []
    left_out: list[Any] = []
    for path in _walk(folder, set()):
        is_text = path.is_file() and path.suffix.lower() not in UNREADABLE
        (files if is_text else left_out).append(path)
    _name_left_out(left_out)
    if not files:
        raise InputError(f"there are no text files in {folder}.")
    return files


def _name_left_out(names: list[Any]) -> None:
    if names:
        warn(f"left out, as not text: {', '.join(map(str, names))}")


def _walk(folder: Any, seen: set[str]) -> Iterator[Any]:
    if identity(folder) in seen:  # Through a link.
        return
    seen.add(identity(folder))
    if isinstance(folder, Path) and (
        kind_of(folder) or is_unfinished(folder) or _is_of_page(folder)
    ):
        yield folder  # A model that was saved beside its corpus is not more text.
        return
    for path in sorted(folder.iterdir(), key=lambda path: path.name):
        if not is_hidden(path.name):
            yield from _walk(path, seen) if path.is_dir() else [path]


def _is_of_page(folder: Path) -> bool:
    """A browser saves a page's scripts and advertisements in a folder beside it."""
    page = folder.name.removesuffix("_files")
    return page != folder.name and any(
        (folder.parent / f"{page}.{own}").is_file() for own in ("htm", "html")
    )


def read_file(path: Any, request: Request) -> Iterator[Document]:
    if path == STDIN:
        with open(sys.stdin.fileno(), "rb", closefd=False) as stream:
            yield from read_member(Member("stdin", "", stream), request)
        return
    with closing(members_of(path)) as members:
        for member in members:
            try:
                if is_corpus_file(member, request):
                    yield from read_member(member, request)
            except UnreadableError as error:
                if member.origin in request.named_files:
                    raise
                warn(f"left out: {error}")


def is_corpus_file(file: Member, request: Request) -> bool:
    """Results and lists of files are named and left out, unless a format was asked for."""
    if request.reading.input_format:
        return True
    head = file.head()
    if outputs.is_output(file.name, head):
        kind = "vectors or another result. To read it all the same, pass --input-format"
    elif _is_prose(file, request) and is_list_of_paths(_lines(head)):
        kind = f"a list of files. {HOW_TO_PASS_FILES}"
    else:
        return True
    warn(f"left out {file.origin}, which holds {kind}.")
    return False


def _is_prose(file: Member, request: Request) -> bool:
    return format_of(file, request.reading.input_format) is plain.TEXT and not request.pretokenized


def _lines(head: bytes) -> list[str]:
    return [line.decode(errors="replace") for line in head.split(b"\n", SAMPLE)[:SAMPLE]]


def read_member(file: Member, request: Request) -> Iterator[Document]:
    format_, encoding = format_of(file, request.reading.input_format), request.reading.codec
    if format_ is None:
        _name_left_out([file.origin])
        return
    request.used.update(format_.options)

    def guarded(parts: Any) -> Iterator[Any]:
        with reading(file.origin, encoding):
            yield from parts

    with reading(file.origin, encoding):
        documents = checked_for_paths(format_.read(file, request), request)
        if request.keeps_fields:
            documents = with_file_fields(file.origin, documents, request)
        for document in documents:
            is_lazy = isinstance(document.parts, Iterator)
            yield document._replace(parts=guarded(document.parts)) if is_lazy else document
