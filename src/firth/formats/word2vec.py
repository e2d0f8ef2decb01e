"""word2vec's text and binary formats, and GloVe's, which is the text without its header.

The header is a line with the numbers of rows and of dimensions. Each row is a key, a space, and a
vector: decimals with spaces between them, or in the binary format little-endian float32.
"""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import numpy as np

from firth._runtime.arrays import Floats
from firth.errors import InputError
from firth.formats.decimals import parse_numbers, write_numbers
from firth.formats.rows import CHUNK, LONGEST_ROW, Collector, VectorFile, batches
from firth.formats.vectors import WordVectors
from firth.text.outputs import BOM, NUMBER, WORD2VEC_HEADER, trailing_numbers

_NUMBERS_IN_CACHE = 1 << 15
_BYTES_FOR_A_NUMBER = 7  # In text, at least, as a rule.


def read_text(file: VectorFile, has_header: bool = True) -> WordVectors:
    blocks = _line_blocks(file)
    lines = next(blocks, [b""])
    if has_header:
        stated_rows, dim = _parse_header(file, lines.pop(0))
    else:
        stated_rows, dim = None, _dim_of_first_rows(file, lines)
    rows = Collector(file, dim, stated_rows, dim * _BYTES_FOR_A_NUMBER + 1)
    for block in itertools.chain([lines], blocks):
        if file.limit:
            del block[file.limit - len(rows) :]
        rows.add(*_parse_lines(file, block, len(rows), dim))
        if stated_rows is not None:
            further_words = rows.words[stated_rows : stated_rows + 2]
            # Stanford's programs add a row for <unk>, and leave it out of the header.
            if further_words not in ([], ["<unk>"]):
                raise file.fault(stated_rows, f"the file goes on, but states {stated_rows:,} rows")
        if len(rows) == file.limit:
            break
    return rows.vectors()


def read_glove(file: VectorFile) -> WordVectors:
    return read_text(file, has_header=False)


def _parse_header(file: VectorFile, line: bytes) -> tuple[int, int]:
    match = WORD2VEC_HEADER.fullmatch(line)
    if not match:
        raise InputError(f"{file.origin} does not start with its numbers of words and dimensions.")
    return int(match[1]), int(match[2])


def _dim_of_first_rows(file: VectorFile, lines: list[bytes]) -> int:
    # After a blank key, the first number would be taken for the key.
    line_with_key = next((line for line in lines[:9] if not line[:1].isspace()), lines[0])
    dim = trailing_numbers(line_with_key)
    if not dim:
        raise file.fault(0, f"expected a word and its numbers, not {lines[0][:60]!r}")
    return dim


def _line_blocks(file: VectorFile) -> Iterator[list[bytes]]:
    """The lines that are not empty, many at a time, without the white space at their ends."""
    unfinished = file.stream.read(len(BOM)).removeprefix(BOM)
    lines_so_far = 0
    while True:
        chunk = file.stream.read(CHUNK)
        lines = chunk.splitlines() or [b""]
        lines[0] = unfinished + lines[0]
        is_last_line_whole = not chunk or chunk.endswith((b"\n", b"\r"))
        unfinished = b"" if is_last_line_whole else lines.pop()
        lines = list(filter(None, map(bytes.rstrip, lines)))
        if lines:
            lines_so_far += len(lines)
            yield lines
        if len(unfinished) > LONGEST_ROW:
            raise file.fault(lines_so_far, f"it is longer than {LONGEST_ROW:,} bytes")
        if not chunk:
            return


def _parse_lines(
    file: VectorFile, lines: list[bytes], first_row: int, dim: int
) -> tuple[list[str], Floats]:
    words, vectors = [], []
    for row, line in enumerate(lines, first_row):
        key, _, vector = line.partition(b" ")
        if vector.count(b" ") != dim - 1 or not key or not vector or b"\t" in line:
            key, vector = _split_irregular_line(file, line, row, dim)
        words.append(file.word(key, row))
        vectors.append(vector)
    numbers = parse_numbers(b" ".join(vectors))
    if numbers is None or len(numbers) != len(lines) * dim:
        # The slow way reads rarer spellings of numbers, and names the row of any fault.
        vectors = [
            _split_irregular_line(file, line, row, dim)[1]
            for row, line in enumerate(lines, first_row)
        ]
        with np.errstate(over="ignore"):
            numbers = np.array(list(map(float, b" ".join(vectors).split())), np.float32)
    return words, numbers.reshape(-1, dim)


def _split_irregular_line(file: VectorFile, line: bytes, row: int, dim: int) -> tuple[bytes, bytes]:
    """Divide a line into its key, and its numbers with single spaces between them.

    The key may hold spaces, as in the published GloVe files, unless it ends like a number.
    """
    numbers = line.lstrip()
    if numbers != line and trailing_numbers(b"key " + numbers) == dim == len(numbers.split()):
        return line[: -len(numbers) - 1], b" ".join(numbers.split())  # The key is blank or empty.
    key, *fields = line.rsplit(None, dim)
    found = trailing_numbers(line)
    if found != dim:
        wrong = [field for field in fields if not NUMBER.fullmatch(field)]
        if wrong and len(fields) == dim:
            raise file.fault(row, f"{wrong[-1][:40].decode(errors='replace')!r} is not a number")
        raise file.fault(row, f"it has {found:,} numbers, not {dim:,}")
    return key.lstrip(), b" ".join(fields)


def read_binary(file: VectorFile) -> WordVectors:
    stated_rows, dim = _parse_header(file, file.stream.readline(100))
    vector_bytes = 4 * dim
    rows = Collector(file, dim, stated_rows, vector_bytes + 1)
    data, position = b"", 0
    while len(rows) < rows.wanted and (chunk := file.stream.read(CHUNK // 8)):
        data = data[position:] + chunk
        position = 0
        view = memoryview(data)
        words, vectors = [], []
        for row in range(len(rows), rows.wanted):
            space = data.find(b" ", position)
            if space < 0 or space + vector_bytes >= len(data):
                break  # The rest of this row is in the next chunk.
            words.append(file.word(data[position:space].lstrip(b"\n"), row))
            position = space + 1 + vector_bytes
            vectors.append(view[space + 1 : position])
        rows.add(words, np.frombuffer(b"".join(vectors), "<f4").reshape(-1, dim))
        if len(rows) < rows.wanted and len(data) - position > LONGEST_ROW:
            raise file.fault(len(rows), f"it is longer than {LONGEST_ROW:,} bytes")
    should_end_here = len(rows) == stated_rows and file.limit != stated_rows
    if should_end_here and (data[position:] + file.stream.read(100)).strip():
        raise file.fault(stated_rows, f"the file goes on, but states {stated_rows:,} rows")
    return rows.vectors()


def write_rows(file: IO[bytes], matrix: Floats, words: list[str] | None, separator: str) -> None:
    """Write a line of text for each row, which starts with its word if there are `words`."""
    for part in batches(*matrix.shape):
        write_numbers(file, matrix[part], words[part] if words else None, separator)


def write_text(source: WordVectors, path: Path, has_header: bool = True) -> None:
    with path.open("wb") as file:
        if has_header:
            file.write(b"%d %d\n" % source.matrix.shape)
        write_rows(file, source.matrix, source.words, " ")


def write_glove(source: WordVectors, path: Path) -> None:
    write_text(source, path, has_header=False)


def write_binary(source: WordVectors, path: Path) -> None:
    whole_row = f"V{4 * source.dim}"  # As this dtype, a row is one string of bytes.
    with path.open("wb") as file:
        file.write(b"%d %d\n" % source.matrix.shape)
        for part in batches(len(source.words), source.dim, _NUMBERS_IN_CACHE):
            keys = map(str.encode, source.words[part])
            vectors = np.asarray(source.matrix[part], "<f4").view(whole_row)[:, 0].tolist()
            file.write(b"".join([b"%b %b\n" % row for row in zip(keys, vectors, strict=True)]))
