"""Single machine operations that Python has no operator for."""

import sys
from typing import Any

import numpy as np

from firth._compiler.arrays import flat_array
from firth._compiler.ir import call, effect, emit
from firth._compiler.numbers import INT, POINTER, Value, signed
from firth._compiler.target import target


def prefetch(array: Any, index: Any, to_write: bool = False) -> None:
    """Start loading an item. The index may lie outside the array."""
    purpose, keep_close, data = ("i32", str(int(to_write))), ("i32", "3"), ("i32", "1")
    address = POINTER, array.address(index).name
    effect(call("void", "llvm.prefetch.p0", address, purpose, keep_close, data))


def array_at(address: Any, dtype: type) -> Any:
    return flat_array(Value(POINTER, emit(f"inttoptr {address.typed} to ptr")), dtype)


def lowest_bit(bits: Any) -> Any:
    return Value(INT, emit(call(INT, "llvm.cttz.i64", (INT, bits.name), ("i1", "1"))))


def eight_bytes(octets: Any, index: int) -> Any:
    return flat_array(octets.address(index), np.uint64)[0]


def atomic_add(counters: Any, index: int, amount: int) -> Any:
    """Add to a counter, and return what it held before."""
    operands = f"{counters.address(index).typed}, {signed(amount).typed}"
    return Value(INT, emit(f"atomicrmw add {operands} acq_rel"))


def atomic_read(counters: Any, index: int) -> Any:
    return Value(INT, emit(f"load atomic i64, {counters.address(index).typed} acquire, align 8"))


def pause() -> None:
    """Tell the core that this loop only waits."""
    if target().is_x86:
        effect(call("void", "llvm.x86.sse2.pause"))
    elif target().triple.startswith(("aarch64", "arm64")):
        effect(call("void", "llvm.aarch64.isb", ("i32", "15")))  # Its `yield` does not wait.


def yield_core() -> None:
    emit(call("i32", "SwitchToThread" if sys.platform == "win32" else "sched_yield"))
