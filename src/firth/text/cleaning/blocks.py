"""Running text in pieces of a convenient size."""

from collections.abc import Iterable, Iterator

BLOCK = 1 << 18  # Characters.
_ENDS = ("\n", "\r", " ", "。")  # The best first.


def in_blocks(pieces: Iterable[str], size: int | None = None) -> Iterator[str]:
    """The same text, cut after about `size` characters, and where it can be at a line's end."""
    held: list[str] = []
    length = 0
    for piece in pieces:
        if length + len(piece) < (size or BLOCK):
            held.append(piece)
            length += len(piece)
            continue
        if piece.endswith("\n"):
            yield "".join([*held, piece])
            held, length = [], 0
            continue
        cut = next(filter(None, (piece.rfind(end, 0, -1) + 1 for end in _ENDS)), len(piece))
        cut += piece[cut - 1 : cut + 1] == "\r\n"
        yield "".join([*held, piece[:cut]])
        held, length = [piece[cut:]], len(piece) - cut
    if length:
        yield "".join(held)
