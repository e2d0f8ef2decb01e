"""Vectors of floats as single values in registers.

A vector is a tuple of *chunks*: LLVM vectors of 16 lanes (the last may have 8), which LLVM fits to
the registers that the CPU has. Every rounding and the order of every sum are spelled out, so the
result does not depend on that fit. Where a vector is expected, a number means "in every lane".
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from firth._compiler.arrays import flat_array, moved
from firth._compiler.instructions import prefetch
from firth._compiler.ir import call, effect, emit
from firth._compiler.numbers import SINGLE, Value, literal, single
from firth._kernels.rows import LANES, stride_for

Vector = Any  # For kernels' annotations, where it mixes freely with numbers.
_FRACTION_BITS = 23


def _kind(lanes: int, item: str = SINGLE) -> str:
    return f"<{lanes} x {item}>"


def _lanes(chunk: Value) -> int:
    return int(chunk.kind[1:3])


def _shuffle(a: Value, b: Value, lanes: Sequence[int]) -> Value:
    order = f"{_kind(len(lanes), 'i32')} <{', '.join(f'i32 {lane}' for lane in lanes)}>"
    return Value(_kind(len(lanes)), emit(f"shufflevector {a.typed}, {b.typed}, {order}"))


def _first_lanes(chunk: Value, count: int) -> Value:
    return chunk if _lanes(chunk) == count else _shuffle(chunk, chunk, range(count))


def _spread(number: Any, sizes: list[int]) -> list[Value]:
    if not isinstance(number, Value):
        return [Value(_kind(own), f"splat (float {literal(number, SINGLE)})") for own in sizes]
    seed = Value(_kind(1), emit(f"insertelement <1 x float> poison, {single(number).typed}, i32 0"))
    full = _shuffle(seed, seed, [0] * LANES)
    return [_first_lanes(full, size) for size in sizes]


def _lanewise(write: Callable[..., str]) -> Callable[..., Vector]:
    """An operation on vectors, from the instruction for their chunks."""

    def operate(*operands: Any) -> Vector:
        sizes = list(map(_lanes, next(own for own in operands if isinstance(own, _Vector))))
        chunks = (own if isinstance(own, _Vector) else _spread(own, sizes) for own in operands)
        return _Vector(Value(own[0].kind, emit(write(*own))) for own in zip(*chunks, strict=True))

    return operate


def _operators(name: str) -> Any:
    operate = _lanewise(lambda a, b: f"{name} {a.typed}, {b.name}")
    return operate, lambda a, b: operate(b, a)


class _Vector(tuple[Value, ...]):
    __array_ufunc__ = None
    __add__, __radd__ = _operators("fadd")
    __sub__, __rsub__ = _operators("fsub")
    __mul__, __rmul__ = _operators("fmul")
    __truediv__, __rtruediv__ = _operators("fdiv")


def _function(name: str) -> Callable[..., Vector]:
    def write(*chunks: Value) -> str:
        arguments = ((own.kind, own.name) for own in chunks)
        return call(chunks[0].kind, f"llvm.{name}.v{_lanes(chunks[0])}f32", *arguments)

    return _lanewise(write)


def _if_less(a: Value, b: Value, then: Value, otherwise: Value) -> str:
    is_less = emit(f"fcmp olt {a.typed}, {b.name}")
    return f"select {_kind(_lanes(a), 'i1')} {is_less}, {then.typed}, {otherwise.typed}"


def _on_bits(name: str, conversion: str = "bitcast") -> Callable[..., Vector]:
    """An operation on the lanes' bits, with another vector's or with a whole number."""

    def write(chunk: Value, other: Value | int) -> str:
        ints = _kind(_lanes(chunk), "i32")
        first, second = (
            emit(f"bitcast {own.typed} to {ints}")
            if isinstance(own, Value)
            else f"splat (i32 {own})"
            for own in (chunk, other)
        )
        return f"{conversion} {ints} {emit(f'{name} {ints} {first}, {second}')} to {chunk.kind}"

    def operate(vector: Vector, other: Vector | int) -> Vector:
        if isinstance(other, int):
            return _lanewise(lambda chunk: write(chunk, other))(vector)
        return _lanewise(write)(vector, other)

    return operate


fma, sqrt, absolute = _function("fma"), _function("sqrt"), _function("fabs")
if_less = _lanewise(_if_less)
bits_added, bits_and, bits_or, bits_up, bits_down = map(_on_bits, "add and or shl lshr".split())


def low_bits_as_exponent(vector: Vector) -> Vector:
    return bits_up(vector, _FRACTION_BITS)


def biased_exponent(vector: Vector) -> Vector:
    return _on_bits("lshr", "sitofp")(vector, _FRACTION_BITS)


def _load(start: Value, sizes: Iterable[int]) -> Vector:
    places = ((_kind(size), moved(start, 4 * LANES * at)) for at, size in enumerate(sizes))
    return _Vector(Value(kind, emit(f"load {kind}, {at.typed}, align 4")) for kind, at in places)


def _store(start: Value, vector: Vector) -> None:
    for at, chunk in enumerate(vector):
        effect(f"store {chunk.typed}, {moved(start, 4 * LANES * at).typed}, align 4")


def width_of(rows: Any) -> int:
    return int(rows.dtype.itemsize) // 4


def _sizes(rows: Any) -> list[int]:
    return [min(LANES, width_of(rows) - start) for start in range(0, width_of(rows), LANES)]


def floats_of(rows: Any, row: int) -> Any:
    """A row as a flat array. Its accumulator follows it."""
    return flat_array(moved(rows.start, row * (4 * stride_for(width_of(rows)))), np.float32)


def load(rows: Any, row: int) -> Vector:
    return _load(floats_of(rows, row).start, _sizes(rows))


def store(rows: Any, row: int, vector: Vector) -> None:
    _store(floats_of(rows, row).start, vector)


def by_chunks(combine: Callable[..., Vector], *rows: tuple[Any, int]) -> Vector:
    """`combine(chunk number, a chunk of each row)`, for each chunk in turn.

    Whole rows, loaded first, would not fit in NEON's registers beside the result.
    """
    places, results = [floats_of(*own) for own in rows], list[Value]()
    for at, size in enumerate(_sizes(rows[0][0])):
        results.extend(combine(at, *(_load(own.address(at * LANES), [size]) for own in places)))
    return _Vector(results)


def add_multiple(vector: Vector, weight: Any, rows: Any, row: int) -> Vector:
    weights = _spread(weight, _sizes(rows))
    return by_chunks(
        lambda at, own: fma(_Vector([weights[at]]), own, _Vector([vector[at]])), (rows, row)
    )


def zero_row(rows: Any) -> Vector:
    return _Vector(_spread(0, _sizes(rows)))


def load_accumulator(rows: Any, row: int) -> Any:
    return floats_of(rows, row)[width_of(rows)]


def store_accumulator(rows: Any, row: int, value: float) -> None:
    floats_of(rows, row)[width_of(rows)] = value


def prefetch_row(rows: Any, row: int, to_write: bool = False) -> None:
    floats = floats_of(rows, row)
    for offset in range(0, stride_for(width_of(rows)), LANES):
        prefetch(floats, offset, to_write)


def load_lanes(floats: Any, start: int) -> Vector:
    return _load(floats.address(start), [LANES])


def store_lanes(floats: Any, start: int, lanes: Vector) -> None:
    _store(floats.address(start), lanes)


def all_lanes(number: float) -> Vector:
    return _Vector(_spread(number, [LANES]))


def lane_numbers() -> Vector:
    numbers = ", ".join(f"float {lane}.0" for lane in range(LANES))
    return _Vector([Value(_kind(LANES), f"<{numbers}>")])


def with_leading(vector: Vector, lanes: Vector) -> Vector:
    """The vector with its first chunk replaced."""
    return _Vector([_first_lanes(lanes[0], _lanes(vector[0])), *vector[1:]])


def _widened(chunk: Value) -> Value:
    return _shuffle(chunk, Value(chunk.kind, "zeroinitializer"), range(LANES))


def chunks_of(vector: Vector) -> list[Vector]:
    """Each with 16 lanes."""
    return [_Vector([own if _lanes(own) == LANES else _widened(own)]) for own in vector]


def from_chunks(chunks: list[Vector], like: Any) -> Vector:
    """As wide as the rows of `like`."""
    sizes = zip(chunks, _sizes(like), strict=False)
    return _Vector(_first_lanes(own[0], size) for own, size in sizes)


def partial_dot(a: Vector, b: Vector) -> Vector:
    """Sixteen sums whose total is the dot product."""
    (last,) = _Vector(a[-1:]) * _Vector(b[-1:])
    sums = _Vector([_widened(last)])
    for own, other in zip(a[-2::-1], b[-2::-1], strict=True):
        sums = fma(_Vector([own]), _Vector([other]), sums)
    return sums


def _shuffled_sum(a: Vector, b: Vector, lanes: Sequence[int], gap: int) -> Vector:
    low, high = (_shuffle(a[0], b[0], [lane + own for lane in lanes]) for own in (0, gap))
    return _Vector([low]) + _Vector([high])


def total(lanes: Vector) -> Any:
    for half in (8, 4, 2, 1):
        lanes = _shuffled_sum(lanes, lanes, range(half), half)
    return Value(SINGLE, emit(f"extractelement {lanes[0].typed}, i32 0"))


def totals(sixteen: Callable[[int], Vector]) -> Vector:
    """Lane i is the `total` of vector i, for a third of the work."""
    # Each level halves the number of vectors. This order puts total i in lane i, with shuffles
    # that are single instructions on every x86 vector width.
    order = [first + 4 * step for first in range(4) for step in range(4)]
    levels = (
        [*range(8), *range(16, 24)],
        [first + lane for first in (0, 8, 16, 24) for lane in range(4)],
        [first + lane for first in (0, 4, 8, 12) for lane in (0, 1, 16, 17)],
        [first + lane for first in (0, 4, 8, 12) for lane in (0, 2, 16, 18)],
    )

    def merged(level: int, at: int) -> Vector:  # Depth first, which needs the fewest registers.
        if level < 0:
            return sixteen(order[at])
        halves = merged(level - 1, 2 * at), merged(level - 1, 2 * at + 1)
        return _shuffled_sum(*halves, levels[level], 8 >> level)

    return merged(3, 0)


def row_totals(floats: Any, start: int) -> Vector:
    """Of the 16 rows of a 16 x 16 square."""
    return totals(lambda row: load_lanes(floats, start + LANES * row))


def transpose_square(rows: Any, first_row: int, column: int, out: Any, size: int) -> None:
    """Copy `size` floats of as many rows, so that each column of them lies 16 after the last."""
    chunks = [
        _load(floats_of(rows, first_row + at).address(column), [size])[0] for at in range(size)
    ]
    within = [first + lane for first in range(0, size, 4) for lane in (0, 2, size, size + 2)]
    fours = [first + lane for first in (0, size, 8, size + 8)[: size // 4] for lane in range(4)]
    # As in `totals`, each of these is one instruction. A level pairs chunks that are `apart`.
    levels = (1, within, 1), (2, within, 1), (4, fours, 4), (8, [*range(8), *range(16, 24)], 8)
    for apart, lanes, gap in levels[: size.bit_length() - 1]:
        pairs = [(chunks[at & ~apart], chunks[at | apart], bool(at & apart)) for at in range(size)]
        chunks = [_shuffle(a, b, [own + gap * odd for own in lanes]) for a, b, odd in pairs]
    for at, chunk in enumerate(chunks):
        _store(out.address(at * LANES), [chunk])
