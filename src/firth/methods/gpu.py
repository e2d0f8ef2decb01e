"""Finding the GPU, and moving arrays to and from it without making it wait."""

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

MOST_DIMENSIONS = 510  # A program of GloVe holds 16 rows of up to 512 floats, with two biases.
_OLDEST_CAPABILITY = (8, 0)


def find_gpu(needs_triton: bool = True) -> torch.device:
    """Return the device for --device cuda, or raise an error that says what is missing."""
    if needs_triton and os.environ.get("TRITON_INTERPRET") == "1":
        return torch.device("cpu")  # Triton's interpreter runs the kernels there, for debugging.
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
    has_compiler = shutil.which(os.environ.get("CC", "gcc")) or shutil.which("clang")
    if needs_triton and not has_compiler:
        raise ResourceError(
            "--device cuda needs a C compiler, for Triton. Install gcc (as with apt install gcc "
            "python3-dev), or name one in CC."
        )
    # Without this, the matrix products of PyTorch differ from run to run.
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    return torch.device("cuda")


def free_memory(device: torch.device) -> int:
    """Return the free bytes of a GPU. The interpreter's device has no limit."""
    if device.type != "cuda":
        return 1 << 62
    torch.cuda.empty_cache()  # Otherwise, what an earlier run freed would count as used.
    return torch.cuda.mem_get_info()[0]


def check_fit(device: torch.device, dim: int, size: int) -> None:
    """Refuse weights whose rows are too wide for the kernels, or whose bytes do not fit."""
    if dim > MOST_DIMENSIONS:
        raise SettingsError(f"--dim is at most {MOST_DIMENSIONS:,} with --device cuda.")
    free = free_memory(device)
    if size > free:
        raise ResourceError(
            f"the weights need {shown_size(size)}, and the GPU has {shown_size(free)} "
            "free. Lower --dim or --max-vocab, or pass --device cpu."
        )


@contextmanager
def fitting(what: str) -> Iterator[None]:
    """Turn running out of GPU memory into an error that names `what` and gives advice."""
    try:
        yield
    except torch.OutOfMemoryError:
        advice = "Lower --dim or --max-vocab, or pass --device cpu."
        raise ResourceError(f"{what} do not fit in the GPU's memory. {advice}") from None


def upload(array: NDArray[Any], device: torch.device) -> torch.Tensor:
    """Copy an array to the device. The copy is queued behind the device's work."""
    # PyTorch has little support for unsigned types, so their bits travel as signed ones.
    dtype = {"uint16": "int16", "uint32": "int32"}.get(array.dtype.name, array.dtype.name)
    pinned = torch.empty(array.shape, dtype=getattr(torch, dtype), pin_memory=device.type == "cuda")
    pinned.numpy()[...] = array.view(dtype)
    return pinned.to(device, non_blocking=True)


def fetch_loss_later(loss_and_predictions: torch.Tensor) -> Pending:
    """Queue the download of a step's loss. Waiting for it does not wait for later steps."""
    fetched = loss_and_predictions.to("cpu", non_blocking=True)
    ready: Any = None
    if loss_and_predictions.is_cuda:
        ready = torch.cuda.current_stream().record_event()

    def wait() -> LossSum:
        if ready is not None:
            ready.synchronize()
        return LossSum(*fetched.tolist())

    return wait


def capture_graph(launch: Callable[[], None], device: torch.device) -> Callable[[], None]:
    """Record the kernels that `launch` starts as a CUDA graph, and return a function to replay it.

    Python takes longer to start each of those kernels than the GPU takes to run it.
    """
    if device.type != "cuda":
        return launch
    launch()  # The first call compiles the kernels, which must not happen during the capture.
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        launch()
    return graph.replay


class DeviceTable:
    """A copy on the device of a table in this process's memory, which is its `host`."""

    def __init__(self, host: Table, memory: torch.Tensor) -> None:
        self.host = host
        self.memory = memory
        self.dim = host.dim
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
