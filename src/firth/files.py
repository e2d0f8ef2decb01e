"""Writing results so that a failure never costs the user a file."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from firth.errors import OutputError

StrPath = str | os.PathLike[str]

PARTIAL_PREFIX = ".firth-partial-"


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Report a failure inside as one to write `path`."""
    try:
        yield
    except OutputError:
        raise
    except OSError as error:
        raise OutputError(f"cannot write {path}: {error.strerror or error}.") from None


def refuse_existing(path: Path) -> OutputError:
    return OutputError(f"{path} exists. Choose another name, or pass --overwrite to replace it.")


def check_can_write_in(folder: Path, output: Path) -> None:
    """Try it, in the nearest folder that exists: permission bits do not tell everything."""
    with writing(output):
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        probe = partial_path(nearest)
        probe.touch()
        probe.unlink()


def check_output_file(path: Path, overwrite: bool) -> None:
    with writing(path):
        if path.exists() and not path.is_file():
            raise OutputError(f"{path} is a folder or a device. Name a file to write.")
        if path.exists() and not overwrite:
            raise refuse_existing(path)
    check_can_write_in(path.parent, path)


def partial_path(folder: Path) -> Path:
    return folder / f"{PARTIAL_PREFIX}{secrets.token_hex(8)}"


def put_in_place(partial: Path, path: Path) -> None:
    with partial.open("r+b") as file:
        os.fsync(file.fileno())
    partial.replace(path)


@contextmanager
def whole_file(path: StrPath, overwrite: bool) -> Iterator[Path]:
    """A path to write to, which becomes `path` only if the block ends well."""
    check_output_file(Path(path), overwrite)
    target = Path(path).resolve()  # Write through a link, not over it.
    partial = partial_path(target.parent)
    with writing(Path(path)):
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            put_in_place(partial, target)
        finally:
            partial.unlink(missing_ok=True)
