"""A kernel's arrays: a pointer, a dtype, a shape and strides, as in NumPy.

An index must lie within its axis, and a negative one does not count from the end. Only checked
mode tests that. Items of every integer dtype are widened to 64 bits as they are loaded.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from firth._compiler import checks, ir
from firth._compiler.numbers import (
    BOOL,
    DOUBLE,
    FLOAT_KINDS,
    INT,
    POINTER,
    SINGLE,
    UNSIGNED,
    StandIn,
    Value,
    converted,
    kind_of,
    signed,
    unsigned,
)

# For each dtype whose items a kernel can use: their kind once loaded, and their type in memory.
_ITEM_TYPES: dict[np.dtype[Any], tuple[str, str]] = {
    np.dtype(np.bool_): (BOOL, "i8"),
    np.dtype(np.int8): (INT, "i8"),
    np.dtype(np.int16): (INT, "i16"),
    np.dtype(np.int32): (INT, "i32"),
    np.dtype(np.int64): (INT, "i64"),
    np.dtype(np.uint8): (INT, "i8"),
    np.dtype(np.uint16): (INT, "i16"),
    np.dtype(np.uint32): (INT, "i32"),
    np.dtype(np.uint64): (UNSIGNED, "i64"),
    np.dtype(np.float32): (SINGLE, "float"),
    np.dtype(np.float64): (DOUBLE, "double"),
}
_NARROW_INTEGERS = "i8", "i16", "i32"


def is_supported(dtype: np.dtype[Any]) -> bool:
    """Tell whether a kernel can take such an array. Byte strings are opaque rows of a table."""
    return dtype in _ITEM_TYPES or dtype.kind == "S"


def offset_pointer(pointer: Value, byte_offset: Any) -> Value:
    offset = signed(byte_offset)
    return Value(POINTER, ir.emit(f"getelementptr i8, {pointer.typed}, {offset.typed}"))


@dataclass(frozen=True, eq=False)
class Array(StandIn):
    start: Value
    dtype: np.dtype[Any]
    shape: tuple[Any, ...]  # A length is None if nobody knows it, and is then never checked.
    strides: tuple[Any, ...]  # In bytes.
    argument: str | None = None  # The name of the kernel's argument that this is, or is part of.
    items_before: Any = 0  # In checked mode, how many items a slice has left out at its start.

    __iter__ = None  # Or Python would call __getitem__ for ever. A `for` statement can use it.

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def length(self) -> Any:
        if self.shape[0] is None:
            raise TypeError("this array's length is unknown. Give it to array_at")
        return self.shape[0]

    def __getitem__(self, index: Any) -> Any:
        """Load an item, or take a slice of the first axis, or a view with fewer axes."""
        if isinstance(index, slice):
            return self._slice(index)
        indexes = _as_tuple(index)
        self.check_indexes(indexes)
        used = len(indexes)
        if used < self.ndim:
            start = self.address(indexes)
            return Array(start, self.dtype, self.shape[used:], self.strides[used:], self.argument)
        kind, memory_type = self._item_types()
        name = ir.emit(f"load {memory_type}, {self.address(indexes).typed}, align 1")
        if memory_type not in _NARROW_INTEGERS:
            return Value(kind, name)
        extend = "sext" if self.dtype.kind == "i" else "zext"
        return converted(Value(INT, ir.emit(f"{extend} {memory_type} {name} to i64")), kind)

    def __setitem__(self, index: Any, number: Any) -> None:
        indexes = _as_tuple(index)
        self.check_indexes(indexes)
        if len(indexes) < self.ndim:
            raise TypeError("a kernel assigns one item at a time, so give an index for each axis")
        self.note_write()
        kind, memory_type = self._item_types()
        item = converted(number, kind)
        name = item.name
        if memory_type in _NARROW_INTEGERS:
            name = ir.emit(f"trunc {signed(item).typed} to {memory_type}")
        ir.emit_void(f"store {memory_type} {name}, {self.address(indexes).typed}, align 1")

    def address(self, index: Any) -> Value:
        """Return a pointer to an item. Nothing is checked."""
        pointer = self.start
        for position, stride in zip(_as_tuple(index), self.strides, strict=False):
            pointer = offset_pointer(pointer, position * stride)
        return pointer

    def span(self, first: Any, count: int, dtype: type) -> Value:
        """Return a pointer to `count` adjacent items, for one wide load or store.

        They may start before a slice, as long as they lie within the array that it was cut from.
        """
        stride = self.strides[-1]
        is_contiguous = not isinstance(stride, Value) and stride == self.dtype.itemsize
        if self.ndim != 1 or self.dtype != dtype or not is_contiguous:
            raise TypeError(f"this needs a contiguous {dtype.__name__} array with one axis")
        _require_integer(first)
        if checks.is_on() and self.shape[0] is not None:
            start, length = signed(first), signed(self.shape[0])
            is_inside = (start >= -self.items_before) & (start + count <= length)
            message = f"the {count} items from index {{}} do not lie in an array of length {{}}"
            checks.require(converted(is_inside, BOOL).name, message, start.name, length.name)
        return self.address(first)

    def check_indexes(self, indexes: tuple[Any, ...]) -> None:
        """Refuse indexes that can never be right. In checked mode, write a test of the others."""
        if len(indexes) > self.ndim:
            raise TypeError(f"{len(indexes)} indexes are too many for an array of {self.ndim} axes")
        for index, length in zip(indexes, self.shape, strict=False):
            _require_position(index)
            if checks.is_on() and length is not None:
                is_inside = unsigned(index) < unsigned(length)  # A negative index becomes huge.
                message = "index {} is outside an axis of length {}"
                checks.require(is_inside.name, message, signed(index).name, signed(length).name)

    def note_write(self) -> None:
        """Record that the kernel writes to this array, so that a read-only one is refused."""
        if self.argument is not None:
            function = ir.current.get()
            function.written_arrays.setdefault(self.argument, function.location)

    def _slice(self, bounds: slice) -> "Array":
        if bounds.step is not None:
            raise TypeError("a slice cannot have a step in a kernel")
        start = 0 if bounds.start is None else bounds.start
        stop = self.shape[0] if bounds.stop is None else bounds.stop
        _require_position(start)
        length = None
        if stop is not None:
            _require_position(stop)
            length = signed(stop) - signed(start)
        view = replace(self, start=self.address(start), shape=(length, *self.shape[1:]))
        if not checks.is_on():
            return view
        if self.shape[0] is not None:
            _check_at_most(stop, self.shape[0], "a slice stops at {} in an axis of length {}")
        if stop is not None:
            _check_at_most(start, stop, "a slice starts at {} and stops at {}")
        return replace(view, items_before=self.items_before + signed(start))

    def _item_types(self) -> tuple[str, str]:
        if self.dtype not in _ITEM_TYPES:
            raise TypeError(f"a kernel cannot load or store an item of dtype {self.dtype}")
        return _ITEM_TYPES[self.dtype]


def flat_array(start: Value, dtype: Any, length: Any = None, argument: str | None = None) -> Any:
    """View the memory at a pointer as a contiguous array with one axis."""
    return Array(start, np.dtype(dtype), (length,), (np.dtype(dtype).itemsize,), argument)


def _as_tuple(index: Any) -> tuple[Any, ...]:
    return index if isinstance(index, tuple) else (index,)


def _require_integer(index: Any) -> None:
    if isinstance(index, slice):
        raise TypeError("a kernel can only read a slice, and only of an array's first axis")
    if kind_of(index) in (BOOL, *FLOAT_KINDS):
        raise TypeError(f"an index must be an integer, not a {kind_of(index)}")


def _require_position(index: Any) -> None:
    _require_integer(index)
    if not isinstance(index, Value) and index < 0:
        raise TypeError(f"an index cannot be negative in a kernel. Write len(array) - {-index}")


def _check_at_most(position: Any, limit: Any, message: str) -> None:
    is_within = unsigned(position) <= unsigned(limit)
    checks.require(is_within.name, message, signed(position).name, signed(limit).name)
