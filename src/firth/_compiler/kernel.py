"""Marking functions as kernels, and passing arguments to them."""

import ctypes
import functools
import itertools
import os
import struct
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any, Generic, NamedTuple, ParamSpec, TypeVar

import numpy as np

from firth._compiler import ir, machine_code
from firth._compiler.arrays import Array, flat_array
from firth._compiler.control_flow import write_call
from firth._compiler.numbers import DOUBLE, POINTER, SINGLE, Value, converted, kind_of

P = ParamSpec("P")
R = TypeVar("R")
T = TypeVar("T")

_RESULTS = 2  # The most that a kernel returns. They come back in front of its arguments.
_LOCK = threading.Lock()  # Held while a kernel is compiled.


def _pause_compiling() -> None:
    _LOCK.acquire()
    machine_code.LLVM_LOCK.__enter__()


def _resume_compiling() -> None:
    machine_code.LLVM_LOCK.__exit__(None, None, None)
    _LOCK.release()


# A forked child has only the thread that forked. A lock that another thread held would stay locked
# for ever, and LLVM would be left in the middle of a change. So a fork waits for both locks.
if sys.platform != "win32":
    os.register_at_fork(
        before=_pause_compiling, after_in_parent=_resume_compiling, after_in_child=_resume_compiling
    )


def inline(function: Callable[P, R]) -> Callable[P, R]:
    """A helper of kernels that has branches or loops. One without needs no mark."""
    return functools.wraps(function)(lambda *args, **_: write_call(function, *args))


def part(arrays: T, index: int) -> T:
    """Of a named tuple of arrays, each with one more axis in front."""
    return arrays._make(own[index] for own in arrays)  # type: ignore[attr-defined, no-any-return]


class Fixed(int):
    """An argument that is compiled in, as None, True and False are."""


class _Variant(NamedTuple):
    run: Callable[[Any], None]
    arguments: struct.Struct
    results: struct.Struct


class Kernel(Generic[P, R]):
    """A compiled function. It takes numbers, arrays and tuples of them, and returns numbers."""

    def __init__(self, function: Callable[P, R]) -> None:
        self._function = function
        self._variants: dict[object, _Variant] = {}

    def __call__(self, *args: P.args, **_: P.kwargs) -> R:
        return self.bound(*args)()

    def bound(self, *args: Any) -> Callable[[], R]:
        """With its arguments packed once, for several threads. The caller keeps them alive."""
        words: list[Any] = []
        kinds = _flatten(args, words)
        run, arguments, results = self._variants.get(kinds) or self._compile(kinds, args, words)
        block = ctypes.create_string_buffer(arguments.pack(*words))

        def call() -> Any:
            run(block)
            values = results.unpack_from(block)
            return values if len(values) > 1 else next(iter(values), None)

        return call

    def source(self, *args: Any) -> tuple[str, str]:
        """The IR for arguments like these, and the `struct` format of the results."""
        function = ir.Function()
        token = ir.current.set(function)
        try:
            block = flat_array(Value(POINTER, "%arguments"), np.int64)
            places = (block.address(at) for at in itertools.count(_RESULTS))
            result = write_call(self._function, *_stand_in(args, places))
            results = result if isinstance(result, tuple) else [result] * (result is not None)
            codes = ["d" if kind_of(own) in (SINGLE, DOUBLE) else "q" for own in results]
            for at, code in enumerate(codes):
                flat_array(block.start, code)[at] = results[at]
            function.end("ret void")
        finally:
            ir.current.reset(token)
        return function.module(), "".join(codes)

    def _compile(self, kinds: object, args: tuple[Any, ...], words: list[Any]) -> _Variant:
        with _LOCK:
            if kinds not in self._variants:
                source, results = self.source(*args)
                codes = "".join("d" if isinstance(own, float) else "q" for own in words)
                self._variants[kinds] = _Variant(
                    machine_code.load(self._function.__name__.strip("_"), source),
                    struct.Struct(f"={8 * _RESULTS}x{codes}"),
                    struct.Struct(f"={results}"),
                )
        return self._variants[kinds]


def _is_fixed(value: Any) -> bool:
    return value is None or isinstance(value, bool | Fixed)


def _is_packed(array: Any) -> bool:
    return bool(array.strides[-1] == array.itemsize)


def _flatten(value: Any, words: list[Any]) -> object:
    """Add its numbers to `words`. Returns all else about it that shapes the code."""
    if isinstance(value, np.ndarray):
        words += value.ctypes.data, *value.shape, *value.strides
        return value.dtype, value.ndim, _is_packed(value)
    if isinstance(value, tuple):
        return tuple([_flatten(own, words) for own in value])
    if _is_fixed(value):
        return value
    words.append(value.item() if isinstance(value, np.generic) else value)
    return type(value)


def _stand_in(value: Any, places: Iterator[Value]) -> Any:
    if isinstance(value, np.ndarray):
        start = Value(POINTER, ir.emit(f"load ptr, {next(places).typed}"))
        shape, strides = _stand_in((value.shape, value.strides), places)
        strides = (*strides[:-1], value.itemsize) if _is_packed(value) else strides
        return Array(start, value.dtype, shape, strides)
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)([_stand_in(own, places) for own in value])
    if _is_fixed(value):
        return int(value) if isinstance(value, Fixed) else value
    kind = kind_of(value)
    return converted(flat_array(next(places), "d" if kind in (SINGLE, DOUBLE) else "q")[0], kind)
