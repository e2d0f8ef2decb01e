"""What this machine, or the container that we run in, allows."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

_GROUPS = Path("/sys/fs/cgroup")
_MEMBERSHIP = Path("/proc/self/cgroup")


def _limits(*names: str) -> Iterator[list[int]]:
    """The numbers in these files, for each Linux control group above us that sets a limit."""
    folders = {_GROUPS}
    with suppress(OSError):
        for line in _MEMBERSHIP.read_text().splitlines():
            own = Path(line.split(":", 2)[2].lstrip("/"))
            folders.update(_GROUPS / folder for folder in (own, *own.parents))
    for folder in folders:
        with suppress(OSError, ValueError):  # No such file, or "max".
            numbers = [int(word) for name in names for word in (folder / name).read_text().split()]
            if min(numbers) > 0:
                yield numbers


def cores() -> int:
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    quotas = [*_limits("cpu.max"), *_limits("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us")]
    return min([allowed or 1, *(math.ceil(quota / period) for quota, period in quotas)])


def memory() -> int:
    limits = [*_limits("memory.max"), *_limits("memory/memory.limit_in_bytes")]
    return min([int(psutil.virtual_memory().total), *(limit for (limit,) in limits)])


def resident_memory() -> int:
    return int(psutil.Process().memory_info().rss)
