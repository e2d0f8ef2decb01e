"""Writing single machine operations for kernels, in LLVM's terms."""

import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numba.extending
from llvmlite import ir
from numba import types

FLOAT, INT, LONG = ir.FloatType(), ir.IntType(32), ir.IntType(64)
_BYTES = ir.IntType(8).as_pointer()


@dataclass
class Call:
    """One use of an instruction, while its code is being written."""

    context: Any
    builder: Any
    types: tuple[Any, ...]
    result: Any
    args: tuple[Any, ...]

    def cast(self, position: int, kind: Any) -> Any:
        return self.context.cast(self.builder, self.args[position], self.types[position], kind)

    def data(self, position: int) -> Any:
        """Where the items of an array, or of a pointer, start."""
        if isinstance(self.types[position], types.CPointer):
            return self.args[position]
        array = self.context.make_array(self.types[position])
        return array(self.context, self.builder, self.args[position]).data

    def element(self) -> Any:
        """A pointer to item args[1] of the flat array args[0]."""
        return self.builder.gep(self.data(0), [self.cast(1, types.int64)])

    def prefetch(self, pointer: Any) -> None:
        read, keep_close, data = INT(0), INT(3), INT(1)
        address = self.builder.bitcast(pointer, _BYTES)
        self.function("llvm.prefetch.p0", ir.VoidType(), address, read, keep_close, data)

    def function(self, name: str, result: Any, *args: Any) -> Any:
        return _call(self.builder, name, result, args)


def _call(builder: Any, name: str, result: Any, args: tuple[Any, ...]) -> Any:
    kind = ir.FunctionType(result, [arg.type for arg in args])
    function = builder.module.globals.get(name) or ir.Function(builder.module, kind, name)
    return builder.call(function, args)


def call_llvm(builder: Any, name: str, *chunks: Any) -> Any:
    """One of LLVM's lane-by-lane functions, such as fma or sqrt."""
    kind = chunks[0].type
    return _call(builder, f"llvm.{name}.v{kind.count}f32", kind, chunks)


def instruction(
    result: Any, parameters: str
) -> Callable[[Callable[[Call], Any]], Callable[..., Any]]:
    """Make a function that kernels can call out of one that writes its LLVM code.

    `result` is a Numba type, or a function from the arguments' types to one.
    """

    def define(emit: Callable[[Call], Any]) -> Callable[..., Any]:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return emit(Call(context, builder, signature.args, signature.return_type, args))

        def typer(_: Any, *kinds: Any) -> Any:
            kind = result if isinstance(result, types.Type) else result(*kinds)
            return kind(*kinds), generate

        names = ["context", *parameters.replace(",", " ").split()]
        positional = inspect.Parameter.POSITIONAL_OR_KEYWORD
        vars(typer)["__signature__"] = inspect.Signature(
            [inspect.Parameter(name, positional) for name in names]
        )
        typer.__name__ = emit.__name__
        return numba.extending.intrinsic(typer)  # type: ignore[no-any-return]

    return define


@instruction(types.void, "array, index")
def prefetch(call: Call) -> None:
    """Start loading an item. The index may lie outside the array."""
    call.prefetch(call.element())


@instruction(lambda array, _: array.dtype, "array, index")
def item(call: Call) -> Any:
    """`array[index]` for a flat array, without the test for a negative index."""
    return call.builder.load(call.element())


@instruction(types.void, "array, index, value")
def set_item(call: Call) -> None:
    call.builder.store(call.cast(2, call.types[0].dtype), call.element())


@instruction(lambda _, kind: types.CPointer(kind.instance_type), "address, kind")
def pointer(call: Call) -> Any:
    return call.builder.inttoptr(call.args[0], call.context.get_value_type(call.result))


@instruction(types.int64, "bits")
def lowest_bit(call: Call) -> Any:
    return call.builder.cttz(call.args[0], ir.IntType(1)(1))


@instruction(types.uint64, "octets, index")
def eight_bytes(call: Call) -> Any:
    return call.builder.load(call.builder.bitcast(call.element(), LONG.as_pointer()), align=1)


@instruction(types.int64, "counters, index, amount")
def atomic_add(call: Call) -> Any:
    """Add to a counter, and return what it held before."""
    return call.builder.atomic_rmw("add", call.element(), call.cast(2, types.int64), "acq_rel")


@instruction(types.int64, "counters, index")
def atomic_read(call: Call) -> Any:
    return call.builder.load_atomic(call.element(), "acquire", 8)


@instruction(types.void, "")
def pause(call: Call) -> None:
    """Tell the core that this loop only waits."""
    if call.builder.module.triple.startswith("x86"):
        call.function("llvm.x86.sse2.pause", ir.VoidType())


@instruction(types.void, "")
def yield_core(call: Call) -> None:
    call.function("SwitchToThread" if sys.platform == "win32" else "sched_yield", INT)
