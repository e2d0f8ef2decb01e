"""A kernel's numbers. Every integer has 64 bits, and a mix of two kinds gives the later one."""

import functools
import struct
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from firth._compiler.ir import call, emit

BOOL, INT, UNSIGNED, SINGLE, DOUBLE = _KINDS = "i1", "i64", "unsigned", "float", "double"
POINTER = "ptr"


def llvm_type(kind: str) -> str:
    return INT if kind == UNSIGNED else kind


def kind_of(number: Any) -> str:
    if isinstance(number, Value):
        return number.kind
    if isinstance(number, np.generic):
        return SINGLE if isinstance(number, np.float32) else kind_of(number.item())
    return {bool: BOOL, int: INT, float: DOUBLE}[type(number)]


def _common_kind(*numbers: Any) -> str:
    return max(INT, *map(kind_of, numbers), key=_KINDS.index)


def literal(number: Any, kind: str) -> str:
    if kind in (SINGLE, DOUBLE):
        rounded = float(np.float32(number) if kind == SINGLE else number)
        return "0x" + struct.pack(">d", rounded).hex()
    return str((int(number) + 2**63) % 2**64 - 2**63)


def converted(number: Any, kind: str) -> Any:
    if not isinstance(number, Value):
        return Value(kind, literal(number, kind))
    own = number.kind
    if llvm_type(own) == llvm_type(kind):
        return Value(kind, number.name)
    if kind == BOOL:
        return number != 0
    if own in (SINGLE, DOUBLE):
        how = {SINGLE: "fptrunc", DOUBLE: "fpext"}.get(kind, "fptosi")
    else:
        how = "zext" if llvm_type(kind) == INT else "sitofp" if own == INT else "uitofp"
    return Value(kind, emit(f"{how} {number.typed} to {llvm_type(kind)}"))


def _operator(
    signed: str, unsigned: str, real: str = "", swapped: bool = False
) -> Callable[[Any, Any], "Value"]:
    def operate(a: Any, b: Any) -> "Value":
        if isinstance(b, tuple):  # A vector, which has its own.
            return NotImplemented  # type: ignore[no-any-return]
        kind = _common_kind(a, b, *[] if signed else [np.float32(0)])
        how = {INT: signed, UNSIGNED: unsigned}.get(kind, real)
        a, b = (converted(own, kind) for own in ((b, a) if swapped else (a, b)))
        return Value(BOOL if "cmp" in how else kind, emit(f"{how} {a.typed}, {b.name}"))

    return operate


def _both_ways(signed: str, unsigned: str, real: str = "") -> Any:
    return _operator(signed, unsigned, real), _operator(signed, unsigned, real, swapped=True)


def _comparison(test: str) -> Callable[[Any, Any], "Value"]:
    if test in ("eq", "ne"):
        return _operator(f"icmp {test}", f"icmp {test}", "fcmp oeq" if test == "eq" else "fcmp une")
    return _operator(f"icmp s{test}", f"icmp u{test}", f"fcmp o{test}")


_COMPARISONS: Any = [_comparison(test) for test in ("eq", "ne", "lt", "le", "gt", "ge")]


class Value:
    """What is known only when the kernel runs. `//` and `%` take no negative numbers."""

    __slots__ = ("kind", "name")
    __array_ufunc__ = None  # So that NumPy's numbers leave their operators to these.

    def __init__(self, kind: str, name: str) -> None:
        self.kind, self.name = kind, name

    @property
    def typed(self) -> str:
        return f"{llvm_type(self.kind)} {self.name}"

    def __bool__(self) -> NoReturn:
        raise TypeError("a function that branches on a kernel's values must be marked @inline")

    def __neg__(self) -> Any:
        return 0 - self

    def __invert__(self) -> Any:
        return self ^ -1

    def __abs__(self) -> Any:
        return select(self < 0, -self, self)

    def __divmod__(self, other: Any) -> Any:
        return self // other, self % other

    __add__, __radd__ = _both_ways("add nsw", "add", "fadd")
    __sub__, __rsub__ = _both_ways("sub nsw", "sub", "fsub")
    __mul__, __rmul__ = _both_ways("mul nsw", "mul", "fmul")
    __truediv__, __rtruediv__ = _both_ways("", "", "fdiv")
    __floordiv__, __rfloordiv__ = _both_ways("udiv", "udiv")
    __mod__, __rmod__ = _both_ways("urem", "urem")
    __and__, __rand__ = _both_ways("and", "and")
    __or__, __ror__ = _both_ways("or", "or")
    __xor__, __rxor__ = _both_ways("xor", "xor")
    __lshift__, __rlshift__ = _both_ways("shl", "shl")
    __rshift__, __rrshift__ = _both_ways("ashr", "lshr")
    __eq__, __ne__, __lt__, __le__, __gt__, __ge__ = _COMPARISONS


def select(condition: Any, then: Any, otherwise: Any) -> Any:
    """Unlike `if`, it never branches."""
    if not isinstance(condition, Value):
        return then if condition else otherwise
    kind = _common_kind(then, otherwise)
    operands = converted(condition, BOOL), converted(then, kind), converted(otherwise, kind)
    return Value(
        kind, emit(f"select {', '.join(own.typed for own in operands)}, !unpredictable !{{}}")
    )


def least(*numbers: Any) -> Any:
    return functools.reduce(lambda a, b: select(b < a, b, a), numbers)


def greatest(*numbers: Any) -> Any:
    return functools.reduce(lambda a, b: select(b > a, b, a), numbers)


def signed(number: Any) -> Any:
    return converted(number, INT)


def unsigned(number: Any) -> Any:
    """It wraps round, and shifts in zeros."""
    return converted(number, UNSIGNED)


def single(number: Any) -> Any:
    return converted(number, SINGLE)


def double(number: Any) -> Any:
    return converted(number, DOUBLE)


def root(number: Any) -> Any:
    bits = {SINGLE: "f32", DOUBLE: "f64"}[number.kind]
    instruction = call(number.kind, f"llvm.sqrt.{bits}", (number.kind, number.name))
    return Value(number.kind, emit(instruction))
