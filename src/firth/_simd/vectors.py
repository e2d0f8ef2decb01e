"""Vectors of floats as single values in registers.

A vector is a list of LLVM vectors of 16 lanes (the last may have 8), which LLVM fits to the
registers that the CPU has. Every rounding and the order of every sum are spelled out, so the
result does not depend on that fit. Where a vector is expected, a number means "in every lane".
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import models, overload, register_model

from firth._runtime.llvm import FLOAT, INT, Call, call_llvm, instruction
from firth._simd.rows import LANES, stride_for

Vector = Any  # What kernels write in annotations: the type exists only in compiled code.


class VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        self.width = width
        starts = range(0, width, LANES)
        self.chunks = [ir.VectorType(FLOAT, min(LANES, width - start)) for start in starts]
        super().__init__(f"Vector({width})")


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: VectorType) -> None:
        super().__init__(manager, vector, ir.LiteralStructType(vector.chunks))


_ONE_CHUNK = VectorType(LANES)


def _row_type(rows: Any, *_: Any) -> VectorType:
    return VectorType(rows.dtype.count // 4)


def _first_vector(*operands: Any) -> VectorType | None:
    return next((kind for kind in operands if isinstance(kind, VectorType)), None)


def _shuffle(call: Call, a: Any, b: Any, lanes: Sequence[int]) -> Any:
    return call.builder.shuffle_vector(a, b, ir.VectorType(INT, len(lanes))(list(lanes)))


def _chunks(call: Call, position: int) -> list[Any]:
    """An argument's chunks. A number is spread over the chunks of the result."""
    kind = call.types[position]
    if isinstance(kind, VectorType):
        return [
            call.builder.extract_value(call.args[position], at) for at in range(len(kind.chunks))
        ]
    number = call.cast(position, types.float32)
    seed = call.builder.insert_element(ir.VectorType(FLOAT, 1)(None), number, INT(0))
    return [_shuffle(call, seed, seed, [0] * chunk.count) for chunk in call.result.chunks]


def _pack(call: Call, chunks: Sequence[Any]) -> Any:
    vector = ir.LiteralStructType([chunk.type for chunk in chunks])(ir.Undefined)
    for at, chunk in enumerate(chunks):
        vector = call.builder.insert_value(vector, chunk, at)
    return vector


def _row_floats(call: Call, offset: int = 0) -> Any:
    """A pointer to float `offset` of row args[1] in the rows args[0]."""
    index = call.cast(1, types.int64)
    start = call.builder.mul(index, index.type(stride_for(_row_type(call.types[0]).width)))
    first = call.builder.bitcast(call.data(0), FLOAT.as_pointer())
    return call.builder.gep(call.builder.gep(first, [start]), [INT(offset)])


def _row_chunks(call: Call) -> list[Any]:
    return [
        call.builder.bitcast(_row_floats(call, LANES * index), chunk.as_pointer())
        for index, chunk in enumerate(_row_type(call.types[0]).chunks)
    ]


def _lanes_pointer(call: Call, offset: int = 0) -> Any:
    """A pointer to the 16 floats from args[1] + offset in the flat array args[0]."""
    first = call.builder.gep(call.data(0), [call.cast(1, types.int64)])
    start = call.builder.gep(first, [INT(offset)])
    return call.builder.bitcast(start, _ONE_CHUNK.chunks[0].as_pointer())


@instruction(_row_type, "rows, index")
def load(call: Call) -> Any:
    return _pack(call, [call.builder.load(at, align=4) for at in _row_chunks(call)])


@instruction(types.void, "rows, index, vector")
def store(call: Call) -> None:
    for chunk, at in zip(_chunks(call, 2), _row_chunks(call), strict=True):
        call.builder.store(chunk, at, align=4)


@instruction(_row_type, "rows")
def zero_row(call: Call) -> Any:
    return _pack(call, [chunk(None) for chunk in call.result.chunks])


@instruction(types.float32, "rows, index")
def load_accumulator(call: Call) -> Any:
    return call.builder.load(_row_floats(call, _row_type(call.types[0]).width))


@instruction(types.void, "rows, index, value")
def store_accumulator(call: Call) -> None:
    at = _row_floats(call, _row_type(call.types[0]).width)
    call.builder.store(call.cast(2, types.float32), at)


@instruction(types.void, "rows, index")
def prefetch_row(call: Call) -> None:
    for offset in range(0, stride_for(_row_type(call.types[0]).width), LANES):
        call.prefetch(_row_floats(call, offset))


@instruction(_ONE_CHUNK, "floats, start")
def load_lanes(call: Call) -> Any:
    return _pack(call, [call.builder.load(_lanes_pointer(call), align=4)])


@instruction(types.void, "floats, start, lanes")
def store_lanes(call: Call) -> None:
    call.builder.store(_chunks(call, 2)[0], _lanes_pointer(call), align=4)


@instruction(_ONE_CHUNK, "number")
def all_lanes(call: Call) -> Any:
    return _pack(call, _chunks(call, 0))


@instruction(lambda _, __, rows, ___: _row_type(rows), "floats, start, rows, number")
def with_leading_factors(call: Call) -> Any:
    """A row of one number, whose first lanes are multiplied by these floats, if not None."""
    first, *rest = _chunks(call, 3)
    if call.types[0] != types.none:
        factors = call.builder.load(_lanes_pointer(call), align=4)
        first = call.builder.fmul(first, _shuffle(call, factors, factors, range(first.type.count)))
    return _pack(call, [first, *rest])


@instruction(_ONE_CHUNK, "a, b")
def partial_dot(call: Call) -> Any:
    """Sixteen sums whose total is the dot product."""
    sums = None
    for a, b in reversed(list(zip(_chunks(call, 0), _chunks(call, 1), strict=True))):
        if sums is None:
            first = call.builder.fmul(a, b)
            sums = _shuffle(call, first, first.type(None), range(LANES))
        else:
            sums = call_llvm(call.builder, "fma", a, b, sums)
    return _pack(call, [sums])


@instruction(types.float32, "lanes")
def total(call: Call) -> Any:
    (sums,) = _chunks(call, 0)
    for half in (8, 4, 2, 1):
        low, high = range(half), range(half, 2 * half)
        sums = call.builder.fadd(_shuffle(call, sums, sums, low), _shuffle(call, sums, sums, high))
    return call.builder.extract_element(sums, INT(0))


@instruction(_ONE_CHUNK, "floats, start")
def row_totals(call: Call) -> Any:
    """The totals of the 16 rows of a 16 x 16 square, for a third of the work of 16 `total`s."""
    # Each level halves the number of vectors. This order of rows puts total i in lane i, with
    # shuffles that are single instructions on every x86 vector width.
    order = [first + 4 * step for first in range(4) for step in range(4)]
    level = [call.builder.load(_lanes_pointer(call, LANES * row), align=4) for row in order]
    for low, gap in (
        ([*range(8), *range(16, 24)], 8),
        ([start + lane for start in (0, 8, 16, 24) for lane in range(4)], 4),
        ([start + lane for start in (0, 4, 8, 12) for lane in (0, 1, 16, 17)], 2),
        ([start + lane for start in (0, 4, 8, 12) for lane in (0, 2, 16, 18)], 1),
    ):
        high = [lane + gap for lane in low]
        level = [
            call.builder.fadd(_shuffle(call, a, b, low), _shuffle(call, a, b, high))
            for a, b in zip(level[::2], level[1::2], strict=True)
        ]
    return _pack(call, level)


def _lanewise(parameters: str, emit: Callable[..., Any]) -> Callable[..., Vector]:
    """An operation on vectors, from `emit(builder, *chunks)`."""

    def operation(call: Call) -> Any:
        operands = [_chunks(call, position) for position in range(len(call.args))]
        return _pack(call, [emit(call.builder, *chunks) for chunks in zip(*operands, strict=True)])

    return instruction(_first_vector, parameters)(operation)


def _bits(builder: Any, chunk: Any) -> Any:
    return builder.bitcast(chunk, ir.VectorType(INT, chunk.type.count))


def _shift_left(builder: Any, chunk: Any) -> Any:
    bits = _bits(builder, chunk)
    return builder.bitcast(builder.shl(bits, bits.type([23] * chunk.type.count)), chunk.type)


def _shift_right(builder: Any, chunk: Any) -> Any:
    bits = _bits(builder, chunk)
    return builder.sitofp(builder.lshr(bits, bits.type([23] * chunk.type.count)), chunk.type)


fma = _lanewise("a, b, c", lambda builder, *abc: call_llvm(builder, "fma", *abc))
sqrt = _lanewise("a", lambda builder, a: call_llvm(builder, "sqrt", a))
absolute = _lanewise("a", lambda builder, a: call_llvm(builder, "fabs", a))
if_less = _lanewise(
    "a, b, then, otherwise",
    lambda builder, a, b, *sides: builder.select(builder.fcmp_ordered("<", a, b), *sides),
)
low_bits_as_exponent = _lanewise("a", _shift_left)
biased_exponent = _lanewise("a", _shift_right)


def _define_operator(symbol: Callable[..., Any], name: str) -> None:
    operation = _lanewise("a, b", lambda builder, a, b: getattr(builder, name)(a, b))

    def implementation(a, b):  # type: ignore[no-untyped-def]  # Numba compares annotations.
        return (lambda a, b: operation(a, b)) if _first_vector(a, b) else None

    overload(symbol, inline="always")(implementation)


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")
