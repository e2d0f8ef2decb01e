"""Timing whole processes, and printing results as Markdown."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

FIRTH = [sys.executable, "-m", "firth"]
# The kernel counts a child's memory from its parent's size, so a small parent starts each one.
_WATCHER = """
import os, subprocess, sys
child = subprocess.Popen(sys.argv[2:])
_, status, usage = os.wait4(child.pid, 0)
os.write(int(sys.argv[1]), str(usage.ru_maxrss).encode())
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # Peak resident memory, mapped pages included.


def run(command, log: Path, stdin=os.devnull, stdout=None) -> Cost:
    """Run one process to its end. What it prints is added to `log`."""
    reader, writer = os.pipe()
    watched = [sys.executable, "-S", "-c", _WATCHER, str(writer), *map(str, command)]
    with open(stdin, "rb") as source, open(stdout or log, "ab") as out, log.open("ab") as errors:
        start = time.perf_counter()
        done = subprocess.run(watched, stdin=source, stdout=out, stderr=errors, pass_fds=[writer])
        seconds = time.perf_counter() - start
    os.close(writer)
    with os.fdopen(reader) as pipe:
        peak = pipe.read()
    if done.returncode:
        sys.exit(f"{command} failed:\n{log.read_text()[-2000:]}")
    return Cost(seconds, int(peak) * (1 if sys.platform == "darwin" else 1024) / 1e6)


def median(costs) -> Cost:
    return sorted(costs)[len(costs) // 2]


def timed(function, *args, **options):
    """A call's seconds, and its result."""
    start = time.perf_counter()
    result = function(*args, **options)
    return time.perf_counter() - start, result


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_heading(*names):
    print()
    print_row(*names)
    print("|" + "---|" * len(names), flush=True)
