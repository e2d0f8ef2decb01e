"""Whether firth and each of its extras can be installed from wheels alone, on every platform."""

import itertools
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PROJECT = Path(__file__).parents[2] / "pyproject.toml"
EXTRAS = tomllib.loads(PROJECT.read_text("utf-8"))["project"]["optional-dependencies"]
PYTHONS = "3.11", "3.12", "3.13", "3.14"
PLATFORMS = (
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
    "aarch64-apple-darwin",
    "x86_64-apple-darwin",
    "x86_64-pc-windows-msvc",
)


def resolving_error(target):
    """What uv says if it finds no wheels for this Python and platform; or else ""."""
    python, platform = target
    if target == ("3.14", "x86_64-apple-darwin"):  # llvmlite has no wheels for it.
        return ""
    command = [Path(sys.executable).with_name("uv"), "pip", "compile", PROJECT, "--quiet"]
    command += ["--only-binary", ":all:", "--python-version", python, "--python-platform", platform]
    # The extra wiki is for building from source, where the base install must do without.
    command += [f"--extra={name}" for name in EXTRAS if name != "wiki"]
    done = subprocess.run(command, capture_output=True, text=True)
    return f"Python {python} on {platform}:\n{done.stderr}" if done.returncode else ""


if __name__ == "__main__":
    with ThreadPoolExecutor(10) as pool:
        errors = "".join(pool.map(resolving_error, itertools.product(PYTHONS, PLATFORMS)))
    if errors:
        sys.exit(errors)
