"""Reading the files inside compressed files and archives, as streams.

A small archive can unpack to an endless one, so both its expansion and its nesting are limited.
"""

import bz2
import functools
import gzip
import io
import lzma
import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from firth._io.decoding import marked_encoding, peek, reading, zstd
from firth._io.files import whole_file
from firth.config.sizes import shown_size
from firth.errors import InputError, OutputError

# A file may unpack to FREE_EXPANSION bytes, and beyond that to MOST_EXPANSION times its size.
FREE_EXPANSION = 256_000_000
MOST_EXPANSION = 500
DEEPEST_NESTING = 4
HEAD = 1 << 18  # The bytes of a file that can be looked at before it is read.
_GIT_LFS = b"version https://git-lfs.github.com/spec/"
_LARGEST_COPY_IN_MEMORY = 1 << 24

_LONGEST_ZSTD_WINDOW = 31  # Bits. It is the most that zstd writes, as for Reddit's dumps.
_open_zstd = functools.partial(
    zstd.open, options={zstd.DecompressionParameter.window_log_max: _LONGEST_ZSTD_WINDOW}
)
_DECOMPRESSORS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": _open_zstd,
    ".zstd": _open_zstd,
}
_COMPRESSORS: dict[str, Callable[..., Any]] = {
    ".gz": lambda file, mode: gzip.GzipFile("", mode, fileobj=file, mtime=0),  # No name or time.
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": zstd.open,
    ".zstd": zstd.open,
}
_COMPRESSED_TARS = {".tgz": ".gz", ".tbz2": ".bz2", ".txz": ".xz", ".tzst": ".zst"}
_ARCHIVES = (".zip", ".tar")


class Member(NamedTuple):
    """An open file, on disk or inside an archive."""

    origin: str  # Names it in an error.
    name: str  # Its last part, in lower case and without the suffixes of compression.
    stream: IO[bytes]

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix

    def head(self) -> bytes:
        """The first bytes, which stay in the stream to be read."""
        with reading(self.origin):
            return peek(self.stream, HEAD)

    def text_head(self) -> bytes:
        """The `head`, but in UTF-8 and without its mark if a byte order mark names its encoding."""
        head = self.head()
        encoding = marked_encoding(head)
        return head.decode(encoding, "ignore").encode() if encoding else head


def is_packed(name: str) -> bool:
    """Whether a name is that of a compressed file or an archive."""
    suffix = PurePosixPath(name.lower()).suffix
    return suffix in _DECOMPRESSORS or suffix in _COMPRESSED_TARS or suffix in _ARCHIVES


def check_expansion(origin: str, packed: int, unpacked: int) -> None:
    """Refuse a file of `packed` bytes if `unpacked` is too many for it."""
    if unpacked > FREE_EXPANSION + MOST_EXPANSION * packed:
        raise InputError(
            f"{origin} expands to over {shown_size(unpacked)}, more than {MOST_EXPANSION} times "
            "its size. If it is sound, unpack it first."
        )


def checked_zip(origin: str, whole: IO[bytes]) -> zipfile.ZipFile:
    """Open a workbook, a document or an e-book as the zip archive that it is, within limits."""
    archive = zipfile.ZipFile(whole)
    check_expansion(origin, whole.seek(0, 2), sum(part.file_size for part in archive.infolist()))
    return archive


def compress(path: Path, name: str) -> None:
    """Compress the file at `path` in place, as the suffix of `name` says, such as .gz."""
    suffix = PurePosixPath(name.lower()).suffix
    if suffix not in _COMPRESSORS:
        raise OutputError(f"cannot write {suffix} files. Try {', '.join(_COMPRESSORS)}.")
    with (
        whole_file(path, overwrite=True) as packed,
        path.open("rb") as plain,
        packed.open("wb") as raw,
        _COMPRESSORS[suffix](raw, "wb") as file,
    ):
        shutil.copyfileobj(plain, file)


def members_of(path: Any) -> Generator[Member, None, None]:
    """The file itself, or the files packed in it. Each can be read until the next one comes."""
    with reading(path), path.open("rb") as raw, io.BufferedReader(raw, HEAD) as stream:
        file = Member(str(path), path.name.lower(), stream)
        if file.head().startswith(_GIT_LFS):
            raise InputError(
                f"{path} is a Git LFS pointer, not the file itself. Run `git lfs pull` in its "
                "repository, or download the raw file."
            )
        yield from _Unpacker(file.origin, path.stat().st_size).members(file, 0)


class _Unpacker:
    """Unpacks one file on disk, and counts the bytes that come out of it."""

    def __init__(self, origin: str, size: int) -> None:
        self._origin = origin
        self._size = size
        self._unpacked = 0

    def members(self, file: Member, depth: int) -> Iterator[Member]:
        if not is_packed(file.name):
            yield file
            return
        if depth == DEEPEST_NESTING:
            raise InputError(f"{file.origin} is packed over {depth} deep. Unpack it first.")
        with reading(file.origin):
            for origin, name, stream in self._contents(file):
                metered = io.BufferedReader(_Metered(stream, self._count), HEAD)
                yield from self.members(Member(origin, name.lower(), metered), depth + 1)

    def _count(self, size: int) -> None:
        self._unpacked += size
        check_expansion(self._origin, self._size, self._unpacked)

    def _contents(self, file: Member) -> Iterator[Member]:
        """Undo one layer of packing."""
        if file.suffix in _ARCHIVES:
            entries = _zip_entries(file) if file.suffix == ".zip" else _tar_entries(file)
            for path, stream in entries:
                parts = PurePosixPath(path).parts
                if not any(is_hidden(part) for part in parts if part != ".."):
                    yield Member(f"{file.origin}/{path}", parts[-1], stream)
            return
        name = file.name.removesuffix(file.suffix)
        if file.suffix in _COMPRESSED_TARS:
            name += ".tar"
        decompress = _DECOMPRESSORS[_COMPRESSED_TARS.get(file.suffix, file.suffix)]
        with decompress(file.stream) as stream:
            yield Member(file.origin, name, stream)


def is_hidden(name: str) -> bool:
    """Whether a name is one that systems and editors give to their own files."""
    return name.startswith((".", "~$")) or name.lower() in ("__macosx", "thumbs.db", "desktop.ini")


def _path_order(path: str) -> tuple[str, ...]:
    """The order of a folder's files, so that an archive of it gives the same model."""
    return PurePosixPath(path).parts


def _zip_entries(file: Member) -> Iterator[tuple[str, IO[bytes]]]:
    with rewindable(file.stream) as whole, zipfile.ZipFile(whole) as archive:
        for entry in sorted(archive.infolist(), key=lambda entry: _path_order(entry.filename)):
            if not entry.is_dir():
                try:
                    stream = archive.open(entry)
                except RuntimeError:  # A password, or a rare method of compression.
                    raise InputError(f"cannot open {file.origin}. Unpack it first.") from None
                yield entry.filename, stream


def _tar_entries(file: Member) -> Iterator[tuple[str, IO[bytes]]]:
    with rewindable(file.stream) as whole, tarfile.open(fileobj=whole, mode="r:") as archive:
        for entry in sorted(archive, key=lambda entry: _path_order(entry.name)):
            stream = archive.extractfile(entry) if entry.isfile() or entry.islnk() else None
            if stream:
                yield entry.name, stream


@contextmanager
def rewindable(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    """A stream that can seek: this one, or else a temporary copy."""
    if stream.seekable():
        yield stream
        return
    with tempfile.SpooledTemporaryFile(_LARGEST_COPY_IN_MEMORY) as copy:
        shutil.copyfileobj(stream, copy)
        copy.seek(0)
        yield copy


class _Metered(io.RawIOBase):
    """A stream that tells `count` the size of each read."""

    def __init__(self, stream: IO[bytes], count: Callable[[int], None]) -> None:
        self._stream = stream
        self._count = count

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        self._count(len(data))
        buffer[: len(data)] = data
        return len(data)
