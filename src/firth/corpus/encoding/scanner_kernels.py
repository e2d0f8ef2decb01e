"""Cutting UTF-8 text at ASCII separators, and numbering the distinct pieces.

Tokenizing by Unicode's rules is slow, but a corpus repeats the same few strings. So these kernels
intern the strings in a hash table, and the rules then run only once for each distinct one.

1. `cut_pieces` finds the *runs*: stretches of bytes with no ASCII space or punctuation. Where the
   punctuation between two runs may be inside a word, as in 3.14 or a URL, it joins them. What
   results is a *piece*. A piece may hold any number of words, but no word is in two pieces.
2. `number_pieces` looks each piece up in a hash table with open addressing and linear probing.
3. `sort_out_plain` sets apart the new pieces that are plainly one word, such as "Army".
4. The tokenizer finds the words of the others, and `expand_pieces` turns pieces into word ids.

Several loops always write an item, and then add a condition to the count of those kept. That is
faster than a branch which the CPU cannot predict.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from firth._compiler.instructions import eight_bytes, prefetch
from firth._compiler.kernel import Kernel, inline
from firth._compiler.numbers import signed, unsigned
from firth._kernels.counter_rng import LOW_HALF, draw
from firth._runtime.arrays import Ids

# The kinds of byte. A negative kind is a sentinel, and stands for itself among the numbers.
SEPARATOR, LETTER = 0, 1
PADDING = 16  # Bytes that must follow a text, as it is read eight bytes at a time.
JOINING_BYTES = b'.,:@"'  # In a text that has none of these, no runs need joining.

_SPACE, _POINT, _COMMA, _COLON, _SLASH, _AT_SIGN, _QUOTE, _ZERO = b' .,:/@"0'
_WWW = int.from_bytes(b"www")
_LOWER_CASE_BITS = 0x202020  # Of three ASCII letters.
_FIRST_NON_ASCII = 0x80
_DOCUMENT_END_BYTE = 0xFF
_LOOK_AHEAD = 16  # How many pieces before its turn a slot is prefetched.
_KEY_BYTES = 12
_NUMBER_SHIFT = 32

Octets = NDArray[np.uint8]
Kinds = NDArray[np.int8]  # The kind of each of the 256 bytes.
Keys = NDArray[np.uint64]  # Rows of two, a head and a tail: twelve bytes of key, and four spare.


class PieceTable(NamedTuple):
    """The hash table of the distinct pieces."""

    slots: Keys  # Each is a key, with the piece's number + 1 in its spare bytes; or else zeros.
    spellings: Octets  # Every distinct piece, followed by a space.
    starts: NDArray[np.int64]  # Where each piece is in `spellings`.
    salt: int  # The seed of the hash function.


@Kernel
def cut_pieces(text: Octets, kinds: Kinds, joins: int, edges: Ids, runs: Ids) -> int:
    """Put the start and end of each piece in a row of `runs`, and return how many there are.

    `joins` says whether any runs may need joining. `edges` is scratch.
    """
    count = _find_runs(text, len(text) - PADDING, kinds, edges, runs)
    if joins:
        count = _join_runs(text, kinds, runs[:count])
    return count


@inline
def _find_runs(text: Octets, size: int, kinds: Kinds, edges: Ids, runs: Ids) -> int:
    """Note the start and end of each run of bytes of one kind, separators aside."""
    count = 0
    previous = SEPARATOR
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
def _join_runs(text: Octets, kinds: Kinds, runs: Ids) -> int:
    """Make one piece of what may be a number, an acronym or a link. The tokenizer then decides."""
    pieces = 0  # They are written over the runs, from the start.
    is_link = False
    for run in range(len(runs)):
        start, end = runs[run, 0], runs[run, 1]
        previous_end = runs[pieces - 1, 1] if pieces else start
        if (
            start > previous_end
            and text[previous_end] != _SPACE
            and _are_unspaced(text, kinds, runs, pieces - 1, start)
        ):
            if not is_link and _starts_link(text, runs[pieces - 1, 0], previous_end, start):
                is_link = True
                # An address starts before its @, so go back to the last white space.
                while pieces > 1 and _are_unspaced(
                    text, kinds, runs, pieces - 2, runs[pieces - 1, 0]
                ):
                    pieces -= 1
            if is_link or (start == previous_end + 1 and _may_be_inside_word(text, previous_end)):
                runs[pieces - 1, 1] = end
                continue
        else:
            is_link = False
        runs[pieces, 0], runs[pieces, 1] = start, end
        pieces += 1
    return pieces


@inline
def _are_unspaced(text: Octets, kinds: Kinds, runs: Ids, left: int, start: int) -> bool:
    """Whether only punctuation lies between the run `left` and the one that starts at `start`."""
    if kinds[text[runs[left, 0]]] != LETTER or kinds[text[start]] != LETTER:
        return False
    for position in range(runs[left, 1], start):  # noqa: SIM110
        if text[position] <= _SPACE:
            return False
    return True


@inline
def _starts_link(text: Octets, start: int, end: int, next_start: int) -> bool:
    """Whether this run, or the separators after it, could be part of a URL or an address."""
    if end - start >= 3 and text[end] == _POINT:
        last_three = text[end - 3] << 16 | text[end - 2] << 8 | text[end - 1]
        if last_three | _LOWER_CASE_BITS == _WWW:
            return True
    for position in range(end, next_start):
        byte = text[position]
        if byte == _AT_SIGN or (byte == _COLON and text[position + 1] == _SLASH):
            return True
    return False


@inline
def _may_be_inside_word(text: Octets, position: int) -> bool:
    """Whether a lone separator may be a number's point or comma, or a Hebrew acronym's mark."""
    before, separator, after = text[position - 1], text[position], text[position + 1]
    if separator == _QUOTE:
        return _is_non_ascii(before) and _is_non_ascii(after)
    if separator != _POINT and separator != _COMMA:
        return False
    return _may_be_digit(before) and _may_be_digit(after)


@inline
def _is_non_ascii(byte: int) -> bool:
    return _FIRST_NON_ASCII <= byte < _DOCUMENT_END_BYTE


@inline
def _may_be_digit(byte: int) -> bool:
    return _ZERO <= byte <= _ZERO + 9 or _is_non_ascii(byte)


@Kernel
def number_pieces(
    table: PieceTable, known: int, text: Octets, kinds: Kinds, runs: Ids, keys: Keys, numbers: Ids
) -> int:
    """Put the number of each piece in `numbers`, adding those that are new to the table.

    The table has `known` pieces, and the result is how many it has afterwards. `keys` is scratch.
    """
    _make_keys(text, runs, table.salt, keys)
    slots = table.slots
    last_slot = unsigned(len(slots) - 1)
    for run in range(len(runs)):
        coming = min(run + _LOOK_AHEAD, len(runs) - 1)
        prefetch(slots, _first_slot(slots, keys, coming, table.salt))
        start, end = runs[run, 0], runs[run, 1]
        head, tail = keys[run, 0], keys[run, 1]
        kind = kinds[text[start]]
        if kind != LETTER:
            numbers[run] = kind
            continue
        slot = _first_slot(slots, keys, run, table.salt)
        while True:
            piece = signed(slots[slot, 1] >> _NUMBER_SHIFT) - 1
            if piece < 0:  # The slot is empty, so the piece is new.
                piece = known
                known += 1
                # A slot has the key and the piece's number plus 1, so that 0 means empty.
                slots[slot, 0], slots[slot, 1] = head, tail | unsigned(piece + 1) << _NUMBER_SHIFT
                _add_spelling(table, piece, text, start, end)
                break
            is_same_key = slots[slot, 0] == head and (slots[slot, 1] & LOW_HALF) == tail
            if is_same_key and (
                end - start <= _KEY_BYTES or _has_spelling(table, piece, text, start, end)
            ):
                break
            slot = (slot + 1) & last_slot
        numbers[run] = piece
    return known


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
def _leading_bytes(text: Octets, start: int, end: int) -> Any:
    """The eight bytes from `start` as one integer, with zeros for those from `end` on."""
    half_of_bits = 4 * min(max(end - start, 0), 8)  # One shift by all 64 bits is undefined.
    return eight_bytes(text, start) & ~(unsigned(-1) << half_of_bits << half_of_bits)


@inline
def _first_slot(slots: Keys, keys: Keys, row: int, salt: int) -> Any:
    """Where the search for `keys[row]` starts."""
    key = keys[row, 0] ^ (keys[row, 1] & LOW_HALF) * salt
    return draw(salt, key) & (len(slots) - 1)


@inline
def _has_spelling(table: PieceTable, piece: int, text: Octets, start: int, end: int) -> Any:
    """Whether a piece of the table is `text[start:end]`."""
    shift = table.starts[piece] - start
    if table.starts[piece + 1] - 1 != end + shift:
        return False
    differences = unsigned(0)
    for position in range(start, end, 8):
        stored = _leading_bytes(table.spellings, position + shift, end + shift)
        differences |= stored ^ _leading_bytes(text, position, end)
    return differences == 0


@inline
def _add_spelling(table: PieceTable, piece: int, text: Octets, start: int, end: int) -> None:
    shift = table.starts[piece] - start
    for position in range(start, end):
        table.spellings[position + shift] = text[position]
    table.spellings[end + shift] = _SPACE
    table.starts[piece + 1] = end + shift + 1


@Kernel
def move_slots(old: Keys, new: Keys, salt: int) -> None:
    """Rehash a table's slots into a larger array of zeros."""
    for source in range(len(old)):
        if old[source, 1]:
            slot = _first_slot(new, old, source, salt)
            while new[slot, 1]:
                slot = (slot + 1) & (len(new) - 1)
            new[slot, 0], new[slot, 1] = old[source, 0], old[source, 1]


@Kernel
def sort_out_plain(
    spellings: Octets, starts: NDArray[np.int64], plain_bytes: Octets, is_plain: Octets, out: Octets
) -> tuple[int, int]:
    """Copy the pieces that have only `plain_bytes` to `out[1]`, and the rest to `out[0]`.

    `is_plain` gets a flag for each piece. Returns how many bytes each row of `out` got.
    """
    other_size = plain_size = 0
    for piece in range(len(is_plain)):
        spelling = spellings[starts[piece] : starts[piece + 1]]
        flag = 1
        for offset, byte in enumerate(spelling):
            flag &= plain_bytes[byte]
            out[0, other_size + offset] = byte
            out[1, plain_size + offset] = byte
        is_plain[piece] = flag
        other_size += (1 - flag) * len(spelling)
        plain_size += flag * len(spelling)
    return other_size, plain_size


@Kernel
def expand_pieces(numbers: Ids, piece_words: Ids, word_lists: Ids, out: Ids) -> int:
    """Write the ids of each piece's words to `out`, and return how many there are.

    For a piece of one word, `piece_words` has its id. For any other it has `~i`, where the ids
    run from `word_lists[i]` to the next negative number.
    """
    size = 0
    for piece in numbers:
        word = piece if piece < 0 else piece_words[piece]
        if piece < 0 or word >= 0:
            out[size] = word
            size += 1
        else:
            position = ~word
            while word_lists[position] >= 0:
                out[size] = word_lists[position]
                size += 1
                position += 1
    return size
