"""What this machine has, and whether firth gives the right bytes on it."""

import hashlib
import os
import platform
import random
from collections.abc import Iterator
from typing import Any, NamedTuple

import typer

import firth
from firth._io.files import nearest_existing
from firth._runtime.extras import EXTRAS, has_extra, how_to_install
from firth.cli.options import AsJson
from firth.cli.output import print_json, print_table
from firth.config.sizes import shown_size
from firth.errors import FirthError, ResourceError
from firth.methods.choice import CPU
from firth.methods.registry import METHODS

_TOPICS, _WORDS, _LINES = 6, 10, 400
_LEAST_PURITY = 0.8


class Finding(NamedTuple):
    name: str
    value: str
    is_fault: bool = False


def doctor(as_json: AsJson = False) -> None:
    """Report the CPU, memory, caches, extras and GPU, and check tiny models on each device."""
    findings = [*_machine(), *_extras(), *_on_cpu(), *_on_gpu()]
    if as_json:
        print_json([own._asdict() for own in findings])
    else:
        print_table(
            [(name, "FAULT: " * is_fault + value) for name, value, is_fault in findings], "<<"
        )
    if any(own.is_fault for own in findings):
        raise typer.Exit(1)


def _machine() -> Iterator[Finding]:
    from firth._compiler.target import target
    from firth._io.cache import cache_folder
    from firth._runtime import machine, memory

    system = f"Python {platform.python_version()}, {platform.system()} {platform.machine()}"
    yield Finding("firth", f"{firth.__version__}, {system}")
    yield Finding("CPU", f"{target().cpu}, with {target().instructions.upper()}")
    yield Finding("cores", f"{machine.cores()} usable, of {os.cpu_count()}")
    sizes = shown_size(machine.memory()), shown_size(memory.default_memory())
    yield Finding("memory", "{}, of which a run takes up to {}".format(*sizes))
    folder = cache_folder()
    size = sum(own.stat().st_size for own in folder.rglob("*") if own.is_file())
    can_write = os.access(nearest_existing(folder), os.W_OK)
    state = shown_size(size) if can_write else "not writable, so each run compiles; set FIRTH_CACHE"
    yield Finding("cache", f"{folder} ({state})")


def _extras() -> Iterator[Finding]:
    for name, packages in EXTRAS.items():
        has_all = all(map(has_extra, packages))
        yield Finding(
            f"extra {name}", "installed" if has_all else f"absent; {how_to_install(name)}"
        )


def _trained(method: str, device: str) -> tuple[str, float]:
    """A tiny model's digest, and the share of its words whose nearest is of their own topic."""
    draw = random.Random(0).random  # Python keeps this one stream the same in every version.
    lines = [[f"{at % _TOPICS}-{int(draw() * _WORDS)}" for _ in range(12)] for at in range(_LINES)]
    options: Any = {"method": method, "device": device, "dim": 24, "window": 4, "quiet": True}
    options |= {"epochs": 10} if "epochs" in METHODS[method].defaults else {}
    model = firth.train(lines, **options)
    nearest = zip(model.words, model.most_similar_batch(model.words, 1), strict=True)
    purity = sum(word[0] == near[0] for word, ((near, _),) in nearest) / len(model)
    return hashlib.sha256(model.matrix.tobytes()).hexdigest()[:16], purity


def _on_cpu() -> Iterator[Finding]:
    for name, method in METHODS.items():
        digest, _ = _trained(name, CPU)
        verdict = "as on every other CPU" if digest == method.digest else f"not {method.digest}"
        yield Finding(f"{name} on the CPU", f"{digest}, {verdict}", digest != method.digest)


def _on_gpu() -> Iterator[Finding]:
    if not all(map(has_extra, EXTRAS["gpu"])):
        yield Finding("GPU", "not looked for, without the extra gpu")
        return
    import torch

    from firth.methods.gpu import find_gpu

    try:
        if find_gpu().type != "cuda":
            raise ResourceError("not looked for, as TRITON_INTERPRET is set")
    except ResourceError as error:
        yield Finding("GPU", str(error))
        return
    yield Finding("GPU", torch.cuda.get_device_name())
    for name in (name for name, method in METHODS.items() if "cuda" in method.trainers):
        # Each kind of GPU has its own bytes, so a second run is all that there is to check by.
        try:
            (digest, purity), (again, _) = _trained(name, "cuda"), _trained(name, "cuda")
        except Exception as error:  # Drivers and Triton fail in their own ways.
            reason = str(error) if isinstance(error, FirthError) else repr(error)[:300]
            yield Finding(f"{name} on the GPU", reason, is_fault=True)
            continue
        value = f"{digest}, then {again}; {purity:.0%} of neighbours right"
        yield Finding(f"{name} on the GPU", value, digest != again or purity < _LEAST_PURITY)
