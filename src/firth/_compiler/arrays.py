"""A kernel's arrays. Nothing checks an index, and a negative one does not count from the end."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from firth._compiler.ir import effect, emit
from firth._compiler.numbers import DOUBLE, INT, POINTER, SINGLE, UNSIGNED, Value, converted

_KINDS = {"float32": SINGLE, "float64": DOUBLE, "uint64": UNSIGNED}  # All others load as INT.


def moved(pointer: Value, octets: Any) -> Value:
    offset = converted(octets, INT).typed
    return Value(POINTER, emit(f"getelementptr i8, {pointer.typed}, {offset}"))


@dataclass(frozen=True, eq=False)
class Array:
    start: Value
    dtype: np.dtype[Any]
    shape: tuple[Any, ...]
    strides: tuple[Any, ...]  # In bytes.
    __iter__ = None  # Only a `for` statement can go through it.

    def address(self, index: Any) -> Value:
        pointer = self.start
        for own, stride in zip(_as_tuple(index), self.strides, strict=False):
            pointer = moved(pointer, own * stride)
        return pointer

    def __getitem__(self, index: Any) -> Any:
        """An item; or the array under some first indexes; or a slice of the first axis."""
        if isinstance(index, slice):
            first = 0 if index.start is None else index.start
            size = (self.shape[0] if index.stop is None else index.stop) - first
            return Array(self.address(first), self.dtype, (size, *self.shape[1:]), self.strides)
        if (axes := len(_as_tuple(index))) < len(self.shape):
            return Array(self.address(index), self.dtype, self.shape[axes:], self.strides[axes:])
        kind, stored = self._types()
        name = emit(f"load {stored}, {self.address(index).typed}, align 1")
        if self.dtype.kind != "f" and stored != INT:
            name = emit(f"{'sext' if self.dtype.kind == 'i' else 'zext'} {stored} {name} to i64")
        return Value(kind, name)

    def __setitem__(self, index: Any, number: Any) -> None:
        kind, stored = self._types()
        name = converted(number, kind).name
        if self.dtype.kind != "f" and stored != INT:
            name = emit(f"trunc i64 {name} to {stored}")
        effect(f"store {stored} {name}, {self.address(index).typed}, align 1")

    def _types(self) -> tuple[str, str]:
        """Of an item in a register, and in memory."""
        kind = _KINDS.get(self.dtype.name, INT)
        return kind, kind if self.dtype.kind == "f" else f"i{8 * self.dtype.itemsize}"


def _as_tuple(index: Any) -> tuple[Any, ...]:
    return index if isinstance(index, tuple) else (index,)


def flat_array(start: Value, dtype: Any) -> Any:
    """Of unknown length."""
    return Array(start, np.dtype(dtype), (0,), (np.dtype(dtype).itemsize,))
