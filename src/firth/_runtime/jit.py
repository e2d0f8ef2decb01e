"""How kernels are compiled, and how their machine code is kept on disk."""

import hashlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import FunctionType
from typing import Any, Generic, ParamSpec, TypeVar, cast

import numba
import numpy as np

from firth._runtime.interrupts import COMPILER_THREAD
from firth._runtime.numba_internals import HELPER_FLAGS, KERNEL_FLAGS, enable_cache

P = ParamSpec("P")
R = TypeVar("R")

_njit: Any = numba.njit
_PACKAGE = Path(__file__).parents[1]
# Instructions and operators are not functions that a kernel's names would lead to.
_TOOLKIT = [*_PACKAGE.glob("_simd/*.py"), Path(__file__), Path(__file__).with_name("llvm.py")]


def inline(function: Callable[P, R]) -> Callable[P, R]:
    """A small helper of kernels, which melts into its caller."""
    compile_ = _njit(forceinline=True, **HELPER_FLAGS)
    return cast(Callable[P, R], compile_(function))


def subroutine(function: Callable[P, R]) -> Callable[P, R]:
    """A larger helper of kernels, which stays a call."""
    return cast(Callable[P, R], _njit(**HELPER_FLAGS)(function))


class Kernel(Generic[P, R]):
    """A compiled function that Python calls.

    Numba's cache misses edits to helpers in other files, and two processes that compile one
    function for different types can swap their results. So each list of types is compiled
    under a name of its own, made from those types and from all the code and constants that it uses.
    """

    def __init__(self, function: Callable[P, R]) -> None:
        self._function = cast(FunctionType, function)
        self._variants: dict[tuple[Any, ...], Callable[..., R]] = {}

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return self.compiled_for(*args)(*args)

    def compiled_for(self, *args: object) -> Callable[..., R]:
        key = tuple(map(_kind, args))
        if key not in self._variants:
            typeof: Any = numba.typeof
            signature = tuple(map(typeof, args))
            twin = FunctionType(self._function.__code__, self._function.__globals__)
            digest = hashlib.sha256(
                b"".join([str(signature).encode(), *self._sources()])
            ).hexdigest()
            twin.__qualname__ = f"{twin.__name__}_{digest[:16]}"
            dispatcher = _njit(**KERNEL_FLAGS)(twin)
            enable_cache(dispatcher)
            # In the main thread, a Ctrl-C could land in one of LLVM's callbacks, and be lost.
            compiler = ThreadPoolExecutor(1, COMPILER_THREAD)
            self._variants[key] = compiler.submit(dispatcher.compile, signature).result()
            compiler.shutdown()
        return self._variants[key]

    def _sources(self) -> Iterator[bytes]:
        functions, files = [self._function], set(_TOOLKIT)
        for function in functions:  # It grows.
            files.add(Path(function.__code__.co_filename))
            for name in function.__code__.co_names:
                value = function.__globals__.get(name)
                helper = getattr(value, "py_func", None)
                if helper and helper not in functions:
                    functions.append(helper)
                elif isinstance(value, int | float | tuple | np.generic):
                    yield f"{name}={value!r}".encode()
        yield from map(Path.read_bytes, sorted(files))


def _kind(value: object) -> object:
    """All that Numba's type of a value depends on, and far quicker to find."""
    if isinstance(value, np.ndarray):
        return value.dtype, value.ndim, value.flags.num
    return (type(value), *map(_kind, value)) if isinstance(value, tuple) else type(value)
