"""Whether firth and each of its extras can be installed from wheels alone, on every platform."""

import itertools
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PROJECT = Path(__file__).parents[2] / "pyproject.toml"
PYTHONS = "3.11", "3.12", "3.13", "3.14"
PLATFORMS = (
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
    "aarch64-apple-darwin",
    "x86_64-apple-darwin",
    "x86_64-pc-windows-msvc",
)


def fault(target):
    python, platform = target
    command = [
        Path(sys.executable).with_name("uv"),
        "pip",
        "compile",
        PROJECT,
        "--all-extras",
        "--quiet",
    ]
    command += ["--only-binary", ":all:", "--python-version", python, "--python-platform", platform]
    done = subprocess.run(command, capture_output=True, text=True)
    return f"Python {python} on {platform}:\n{done.stderr}" * bool(done.returncode)


if __name__ == "__main__":
    with ThreadPoolExecutor(4) as pool:
        sys.exit("".join(pool.map(fault, itertools.product(PYTHONS, PLATFORMS))) or None)
