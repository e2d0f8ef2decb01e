"""A kernel's numbers, and arithmetic on them.

A number is either a *constant*, which is an ordinary Python or NumPy number, or a `Value`, which is
known only when the kernel runs. It has one of five *kinds*: bool, int, unsigned, single and double.
Both kinds of integer have 64 bits. Arithmetic on two kinds gives the later one in that list.
"""

import functools
import struct
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np

from firth._compiler import checks
from firth._compiler.ir import call, emit

BOOL, INT, UNSIGNED, SINGLE, DOUBLE = KINDS = "bool", "int", "unsigned", "single", "double"
FLOAT_KINDS = SINGLE, DOUBLE
POINTER = "ptr"

_LLVM_TYPES = {BOOL: "i1", INT: "i64", UNSIGNED: "i64", SINGLE: "float", DOUBLE: "double"}
_RANGES = {BOOL: range(2), INT: range(-(2**63), 2**63), UNSIGNED: range(2**64)}

# Each operator's instruction for ints, for unsigned integers and for floats.
# "nsw" tells LLVM that an int never overflows, which lets it simplify loops.
_INSTRUCTIONS = {
    "+": ("add nsw", "add", "fadd"),
    "-": ("sub nsw", "sub", "fsub"),
    "*": ("mul nsw", "mul", "fmul"),
    "/": (None, None, "fdiv"),
    "//": ("sdiv", "udiv", None),
    "%": ("srem", "urem", None),
    "&": ("and", "and", None),
    "|": ("or", "or", None),
    "^": ("xor", "xor", None),
    "<<": ("shl", "shl", None),
    ">>": ("ashr", "lshr", None),
    "==": ("icmp eq", "icmp eq", "fcmp oeq"),
    "!=": ("icmp ne", "icmp ne", "fcmp une"),
    "<": ("icmp slt", "icmp ult", "fcmp olt"),
    "<=": ("icmp sle", "icmp ule", "fcmp ole"),
    ">": ("icmp sgt", "icmp ugt", "fcmp ogt"),
    ">=": ("icmp sge", "icmp uge", "fcmp oge"),
}
_COMPARISONS = {"==", "!=", "<", "<=", ">", ">="}
_MODULAR_OPERATORS = {"+", "-", "*", "&", "|", "^"}  # Their low 64 bits do not depend on signs.


class StandIn:
    """Something whose contents are known only when the kernel runs."""

    __array_ufunc__ = None  # So that NumPy's numbers leave their operators to the stand-in.

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "Python needs to know here whether something is true, and only the running kernel "
            "will know. If this is in a helper, mark it @inline"
        )

    def __eq__(self, other: object) -> Any:
        raise TypeError("arrays and vectors cannot be compared")


@dataclass(frozen=True, eq=False)
class Bundle(StandIn):
    """Several values that a kernel treats as one, such as the chunks of a long vector."""

    parts: tuple["Value", ...]


def _operator(symbol: str) -> Callable[[Any, Any], Any]:
    def operate(value: "Value", other: Any) -> Any:
        return NotImplemented if isinstance(other, Bundle) else _operate(symbol, value, other)

    return operate


def _reflected_operator(symbol: str) -> Callable[[Any, Any], Any]:
    return lambda value, other: _operate(symbol, other, value)


class Value(StandIn):
    """The result of one instruction. A pointer or an LLVM vector has its LLVM type as its kind."""

    def __init__(self, kind: str, name: str) -> None:
        self.kind = kind
        self.name = name

    @property
    def typed(self) -> str:
        """The type and the name, as an operand is written in the IR."""
        return f"{llvm_type(self.kind)} {self.name}"

    def __pos__(self) -> Any:
        return converted(self, _common_kind(self))

    def __neg__(self) -> Any:
        if self.kind in FLOAT_KINDS:
            return Value(self.kind, emit(f"fneg {self.typed}"))
        return 0 - self

    def __invert__(self) -> Any:
        return self ^ -1

    def __abs__(self) -> Any:
        if self.kind in FLOAT_KINDS:
            return _float_function("fabs", self)
        return select(self < 0, -self, self)

    def __divmod__(self, other: Any) -> Any:
        return self // other, self % other

    def __rdivmod__(self, other: Any) -> Any:
        return other // self, other % self

    __add__, __radd__ = _operator("+"), _reflected_operator("+")
    __sub__, __rsub__ = _operator("-"), _reflected_operator("-")
    __mul__, __rmul__ = _operator("*"), _reflected_operator("*")
    __truediv__, __rtruediv__ = _operator("/"), _reflected_operator("/")
    __floordiv__, __rfloordiv__ = _operator("//"), _reflected_operator("//")
    __mod__, __rmod__ = _operator("%"), _reflected_operator("%")
    __and__, __rand__ = _operator("&"), _reflected_operator("&")
    __or__, __ror__ = _operator("|"), _reflected_operator("|")
    __xor__, __rxor__ = _operator("^"), _reflected_operator("^")
    __lshift__, __rlshift__ = _operator("<<"), _reflected_operator("<<")
    __rshift__, __rrshift__ = _operator(">>"), _reflected_operator(">>")
    __eq__, __ne__ = _operator("=="), _operator("!=")
    __lt__, __le__ = _operator("<"), _operator("<=")
    __gt__, __ge__ = _operator(">"), _operator(">=")


def llvm_type(kind: str) -> str:
    return _LLVM_TYPES.get(kind, kind)


def is_number(thing: Any) -> bool:
    return isinstance(thing, (Value, int, float, np.integer, np.float32, np.bool_))


def kind_of(number: Any) -> str:
    if isinstance(number, Value):
        return number.kind
    if isinstance(number, (bool, np.bool_)):
        return BOOL
    if isinstance(number, (int, np.integer)):
        return INT
    if isinstance(number, np.float32):
        return SINGLE
    if isinstance(number, float):
        return DOUBLE
    raise TypeError(f"a number is needed here, not {type(number).__name__}")


def _common_kind(*numbers: Any) -> str:
    """Return the kind in which arithmetic on these numbers is done. Bools count as ints."""
    return max(INT, *map(kind_of, numbers), key=KINDS.index)


def fits(constant: Any, kind: str) -> bool:
    """Tell whether a constant keeps its exact value as a number of this kind."""
    if kind_of(constant) in FLOAT_KINDS:
        if kind not in FLOAT_KINDS:
            return False
        return bool(np.isnan(constant)) or _rounded(constant, kind) == float(constant)
    if kind in FLOAT_KINDS:
        return _rounded(constant, kind) == int(constant)
    return int(constant) in _RANGES.get(kind, ())


def _rounded(constant: Any, kind: str) -> float:
    return float(np.float32(constant) if kind == SINGLE else constant)


def literal(constant: Any, kind: str) -> str:
    """Return a constant as the IR spells it."""
    if kind in FLOAT_KINDS:  # LLVM spells both kinds by the bits of a double.
        return "0x" + struct.pack(">d", _rounded(constant, kind)).hex()
    if kind == BOOL:
        return "true" if constant else "false"
    return str((int(constant) + 2**63) % 2**64 - 2**63)


def converted(number: Any, kind: str) -> Any:
    """Cast a number to a kind, as C would: floats round or lose their fraction, integers wrap."""
    old_kind = kind_of(number)
    if not isinstance(number, Value):
        return Value(kind, literal(number, kind))
    if llvm_type(old_kind) == llvm_type(kind):
        return Value(kind, number.name)
    if kind == BOOL:
        return number != 0
    if old_kind in FLOAT_KINDS:
        cast = {SINGLE: "fptrunc", DOUBLE: "fpext", INT: "fptosi", UNSIGNED: "fptoui"}[kind]
    elif kind in FLOAT_KINDS:
        cast = "sitofp" if old_kind == INT else "uitofp"
    else:
        cast = "zext"
    return Value(kind, emit(f"{cast} {number.typed} to {llvm_type(kind)}"))


def promoted(number: Any, kind: str) -> Any:
    """Convert an operand to an operation's kind. An integer constant must not wrap round."""
    if not isinstance(number, Value) and kind not in FLOAT_KINDS and not fits(number, kind):
        raise TypeError(f"{number} is outside the range of a 64-bit {kind}")
    return converted(number, kind)


def _operate(symbol: str, left: Any, right: Any) -> Any:
    """Write `left <symbol> right`, where at least one of them is a `Value`."""
    kind = _common_kind(left, right)
    if symbol == "/" and kind not in FLOAT_KINDS:
        kind = DOUBLE
    for_ints, for_unsigned, for_floats = _INSTRUCTIONS[symbol]
    instruction = {INT: for_ints, UNSIGNED: for_unsigned}.get(kind, for_floats)
    if instruction is None:
        raise TypeError(f"{symbol} takes only integers in a kernel")
    if symbol in ("//", "%"):
        _check_divisor(right)
    elif symbol in ("<<", ">>"):
        _check_shift(right)
    if kind == INT and symbol in ("//", "%") and _is_power_of_two(right):
        return left >> (int(right).bit_length() - 1) if symbol == "//" else left & (right - 1)

    convert = converted if kind == UNSIGNED and symbol in _MODULAR_OPERATORS else promoted
    left, right = convert(left, kind), convert(right, kind)
    name = emit(f"{instruction} {left.typed}, {right.name}")
    result = Value(BOOL if symbol in _COMPARISONS else kind, name)
    if kind == INT and symbol in ("//", "%"):
        return _rounded_down(symbol, result, left, right)
    return result


def _is_power_of_two(number: Any) -> bool:
    return not isinstance(number, Value) and number > 0 and int(number).bit_count() == 1


def _rounded_down(symbol: str, result: Value, dividend: Value, divisor: Value) -> Any:
    """Correct a quotient or a remainder. The CPU rounds towards 0, and Python rounds down."""
    remainder = Value(INT, emit(f"srem {dividend.typed}, {divisor.name}"))
    was_rounded_up = (remainder != 0) & ((remainder ^ divisor) < 0)
    if symbol == "//":
        return result - was_rounded_up
    return result + select(was_rounded_up, divisor, 0)


def _check_divisor(divisor: Any) -> None:
    if not isinstance(divisor, Value):
        if divisor == 0:
            raise TypeError("division by zero")
    elif checks.is_on():
        checks.require((divisor != 0).name, "division by zero")


def _check_shift(bits: Any) -> None:
    message = "a shift must be by 0 to 63 bits, not {}"
    if not isinstance(bits, Value):
        if not 0 <= bits < 64:
            raise TypeError(message.format(bits))
    elif checks.is_on():
        checks.require((unsigned(bits) < 64).name, message, signed(bits).name)


def _float_function(name: str, number: Value) -> Value:
    float_type = llvm_type(number.kind)
    suffix = "f32" if number.kind == SINGLE else "f64"
    instruction = call(float_type, f"llvm.{name}.{suffix}", (float_type, number.name))
    return Value(number.kind, emit(instruction))


def select(condition: Any, if_true: Any, if_false: Any) -> Any:
    """Choose one of two numbers without a branch. It suits a condition that is hard to predict."""
    if not isinstance(condition, Value):
        return if_true if condition else if_false
    kind = _common_kind(if_true, if_false)
    operands = converted(condition, BOOL), promoted(if_true, kind), promoted(if_false, kind)
    listed = ", ".join(operand.typed for operand in operands)
    return Value(kind, emit(f"select {listed}, !unpredictable !{{}}"))


def least(*numbers: Any) -> Any:
    """Return the smallest number. It is `min` for helpers that are not marked `@inline`."""
    return functools.reduce(lambda best, number: select(number < best, number, best), numbers)


def greatest(*numbers: Any) -> Any:
    """Return the largest number. It is `max` for helpers that are not marked `@inline`."""
    return functools.reduce(lambda best, number: select(number > best, number, best), numbers)


def signed(number: Any) -> Any:
    """Convert to a signed 64-bit integer."""
    return converted(number, INT)


def unsigned(number: Any) -> Any:
    """Convert to an unsigned 64-bit integer, whose arithmetic is modulo 2^64."""
    return converted(number, UNSIGNED)


def single(number: Any) -> Any:
    """Convert to a 32-bit float."""
    return converted(number, SINGLE)


def double(number: Any) -> Any:
    """Convert to a 64-bit float."""
    return converted(number, DOUBLE)


def root(number: Any) -> Any:
    """Return the square root: a single for a single, and otherwise a double."""
    return _float_function("sqrt", single(number) if kind_of(number) == SINGLE else double(number))
