"""The LLVM instructions beneath `vectors.py`. Kernels do not use this module directly.

A *chunk* is one LLVM vector of float32s, and each float is a *lane*. A chunk has 16 lanes on every
CPU, and LLVM splits it among the registers that the CPU has. A `ChunkedVector` of any width is a
sequence of chunks, of which the last may have only 8 lanes.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from firth._compiler.arrays import offset_pointer
from firth._compiler.ir import call, emit, emit_void
from firth._compiler.numbers import SINGLE, Bundle, Value, literal, single
from firth._kernels.rows import FLOAT_BYTES, LANES


def chunk_type(lanes: int, lane_type: str = "float") -> str:
    return f"<{lanes} x {lane_type}>"


def lanes_in(chunk: Value) -> int:
    return int(chunk.kind.removeprefix("<").partition(" ")[0])


def chunk_sizes(width: int) -> list[int]:
    """List the lanes in each chunk of a vector of this width."""
    return [min(LANES, width - start) for start in range(0, width, LANES)]


def shuffle(first: Value, second: Value, lanes: Sequence[int]) -> Value:
    """Make a chunk from chosen lanes of two others. The second's are numbered after the first's."""
    numbers = ", ".join(f"i32 {lane}" for lane in lanes)
    mask = f"{chunk_type(len(lanes), 'i32')} <{numbers}>"
    name = emit(f"shufflevector {first.typed}, {second.typed}, {mask}")
    return Value(chunk_type(len(lanes)), name)


def first_lanes(chunk: Value, count: int) -> Value:
    return chunk if lanes_in(chunk) == count else shuffle(chunk, chunk, range(count))


def padded(chunk: Value) -> Value:
    """Fill a chunk up to 16 lanes with zeros."""
    if lanes_in(chunk) == LANES:
        return chunk
    return shuffle(chunk, Value(chunk.kind, "zeroinitializer"), range(LANES))


def broadcast(number: Any, sizes: list[int]) -> list[Value]:
    """Make chunks of these sizes that have the number in every lane."""
    if not isinstance(number, Value):
        constant = f"splat (float {literal(number, SINGLE)})"
        return [Value(chunk_type(size), constant) for size in sizes]
    name = emit(f"insertelement <1 x float> poison, {single(number).typed}, i32 0")
    one_lane = Value(chunk_type(1), name)
    full = shuffle(one_lane, one_lane, [0] * LANES)
    return [first_lanes(full, size) for size in sizes]


def lanewise(instruction_for: Callable[..., str], *operands: Any) -> "ChunkedVector":
    """Apply an instruction to each chunk of some vectors. A number stands for all lanes."""
    vectors = [operand for operand in operands if isinstance(operand, ChunkedVector)]
    if not vectors:
        raise TypeError("at least one operand must be a vector")
    sizes = vectors[0].sizes
    if any(vector.sizes != sizes for vector in vectors[1:]):
        raise TypeError("these vectors have different widths")
    operand_chunks = [
        operand.parts if isinstance(operand, ChunkedVector) else broadcast(operand, sizes)
        for operand in operands
    ]
    return vector_of(
        Value(chunks[0].kind, emit(instruction_for(*chunks)))
        for chunks in zip(*operand_chunks, strict=True)
    )


def intrinsic(name: str, *operands: Any) -> "ChunkedVector":
    """Apply one of LLVM's functions of floats, such as `sqrt`, to each lane."""

    def instruction_for(*chunks: Value) -> str:
        arguments = [(chunk.kind, chunk.name) for chunk in chunks]
        return call(chunks[0].kind, f"llvm.{name}.v{lanes_in(chunks[0])}f32", *arguments)

    return lanewise(instruction_for, *operands)


def bitwise(operation: str, vector: Any, other: Any, cast: str = "bitcast") -> "ChunkedVector":
    """Apply an integer instruction to the bits of each lane, and cast the result back to floats.

    The other operand is a vector, or an integer for all lanes.
    """

    def instruction_for(chunk: Value, other_chunk: Value | None = None) -> str:
        integers = chunk_type(lanes_in(chunk), "i32")
        left = emit(f"bitcast {chunk.typed} to {integers}")
        if other_chunk is None:
            right = f"splat (i32 {other})"
        else:
            right = emit(f"bitcast {other_chunk.typed} to {integers}")
        result = emit(f"{operation} {integers} {left}, {right}")
        return f"{cast} {integers} {result} to {chunk.kind}"

    if isinstance(other, int):
        return lanewise(instruction_for, vector)
    if not isinstance(other, ChunkedVector):
        raise TypeError("the second operand must be a vector or a constant integer")
    return lanewise(instruction_for, vector, other)


def _arithmetic(operation: str, left: Any, right: Any) -> "ChunkedVector":
    return lanewise(lambda a, b: f"{operation} {a.typed}, {b.name}", left, right)


class ChunkedVector(Bundle):
    """A vector of float32s in registers. Its `parts` are its chunks."""

    @property
    def sizes(self) -> list[int]:
        return [lanes_in(chunk) for chunk in self.parts]

    def __add__(self, other: Any) -> "ChunkedVector":
        return _arithmetic("fadd", self, other)

    def __radd__(self, other: Any) -> "ChunkedVector":
        return _arithmetic("fadd", other, self)

    def __sub__(self, other: Any) -> "ChunkedVector":
        return _arithmetic("fsub", self, other)

    def __rsub__(self, other: Any) -> "ChunkedVector":
        return _arithmetic("fsub", other, self)

    def __mul__(self, other: Any) -> "ChunkedVector":
        return _arithmetic("fmul", self, other)

    def __rmul__(self, other: Any) -> "ChunkedVector":
        return _arithmetic("fmul", other, self)

    def __truediv__(self, other: Any) -> "ChunkedVector":
        return _arithmetic("fdiv", self, other)

    def __rtruediv__(self, other: Any) -> "ChunkedVector":
        return _arithmetic("fdiv", other, self)


def vector_of(chunks: Iterable[Value]) -> ChunkedVector:
    return ChunkedVector(tuple(chunks))


def only_chunk(vector: ChunkedVector) -> Value:
    if vector.sizes != [LANES]:
        raise TypeError(f"this needs a vector of {LANES} lanes, not {sum(vector.sizes)}")
    return vector.parts[0]


def load_vector(floats: Any, start: Any, width: int) -> ChunkedVector:
    """Load `floats[start : start + width]`."""
    pointer = floats.span(start, width, np.float32)
    chunks = []
    for number, size in enumerate(chunk_sizes(width)):
        address = offset_pointer(pointer, FLOAT_BYTES * LANES * number)
        name = emit(f"load {chunk_type(size)}, {address.typed}, align 4")
        chunks.append(Value(chunk_type(size), name))
    return vector_of(chunks)


def store_vector(floats: Any, start: Any, vector: ChunkedVector) -> None:
    """Store a vector in `floats[start:]`."""
    pointer = floats.span(start, sum(vector.sizes), np.float32)
    floats.note_write()
    for number, chunk in enumerate(vector.parts):
        address = offset_pointer(pointer, FLOAT_BYTES * LANES * number)
        emit_void(f"store {chunk.typed}, {address.typed}, align 4")
