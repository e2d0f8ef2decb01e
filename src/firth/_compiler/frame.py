"""Passing arguments to a kernel, and results back.

The machine code takes one pointer, to a *frame* of 8-byte slots. The frame holds the report of a
failed check (see `checks.py`), then the arguments, then the results. A number takes one slot. An
array takes one for its address, and one for each length and each stride. A tuple is its parts.

`PackedArguments` fills the slots for a call, and `FrameLayout` writes the code that reads them.
They must visit the arguments in the same order.
"""

import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firth._compiler import checks, ir
from firth._compiler.arrays import Array, flat_array, is_supported, offset_pointer
from firth._compiler.joins import with_parts
from firth._compiler.numbers import (
    BOOL,
    DOUBLE,
    INT,
    POINTER,
    SINGLE,
    UNSIGNED,
    Value,
    converted,
    is_number,
    kind_of,
    promoted,
)

_SLOT_BYTES = 8
# For each kind of number: its dtype in a slot, and its code for the `struct` module.
_SLOT_TYPES = {
    BOOL: (np.int64, "?7x"),
    INT: (np.int64, "q"),
    UNSIGNED: (np.uint64, "Q"),
    SINGLE: (np.float64, "d"),
    DOUBLE: (np.float64, "d"),
}


class Fixed(int):
    """An integer argument that is compiled into the code, as None, True and False always are."""


def _is_fixed(argument: Any) -> bool:
    return argument is None or isinstance(argument, (bool, Fixed))


def _is_contiguous(array: NDArray[Any]) -> bool:
    """Tell whether the items of the last axis are adjacent. NumPy gives empty arrays no strides."""
    return array.strides[-1:] == (array.itemsize,) or array.size == 0


class PackedArguments:
    """The arguments of one call, taken apart."""

    def __init__(self, arguments: tuple[Any, ...]) -> None:
        self.slots: list[Any] = []
        self.arrays: list[NDArray[Any]] = []
        self.types = self._add(arguments)  # Calls whose types are equal can share machine code.

    def _add(self, argument: Any) -> object:
        """Add an argument's slots, and return everything else about it that shapes the code."""
        if isinstance(argument, np.ndarray):
            self.arrays.append(argument)
            self.slots += [argument.ctypes.data, *argument.shape, *argument.strides]
            return argument.dtype, argument.ndim, _is_contiguous(argument)
        if isinstance(argument, tuple):
            return type(argument), tuple([self._add(part) for part in argument])
        if _is_fixed(argument):
            return type(argument), argument
        self.slots.append(argument)
        return type(argument)


class FrameLayout:
    """Writes a kernel's loads of its arguments and stores of its results, and notes their slots."""

    def __init__(self) -> None:
        self.array_names: list[str] = []  # In the order of `PackedArguments.arrays`.
        self.returns_tuple = False
        self._argument_codes: list[str] = []
        self._result_codes: list[str] = []

    def argument_format(self) -> struct.Struct:
        """Return the format of a whole frame in which only the arguments are filled."""
        result_bytes = _SLOT_BYTES * len(self._result_codes)
        return struct.Struct(
            f"={checks.REPORT.size}x{''.join(self._argument_codes)}{result_bytes}x"
        )

    def result_format(self) -> struct.Struct:
        skipped = checks.REPORT.size + _SLOT_BYTES * len(self._argument_codes)
        return struct.Struct(f"={skipped}x{''.join(self._result_codes)}")

    def load_argument(self, name: str, argument: Any) -> Any:
        """Return the stand-in for an argument."""
        if isinstance(argument, np.ndarray):
            return self._load_array(name, argument)
        if isinstance(argument, tuple):
            fields = getattr(argument, "_fields", range(len(argument)))
            parts = [
                self.load_argument(f"{name}.{field}", part)
                for field, part in zip(fields, argument, strict=True)
            ]
            return with_parts(argument, parts)
        if _is_fixed(argument):
            return int(argument) if isinstance(argument, Fixed) else argument
        if not is_number(argument):
            raise TypeError(
                f"{name} is a {type(argument).__name__}, "
                "and a kernel takes only numbers, arrays, None and tuples of them"
            )
        return self._load_number(UNSIGNED if isinstance(argument, np.uint64) else kind_of(argument))

    def store_result(self, result: Any) -> None:
        if result is None:
            return
        self.returns_tuple = type(result) is tuple
        for number in result if self.returns_tuple else [result]:
            if not is_number(number):
                raise TypeError("a kernel returns only None, a number or a plain tuple of numbers")
            kind = kind_of(number)
            dtype, code = _SLOT_TYPES[kind]
            flat_array(self._next_slot(), dtype)[0] = promoted(number, kind)
            self._result_codes.append(code)

    def _next_slot(self) -> Value:
        slots_used = len(self._argument_codes) + len(self._result_codes)
        frame = Value(POINTER, "%frame")
        return offset_pointer(frame, checks.REPORT.size + _SLOT_BYTES * slots_used)

    def _load_number(self, kind: str) -> Any:
        dtype, code = _SLOT_TYPES[kind]
        number = flat_array(self._next_slot(), dtype)[0]
        self._argument_codes.append(code)
        return converted(number, kind)

    def _load_array(self, name: str, array: NDArray[Any]) -> Array:
        if not is_supported(array.dtype):
            raise TypeError(f"{name} has the dtype {array.dtype}, which a kernel cannot take")
        if array.ndim == 0:
            raise TypeError(f"{name} is an array with no axes. Pass its number")
        start = Value(POINTER, ir.emit(f"load ptr, {self._next_slot().typed}"))
        self._argument_codes.append("Q")
        shape = [self._load_number(INT) for _ in array.shape]
        strides = [self._load_number(INT) for _ in array.strides]
        if _is_contiguous(array):
            strides[-1] = array.itemsize  # A constant makes the addresses cheaper.
        self.array_names.append(name)
        return Array(start, array.dtype, tuple(shape), tuple(strides), name)
