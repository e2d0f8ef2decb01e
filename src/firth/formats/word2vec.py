"""word2vec's text and binary formats, and GloVe's, which is the text without its header."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import numpy as np

from firth._runtime.arrays import Floats
from firth.errors import InputError
from firth.formats.rows import CHUNK, LONGEST_ROW, Collector, VectorFile, batches
from firth.formats.vectors import WordVectors
from firth.text.outputs import BOM, NUMBER, WORD2VEC_HEADER, trailing_numbers

_NUMBERS_IN_CACHE = 1 << 15
_BYTES_FOR_A_NUMBER = 7  # In text, at least, as a rule.


def read_text(file: VectorFile, has_header: bool = True) -> WordVectors:
    blocks = _line_blocks(file)
    lines = next(blocks, [b""])
    keyed = next((line for line in lines[:9] if not line[:1].isspace()), lines[0])
    stated, dim = _header(file, lines.pop(0)) if has_header else (None, trailing_numbers(keyed))
    if not has_header and not dim:
        raise file.fault(0, f"expected a word and its numbers, not {lines[0][:60]!r}")
    rows = Collector(file, dim, stated, dim * _BYTES_FOR_A_NUMBER + 1)
    for block in itertools.chain([lines], blocks):
        if file.limit:
            del block[file.limit - len(rows) :]
        rows.add(*_parse(file, block, len(rows), dim))
        # Stanford's programs add a row for <unk>, and leave it out of the header.
        if stated is not None and rows.words[stated : stated + 2] not in ([], ["<unk>"]):
            raise file.fault(stated, f"the file goes on, but states {stated:,} rows")
        if len(rows) == file.limit:
            break
    return rows.vectors()


def read_glove(file: VectorFile) -> WordVectors:
    return read_text(file, has_header=False)


def _header(file: VectorFile, line: bytes) -> tuple[int, int]:
    if not (match := WORD2VEC_HEADER.fullmatch(line)):
        raise InputError(f"{file.origin} does not start with its numbers of words and dimensions.")
    return int(match[1]), int(match[2])


def _line_blocks(file: VectorFile) -> Iterator[list[bytes]]:
    """Lines that are not empty, without the white space at their ends."""
    rest, rows = file.stream.read(len(BOM)).removeprefix(BOM), 0
    while True:
        chunk = file.stream.read(CHUNK)
        lines = chunk.splitlines() or [b""]
        lines[0] = rest + lines[0]
        rest = b"" if not chunk or chunk.endswith((b"\n", b"\r")) else lines.pop()
        if lines := list(filter(None, map(bytes.rstrip, lines))):
            rows += len(lines)
            yield lines
        if len(rest) > LONGEST_ROW:
            raise file.fault(rows, f"it is longer than {LONGEST_ROW:,} bytes")
        if not chunk:
            return


def _parse(file: VectorFile, lines: list[bytes], first: int, dim: int) -> tuple[list[str], Floats]:
    words, texts = [], []
    for row, line in enumerate(lines, first):
        key, _, text = line.partition(b" ")
        if text.count(b" ") != dim - 1 or not key or not text or b"\t" in line:
            key, text = _split_with_care(file, line, row, dim)
        words.append(file.word(key, row))
        texts.append(text)
    numbers = _numbers(b" ".join(texts))
    if numbers is None or len(numbers) != len(lines) * dim:
        texts = [_split_with_care(file, line, row, dim)[1] for row, line in enumerate(lines, first)]
        with np.errstate(over="ignore"):
            numbers = np.array(list(map(float, b" ".join(texts).split())), np.float32)
    return words, numbers.reshape(-1, dim)


def _split_with_care(file: VectorFile, line: bytes, row: int, dim: int) -> tuple[bytes, bytes]:
    """The word may hold spaces, as in the published GloVe files, unless it ends like a number."""
    numbers = line.lstrip()
    if numbers != line and trailing_numbers(b"key " + numbers) == dim == len(numbers.split()):
        return line[: -len(numbers) - 1], b" ".join(numbers.split())  # The key is blank or empty.
    key, *fields = line.rsplit(None, dim)
    if (found := trailing_numbers(line)) != dim:
        odd = [field for field in fields if not NUMBER.fullmatch(field)]
        if odd and len(fields) == dim:
            raise file.fault(row, f"{odd[-1][:40].decode(errors='replace')!r} is not a number")
        raise file.fault(row, f"it has {found:,} numbers, not {dim:,}")
    return key.lstrip(), b" ".join(fields)


def _numbers(text: bytes) -> Floats | None:
    import polars

    try:
        schema = {"number": polars.Float32}
        table = polars.read_csv(
            text, has_header=False, schema=schema, eol_char=" ", quote_char=None
        )
    except polars.exceptions.PolarsError:
        return None
    return None if table["number"].has_nulls() else table["number"].to_numpy()


def read_binary(file: VectorFile) -> WordVectors:
    stated, dim = _header(file, file.stream.readline(100))
    size = 4 * dim
    rows, data, at = Collector(file, dim, stated, size + 1), b"", 0
    while len(rows) < rows.wanted and (chunk := file.stream.read(CHUNK // 8)):
        data, at = data[at:] + chunk, 0
        view, words, vectors = memoryview(data), [], []
        for row in range(len(rows), rows.wanted):
            space = data.find(b" ", at)
            if space < 0 or space + size >= len(data):
                break
            words.append(file.word(data[at:space].lstrip(b"\n"), row))
            at = space + 1 + size
            vectors.append(view[space + 1 : at])
        rows.add(words, np.frombuffer(b"".join(vectors), "<f4").reshape(-1, dim))
        if len(rows) < rows.wanted and len(data) - at > LONGEST_ROW:
            raise file.fault(len(rows), f"it is longer than {LONGEST_ROW:,} bytes")
    if len(rows) == stated != file.limit and (data[at:] + file.stream.read(100)).strip():
        raise file.fault(stated, f"the file goes on, but states {stated:,} rows")
    return rows.vectors()


def write_rows(file: IO[bytes], matrix: Floats, words: list[str] | None, separator: str) -> None:
    import polars

    for part in batches(*matrix.shape):
        # Polars writes the fewest digits that read back as the same float32.
        table = polars.DataFrame(matrix[part], orient="row")
        if words:
            table.insert_column(0, polars.Series("word", words[part]))
        table.write_csv(file, include_header=False, separator=separator, quote_style="never")


def write_text(source: WordVectors, path: Path, has_header: bool = True) -> None:
    with path.open("wb") as file:
        file.write(b"%d %d\n" % source.matrix.shape if has_header else b"")
        write_rows(file, source.matrix, source.words, " ")


def write_glove(source: WordVectors, path: Path) -> None:
    write_text(source, path, has_header=False)


def write_binary(source: WordVectors, path: Path) -> None:
    with path.open("wb") as file:
        file.write(b"%d %d\n" % source.matrix.shape)
        for part in batches(len(source.words), source.dim, _NUMBERS_IN_CACHE):
            vectors = (
                np.asarray(source.matrix[part], "<f4").view(f"V{4 * source.dim}")[:, 0].tolist()
            )
            rows = zip(map(str.encode, source.words[part]), vectors, strict=True)
            file.write(b"".join(map(b"%b %b\n".__mod__, rows)))
