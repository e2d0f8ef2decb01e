"""Turning IR into a function that Python can call, by way of a cache on disk.

The cache holds object files. Its key is a hash of the IR, the CPU, llvmlite's version and the
optimiser's settings, so no change to a kernel or to the compiler can leave a stale file in use.
"""

import ctypes
import functools
import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import llvmlite
import llvmlite.binding as llvm

from firth._compiler.target import target
from firth._io.cache import cache_folder
from firth._io.files import whole_file
from firth.errors import OutputError

_SIGNATURE = ctypes.CFUNCTYPE(None, ctypes.c_char_p)  # A call releases the GIL.
_DIGEST_BYTES = 32  # A cached file starts with the SHA-256 of the rest.

# llvmlite holds this during every call into LLVM, whoever makes it. It has no public name.
LLVM_LOCK = llvm.ffi.lib._lock


class OptimiserSettings(NamedTuple):
    """Kernels spell out their vectors and their unrolling, so LLVM is asked for neither."""

    ir_level: int = 1
    machine_code_level: int = 3
    loop_vectorization: bool = False
    slp_vectorization: bool = False
    loop_unrolling: bool = False


OPTIMISER = OptimiserSettings()


def kernel_folder() -> Path:
    return cache_folder() / "kernels"


def load(name: str, source: str) -> Callable[[Any], None]:
    """Return the function that some IR defines. The name only labels its file in the cache."""
    object_file = _cached_object_file(name, source)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(object_file))
    engine.finalize_object()
    address = engine.get_function_address("kernel")
    engine.detach()  # It is never freed, as a thread may still be running the code at exit.
    return _SIGNATURE(address)


def _cached_object_file(name: str, source: str) -> bytes:
    inputs = source, target(), llvmlite.__version__, OPTIMISER
    key = hashlib.sha256(repr(inputs).encode()).hexdigest()
    path = kernel_folder() / f"{name}-{key[:32]}"
    with suppress(OSError):
        stored = path.read_bytes()
        if hashlib.sha256(stored[_DIGEST_BYTES:]).digest() == stored[:_DIGEST_BYTES]:
            return stored[_DIGEST_BYTES:]
    module, machine = optimised(source)
    object_file: bytes = machine.emit_object(module)
    # A cache that cannot be written only costs time.
    with suppress(OutputError), whole_file(path, overwrite=True) as partial:
        partial.write_bytes(hashlib.sha256(object_file).digest() + object_file)
    return object_file


def optimised(source: str) -> tuple[Any, Any]:
    """Return the optimised module, and the machine that can emit it as assembly or object code."""
    machine = _target_machine()
    module = llvm.parse_assembly(source)
    module.triple = target().triple
    module.data_layout = str(machine.target_data)
    module.verify()
    tuning = llvm.create_pipeline_tuning_options(OPTIMISER.ir_level)
    tuning.loop_vectorization = OPTIMISER.loop_vectorization
    tuning.slp_vectorization = OPTIMISER.slp_vectorization
    tuning.loop_unrolling = OPTIMISER.loop_unrolling
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    return module, machine


def _target_machine() -> Any:
    return _backend().create_target_machine(
        target().cpu, target().features, OPTIMISER.machine_code_level, jit=True
    )


@functools.cache
def _backend() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.Target.from_triple(target().triple)
