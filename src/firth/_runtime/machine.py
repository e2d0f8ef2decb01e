"""What this machine, or the container that we run in, allows."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

_GROUPS = Path("/sys/fs/cgroup")
_MEMBERSHIP = Path("/proc/self/cgroup")


def _groups(controller: str) -> Iterator[Path]:
    """The folders of our Linux control group and of those above it, in cgroup v1 or v2."""
    with suppress(OSError):
        for line in _MEMBERSHIP.read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            group = Path(name.lstrip("/"))
            if not controllers:  # Version 2 has one tree. Beside version 1, it is in "unified".
                trees = {"", "unified"}
            elif controller in controllers.split(","):  # Version 1 has a tree for each set.
                trees = {controllers, controller}
            else:
                continue
            for tree in trees:
                yield from (_GROUPS / tree / folder for folder in (group, *group.parents))


def _limits(controller: str, *names: str) -> Iterator[list[int]]:
    """The numbers in these files, for each group that sets a limit."""
    for folder in _groups(controller):
        with suppress(OSError, ValueError):  # No such file, or "max".
            numbers = [int(word) for name in names for word in (folder / name).read_text().split()]
            if min(numbers) > 0:
                yield numbers


def cores() -> int:
    """How many cores this process may use."""
    # The affinity mask already reflects a cpuset, which is how Slurm usually limits cores.
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    quotas = [*_limits("cpu", "cpu.max"), *_limits("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")]
    return min([allowed or 1, *(math.ceil(quota / period) for quota, period in quotas)])


def memory() -> int:
    """How many bytes of memory this process may use."""
    limits = [*_limits("memory", "memory.max"), *_limits("memory", "memory.limit_in_bytes")]
    return min([int(psutil.virtual_memory().total), *(limit for (limit,) in limits)])


def resident_memory() -> int:
    """How many bytes of memory this process holds now."""
    return int(psutil.Process().memory_info().rss)
