"""Running text in pieces of a convenient size."""

from collections.abc import Iterable, Iterator

BLOCK = 1 << 18  # Characters.
_PLACES_TO_CUT = ("\n", "\r", " ", "。")  # The best first.


def in_blocks(pieces: Iterable[str], size: int | None = None) -> Iterator[str]:
    """Yield the same text in blocks of about `size` characters, cut at line ends if possible."""
    held: list[str] = []
    held_length = 0
    for piece in pieces:
        if held_length + len(piece) < (size or BLOCK):
            held.append(piece)
            held_length += len(piece)
            continue
        cut = _last_cut(piece)
        yield "".join([*held, piece[:cut]])
        held = [piece[cut:]]
        held_length = len(piece) - cut
    if held_length:
        yield "".join(held)


def _last_cut(piece: str) -> int:
    """Find the last place where a piece can be cut between lines, or else between words."""
    if piece.endswith("\n"):
        return len(piece)
    for separator in _PLACES_TO_CUT:
        position = piece.rfind(separator, 0, -1)
        if position >= 0:
            return position + 1
    return len(piece)
