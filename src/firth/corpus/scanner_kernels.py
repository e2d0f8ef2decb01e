"""Cutting UTF-8 text at ASCII separators, and numbering the distinct pieces.

This is the fast half of tokenizing. The Unicode rules then run once for each distinct piece.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from firth._compiler.instructions import eight_bytes, prefetch
from firth._compiler.kernel import Kernel, inline
from firth._compiler.numbers import signed, unsigned
from firth._kernels.counter_rng import LOW_HALF, draw
from firth._runtime.arrays import Ids

# What a byte is. A negative kind is a sentinel, and stands for itself among the numbers.
SEPARATOR, LETTER = 0, 1
PADDING = 16  # Bytes that must follow a text, as it is read eight bytes at a time.
_SPACE, _STOP, _COMMA, _COLON, _SLASH, _AT, _ZERO = b" .,:/@0"
_WWW, _LOWER_CASE = int.from_bytes(b"www"), 0x202020
_NOT_ASCII, _SENTINEL_BYTE = 0x80, 0xFF
_LOOK_AHEAD = 16
_KEY_BYTES = 12
_HALF = 32

Octets = NDArray[np.uint8]
Keys = NDArray[np.uint64]  # Two for each: twelve bytes of key, and four spare.


class PieceTable(NamedTuple):
    slots: Keys  # Open addressing. Each is a key, with the piece's number + 1 in its last half.
    spellings: Octets  # Every distinct piece, followed by a space.
    starts: NDArray[np.int64]  # Where each piece is in `spellings`.
    salt: int


@inline
def _find_runs(text: Octets, size: int, kinds: NDArray[np.int8], edges: Ids, runs: Ids) -> int:
    """Note the start and end of each run of bytes of one kind, separators aside."""
    count, previous = 0, SEPARATOR
    for position in range(size):
        kind = kinds[text[position]]
        edges[count] = position
        count += kind != previous
        previous = kind
    edges[count] = size
    kept = 0
    for edge in range(count):
        runs[kept, 0], runs[kept, 1] = edges[edge], edges[edge + 1]
        kept += kinds[text[edges[edge]]] != SEPARATOR
    return kept


@inline
def _may_be_digit(byte: int) -> bool:
    return _ZERO <= byte <= _ZERO + 9 or _NOT_ASCII <= byte < _SENTINEL_BYTE


@inline
def _starts_link(text: Octets, start: int, end: int, next_start: int) -> bool:
    """Whether this run, or the separators after it, could be part of a URL or an address."""
    if end - start >= 3 and text[end] == _STOP:
        last = text[end - 3] << 16 | text[end - 2] << 8 | text[end - 1]
        if last | _LOWER_CASE == _WWW:
            return True
    for at in range(end, next_start):
        if text[at] == _AT or (text[at] == _COLON and text[at + 1] == _SLASH):
            return True
    return False


@inline
def _touch(text: Octets, kinds: NDArray[np.int8], runs: Ids, left: int, start: int) -> bool:
    """Whether no white space lies between a run and the one that starts here."""
    if kinds[text[runs[left, 0]]] != LETTER or kinds[text[start]] != LETTER:
        return False
    for at in range(runs[left, 1], start):  # noqa: SIM110
        if text[at] <= _SPACE:
            return False
    return True


@inline
def _join_runs(text: Octets, kinds: NDArray[np.int8], runs: Ids) -> int:
    """Make one piece of what may be a number or a link. The tokenizer then decides."""
    kept, is_link = 0, False
    for run in range(len(runs)):
        start, end = runs[run, 0], runs[run, 1]
        gap = runs[kept - 1, 1] if kept else start
        if start > gap and text[gap] != _SPACE and _touch(text, kinds, runs, kept - 1, start):
            if not is_link and _starts_link(text, runs[kept - 1, 0], gap, start):
                is_link = True
                while kept > 1 and _touch(text, kinds, runs, kept - 2, runs[kept - 1, 0]):
                    kept -= 1
            is_point = start == gap + 1 and (text[gap] == _STOP or text[gap] == _COMMA)
            if is_link or (
                is_point and _may_be_digit(text[gap - 1]) and _may_be_digit(text[start])
            ):
                runs[kept - 1, 1] = end
                continue
        else:
            is_link = False
        runs[kept, 0], runs[kept, 1] = start, end
        kept += 1
    return kept


@Kernel
def cut_pieces(text: Octets, kinds: NDArray[np.int8], joins: int, edges: Ids, runs: Ids) -> int:
    count = _find_runs(text, len(text) - PADDING, kinds, edges, runs)
    if joins:
        count = _join_runs(text, kinds, runs[:count])
    return count


@inline
def _leading_bytes(text: Octets, start: int, end: int) -> Any:
    half = 4 * min(max(end - start, 0), 8)  # A shift by all 64 bits is undefined.
    return eight_bytes(text, start) & ~(unsigned(-1) << half << half)


@inline
def _make_keys(text: Octets, runs: Ids, salt: int, keys: Keys) -> None:
    """A short piece is its own key. A long one's is a hash that starts with NUL, unlike text."""
    for run in range(len(runs)):
        start, end = runs[run, 0], runs[run, 1]
        head, tail = _leading_bytes(text, start, end), _leading_bytes(text, start + 8, end)
        if end - start > _KEY_BYTES:
            for position in range(start + 8, end, 8):
                head = draw(salt, head) ^ _leading_bytes(text, position, end)
            head, tail = draw(salt, head) << 8, unsigned(0)
        keys[run, 0], keys[run, 1] = head, tail


@inline
def _home(slots: Keys, keys: Keys, at: int, salt: int) -> Any:
    key = keys[at, 0] ^ (keys[at, 1] & LOW_HALF) * salt
    return draw(salt, key) & (len(slots) - 1)


@inline
def _is_piece(table: PieceTable, piece: int, text: Octets, start: int, end: int) -> Any:
    shift = table.starts[piece] - start
    if table.starts[piece + 1] - 1 != end + shift:
        return False
    differences = unsigned(0)
    for position in range(start, end, 8):
        known = _leading_bytes(table.spellings, position + shift, end + shift)
        differences |= known ^ _leading_bytes(text, position, end)
    return differences == 0


@inline
def _append(table: PieceTable, piece: int, text: Octets, start: int, end: int) -> None:
    shift = table.starts[piece] - start
    for position in range(start, end):
        table.spellings[position + shift] = text[position]
    table.spellings[end + shift] = _SPACE
    table.starts[piece + 1] = end + shift + 1


@Kernel
def number_pieces(
    table: PieceTable,
    known: int,
    text: Octets,
    kinds: NDArray[np.int8],
    runs: Ids,
    keys: Keys,
    numbers: Ids,
) -> int:
    """Number each run, adding new pieces to a table of `known`. Returns its new size."""
    _make_keys(text, runs, table.salt, keys)
    slots, last_slot = table.slots, unsigned(len(table.slots) - 1)
    for run in range(len(runs)):
        coming = min(run + _LOOK_AHEAD, len(runs) - 1)
        prefetch(slots, _home(slots, keys, coming, table.salt))
        start, end, head, tail = runs[run, 0], runs[run, 1], keys[run, 0], keys[run, 1]
        kind = kinds[text[start]]
        if kind != LETTER:
            numbers[run] = kind
            continue
        slot = _home(slots, keys, run, table.salt)
        while True:
            piece = signed(slots[slot, 1] >> _HALF) - 1
            if piece < 0:
                piece, known = known, known + 1
                slots[slot, 0], slots[slot, 1] = head, tail | unsigned(known) << _HALF
                _append(table, piece, text, start, end)
                break
            same_key = slots[slot, 0] == head and (slots[slot, 1] & LOW_HALF) == tail
            if same_key and (
                end - start <= _KEY_BYTES or _is_piece(table, piece, text, start, end)
            ):
                break
            slot = (slot + 1) & last_slot
        numbers[run] = piece
    return known


@Kernel
def part_pieces(
    spellings: Octets, starts: NDArray[np.int64], plain: Octets, is_plain: Octets, parted: Octets
) -> tuple[int, int]:
    """Copy the pieces that have only `plain` bytes to row 1, and the rest to row 0."""
    others = plains = 0
    for piece in range(len(is_plain)):
        flag, spelling = 1, spellings[starts[piece] : starts[piece + 1]]
        for at, byte in enumerate(spelling):
            flag &= plain[byte]
            parted[0, others + at], parted[1, plains + at] = byte, byte
        is_plain[piece] = flag
        others, plains = others + (1 - flag) * len(spelling), plains + flag * len(spelling)
    return others, plains


@Kernel
def move_slots(old: Keys, new: Keys, salt: int) -> None:
    for source in range(len(old)):
        if old[source, 1]:
            slot = _home(new, old, source, salt)
            while new[slot, 1]:
                slot = (slot + 1) & (len(new) - 1)
            new[slot, 0], new[slot, 1] = old[source, 0], old[source, 1]


@Kernel
def expand_pieces(numbers: Ids, meanings: Ids, lists: Ids, out: Ids) -> int:
    """Replace each piece by its words.

    A piece's meaning is its one word; or else `~i`, where its words run from `lists[i]` to a break.
    """
    size = 0
    for piece in numbers:
        meaning = piece if piece < 0 else meanings[piece]
        if piece < 0 or meaning >= 0:
            out[size] = meaning
            size += 1
        else:
            at = ~meaning
            while lists[at] >= 0:
                out[size] = lists[at]
                size, at = size + 1, at + 1
    return size
