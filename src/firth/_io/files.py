"""Writing results so that a failure never costs the user a file.

A result is written under a temporary ("partial") name beside its place, and then renamed.
"""

import os
import secrets
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from firth.config.paths import usable_path
from firth.errors import OutputError

StrPath = str | os.PathLike[str]

PARTIAL_PREFIX = ".firth-partial-"


@contextmanager
def writing(path: Path | str) -> Iterator[None]:
    """Report a failure inside as one to write `path`."""
    try:
        yield
    except OutputError:
        raise
    except OSError as error:
        raise OutputError(f"cannot write {path}: {error.strerror or error}.") from None


def refuse_existing(path: Path) -> OutputError:
    """The error for an output that would replace something."""
    return OutputError(f"{path} exists. Choose another name, or pass --overwrite to replace it.")


def _has_link(path: Path) -> bool:
    return any(map(os.path.islink, (path, *path.parents)))


def real_path(path: StrPath) -> Path:
    """The absolute path with its links followed, even if nothing is there yet.

    So a result is written where a link leads, and not over the link.
    """
    given = usable_path(path).absolute()
    real = usable_path(os.path.realpath(given) if _has_link(given) else os.path.abspath(given))
    if _has_link(real):
        raise OutputError(f"cannot write {path}: its symbolic links lead round in a loop.")
    return real


def nearest_existing(path: Path) -> Path:
    """The path itself if it exists, or else the nearest folder above it that does."""
    real = real_path(path)
    return next(place for place in (real, *real.parents) if place.exists())


def check_can_write_in(folder: Path, output: Path) -> None:
    """Try to make a file in or above `folder`, as permission bits do not tell everything."""
    with writing(output):
        probe = partial_path(nearest_existing(folder))
        probe.touch()
        probe.unlink(missing_ok=True)  # Another process's save may have cleared it away.


def check_output_file(path: Path, overwrite: bool) -> None:
    """Refuse, before any work is done, a file that could not be written afterwards."""
    with writing(path):
        if path.exists() and not path.is_file():
            raise OutputError(f"{path} is a folder or a device. Name a file to write.")
        if path.exists() and not overwrite:
            raise refuse_existing(path)
    check_can_write_in(real_path(path).parent, path)


def partial_path(folder: Path) -> Path:
    """A new temporary name in this folder."""
    return folder / f"{PARTIAL_PREFIX}{secrets.token_hex(8)}"


def put_in_place(partial: Path, path: Path) -> None:
    """Rename a finished file, once its bytes are safely on the disk."""
    with partial.open("r+b") as file:
        os.fsync(file.fileno())
    partial.replace(path)


@contextmanager
def whole_file(path: StrPath, overwrite: bool) -> Iterator[Path]:
    """Give a temporary path to write to, which becomes `path` only if the block ends well."""
    check_output_file(Path(path), overwrite)
    target = real_path(path)
    partial = partial_path(target.parent)
    with writing(Path(path)):
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            put_in_place(partial, target)
        finally:
            partial.unlink(missing_ok=True)


@contextmanager
def whole_folder(path: Path, names: Collection[str], overwrite: bool) -> Iterator[Path]:
    """Like `whole_file`, for a folder that will hold files with these `names`.

    A folder that holds anything else is never replaced.
    """
    target = real_path(path)
    new, old = partial_path(target.parent), partial_path(target.parent)
    with writing(path):
        present = set(os.listdir(target)) if target.exists() else set()
        if not present <= set(names):
            raise OutputError(f"{path} holds other files. Choose another name.")
        if present and not overwrite:
            raise refuse_existing(path)
        new.mkdir(parents=True)
        try:
            yield new
            if target.exists():
                target.rename(old)
            new.rename(target)
        finally:
            if old.exists() and not target.exists():
                old.rename(target)
            for leftover in (new, old):
                shutil.rmtree(leftover, ignore_errors=True)
