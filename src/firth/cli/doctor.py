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

# The size of the made-up corpus. Each line's words are all of one topic.
_TOPICS = 6
_WORDS_IN_TOPIC = 10
_LINES = 400
_WORDS_IN_LINE = 12
_LEAST_PURITY = 0.8


class Finding(NamedTuple):
    """One line of the report."""

    name: str
    value: str
    is_fault: bool = False


def doctor(as_json: AsJson = False) -> None:
    """Check that firth works on this machine.

    It reports the CPU, memory, cache, extras and GPU. Then it trains a tiny model by each method
    on each device, and checks the result.

    Examples:
        firth doctor
    """
    findings = [*_machine(), *_extras(), *_on_cpu(), *_on_gpu()]
    if as_json:
        print_json([finding._asdict() for finding in findings])
    else:
        rows = [
            (name, f"FAULT: {value}" if is_fault else value) for name, value, is_fault in findings
        ]
        print_table(rows, "<<")
    if any(finding.is_fault for finding in findings):
        raise typer.Exit(1)


def _machine() -> Iterator[Finding]:
    from firth._compiler.target import target
    from firth._io.cache import cache_folder
    from firth._runtime import machine, memory

    system = f"Python {platform.python_version()}, {platform.system()} {platform.machine()}"
    yield Finding("firth", f"{firth.__version__}, {system}")
    yield Finding("CPU", f"{target().cpu}, with {target().instructions.upper()}")
    yield Finding("cores", f"{machine.cores()} usable, of {os.cpu_count()}")
    for_a_run = shown_size(memory.default_memory())
    yield Finding(
        "memory", f"{shown_size(machine.memory())}, of which a run takes up to {for_a_run}"
    )
    folder = cache_folder()
    size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    can_write = os.access(nearest_existing(folder), os.W_OK)
    state = shown_size(size) if can_write else "not writable, so each run compiles; set FIRTH_CACHE"
    yield Finding("cache", f"{folder} ({state})")


def _extras() -> Iterator[Finding]:
    for name, packages in EXTRAS.items():
        has_all = all(map(has_extra, packages))
        yield Finding(
            f"extra {name}", "installed" if has_all else f"absent; {how_to_install(name)}"
        )


def _tiny_corpus() -> list[list[str]]:
    """Make up lines of words such as 2-7, which is the word 7 of the topic 2."""
    draw = random.Random(0).random  # Python keeps this one stream the same in every version.
    lines = []
    for number in range(_LINES):
        topic = number % _TOPICS
        lines.append([f"{topic}-{int(draw() * _WORDS_IN_TOPIC)}" for _ in range(_WORDS_IN_LINE)])
    return lines


def _train_tiny(method: str, device: str) -> tuple[str, float]:
    """Return a tiny model's digest, and the share of its words whose nearest is of their topic."""
    options: dict[str, Any] = {"method": method, "device": device, "dim": 24, "window": 4}
    if "epochs" in METHODS[method].defaults:
        options["epochs"] = 10
    model = firth.train(_tiny_corpus(), quiet=True, **options)
    nearest = [ranking[0][0] for ranking in model.most_similar_batch(model.words, topn=1)]
    of_same_topic = sum(word[0] == near[0] for word, near in zip(model.words, nearest, strict=True))
    return hashlib.sha256(model.matrix.tobytes()).hexdigest()[:16], of_same_topic / len(model)


def _on_cpu() -> Iterator[Finding]:
    for name, method in METHODS.items():
        digest, _ = _train_tiny(name, CPU)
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
    for name, method in METHODS.items():
        if "cuda" not in method.trainers:
            continue
        # Each kind of GPU has its own bytes, so a second run is all that there is to check by.
        try:
            digest, purity = _train_tiny(name, "cuda")
            again, _ = _train_tiny(name, "cuda")
        except Exception as error:  # Drivers and Triton fail in their own ways.
            reason = str(error) if isinstance(error, FirthError) else repr(error)[:300]
            yield Finding(f"{name} on the GPU", reason, is_fault=True)
            continue
        value = f"{digest}, then {again}; {purity:.0%} of neighbours right"
        yield Finding(f"{name} on the GPU", value, digest != again or purity < _LEAST_PURITY)
