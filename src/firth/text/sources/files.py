"""Finding the files of a corpus, from paths, patterns and URLs."""

import glob
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from firth._io import downloads
from firth._io.archives import is_hidden
from firth._io.folders import is_unfinished, kind_of
from firth._io.messages import warn
from firth.config.paths import usable_path
from firth.errors import InputError
from firth.text.readers.registry import UNREADABLE
from firth.text.sources.paths import is_url

STDIN = "-"


def find_files(names: list[str], has_format: bool, quiet: bool) -> tuple[list[Any], set[str]]:
    """All the files, and the names of those that were given one by one.

    A file that several patterns, folders or links lead to is listed once. With `has_format`, the
    user has said how to read the files, whatever their suffixes are.
    """
    files: list[Any] = []
    seen, named = set[str](), set[str]()
    for name in names:
        if name == STDIN:
            files.append(name)
            continue
        for path in _matching_paths(name, quiet):
            is_folder = path.is_dir()
            if path.suffix.lower() in UNREADABLE and not has_format and not is_folder:
                raise InputError(
                    f"{path} is not plain text. Save it as .txt, .docx, .csv or .xlsx."
                )
            is_named = not is_folder and not glob.has_magic(name)
            if is_named:
                named.add(str(path))
            for file in _files_in(path) if is_folder else [path]:
                if is_named or identity(file) not in seen:
                    seen.add(identity(file))
                    files.append(file)
    return files, named


def as_path(name: str | os.PathLike[str]) -> Any:
    """A `Path`, or for a URL an object that behaves like one."""
    if not is_url(str(name)):
        return usable_path(name)
    from upath import UPath

    try:
        path = UPath(str(name))
        path.exists()
    except Exception as error:  # Each store has errors of its own.
        raise InputError(f"cannot reach {name}: {error}.") from None
    return path


def identity(path: Any) -> str:
    """What is the same for all the paths that lead to one file."""
    return str(path) if is_url(str(path)) else os.path.realpath(path)


def name_of(paths: list[str]) -> str:
    """What messages call the corpus."""
    return paths[0] if len(paths) == 1 else f"{paths[0]} and {len(paths) - 1:,} more"


def warn_of_non_text(names: list[Any]) -> None:
    if names:
        warn(f"left out, as not text: {', '.join(map(str, names))}")


def _matching_paths(name: str, quiet: bool) -> list[Any]:
    path = as_path(name)
    exists = path.exists() if is_url(name) else bool(name) and os.path.exists(path)
    if exists:
        return [path]
    if name == "text8":
        return [downloads.fetch("text8.zip", quiet)]
    if glob.has_magic(name) and is_url(name):
        keys = path.fs.glob(path.path)
        found = [path.with_segments(f"{path.protocol}://{key}") for key in keys]
    else:
        found = list(map(usable_path, _glob(os.path.expanduser(name))))
    if not found:
        hint = ' To give a text itself, pass it in a list: ["..."].' if " " in name else ""
        raise InputError(f"there is no file or folder {name[:200]}.{hint}")
    if "**" in name:  # It matches folders and also the files in them.
        found = [path for path in found if not path.is_dir()]
    return sorted(found, key=lambda path: path.parts)


def _glob(pattern: str) -> Iterator[str]:
    """Like `glob.glob`, whose ** would follow a link that leads back up, again and again."""
    parts = Path(pattern).parts
    if "**" not in parts:
        yield from glob.iglob(pattern)
        return
    above = parts[: parts.index("**")]
    below = parts[parts.index("**") + 1 :] or ("*",)
    for top in glob.iglob(os.path.join(*above, "") if above else os.curdir):
        seen = set()
        for folder, subfolders, _ in os.walk(top, followlinks=True):
            if identity(folder) in seen:
                subfolders.clear()
                continue
            seen.add(identity(folder))
            subfolders[:] = sorted(name for name in subfolders if not is_hidden(name))
            yield from _glob(os.path.join(glob.escape(folder), *below))


def _files_in(folder: Any) -> list[Any]:
    """The folder's files, in the order of their names on every system."""
    files, left_out = [], []
    for path in _walk(folder, set()):
        if path.is_file() and path.suffix.lower() not in UNREADABLE:
            files.append(path)
        elif not path.exists():
            warn(f"left out {path}, which is a link to nothing.")
        else:
            left_out.append(path)
    warn_of_non_text(left_out)
    if not files:
        raise InputError(f"there are no text files in {folder}.")
    return files


def _walk(folder: Any, seen: set[str]) -> Iterator[Any]:
    """The files under a folder, and those subfolders that hold no corpus."""
    if identity(folder) in seen:  # A link has led back to it.
        return
    seen.add(identity(folder))
    if isinstance(folder, Path) and (
        kind_of(folder) or is_unfinished(folder) or _belongs_to_web_page(folder)
    ):
        yield folder  # A model that was saved beside its corpus is not more text.
        return
    for path in sorted(folder.iterdir(), key=lambda path: path.name):
        if not is_hidden(path.name) or (_is_maildir(path) and _is_maildir(folder)):
            yield from _walk(path, seen) if path.is_dir() else [path]


def _is_maildir(folder: Any) -> bool:
    """A Maildir's subfolders have hidden names, such as .Sent."""
    return folder.is_dir() and all((folder / name).is_dir() for name in ("cur", "new"))


def _belongs_to_web_page(folder: Path) -> bool:
    """A browser saves a page's scripts and advertisements in a folder beside it."""
    page = folder.name.removesuffix("_files")
    return page != folder.name and any(
        (folder.parent / f"{page}.{suffix}").is_file() for suffix in ("htm", "html")
    )
