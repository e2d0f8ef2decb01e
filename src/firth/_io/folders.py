"""The folders in which firth keeps things: `config.json`, lists of words, arrays and a stream.

The data files are named after their contents, and `config.json`, which names them, is replaced
last. So at any instant of a save, the folder holds either the old whole or the new whole. Writers
take turns by a lock. Readers need none, so a folder can be read-only.
"""

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from firth._io.files import (
    PARTIAL_PREFIX,
    check_can_write_in,
    partial_path,
    put_in_place,
    real_path,
    refuse_existing,
    whole_file,
    writing,
)
from firth._io.locks import LOCK_NAME, locked
from firth._io.spool import Spool
from firth.errors import FirthError, InputError, OutputError
from firth.version import __version__

FORMAT_VERSION = 2
_DIGEST_LETTERS = 16
CONFIG = "config.json"
DATA_FILE = re.compile(r"(words|arrays|stream|fields)-[0-9a-f]{16}\.(jsonl?|safetensors|bin)")
_DTYPES = {"F32": "<f4", "F64": "<f8", "I32": "<i4", "I64": "<i8", "U8": "u1"}
# What reading a damaged or forged folder can raise.
_DAMAGE = (
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    RecursionError,
    safetensors.SafetensorError,
)

Arrays = Mapping[str, NDArray[Any]]
Chunks = Iterable[NDArray[Any]]


class Contents(NamedTuple):
    """All that a folder holds."""

    config: dict[str, Any]
    lists: dict[str, list[Any]]
    arrays: Arrays
    stream: Spool | None = None  # What may be too large for memory.
    fields: Spool | None = None  # The documents' fields, as JSON Lines.


def kind_of(folder: Path) -> str | None:
    """What firth saved here, such as "model"; or None if it saved nothing."""
    try:
        kind = json.loads((folder / CONFIG).read_bytes())["format"]
        return str(kind.removeprefix("firth-")) if kind.startswith("firth-") else None
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None


def _is_ours(path: Path) -> bool:
    return path.name.startswith(PARTIAL_PREFIX) or bool(DATA_FILE.fullmatch(path.name))


def _holds_other_files(folder: Path) -> bool:
    return not all(_is_ours(path) or path.name.startswith(LOCK_NAME) for path in folder.iterdir())


def check_output_folder(folder: Path, kind: str, overwrite: bool) -> None:
    """Refuse a folder that could not be written, or that holds something else."""
    with writing(folder):
        if folder.exists() and not folder.is_dir():
            raise OutputError(f"{folder} is a file, and a {kind} is a folder. Choose another name.")
        # Listed first, as another process may be about to finish its save.
        is_used = folder.exists() and _holds_other_files(folder)
        if kind_of(folder) == kind:
            if not overwrite:
                raise refuse_existing(folder)
        elif is_used:
            raise OutputError(
                f"{folder} exists and is not a firth {kind}, so not even --overwrite replaces it. "
                "Choose another name."
            )
    check_can_write_in(folder, folder)


def write_folder(
    folder: Path, kind: str, contents: Contents, overwrite: bool, stream: Chunks | None = None
) -> None:
    """Save the contents as a folder of this kind, such as "model".

    If the contents have no stream, `stream` can give one that is made as it is written.
    """
    check_output_folder(folder, kind, overwrite)
    with writing(folder):
        target = real_path(folder)
        is_new = not folder.exists()
        try:
            with locked(target / LOCK_NAME, folder):
                check_output_folder(folder, kind, overwrite)  # Another save may have come first.
                _write_files(target, kind, contents, stream)
        finally:
            if is_new:
                with suppress(OSError):  # It goes only if it is empty.
                    target.rmdir()


def _write_files(folder: Path, kind: str, contents: Contents, stream: Chunks | None) -> None:
    # A line for each word. `indent` would give that too, but turns off the fast encoder.
    words = json.dumps(contents.lists, separators=(",\n", ":"), ensure_ascii=False)
    arrays = {name: np.ascontiguousarray(array) for name, array in contents.arrays.items()}
    try:
        files = {
            "words": _write_named(folder, "words-{}.json", _write_text, words),
            "arrays": _write_named(folder, "arrays-{}.safetensors", write_arrays, arrays),
        }
        if contents.stream:
            stream = contents.stream.chunks()
        if stream:
            files["stream"] = _write_named(folder, "stream-{}.bin", _write_chunks, stream)
        if contents.fields:
            chunks = contents.fields.chunks()
            files["fields"] = _write_named(folder, "fields-{}.jsonl", _write_chunks, chunks)
        header = {"format": f"firth-{kind}", "format_version": FORMAT_VERSION}
        config = {**header, "firth_version": __version__, "files": files, **contents.config}
        with whole_file(folder / CONFIG, overwrite=True) as partial:
            _write_text(partial, json.dumps(config, indent=2) + "\n")
    finally:
        _remove_unlisted(folder)


def _write_text(path: Path, text: str) -> None:
    path.write_bytes(text.encode(errors="backslashreplace"))  # JSON reads those escapes back.


def write_arrays(path: Path, arrays: dict[str, NDArray[Any]]) -> None:
    """Write a safetensors file. A full disk raises OSError."""
    path.touch()
    mode = path.stat().st_mode  # The library would leave the file readable by its owner alone.
    try:
        safetensors.numpy.save_file(arrays, path)
    except safetensors.SafetensorError as error:
        raise OSError(str(error)) from None
    path.chmod(mode)


def _write_chunks(path: Path, chunks: Chunks) -> str:
    """Write a file and return its digest. Hashing takes as long as writing, so it runs beside."""
    digest = hashlib.sha256()
    with path.open("wb") as file, ThreadPoolExecutor(1) as helper:
        for chunk in chunks:
            hashing = helper.submit(digest.update, chunk.data)
            file.write(chunk.data)
            hashing.result()
    return digest.hexdigest()[:_DIGEST_LETTERS]


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:_DIGEST_LETTERS]


def _write_named(
    folder: Path, pattern: str, write: Callable[[Path, Any], str | None], data: Any
) -> str:
    """Write a file, name it by putting its digest in `pattern`, and return that name.

    `write` may return the digest, to save reading the file again.
    """
    partial = partial_path(folder)
    name = pattern.format(write(partial, data) or _digest(partial))
    # Windows cannot replace a file that is mapped, as an open model's arrays are.
    if (folder / name).exists() and _digest(folder / name) in name:
        partial.unlink()
    else:
        put_in_place(partial, folder / name)
    return name


def _remove_unlisted(folder: Path) -> None:
    """Clear away the files of earlier, failed or killed saves. A user's own files stay."""
    config = (folder / CONFIG).read_text("utf-8") if (folder / CONFIG).exists() else ""
    for path in filter(_is_ours, folder.iterdir()):
        if path.name not in config:
            with suppress(OSError):  # Windows keeps a file that is mapped.
                path.unlink()


def remove_folder(folder: Path) -> None:
    """Delete what firth saved here, and the folder too if nothing else is in it."""
    (folder / CONFIG).unlink(missing_ok=True)
    if folder.is_dir():
        _remove_unlisted(folder)
        with suppress(OSError):
            folder.rmdir()


def is_unfinished(folder: Path) -> bool:
    """Whether firth began to save here, and got no further."""
    return (
        kind_of(folder) is None and os.path.isdir(folder) and any(map(_is_ours, folder.iterdir()))
    )


@contextmanager
def read_folder(folder: Path, kind: str) -> Iterator[Contents]:
    """Open a folder of this kind. Its arrays are mapped into memory, read-only.

    An error inside the block, such as a missing key, is reported as damage to the folder.
    """
    with read_config(folder, kind) as config:
        yield _latest_contents(folder, config)


@contextmanager
def read_config(folder: Path, kind: str) -> Iterator[dict[str, Any]]:
    """Like `read_folder`, but read only the configuration."""
    if not folder.exists():
        raise InputError(f"there is no {kind} at {folder}.")
    if is_unfinished(folder):
        raise InputError(f"{folder} is incomplete: its {CONFIG} is missing or damaged.")
    if kind_of(folder) != kind:
        raise InputError(f"{folder} is not a firth {kind}: it has no {CONFIG} that says so.")
    try:
        yield _config_of(folder)
    except FirthError:
        raise
    except OSError as error:
        raise InputError(f"cannot read the {kind} {folder}: {error}.") from None
    except _DAMAGE as error:
        raise InputError(f"the {kind} {folder} is damaged ({error}).") from None


def _config_of(folder: Path) -> dict[str, Any]:
    config: dict[str, Any] = json.loads((folder / CONFIG).read_bytes())
    if config["format_version"] > FORMAT_VERSION:
        raise InputError(
            f"{folder} has format version {config['format_version']}, and this firth reads "
            f"up to {FORMAT_VERSION}. Upgrade firth."
        )
    return config


def _latest_contents(folder: Path, config: dict[str, Any]) -> Contents:
    """Read the files that `config` names, or the new ones if a save has just replaced them."""
    while True:
        try:
            return _checked_contents(folder, config)
        except FileNotFoundError:
            latest_config = _config_of(folder)
            if latest_config == config:
                raise
            config = latest_config


def _checked_contents(folder: Path, config: dict[str, Any]) -> Contents:
    files = {part: folder / Path(name).name for part, name in config["files"].items()}
    with ThreadPoolExecutor(len(files)) as pool:  # Hashing goes on while the words are parsed.
        digests = pool.map(_digest, files.values())
        lists = json.loads(files["words"].read_bytes())
        for path, digest in zip(files.values(), digests, strict=True):
            if digest not in path.name:
                raise ValueError(f"{path.name} is incomplete, or has been changed")
    stream = Spool(files["stream"].open("rb"), folder) if "stream" in files else None
    fields = Spool(files["fields"].open("rb"), folder) if "fields" in files else None
    return Contents(config, lists, _map_arrays(files["arrays"]), stream, fields)


def _map_arrays(path: Path) -> Arrays:
    """Map a safetensors file: eight bytes of length, a header in JSON, and the arrays."""
    # The library checks the header against the file, but can only hand out copies.
    with safetensors.safe_open(path, "numpy") as checked:
        names = checked.keys()
    memory = np.asarray(np.memmap(str(path), np.uint8, "r"))
    header_end = 8 + int(memory[:8].view("<u8")[0])
    header = json.loads(memory[8:header_end].tobytes())
    arrays = {}
    for name in names:
        start, stop = header[name]["data_offsets"]
        items = memory[header_end + start : header_end + stop].view(_DTYPES[header[name]["dtype"]])
        arrays[name] = items.reshape(header[name]["shape"])
    return arrays
