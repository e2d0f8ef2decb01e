"""Single machine operations that Python has no operator for."""

import sys
from typing import Any

import numpy as np

from firth._compiler import checks
from firth._compiler.arrays import flat_array
from firth._compiler.ir import call, emit, emit_void
from firth._compiler.numbers import INT, POINTER, Value, signed
from firth._compiler.target import target


def prefetch(array: Any, index: Any, to_write: bool = False) -> None:
    """Start loading an item into the CPU's cache. The index may lie outside the array."""
    address = POINTER, array.address(index).name
    purpose = "i32", "1" if to_write else "0"
    keep_in_all_caches = "i32", "3"
    is_data = "i32", "1"
    emit_void(call("void", "llvm.prefetch.p0", address, purpose, keep_in_all_caches, is_data))


def array_at(address: Any, dtype: type, length: Any = None) -> Any:
    """View the memory at an integer address as an array.

    Checked mode can test its indexes only if the length is given.
    """
    start = Value(POINTER, emit(f"inttoptr {signed(address).typed} to ptr"))
    return flat_array(start, dtype, length)


def lowest_bit(bits: Any) -> Any:
    """Return the position of the lowest bit that is set. There must be one."""
    bits = signed(bits)
    if checks.is_on():
        checks.require((bits != 0).name, "0 has no lowest bit")
    is_never_zero = "i1", "1"
    return Value(INT, emit(call("i64", "llvm.cttz.i64", ("i64", bits.name), is_never_zero)))


def eight_bytes(octets: Any, index: int) -> Any:
    """Load eight bytes as one unsigned integer. The first byte is its lowest."""
    return flat_array(octets.span(index, 8, np.uint8), np.uint64)[0]


def atomic_add(counters: Any, index: int, amount: int) -> Any:
    """Add to a counter that threads share, and return what it held before."""
    counter = counters.span(index, 1, np.int64)
    counters.note_write()
    return Value(INT, emit(f"atomicrmw add {counter.typed}, {signed(amount).typed} acq_rel"))


def atomic_read(counters: Any, index: int) -> Any:
    """Read a counter that threads share. What they wrote before adding to it is then visible."""
    counter = counters.span(index, 1, np.int64)
    return Value(INT, emit(f"load atomic i64, {counter.typed} acquire, align 8"))


def pause() -> None:
    """Tell the core that this loop only waits."""
    if target().is_x86:
        emit_void(call("void", "llvm.x86.sse2.pause"))
    elif target().triple.startswith(("aarch64", "arm64")):
        # ARM's `yield` instruction does not wait, but this barrier does.
        emit_void(call("void", "llvm.aarch64.isb", ("i32", "15")))


def yield_core() -> None:
    """Let the operating system run another thread on this core."""
    emit(call("i32", "SwitchToThread" if sys.platform == "win32" else "sched_yield"))
