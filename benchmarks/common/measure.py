"""What every benchmark uses to time calls and processes, and to print tables in Markdown."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

FIRTH = [sys.executable, "-m", "firth"]

# Linux counts a child's peak memory from its parent's size. So each command is started by this
# small program, which writes the command's peak to the file descriptor in its first argument.
_WATCHER = """
import os, subprocess, sys
child = subprocess.Popen(sys.argv[2:])
_, status, usage = os.wait4(child.pid, 0)
os.write(int(sys.argv[1]), str(usage.ru_maxrss).encode())
sys.exit(os.waitstatus_to_exitcode(status))
"""
_BYTES_IN_UNIT_OF_PEAK = 1 if sys.platform == "darwin" else 1024


class Cost(NamedTuple):
    """What a process took."""

    seconds: float
    megabytes: float  # Peak resident memory, mapped pages included.


def run(command, log: Path, stdin=os.devnull, stdout=None) -> Cost:
    """Run a process to its end, and add what it prints to `log`. If it fails, so do we."""
    read_end, write_end = os.pipe()
    watched = [sys.executable, "-S", "-c", _WATCHER, str(write_end), *map(str, command)]
    with open(stdin, "rb") as source, open(stdout or log, "ab") as out, log.open("ab") as errors:
        seconds, process = timed(
            subprocess.run, watched, stdin=source, stdout=out, stderr=errors, pass_fds=[write_end]
        )
    os.close(write_end)
    with os.fdopen(read_end) as pipe:
        peak = pipe.read()
    if process.returncode:
        sys.exit(f"{command} failed:\n{log.read_text()[-2000:]}")
    return Cost(seconds, int(peak) * _BYTES_IN_UNIT_OF_PEAK / 1e6)


def timed(function, *args, **options):
    """Call a function. Return the seconds that it took, and its result."""
    start = time.perf_counter()
    result = function(*args, **options)
    return time.perf_counter() - start, result


def fastest_of(repeats, function, *args, **options):
    """Return the seconds of the fastest of several calls."""
    return min(timed(function, *args, **options)[0] for _ in range(repeats))


def median(values):
    """Return the middle one of some numbers, or of some `Cost`s by their seconds."""
    return sorted(values)[len(values) // 2]


def print_heading(*names):
    print()
    print_row(*names)
    print("|" + "---|" * len(names), flush=True)


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
