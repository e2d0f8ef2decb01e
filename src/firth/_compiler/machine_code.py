"""From IR to a function that Python can call, by way of a cache on disk."""

import ctypes
import functools
import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite
import llvmlite.binding as llvm

from firth._compiler.target import target
from firth._io.cache import cache_folder
from firth._io.files import whole_file
from firth.errors import OutputError

_SIGNATURE = ctypes.CFUNCTYPE(None, ctypes.c_char_p)  # A call releases the GIL.
_DIGEST_BYTES = 32

# llvmlite holds this during every call into LLVM, whoever makes it. It has no public name.
LLVM_LOCK = llvm.ffi.lib._lock


def kernel_folder() -> Path:
    return cache_folder() / "kernels"


@functools.cache
def _backend() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.Target.from_triple(target().triple)


def _machine() -> Any:
    return _backend().create_target_machine(target().cpu, target().features, 3, jit=True)


def optimised(source: str) -> tuple[Any, Any]:
    """The module, and the machine that can emit it as assembly or as an object file."""
    machine, module = _machine(), llvm.parse_assembly(source)
    module.triple, module.data_layout = target().triple, str(machine.target_data)
    module.verify()
    tuning = llvm.create_pipeline_tuning_options(1)
    # Kernels spell out their vectors and their unrolling.
    tuning.loop_vectorization = tuning.slp_vectorization = tuning.loop_unrolling = False
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    return module, machine


def _object_file(name: str, source: str) -> bytes:
    """The cache is keyed by the IR itself, so no edit can leave it stale."""
    key = hashlib.sha256(repr((source, target(), llvmlite.__version__)).encode()).hexdigest()
    path = kernel_folder() / f"{name}-{key[:32]}"
    with suppress(OSError):
        stored = path.read_bytes()
        if hashlib.sha256(stored[_DIGEST_BYTES:]).digest() == stored[:_DIGEST_BYTES]:
            return stored[_DIGEST_BYTES:]
    module, machine = optimised(source)
    code: bytes = machine.emit_object(module)
    with (
        suppress(OutputError),
        whole_file(path, overwrite=True) as partial,
    ):  # It may be locked down.
        partial.write_bytes(hashlib.sha256(code).digest() + code)
    return code


def load(name: str, source: str) -> Callable[[Any], None]:
    code = _object_file(name, source)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    address = engine.get_function_address("kernel")
    engine.detach()  # Never freed, as a thread may still be running the code at exit.
    return _SIGNATURE(address)
