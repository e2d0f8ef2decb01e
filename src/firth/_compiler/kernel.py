"""Marking functions as kernels, and calling them.

A kernel is compiled when it is first called. It gets one *variant* of machine code for each
combination of argument types: arrays' dtypes and axes, tuples' classes, and fixed arguments.
"""

import ctypes
import functools
import os
import struct
import sys
import threading
from collections.abc import Callable
from typing import Any, Generic, NamedTuple, ParamSpec, TypeVar

from firth._compiler import checks, ir, machine_code
from firth._compiler.control_flow import signature_of, trace_call
from firth._compiler.errors import CompileError, Location
from firth._compiler.frame import Fixed, FrameLayout, PackedArguments
from firth._compiler.joins import with_parts
from firth._compiler.syntax import location_of

__all__ = ["Fixed", "Kernel", "inline", "part"]

P = ParamSpec("P")
R = TypeVar("R")
T = TypeVar("T")

_LOCK = threading.Lock()  # Held while a kernel is compiled.


class Trace(NamedTuple):
    """A kernel's IR, and what is needed to call it."""

    text: str
    layout: FrameLayout
    checks: list[ir.Check]
    written_arrays: dict[str, Location]


class _Write(NamedTuple):
    """An array that a kernel writes to."""

    array_number: int  # Among all the arrays in the arguments.
    name: str
    location: Location


class _Variant:
    """A kernel's machine code for one combination of argument types."""

    def __init__(self, name: str, trace: Trace) -> None:
        self._machine_code = machine_code.load(name, trace.text)
        self._argument_format = trace.layout.argument_format()
        self._result_format = trace.layout.result_format()
        self._returns_tuple = trace.layout.returns_tuple
        self._checks = trace.checks
        self._writes = [
            _Write(trace.layout.array_names.index(array_name), array_name, location)
            for array_name, location in trace.written_arrays.items()
        ]

    def new_frame(self, arguments: PackedArguments) -> Any:
        for write in self._writes:
            if not arguments.arrays[write.array_number].flags.writeable:
                problem = f"this writes to {write.name}, which is read-only"
                raise CompileError(problem, write.location)
        return ctypes.create_string_buffer(self._argument_format.pack(*arguments.slots))

    def run(self, frame: Any) -> Any:
        self._machine_code(frame)
        if self._checks:
            checks.raise_if_failed(frame, self._checks)
        results = self._result_format.unpack_from(frame)
        if self._returns_tuple:
            return results
        return results[0] if results else None


class Kernel(Generic[P, R]):
    """A decorator that compiles a function to machine code, which runs without the GIL.

    The function takes numbers, arrays and tuples of them. It returns numbers, or nothing.
    """

    def __init__(self, function: Callable[P, R]) -> None:
        self._function = function
        self._location = location_of(function.__code__)
        self._variants: dict[object, _Variant] = {}
        for parameter in signature_of(function).parameters.values():
            is_plain = parameter.kind == parameter.POSITIONAL_OR_KEYWORD
            if not is_plain or parameter.default is not parameter.empty:
                problem = "a kernel's parameters cannot have defaults, `*` or `/`"
                raise CompileError(problem, self._location)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        if kwargs:
            return self.bound(*signature_of(self._function).bind(*args, **kwargs).args)()
        return self.bound(*args)()

    def bound(self, *args: Any) -> Callable[[], R]:
        """Pack the arguments once, for a call that several threads will make.

        The caller must keep the arrays alive until every call has returned.
        """
        if ir.is_tracing():
            raise TypeError("a kernel cannot call another. Mark the other @inline instead")
        arguments = PackedArguments(args)
        is_checked = checks.is_requested()
        key = arguments.types, is_checked
        variant = self._variants.get(key) or self._compile(key, args, is_checked)
        try:
            frame = variant.new_frame(arguments)
        except struct.error:
            problem = "an integer argument is outside the range of a 64-bit int"
            raise CompileError(problem, self._location) from None
        return functools.partial(variant.run, frame)

    def source(self, *args: Any, is_checked: bool = False) -> Trace:
        """Trace the kernel for arguments of these types."""
        function = ir.Function(self._location, is_checked)
        layout = FrameLayout()
        token = ir.current.set(function)
        try:
            named = signature_of(self._function).bind(*args).arguments
            stand_ins = [layout.load_argument(name, argument) for name, argument in named.items()]
            layout.store_result(trace_call(self._function, *stand_ins))
            function.end_block("ret void")
        except CompileError:
            raise
        except TypeError as error:
            raise CompileError(str(error), self._location) from None
        finally:
            ir.current.reset(token)
        return Trace(function.module_text(), layout, function.checks, function.written_arrays)

    def _compile(self, key: object, args: tuple[Any, ...], is_checked: bool) -> _Variant:
        with _LOCK:
            if key not in self._variants:  # Another thread may have compiled it meanwhile.
                trace = self.source(*args, is_checked=is_checked)
                self._variants[key] = _Variant(self._function.__name__.strip("_"), trace)
        return self._variants[key]


def inline(function: Callable[P, R]) -> Callable[P, R]:
    """Mark a helper of kernels, whose code is then written in place at each call.

    A helper needs the mark if it branches or loops on a kernel's values, or passes them to `len`,
    `min`, `max` or `range`. One that only does arithmetic and indexing works without it.
    """

    @functools.wraps(function)
    def write_in_place(*args: P.args, **kwargs: P.kwargs) -> Any:
        return trace_call(function, *args, **kwargs)

    return write_in_place


def part(arrays: T, index: int) -> T:
    """Index each array of a named tuple, as in `part(scratch_of_all_threads, thread)`."""
    return with_parts(arrays, [array[index] for array in arrays])  # type: ignore[attr-defined, no-any-return]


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
