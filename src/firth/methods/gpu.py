"""The GPU, and moving arrays to and from it without waiting."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from firth._kernels.rows import Table
from firth.config.sizes import shown_size
from firth.errors import ResourceError, SettingsError
from firth.methods.trainer import LossSum, Pending

MOST_DIMENSIONS = 510  # A program holds sixteen whole rows, with GloVe's two more columns.
_OLDEST_CAPABILITY = (8, 0)


def find_gpu(needs_triton: bool = True) -> torch.device:
    if needs_triton and os.environ.get("TRITON_INTERPRET") == "1":  # Triton's own debugging mode.
        return torch.device("cpu")
    if not torch.cuda.is_available():
        cause = "no CUDA GPU was found; install NVIDIA's driver, so that `nvidia-smi` shows it"
        if torch.version.cuda is None:
            cause = "this PyTorch was built without CUDA; install a CUDA build"
        raise ResourceError(f"--device cuda cannot run: {cause}, or pass --device cpu.")
    if needs_triton and torch.cuda.get_device_capability() < _OLDEST_CAPABILITY:
        raise ResourceError(
            f"{torch.cuda.get_device_name()} is too old for Triton, which needs compute "
            "capability 8.0. Pass --device cpu."
        )
    if needs_triton and not any(map(shutil.which, (os.environ.get("CC", "gcc"), "clang"))):
        raise ResourceError(
            "--device cuda needs a C compiler, for Triton. Install gcc (as with apt install gcc "
            "python3-dev), or name one in CC."
        )
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")  # PyTorch needs it to repeat.
    return torch.device("cuda")


def free_memory(device: torch.device) -> int:
    if device.type != "cuda":
        return 1 << 62
    torch.cuda.empty_cache()  # Or what an earlier run freed would count as used.
    return torch.cuda.mem_get_info()[0]


def check_fit(device: torch.device, dim: int, size: int) -> None:
    if dim > MOST_DIMENSIONS:
        raise SettingsError(f"--dim is at most {MOST_DIMENSIONS:,} with --device cuda.")
    if size > (free := free_memory(device)):
        raise ResourceError(
            f"the weights need {shown_size(size)}, and the GPU has {shown_size(free)} "
            "free. Lower --dim or --max-vocab, or pass --device cpu."
        )


@contextmanager
def fitting(what: str) -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError:
        advice = "Lower --dim or --max-vocab, or pass --device cpu."
        raise ResourceError(f"{what} do not fit in the GPU's memory. {advice}") from None


def upload(array: NDArray[Any], device: torch.device) -> torch.Tensor:
    """A copy that is queued behind the device's work."""
    signed = {"uint16": "int16", "uint32": "int32"}.get(array.dtype.name, array.dtype.name)
    staged = torch.empty(
        array.shape, dtype=getattr(torch, signed), pin_memory=device.type == "cuda"
    )
    staged.numpy()[...] = array.view(signed)
    return staged.to(device, non_blocking=True)


def pending(tally: torch.Tensor) -> Pending:
    """Fetch a loss and its number of predictions, without waiting for the steps after it."""
    fetched = tally.to("cpu", non_blocking=True)
    ready: Any = torch.cuda.current_stream().record_event() if tally.is_cuda else None

    def wait() -> LossSum:
        if ready is not None:
            ready.synchronize()
        return LossSum(*fetched.tolist())

    return wait


def replayable(launch: Callable[[], None], device: torch.device) -> Callable[[], None]:
    """Many short kernels as one CUDA graph, as Python takes longer to start each than it runs."""
    if device.type != "cuda":
        return launch
    launch()  # Compiles.
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        launch()
    return graph.replay


class DeviceTable:
    """A table's twin on the device, or a part of one."""

    def __init__(self, host: Table, memory: torch.Tensor) -> None:
        self.host, self.memory, self.dim = host, memory, host.dim
        self.values = memory[:, : host.dim]

    @classmethod
    def of(cls, host: Table, device: torch.device) -> "DeviceTable":
        return cls(host, torch.from_numpy(host.memory).to(device, copy=True))

    def part(self, start: int, stop: int) -> "DeviceTable":
        return DeviceTable(self.host.part(start, stop), self.memory[start:stop])

    def download(self) -> None:
        torch.from_numpy(self.host.memory).copy_(self.memory)

    def upload(self) -> None:
        self.memory.copy_(torch.from_numpy(np.asarray(self.host.memory)))
